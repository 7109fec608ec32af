CREATE TABLE tagging_internal.merges (
    tenant_id integer NOT NULL,
    id integer NOT NULL,
    from_id integer NOT NULL,
    into_id integer NOT NULL,
    merged_at timestamptz NOT NULL,
    -- 0 open, 1 being re-pointed, 2 finished, 3 undone. Rows stay, so that an id never comes to mean another merge.
    state smallint NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX merges_in_force ON tagging_internal.merges (tenant_id, id) WHERE state < 2;
COMMENT ON TABLE tagging_internal.merges IS 'Every merge of one tag into another, and how far it has come.';

CREATE FUNCTION tagging.merge_tags(tenant text, from_tag text, into_tag text, actor text = NULL) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_merge_tags' LANGUAGE c;
COMMENT ON FUNCTION tagging.merge_tags IS
    'Makes one tag stand for another at once, whatever their sizes. Returns the id that undo_merge takes.';

CREATE FUNCTION tagging.undo_merge(tenant text, merge_id bigint, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_undo_merge' LANGUAGE c;
COMMENT ON FUNCTION tagging.undo_merge IS
    'Parts two merged tags, within merge_undo_days. What was tagged meanwhile stays with the target.';
