CREATE TABLE tagging_internal.move_notes (
    tenant_id integer NOT NULL,
    bytes integer NOT NULL,
    id bigint NOT NULL,
    -- On the old shard, the table of a row that has changed, or "forgotten" for an actor. On the new shard, "indexed",
    -- or "linked" for a tag whose merge or implications have not been checked yet.
    part text COLLATE "C" NOT NULL,
    key text NOT NULL,  -- the row's primary key as JSON, the actor, the servers' stamps, or the tag's id
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX move_notes_on_tags ON tagging_internal.move_notes (tenant_id, id) WHERE part = 'tags';
COMMENT ON TABLE tagging_internal.move_notes IS 'What has changed in a tenant while it is copied to another shard.';

CREATE TABLE tagging_internal.routes (
    hash bytea PRIMARY KEY,  -- the SHA-256 of a tenant's name, or for a whole slot its first byte
    is_here boolean NOT NULL
);
COMMENT ON TABLE tagging_internal.routes IS 'Which tenants a router sends to this shard. Empty without a router.';
