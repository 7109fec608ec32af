CREATE TABLE tagging_internal.tag_groups (
    tenant_id integer NOT NULL,
    -- These three are a Prefix.
    identity text COLLATE "C" NOT NULL,
    whole_words boolean NOT NULL,
    final_dot boolean NOT NULL,
    spelling text NOT NULL,
    rejects boolean NOT NULL,
    PRIMARY KEY (tenant_id, identity, whole_words, final_dot)
);
COMMENT ON TABLE tagging_internal.tag_groups IS 'The prefixes under which an item has at most one tag.';
