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

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA tagging_internal FROM PUBLIC;

-- The types are open to all, and a cast through text checks the right to their input and output functions.
GRANT EXECUTE ON FUNCTION
    tagging_internal.tag_in, tagging_internal.tag_out, tagging_internal.tagset_in, tagging_internal.tagset_out,
    tagging_internal.tagquery_in, tagging_internal.tagquery_out
TO PUBLIC;

-- Views call these as whoever reads them.
GRANT EXECUTE ON FUNCTION
    tagging_internal.require_inspect, tagging_internal.may_inspect, tagging_internal.group_of,
    tagging_internal.count_carriers, tagging_internal.item_batches, tagging_internal.taggings_in
TO PUBLIC;

-- The view tagging.consumers calls it, and it checks the right itself.
GRANT EXECUTE ON FUNCTION tagging_internal.consumer_rows TO PUBLIC;

-- maintain calls these as the database's owner.
GRANT EXECUTE ON ROUTINE
    tagging_internal.repoint_merges, tagging_internal.tenants_with_old_merges, tagging_internal.repoint_batch
TO pg_database_owner;
