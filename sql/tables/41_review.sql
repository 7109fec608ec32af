CREATE TABLE tagging_internal.flags (
    tenant_id integer NOT NULL,
    tag_id integer NOT NULL,
    actor text COLLATE "C" NOT NULL,
    -- False once a curator has decided. The row stays, so that the same people cannot hide the tag again.
    is_open boolean NOT NULL,
    reason text,
    PRIMARY KEY (tenant_id, tag_id, actor)
);
COMMENT ON TABLE tagging_internal.flags IS 'Who has flagged which tag.';

CREATE TABLE tagging_internal.flagged_tags (
    tenant_id integer NOT NULL,
    tag_id integer NOT NULL,
    queued_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, tag_id)
);
COMMENT ON TABLE tagging_internal.flagged_tags IS 'The tags that flags have hidden, until a curator decides.';
