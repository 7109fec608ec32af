CREATE SCHEMA tagging_proxy;
COMMENT ON SCHEMA tagging_proxy IS 'The shards, where each tenant lives, and the calls that reach them.';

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
