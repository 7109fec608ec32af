-- Without this mark, pg_dump leaves out the data of an extension's table or sequence.
DO $$
DECLARE
    relation regclass;
BEGIN
    FOR relation IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'tagging_internal'::regnamespace AND relkind IN ('r', 'S') ORDER BY oid
    LOOP
        PERFORM pg_extension_config_dump(relation, '');
    END LOOP;
END
$$;

-- The list of a role that was dropped could not be restored.
SELECT pg_extension_config_dump('tagging_internal.tenant_lists',
                                'WHERE role::oid IN (SELECT oid FROM pg_catalog.pg_roles)');
