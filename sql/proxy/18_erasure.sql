-- delete_tenant, for a tenant that the directory names, and that may so have left its name on other shards.

CREATE OR REPLACE FUNCTION tagging_proxy.erase_moved_tenant_on(text, text, jsonb) RETURNS boolean
LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging.erase_moved_tenant($2::text)
    WHERE (SELECT pg_catalog.count(pg_catalog.set_config(key, value, true))
           FROM pg_catalog.jsonb_each_text($3::jsonb)) IS NOT NULL;
$$;
COMMENT ON FUNCTION tagging_proxy.erase_moved_tenant_on IS 'Erases what moves of a tenant have left on a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.is_in_directory(tenant text) RETURNS boolean
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT EXISTS (SELECT FROM tagging_proxy.directory d WHERE d.tenant = is_in_directory.tenant)
$$;
COMMENT ON FUNCTION tagging_proxy.is_in_directory IS 'Whether the directory has a row for a tenant.';

-- Only a shard can check the caller's right, and only a definer function can change the directory. As two triggers of
-- one view, neither can be called without the other, and the shard's refusal takes the change back.
CREATE OR REPLACE VIEW tagging_proxy.erasures AS SELECT NULL::text AS tenant, NULL::boolean AS existed WHERE false;
COMMENT ON VIEW tagging_proxy.erasures IS 'Always empty. Inserting a tenant deletes it everywhere.';

CREATE OR REPLACE FUNCTION tagging_proxy.erase_from_directory() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Deleting the row also waits for a running step of a move, and calls off the rest.
    WITH gone AS (DELETE FROM tagging_proxy.directory WHERE tenant = NEW.tenant RETURNING shard)
    INSERT INTO tagging_proxy.vacated SELECT tagging_proxy.hash_of(NEW.tenant), shard FROM gone
    ON CONFLICT (hash) DO UPDATE SET shard = excluded.shard;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION tagging_proxy.erase_from_directory IS 'Takes a name out of the directory, and changes no route.';

CREATE OR REPLACE FUNCTION tagging_proxy.erase_from_shards() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.existed := tagging_proxy.route_delete_tenant(NEW.tenant);
    PERFORM tagging_proxy.erase_moved_tenant_on(shard, NEW.tenant,
                                                tagging_proxy.time_limits() || '{"tagging_proxy.routed": "on"}')
    FROM tagging_proxy.all_shards() shard;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION tagging_proxy.erase_from_shards IS 'Deletes a tenant, and what its moves have left behind.';

-- Triggers fire in the order of their names.
CREATE OR REPLACE TRIGGER from_directory INSTEAD OF INSERT ON tagging_proxy.erasures
FOR EACH ROW EXECUTE FUNCTION tagging_proxy.erase_from_directory();
CREATE OR REPLACE TRIGGER from_shards INSTEAD OF INSERT ON tagging_proxy.erasures
FOR EACH ROW EXECUTE FUNCTION tagging_proxy.erase_from_shards();

CREATE OR REPLACE FUNCTION tagging_proxy.erase_tenant(tenant text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- Looked up first, so that a move that starts meanwhile makes the call fail.
    home CONSTANT text := tagging_proxy.shard_of(tenant);
    was_there boolean;
BEGIN
    IF NOT tagging_proxy.is_in_directory(tenant) THEN
        RETURN tagging_proxy.call_delete_tenant(home, 'UTC', tagging_proxy.is_read_only(),
                                                tagging_proxy.time_limits(), tenant);
    ELSIF current_setting('session_replication_role') = 'replica' THEN
        RAISE EXCEPTION 'cannot delete tenant "%" while session_replication_role is "replica"', tenant
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    INSERT INTO tagging_proxy.erasures VALUES (erase_tenant.tenant) RETURNING existed INTO was_there;
    RETURN was_there;
END
$$;
COMMENT ON FUNCTION tagging_proxy.erase_tenant IS 'Deletes a tenant, and its name wherever a move has left it.';
