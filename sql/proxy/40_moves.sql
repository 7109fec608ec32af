-- The order of a move's steps.

-- Pages and events travel as they are stored, and a shard would drop what its version does not know.
CREATE OR REPLACE FUNCTION tagging_proxy.require_same_version(source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    source_version CONSTANT text := tagging_proxy.version_on(source);
    target_version CONSTANT text := tagging_proxy.version_on(target);
BEGIN
    IF source_version IS DISTINCT FROM target_version OR source_version = '0.1.0' THEN
        RAISE EXCEPTION 'cannot move a tenant between shards of different versions, or of 0.1.0'
            USING ERRCODE = 'object_not_in_prerequisite_state',
                  DETAIL = format('Shard "%s" has tagging %s, and shard "%s" has %s.',
                                  source, source_version, target, target_version),
                  HINT = 'Run ALTER EXTENSION tagging UPDATE on the older ones.';
    END IF;
END
$$;
COMMENT ON FUNCTION tagging_proxy.require_same_version IS 'Refuses a move between shards of different versions.';

CREATE OR REPLACE FUNCTION tagging_proxy.report_move(tenant text, progress text, due timestamptz = '-infinity')
RETURNS timestamptz LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF clock_timestamp() < due THEN
        RETURN due;
    END IF;
    RAISE NOTICE 'move of "%": %', tenant, progress;
    RETURN clock_timestamp() + interval '2 s';
END
$$;
COMMENT ON FUNCTION tagging_proxy.report_move IS 'Gives a notice if one is due, and returns when the next is.';

-- After a failover, either shard may lack rows that have no notes any more, so only a new copy is sure to be whole.
CREATE OR REPLACE FUNCTION tagging_proxy.server_stamps(source text, target text) RETURNS text
RETURN tagging_proxy.server_stamp_on(source) || ' ' || tagging_proxy.server_stamp_on(target);
COMMENT ON FUNCTION tagging_proxy.server_stamps IS 'A text that changes when either shard restarts or fails over.';

CREATE OR REPLACE FUNCTION tagging_proxy.send_changes(
    tenant text, source text, target text, OUT count integer, OUT is_last boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    batch record;
BEGIN
    SELECT * INTO batch FROM tagging_proxy.take_changes_on(source, tenant);
    PERFORM tagging_proxy.import_changes_on(target, tenant, batch.pages);
    PERFORM tagging_proxy.drop_notes_on(source, tenant, batch.notes);
    count := cardinality(batch.notes::bigint[]);
    is_last := batch.is_last;
END
$$;
COMMENT ON FUNCTION tagging_proxy.send_changes IS 'Sends a copy one batch of the rows that have changed.';

-- Each page has its own snapshot. The copy is whole once a batch of changes has left none behind.
CREATE OR REPLACE FUNCTION tagging_proxy.copy_tenant(tenant text, source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stamps CONSTANT text := tagging_proxy.server_stamps(source, target);
    part text;
    last_row json;
    rows json;
    last_item integer;
    due timestamptz;
BEGIN
    -- This comes first, so that a target that is down or has such a tenant costs the writers nothing.
    PERFORM tagging_proxy.clear_on(target, tenant);
    due := tagging_proxy.report_move(tenant, format('copying from shard "%s" to "%s"', source, target));
    PERFORM tagging_proxy.set_presence_on(source, tenant, '{missing,here,copying,leaving}', 'copying');
    last_item := tagging_proxy.last_item_on(source, tenant);
    LOOP
        SELECT * INTO part, last_row, rows FROM tagging_proxy.export_page_on(source, tenant, part, last_row);
        EXIT WHEN rows IS NULL;
        PERFORM tagging_proxy.import_page_on(target, tenant, part, rows);
        due := tagging_proxy.report_move(tenant, CASE part WHEN 'items' THEN
            format('copied %s%% of the items', 100 * least(last_item, (last_row ->> 'number')::bigint) / last_item)
            ELSE 'copying the vocabulary' END, due);
        -- Later items have notes, and pages might never reach their end.
        IF part = 'items' AND (last_row ->> 'number')::integer >= coalesce(last_item, 0) THEN
            last_row := json_build_object('number', 2147483647);
        END IF;
    END LOOP;
    WHILE NOT (tagging_proxy.send_changes(tenant, source, target)).is_last LOOP
        due := tagging_proxy.report_move(tenant, 'catching up', due);
    END LOOP;
    PERFORM tagging_proxy.report_move(tenant, 'checking and indexing the copy');
    PERFORM tagging_proxy.index_copy_on(target, tenant, stamps);
END
$$;
COMMENT ON FUNCTION tagging_proxy.copy_tenant IS 'Gives another shard an indexed copy of a tenant, while writes go on.';

CREATE OR REPLACE FUNCTION tagging_proxy.catch_up(tenant text, source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rows_in_full_page CONSTANT integer := 1000;
    changes record;
    page record;
    last_seq bigint := 0;
    batches bigint := 0;
    changed_rows bigint := 0;
    outcome text;
    tried_at timestamptz;
    patience interval := nullif(current_setting('lock_timeout'), '0')::interval;
    due timestamptz := tagging_proxy.report_move(tenant, 'copying the events, and catching up');
BEGIN
    PERFORM tagging_proxy.hold_copy_on(target, tenant, 'away');
    PERFORM tagging_proxy.drop_events_on(target, tenant);
    LOOP
        -- Changes come first. A large write that both miss then leaves notes, which put off the pause.
        SELECT * INTO changes FROM tagging_proxy.send_changes(tenant, source, target);
        SELECT * INTO page FROM tagging_proxy.export_events_on(source, tenant, last_seq);
        PERFORM tagging_proxy.import_events_on(target, tenant, page.events) WHERE page.count > 0;
        last_seq := coalesce(page.last_seq, last_seq);
        batches := batches + page.count;
        changed_rows := changed_rows + changes.count;
        IF changes.is_last AND page.count < rows_in_full_page THEN
            EXIT WHEN outcome = 'frozen';
            PERFORM tagging_proxy.check_copy_on(target, tenant);
            tried_at := clock_timestamp();
            outcome := tagging_proxy.try_to_freeze_on(source, tenant);
            IF outcome = 'busy' THEN
                patience := patience - (clock_timestamp() - tried_at);
                IF patience <= '0' THEN
                    RAISE EXCEPTION 'canceling statement due to lock timeout' USING ERRCODE = 'lock_not_available',
                        DETAIL = format('Tenant "%s" has a write that stays open.', tenant);
                END IF;
                due := tagging_proxy.report_move(tenant, 'waiting for open writes to end', due);
            END IF;
        ELSE
            due := tagging_proxy.report_move(
                tenant, format('copied %s batches of events and %s changed rows', batches, changed_rows), due);
        END IF;
    END LOOP;
    IF tagging_proxy.stamps_of_copy_on(target, tenant) IS DISTINCT FROM tagging_proxy.server_stamps(source, target) THEN
        RAISE EXCEPTION 'a shard was restarted or replaced during the move of tenant "%"', tenant
            USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Call move_tenant again.';
    END IF;
    PERFORM tagging_proxy.hold_copy_on(target, tenant, 'arriving');
EXCEPTION WHEN OTHERS OR query_canceled THEN
    BEGIN
        PERFORM tagging_proxy.resume_writes(tenant, source);
    EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'tenant "%" may refuse writes until you call move_tenant again', tenant;
    END;
    RAISE;
END
$$;
COMMENT ON FUNCTION tagging_proxy.catch_up IS 'Brings a copy level with its tenant, whose writes it stops at the end.';

CREATE OR REPLACE FUNCTION tagging_proxy.resume_writes(tenant text, source text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    presence CONSTANT text := tagging_proxy.presence_on(source, tenant);
BEGIN
    PERFORM tagging_proxy.set_presence_on(source, tenant, '{leaving}', 'copying') WHERE presence = 'leaving';
    RETURN coalesce(presence IN ('copying', 'leaving'), false);
END
$$;
COMMENT ON FUNCTION tagging_proxy.resume_writes IS 'Ends the pause of a failed move. True if changes are being noted.';

CREATE OR REPLACE FUNCTION tagging_proxy.send_route(tenant text, source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hash CONSTANT text := encode(tagging_proxy.hash_of(tenant), 'hex');
BEGIN
    PERFORM tagging_proxy.set_routes_on(source, json_build_object(hash, false), false);
    PERFORM tagging_proxy.set_routes_on(target, json_build_object(hash, true), false);
END
$$;
COMMENT ON FUNCTION tagging_proxy.send_route IS 'Tells two shards that a tenant has gone from one to the other.';

CREATE OR REPLACE FUNCTION tagging_proxy.take_back_if_lost(tenant text, source text, target text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    on_target CONSTANT text := tagging_proxy.presence_on(target, tenant);
BEGIN
    IF on_target = 'here'
       OR on_target = 'arriving' AND coalesce(tagging_proxy.presence_on(source, tenant), 'away') IN ('leaving', 'away')
    THEN
        RETURN false;
    END IF;
    RAISE WARNING 'a shard has lost the last steps of the move of tenant "%", which goes back to "%"', tenant, source;
    PERFORM tagging_proxy.set_presence_on(source, tenant, '{missing,here,copying,leaving,away}', 'here');
    PERFORM tagging_proxy.send_route(tenant, target, source);
    RETURN true;
END
$$;
COMMENT ON FUNCTION tagging_proxy.take_back_if_lost IS
    'Opens the old copy again, if a failover has undone what the hand-over relies on.';

CREATE OR REPLACE FUNCTION tagging_proxy.hand_over_tenant(tenant text, source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF tagging_proxy.presence_on(target, tenant) = 'arriving' THEN
        PERFORM tagging_proxy.set_presence_on(source, tenant, '{missing,leaving,away}', 'away');
        PERFORM tagging_proxy.set_presence_on(target, tenant, '{arriving}', 'here');
    END IF;
    PERFORM tagging_proxy.report_move(tenant, format('shard "%s" takes the writes; deleting the old copy', target));
    PERFORM tagging_proxy.send_route(tenant, source, target);
    PERFORM tagging_proxy.clear_on(source, tenant);
    PERFORM tagging_proxy.drop_events_on(source, tenant);
END
$$;
COMMENT ON FUNCTION tagging_proxy.hand_over_tenant IS
    'Opens a moved tenant to writes, and leaves only its name on the old shard.';

-- The row's lock keeps two movers apart, and each step leaves the row saying what comes next.
CREATE OR REPLACE FUNCTION tagging_proxy.advance_move(moved text, target text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry tagging_proxy.directory;
    stamps text;  -- of an indexed copy
BEGIN
    IF moved IS NULL OR target IS NULL THEN
        RAISE EXCEPTION 'the arguments of move_tenant must not be null' USING ERRCODE = 'null_value_not_allowed';
    ELSIF octet_length(moved) > 255 THEN
        RAISE EXCEPTION 'tenant "%" is too long', moved
            USING ERRCODE = 'string_data_right_truncation', DETAIL = 'The limit is 255 bytes.';
    ELSIF target NOT IN (SELECT shard FROM tagging_proxy.shards) THEN
        RAISE EXCEPTION 'shard "%" does not exist', target USING ERRCODE = 'undefined_object';
    END IF;
    SELECT * INTO entry FROM tagging_proxy.directory WHERE tenant = moved FOR UPDATE;
    IF NOT FOUND THEN
        INSERT INTO tagging_proxy.directory VALUES (moved, tagging_proxy.shard_of(moved)) ON CONFLICT DO NOTHING;
        RETURN true;
    END IF;

    -- Writes come back first, in case the other shard is down.
    IF entry.moving_to IS NOT NULL AND tagging_proxy.resume_writes(moved, entry.shard) THEN
        stamps := tagging_proxy.stamps_of_copy_on(entry.moving_to, moved);
    END IF;

    IF entry.moved_from IS NOT NULL THEN
        IF tagging_proxy.take_back_if_lost(moved, entry.moved_from, entry.shard) THEN
            entry := ROW(moved, entry.moved_from, entry.shard, NULL);
        ELSE
            PERFORM tagging_proxy.hand_over_tenant(moved, entry.moved_from, entry.shard);
            entry.moved_from := NULL;
        END IF;
    -- An indexed copy is finished whatever the target: consumers may have read the first events there.
    ELSIF stamps IS NOT NULL OR entry.moving_to = target THEN
        PERFORM tagging_proxy.require_same_version(entry.shard, entry.moving_to);
        IF stamps = tagging_proxy.server_stamps(entry.shard, entry.moving_to) THEN
            PERFORM tagging_proxy.catch_up(moved, entry.shard, entry.moving_to);
            entry := ROW(moved, entry.moving_to, NULL, entry.shard);
        ELSE
            PERFORM tagging_proxy.copy_tenant(moved, entry.shard, entry.moving_to);
        END IF;
    ELSIF entry.moving_to IS NOT NULL THEN
        -- The move is called off.
        PERFORM tagging_proxy.set_presence_on(entry.shard, moved, '{missing,here,copying}', 'here');
        IF tagging_proxy.presence_on(entry.moving_to, moved) IN ('away', 'arriving') THEN
            PERFORM tagging_proxy.clear_on(entry.moving_to, moved);
            PERFORM tagging_proxy.drop_events_on(entry.moving_to, moved);
        END IF;
        entry.moving_to := NULL;
    ELSIF entry.shard <> target THEN
        -- After this, remove_shard has either dropped the target or will see this move.
        LOCK TABLE tagging_proxy.slots IN ACCESS SHARE MODE;
        PERFORM tagging_proxy.require_same_version(entry.shard, target);
        entry.moving_to := target;
    ELSE
        RETURN false;
    END IF;
    UPDATE tagging_proxy.directory SET (shard, moving_to, moved_from) = (entry.shard, entry.moving_to, entry.moved_from)
    WHERE tenant = moved;
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
    RETURN true;
END
$$;
COMMENT ON FUNCTION tagging_proxy.advance_move IS 'Takes the next step of a move. False if the tenant is there.';

-- delete_tenant removes the row. Another step would bring the name back.
CREATE OR REPLACE PROCEDURE tagging_proxy.finish_move(moved text, target text) LANGUAGE plpgsql AS $$
BEGIN
    LOOP
        COMMIT;
        PERFORM FROM tagging_proxy.directory WHERE tenant OPERATOR(pg_catalog.=) moved FOR UPDATE;
        IF NOT FOUND THEN
            PERFORM tagging_proxy.report_move(moved, 'called off, since the tenant was deleted');
            RETURN;
        END IF;
        EXIT WHEN NOT tagging_proxy.advance_move(moved, target);
    END LOOP;
END
$$;
COMMENT ON PROCEDURE tagging_proxy.finish_move IS 'Takes the remaining steps of a move, and commits each.';

CREATE OR REPLACE PROCEDURE tagging_proxy.move_tenant(tenant text, shard text) LANGUAGE plpgsql AS $$
BEGIN
    -- Fails in a transaction block, before any shard has been touched.
    COMMIT;
    IF tagging_proxy.advance_move(tenant, shard) THEN
        CALL tagging_proxy.finish_move(tenant, shard);
    END IF;
END
$$;
COMMENT ON PROCEDURE tagging_proxy.move_tenant IS
    'Moves a tenant to a shard. After a failure, call it again: with the same shard to go on, or the old to go back.';
