-- pg_restore loads these tables in any order and fires triggers as it does, so they have no foreign
-- keys, triggers or seed rows. src/storage/tables/tables.h mirrors their columns and names their indexes.

CREATE SEQUENCE tagging_internal.tenant_ids AS integer;
COMMENT ON SEQUENCE tagging_internal.tenant_ids IS 'Numbers tenants.';

CREATE TABLE tagging_internal.tenants (
    id integer PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    created_at timestamptz NOT NULL,
    presence smallint NOT NULL,  -- named by presences()
    uses_scopes boolean NOT NULL,
    has_rules boolean NOT NULL,  -- has ever had a blocklist, an allowlist or a group
    fields bytea NOT NULL DEFAULT ''  -- their definitions, packed
);
COMMENT ON TABLE tagging_internal.tenants IS 'Every tenant that has been written to.';

CREATE TABLE tagging_internal.settings (
    tenant_id integer PRIMARY KEY,
    max_tags_per_item integer,
    max_tag_length integer,
    auto_apply_confidence float8,
    managed boolean,
    trust_after integer,
    flags_to_hide integer,
    rate_limit integer,
    rate_period_seconds integer,
    merge_undo_days integer
);
COMMENT ON TABLE tagging_internal.settings IS 'What configure has set. Tenant 0 holds the defaults.';

CREATE TABLE tagging_internal.tags (
    tenant_id integer NOT NULL,
    id integer NOT NULL,
    slug text COLLATE "C" NOT NULL,
    name text NOT NULL,
    -- A TagState. A deleted tag, 3, keeps its row, so that its id is not reused.
    state smallint NOT NULL,
    merged_into integer,
    archived boolean NOT NULL,
    listed boolean NOT NULL,
    description text,
    color text,
    created_by text,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX tags_merged ON tagging_internal.tags (tenant_id, merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX tags_by_slug ON tagging_internal.tags (tenant_id, slug) WHERE state < 3;
COMMENT ON TABLE tagging_internal.tags IS 'The vocabulary. A merged tag points to the tag that stands for it.';

CREATE TABLE tagging_internal.names (
    tenant_id integer NOT NULL,
    identity text COLLATE "C" NOT NULL,
    -- Empty for the row that serves every spelling of the identity; else the one spelling that it captures.
    pin text COLLATE "C" NOT NULL,
    tag_id integer NOT NULL,
    spelling text NOT NULL,
    is_synonym boolean NOT NULL,
    -- The former name of a tag that not everyone saw. It leads to its tag, but no read offers it.
    is_private boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tenant_id, identity, pin)
);
CREATE INDEX names_by_tag ON tagging_internal.names (tenant_id, tag_id);
COMMENT ON TABLE tagging_internal.names IS 'Every way to reach a tag: its own name, synonyms and pinned spellings.';

CREATE TABLE tagging_internal.items (
    tenant_id integer NOT NULL,
    number integer NOT NULL,
    created_at timestamptz NOT NULL,
    restricted boolean NOT NULL,
    key text COLLATE "C" NOT NULL,
    scope text COLLATE "C" NOT NULL,  -- empty for none
    applications bytea NOT NULL,
    fields bytea NOT NULL DEFAULT '',  -- their values, packed
    backdated boolean NOT NULL DEFAULT false,  -- created_at may be out of the order of the numbers
    PRIMARY KEY (tenant_id, number),
    CONSTRAINT items_by_key UNIQUE (tenant_id, key) INCLUDE (number)
);
COMMENT ON TABLE tagging_internal.items IS
    'Items with their taggings, packed. The row is both the truth and the lock on it.';

-- A page takes seven blocks, and has room for a new version of one.
CREATE TABLE tagging_internal.postings (
    tenant_id integer NOT NULL,
    checksum integer NOT NULL,
    bound bytea NOT NULL,
    block bytea NOT NULL,
    after bytea NOT NULL DEFAULT '',  -- the bound of the block before
    PRIMARY KEY (tenant_id, bound)
) WITH (fillfactor = 87, toast_tuple_target = 8160);
COMMENT ON TABLE tagging_internal.postings IS
    'The posting index, in blocks. Derived from items, tags and names; rebuild remakes it.';

CREATE TABLE tagging_internal.log (
    tenant_id integer NOT NULL,
    checksum integer NOT NULL,
    position bigint NOT NULL,
    block bytea NOT NULL,
    follows boolean NOT NULL DEFAULT false,  -- whoever sees this entry sees the one before it
    reserved integer NOT NULL DEFAULT 0,  -- this many of the next positions are its writer's
    PRIMARY KEY (tenant_id, position)
) WITH (toast_tuple_target = 8160);
COMMENT ON TABLE tagging_internal.log IS 'Recent changes to the posting index, which readers lay over its blocks.';

-- A fold is a compaction. The names stay, so that old dumps restore.
CREATE TABLE tagging_internal.folds (
    tenant_id integer NOT NULL,
    fold_after integer NOT NULL,
    generation bigint NOT NULL,
    epoch bigint NOT NULL,
    folded_through bigint NOT NULL,
    pruned_through bigint NOT NULL,
    highest_item integer NOT NULL,  -- no block names a higher one
    gaps bytea NOT NULL,
    format smallint NOT NULL DEFAULT 1,  -- of the blocks and the log; a dump of 0.1.0 has no such column
    kinds integer NOT NULL DEFAULT 0,  -- a bit for each kind of list that the blocks may have
    PRIMARY KEY (tenant_id, generation)
);
COMMENT ON TABLE tagging_internal.folds IS 'How much of each tenant''s log its blocks hold.';

CREATE SEQUENCE tagging_internal.outbox_ids;
COMMENT ON SEQUENCE tagging_internal.outbox_ids IS 'Orders the rows of the outbox.';

CREATE TABLE tagging_internal.outbox (
    id bigint PRIMARY KEY,
    at timestamptz NOT NULL,
    count integer NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    events bytea NOT NULL
) WITH (toast_tuple_target = 8160);
COMMENT ON TABLE tagging_internal.outbox IS 'The events of each write, packed.';
