CREATE TABLE tagging_internal.blocked_names (
    tenant_id integer NOT NULL,
    is_prefix boolean NOT NULL,
    identity text COLLATE "C" NOT NULL,
    spelling text NOT NULL,
    PRIMARY KEY (tenant_id, is_prefix, identity)
);
COMMENT ON TABLE tagging_internal.blocked_names IS 'Each tenant''s blocklist.';

CREATE TABLE tagging_internal.allowed_tags (
    tenant_id integer NOT NULL,
    -- A row with 0 says that the type has an allowlist, which may be empty.
    tag_id integer NOT NULL,
    item_type text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, tag_id, item_type)
);
COMMENT ON TABLE tagging_internal.allowed_tags IS 'The allowlists of item types.';

CREATE TABLE tagging_internal.tallies (
    tenant_id integer NOT NULL,
    actor text COLLATE "C" NOT NULL,
    opened_at timestamptz NOT NULL,
    opened_by integer NOT NULL,  -- a process, which keeps concurrent writers' keys apart
    taggings integer NOT NULL,
    PRIMARY KEY (tenant_id, actor, opened_at, opened_by)
);
COMMENT ON TABLE tagging_internal.tallies IS 'How many tags each actor has lately applied, where there is a rate limit.';
