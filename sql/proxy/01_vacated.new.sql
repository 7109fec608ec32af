-- If a deleted tenant went back to its slot's shard, a write that had already looked it up, or that has an older
-- snapshot, would be stored where no later call looks.
CREATE TABLE tagging_proxy.vacated (
    hash bytea PRIMARY KEY,
    shard text COLLATE "C" NOT NULL
);
COMMENT ON TABLE tagging_proxy.vacated IS
    'Stands in for the directory''s rows of deleted tenants, without their names, until the next add_shard.';

SELECT pg_extension_config_dump('tagging_proxy.vacated', '');
