-- These are generated anew, with other arguments.
DO $$
BEGIN
    EXECUTE (SELECT 'DROP FUNCTION ' || string_agg(p.oid::regprocedure::text, ', ')
             FROM pg_proc p
             JOIN pg_depend ON (classid, objid, deptype) = (p.tableoid, p.oid, 'e')
             JOIN pg_extension e ON e.oid = refobjid AND extname = 'tagging_proxy'
             WHERE pronamespace = 'tagging_proxy'::regnamespace AND proname ~ '^(call|route)_');
END
$$;

DROP FUNCTION tagging_proxy.add_shard(text, text, boolean);

-- Only a shard has a use for it.
DROP FUNCTION tagging_internal.fingerprint_after(text, text, json);

DROP FUNCTION tagging_proxy.finish_import_on, tagging_proxy.export_events_on, tagging_proxy.set_presence_on,
    tagging_proxy.clear_on, tagging_proxy.import_page_on, tagging_proxy.drop_events_on, tagging_proxy.import_events_on,
    tagging_proxy.export_page_on;
