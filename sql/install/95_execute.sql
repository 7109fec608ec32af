-- Internal functions are closed to all but those who need them.
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA tagging_internal FROM PUBLIC;

-- The types are open to all, and a cast through text checks the right to their input and output functions.
GRANT EXECUTE ON FUNCTION
    tagging_internal.tag_in, tagging_internal.tag_out, tagging_internal.tagset_in, tagging_internal.tagset_out,
    tagging_internal.tagquery_in, tagging_internal.tagquery_out
TO PUBLIC;

-- Views call these as whoever reads them.
GRANT EXECUTE ON FUNCTION
    tagging_internal.require_inspect, tagging_internal.may_inspect, tagging_internal.group_of,
    tagging_internal.count_carriers, tagging_internal.item_batches, tagging_internal.taggings_in,
    tagging_internal.consumer_rows
TO PUBLIC;

-- maintain calls these as the database's owner.
GRANT EXECUTE ON ROUTINE
    tagging_internal.repoint_merges, tagging_internal.tenants_with_old_merges, tagging_internal.repoint_batch
TO pg_database_owner;
