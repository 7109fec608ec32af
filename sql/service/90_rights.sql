-- A grant is the right to execute one of these markers. Being a real privilege, it follows role membership,
-- is dumped, and cannot pass to a new role of the same name. src/service/access/rights.cpp reads their ACLs.
CREATE OR REPLACE FUNCTION tagging_internal.granted_read() RETURNS boolean RETURN true;
COMMENT ON FUNCTION tagging_internal.granted_read IS 'Marks the roles granted read on every tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.granted_write() RETURNS boolean RETURN true;
COMMENT ON FUNCTION tagging_internal.granted_write IS 'Marks the roles granted write on every tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.granted_curate() RETURNS boolean RETURN true;
COMMENT ON FUNCTION tagging_internal.granted_curate IS 'Marks the roles granted curate on every tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.granted_inspect() RETURNS boolean RETURN true;
COMMENT ON FUNCTION tagging_internal.granted_inspect IS 'Marks the roles granted inspect on every tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.granted_lists() RETURNS boolean RETURN true;
COMMENT ON FUNCTION tagging_internal.granted_lists IS 'Marks the roles whose rows in tenant_lists are in force.';

CREATE OR REPLACE FUNCTION tagging_internal.markers() RETURNS TABLE (marker regprocedure, level text, holders oid[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT oid, substr(proname, 9),
           ARRAY(SELECT grantee FROM aclexplode(proacl) WHERE grantee <> proowner)
    FROM pg_proc
    WHERE pronamespace = 'tagging_internal'::regnamespace
      AND proname IN ('granted_read', 'granted_write', 'granted_curate', 'granted_inspect', 'granted_lists')
$$;
COMMENT ON FUNCTION tagging_internal.markers IS 'Each marker, with the roles that it was granted to.';

-- Each change also changes an ACL, which is what tells other connections to read the lists again.
CREATE OR REPLACE FUNCTION tagging_internal.set_access(grantee regrole, new_level text, only_tenants text[])
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    held regprocedure;
BEGIN
    LOCK TABLE tagging_internal.tenant_lists IN SHARE ROW EXCLUSIVE MODE;
    DELETE FROM tagging_internal.tenant_lists l
    WHERE (l.role = grantee AND l.level = coalesce(new_level, l.level))
       OR l.role <> ALL (SELECT unnest(holders) FROM tagging_internal.markers() WHERE level = 'lists');
    FOR held IN SELECT marker FROM tagging_internal.markers() WHERE level = coalesce(new_level, level) LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s', held, grantee);
    END LOOP;

    IF only_tenants IS NOT NULL THEN
        INSERT INTO tagging_internal.tenant_lists VALUES (grantee, new_level, only_tenants);
        new_level := 'lists';
    END IF;
    FOR held IN SELECT marker FROM tagging_internal.markers() WHERE level = new_level LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', held, grantee);
    END LOOP;
END
$$;
COMMENT ON FUNCTION tagging_internal.set_access IS 'Sets a role''s grant of one level, or with none revokes them all.';
