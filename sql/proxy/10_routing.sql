GRANT USAGE ON SCHEMA tagging TO PUBLIC;
GRANT USAGE ON SCHEMA tagging_proxy TO PUBLIC;

CREATE TABLE tagging_proxy.shards (
    shard text COLLATE "C" PRIMARY KEY,
    added_at timestamptz NOT NULL
);
COMMENT ON TABLE tagging_proxy.shards IS 'The shards. Each is reached through the foreign server tagging_<shard>.';

CREATE TABLE tagging_proxy.slots (
    slot integer PRIMARY KEY,
    shard text COLLATE "C" NOT NULL
);
COMMENT ON TABLE tagging_proxy.slots IS 'The shard for each value of a tenant''s hash.';

CREATE TABLE tagging_proxy.directory (
    tenant text COLLATE "C" PRIMARY KEY,
    shard text COLLATE "C" NOT NULL,
    moving_to text COLLATE "C",
    moved_from text COLLATE "C"
);
COMMENT ON TABLE tagging_proxy.directory IS
    'The tenants whose hash does not decide. A row with moving_to or moved_from is an unfinished move.';

SELECT pg_extension_config_dump('tagging_proxy.shards', '');
SELECT pg_extension_config_dump('tagging_proxy.slots', '');
SELECT pg_extension_config_dump('tagging_proxy.directory', '');
GRANT SELECT ON tagging_proxy.shards, tagging_proxy.slots TO pg_database_owner;
GRANT SELECT, INSERT, UPDATE, DELETE ON tagging_proxy.directory TO pg_database_owner;

CREATE FUNCTION tagging_proxy.slot_of(tenant text) RETURNS integer
IMMUTABLE PARALLEL SAFE RETURN get_byte(sha256(convert_to(tenant, 'UTF8')), 0);
COMMENT ON FUNCTION tagging_proxy.slot_of IS 'A tenant''s hash, from 0 to 255.';

CREATE FUNCTION tagging_proxy.shard_of(tenant text) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found_shard text;
BEGIN
    -- Any shard can refuse a NULL tenant.
    SELECT coalesce((SELECT d.shard FROM tagging_proxy.directory d WHERE d.tenant = shard_of.tenant), s.shard)
    INTO found_shard
    FROM tagging_proxy.slots s WHERE s.slot = tagging_proxy.slot_of(coalesce(shard_of.tenant, ''));
    IF FOUND THEN
        RETURN found_shard;
    ELSIF EXISTS (SELECT FROM tagging_proxy.shards) THEN
        RAISE EXCEPTION 'could not serialize access due to a new shard' USING ERRCODE = 'serialization_failure';
    END IF;
    RAISE EXCEPTION 'the router has no shard'
        USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Add one with tagging_proxy.add_shard.';
END
$$;
COMMENT ON FUNCTION tagging_proxy.shard_of IS 'The shard on which a tenant lives, or will once it is written to.';

CREATE FUNCTION tagging_proxy.all_shards() RETURNS SETOF text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT shard FROM tagging_proxy.shards ORDER BY added_at, shard
$$;
COMMENT ON FUNCTION tagging_proxy.all_shards IS 'The names of the shards, oldest first.';

CREATE FUNCTION tagging_proxy.server_of(shard text) RETURNS text IMMUTABLE RETURN 'tagging_' || shard;
COMMENT ON FUNCTION tagging_proxy.server_of IS 'The name of the foreign server that reaches a shard.';
