-- What is in no list is for superusers: add_shard, remove_shard, and the trigger functions, which no other table
-- may use.
INSERT INTO tagging_internal.wanted_privileges VALUES
    -- A call runs as its caller all the way, and the shard checks the rights.
    ('public', '{USAGE}', 'schema', '{tagging_proxy}'),
    ('public', '{SELECT}', 'table', '{tagging_proxy.shards}'),
    ('public', '{SELECT, INSERT}', 'view', '{tagging_proxy.erasures}'),
    ('public', '{EXECUTE}', 'function', '{
        tagging_proxy.all_shards,
        tagging_proxy.call_%,
        tagging_proxy.connection_option,
        tagging_proxy.connection_to,
        tagging_proxy.erase_moved_tenant_on,
        tagging_proxy.erase_tenant,
        tagging_proxy.hash_of,
        tagging_proxy.is_in_directory,
        tagging_proxy.is_read_only,
        tagging_proxy.join_reports,
        tagging_proxy.raise_if_refusal,
        tagging_proxy.route_%,
        tagging_proxy.send_import,
        tagging_proxy.server_of,
        tagging_proxy.shard_of,
        tagging_proxy.slot_of,
        tagging_proxy.spread_import,
        tagging_proxy.time_limits,
        tagging_proxy.wait_for_move}'),

    -- The database's owner runs pg_dump and move_tenant.
    ('pg_database_owner', '{SELECT}', 'table', '{tagging_proxy.slots, tagging_proxy.vacated}'),
    ('pg_database_owner', '{SELECT, INSERT, UPDATE, DELETE}', 'table', '{tagging_proxy.directory}'),
    ('pg_database_owner', '{EXECUTE}', 'function', '{
        tagging_proxy.%_on,
        tagging_proxy.advance_move,
        tagging_proxy.catch_up,
        tagging_proxy.copy_tenant,
        tagging_proxy.finish_move,
        tagging_proxy.hand_over_tenant,
        tagging_proxy.move_tenant,
        tagging_proxy.report_move,
        tagging_proxy.require_same_version,
        tagging_proxy.resume_writes,
        tagging_proxy.send_changes,
        tagging_proxy.send_route,
        tagging_proxy.send_routes,
        tagging_proxy.server_stamps,
        tagging_proxy.take_back_if_lost}');
