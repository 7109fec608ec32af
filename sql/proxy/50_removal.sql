CREATE OR REPLACE FUNCTION tagging_proxy.moves_off(name text) RETURNS TABLE (tenant text, shard text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT tenant, CASE WHEN d.shard <> name THEN d.shard ELSE coalesce(moving_to, s.shard) END
    FROM tagging_proxy.directory d JOIN tagging_proxy.slots s ON s.slot = tagging_proxy.slot_of(tenant)
    WHERE name IN (d.shard, moving_to, moved_from) ORDER BY tenant
$$;
COMMENT ON FUNCTION tagging_proxy.moves_off IS 'The moves after which the directory no longer names a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.try_to_remove_shard(name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    heirs text[];
    new_slots tagging_proxy.slots[];
    stray text;
BEGIN
    LOCK TABLE tagging_proxy.shards IN SHARE ROW EXCLUSIVE MODE;
    heirs := ARRAY(SELECT shard FROM tagging_proxy.slots WHERE shard <> name GROUP BY shard ORDER BY count(*), shard);
    IF name IS NULL THEN
        RAISE EXCEPTION 'argument "name" must not be null' USING ERRCODE = 'null_value_not_allowed';
    ELSIF name NOT IN (SELECT tagging_proxy.all_shards()) THEN
        RAISE EXCEPTION 'shard "%" does not exist', name USING ERRCODE = 'undefined_object';
    ELSIF heirs = '{}' THEN
        RAISE EXCEPTION 'shard "%" is the only one that takes tenants by hash', name
            USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Add another first.';
    END IF;
    PERFORM tagging_proxy.lock_slots();
    new_slots := ARRAY(
        SELECT ROW(slot, CASE shard WHEN name THEN heirs[1 + turn % cardinality(heirs)] ELSE shard END)
        FROM (SELECT *, row_number() OVER (PARTITION BY shard ORDER BY slot) - 1 AS turn FROM tagging_proxy.slots) s);
    PERFORM tagging_proxy.replace_slots(new_slots, NULL);
    IF EXISTS (SELECT FROM tagging_proxy.moves_off(name)) THEN
        RETURN false;
    END IF;
    SELECT min(tenant) INTO stray FROM tagging_proxy.tenants_on(name) tenant;
    IF stray IS NOT NULL THEN
        RAISE EXCEPTION 'shard "%" holds a tenant "%" that the router looks for elsewhere', name, stray
            USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Connect to that shard, and delete it there.';
    END IF;
    DELETE FROM tagging_proxy.shards WHERE shard = name;
    SET LOCAL client_min_messages = warning;
    EXECUTE format('DROP SERVER %I CASCADE', tagging_proxy.server_of(name));
    RETURN true;
END
$$;
COMMENT ON FUNCTION tagging_proxy.try_to_remove_shard IS
    'Gives a shard''s slots to the others, and forgets the shard if it has no tenant left.';

CREATE OR REPLACE PROCEDURE tagging_proxy.remove_shard(name text) LANGUAGE plpgsql AS $$
DECLARE
    move record;
BEGIN
    -- Fails in a transaction block, before any shard has been touched.
    COMMIT;
    WHILE NOT tagging_proxy.try_to_remove_shard(name) LOOP
        COMMIT;
        FOR move IN SELECT * FROM tagging_proxy.moves_off(name) LOOP
            CALL tagging_proxy.finish_move(move.tenant, move.shard);
        END LOOP;
        COMMIT;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE tagging_proxy.remove_shard IS
    'Moves every tenant off a shard, and forgets the shard. After a failure, call it again.';
