INSERT INTO tagging_internal.wanted_privileges VALUES
    -- Views call these as whoever reads them.
    ('public', '{EXECUTE}', 'function', '{
        tagging_internal.consumer_rows,
        tagging_internal.group_rows,
        tagging_internal.implication_rows,
        tagging_internal.merge_rows,
        tagging_internal.synonym_rows,
        tagging_internal.tenant_rows,
        tagging_internal.tracked_table_rows}'),

    -- Monitoring.
    ('public', '{EXECUTE}', 'function', '{tagging_internal.cache_stat_row}'),
    ('pg_monitor', '{EXECUTE}', 'function', '{
        tagging_internal.bytes_of, tagging_internal.consumer_stat_rows, tagging_internal.tenant_stat_rows}'),
    ('pg_database_owner', '{EXECUTE}', 'function', '{
        tagging_internal.bytes_of, tagging_internal.consumer_stat_rows, tagging_internal.tenant_stat_rows}'),

    -- A new partition gets a copy of a table's row trigger, and a restore creates all the triggers.
    ('public', '{EXECUTE}', 'function', '{tagging_internal.follow_table}'),
    ('pg_database_owner', '{EXECUTE}', 'function', '{tagging_internal.tracked_columns}'),

    -- Whoever runs pg_dump must be able to read the tables.
    ('pg_database_owner', '{USAGE}', 'schema', '{tagging_internal}'),
    ('pg_database_owner', '{SELECT}', 'table', '{tagging_internal.%}'),
    ('pg_database_owner', '{SELECT}', 'sequence', '{tagging_internal.%}'),

    -- configure_events and maintain run as their caller.
    ('pg_database_owner', '{INSERT, UPDATE}', 'table', '{tagging_internal.event_settings}'),
    ('pg_database_owner', '{EXECUTE}', 'function', '{
        tagging_internal.drop_old_tallies,
        tagging_internal.fold_log,
        tagging_internal.may_prune_events,
        tagging_internal.number_events,
        tagging_internal.prune_events,
        tagging_internal.repoint_batch,
        tagging_internal.repoint_merges,
        tagging_internal.tenants_with_long_logs,
        tagging_internal.tenants_with_old_indexes,
        tagging_internal.tenants_with_old_merges}'),

    -- So do export_tenant, import_tenant and the steps of a move.
    ('pg_database_owner', '{EXECUTE}', 'function', '{
        tagging_internal.announce_import,
        tagging_internal.append_events,
        tagging_internal.begin_step,
        tagging_internal.check_copy,
        tagging_internal.check_route,
        tagging_internal.clear_tenant,
        tagging_internal.commit_durably,
        tagging_internal.drop_events,
        tagging_internal.drop_notes,
        tagging_internal.export_format,
        tagging_internal.export_page,
        tagging_internal.fingerprint_after,
        tagging_internal.finish_import,
        tagging_internal.hold_copy,
        tagging_internal.import_page,
        tagging_internal.import_rows,
        tagging_internal.index_copy,
        tagging_internal.packed_events,
        tagging_internal.presence_of,
        tagging_internal.presences,
        tagging_internal.server_stamp,
        tagging_internal.set_presence,
        tagging_internal.set_routes,
        tagging_internal.source_tables,
        tagging_internal.stamps_of_copy,
        tagging_internal.take_changes,
        tagging_internal.tenant_parts,
        tagging_internal.try_to_freeze}');
