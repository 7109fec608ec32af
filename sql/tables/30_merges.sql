CREATE TABLE tagging_internal.merges (
    tenant_id integer NOT NULL,
    id integer NOT NULL,
    from_id integer NOT NULL,
    into_id integer NOT NULL,
    merged_at timestamptz NOT NULL,
    -- A MergeState, in force below 2. Rows stay, so that an id never comes to mean another merge.
    state smallint NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX merges_in_force ON tagging_internal.merges (tenant_id, id) WHERE state < 2;
COMMENT ON TABLE tagging_internal.merges IS 'Every merge of one tag into another, and how far it has come.';
