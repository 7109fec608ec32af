-- Without this mark, pg_dump leaves out the data of an extension's table or sequence.
DO $$
DECLARE
    relation regclass;
BEGIN
    FOR relation IN
        SELECT oid FROM pg_catalog.pg_class
        WHERE relnamespace = 'tagging_internal'::regnamespace AND relkind IN ('r', 'S') ORDER BY oid
    LOOP
        PERFORM pg_catalog.pg_extension_config_dump(relation, '');
    END LOOP;
END
$$;

-- The list of a role that was dropped could not be restored.
SELECT pg_catalog.pg_extension_config_dump('tagging_internal.tenant_lists',
                                           'WHERE role::oid IN (SELECT oid FROM pg_catalog.pg_roles)');

-- Whoever runs pg_dump must be able to read them.
GRANT USAGE ON SCHEMA tagging_internal TO pg_database_owner;
GRANT SELECT ON ALL TABLES IN SCHEMA tagging_internal TO pg_database_owner;
GRANT SELECT ON ALL SEQUENCES IN SCHEMA tagging_internal TO pg_database_owner;
