-- These objects may have a user's grants, so sql/privileges tells them from those that this script makes.
SELECT set_config('tagging_script.old_members', coalesce(jsonb_agg(ARRAY[classid, objid]), '[]')::text, true)
FROM pg_depend JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
WHERE deptype = 'e' AND extnamespace = 'tagging'::regnamespace AND extname IN ('tagging', 'tagging_proxy');
