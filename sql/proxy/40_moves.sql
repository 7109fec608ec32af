-- The steps that a shard takes in a move. Each commits there by itself, and can be repeated.
-- They run under the shard's search_path, so they qualify every function and operator.

CREATE OR REPLACE FUNCTION tagging_proxy.version_on(text) RETURNS SETOF text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT extversion::text FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'tagging';
$$;
COMMENT ON FUNCTION tagging_proxy.version_on IS 'The version of the extension on a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.presence_on(text, text) RETURNS text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging_internal.presence_of($2::text);
$$;
COMMENT ON FUNCTION tagging_proxy.presence_on IS 'Whether a tenant is here, leaving, away or arriving on a shard.';

-- The router acts on these two at once, so they must outlast a crash of the shard whatever its settings.
CREATE OR REPLACE FUNCTION tagging_proxy.set_presence_on(text, text, text[], text) RETURNS integer LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging_internal.set_presence($2::text, $3::text[], $4::text) FROM tagging_internal.commit_durably();
$$;
COMMENT ON FUNCTION tagging_proxy.set_presence_on IS 'Changes a tenant''s presence on a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.finish_import_on(text, text) RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.finish_import($2::text, 'arriving'), tagging_internal.commit_durably();
$$;
COMMENT ON FUNCTION tagging_proxy.finish_import_on IS 'Indexes and checks a copy, and opens it to reads.';

CREATE OR REPLACE FUNCTION tagging_proxy.clear_on(text, text) RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.clear_tenant($2::text, '{missing,away,arriving}');
$$;
COMMENT ON FUNCTION tagging_proxy.clear_on IS 'Deletes a copy that is not in use.';

CREATE OR REPLACE FUNCTION tagging_proxy.export_page_on(text, text, text, json, OUT part text, OUT last_row json, OUT rows json)
LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT * FROM tagging_internal.export_page($2::text, $3::text, $4::json);
$$;
COMMENT ON FUNCTION tagging_proxy.export_page_on IS 'Reads a page of a tenant.';

CREATE OR REPLACE FUNCTION tagging_proxy.import_page_on(text, text, text, json) RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.import_page($2::text, $3::text, $4::json);
$$;
COMMENT ON FUNCTION tagging_proxy.import_page_on IS 'Writes a page of a tenant.';

CREATE OR REPLACE FUNCTION tagging_proxy.drop_events_on(text, text) RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.drop_events($2::text);
$$;
COMMENT ON FUNCTION tagging_proxy.drop_events_on IS 'Deletes a tenant''s events.';

CREATE OR REPLACE FUNCTION tagging_proxy.export_events_on(text, text, bigint) RETURNS json LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT pg_catalog.json_agg(e) FROM tagging_internal.packed_events($2::text, $3::bigint) e;
$$;
COMMENT ON FUNCTION tagging_proxy.export_events_on IS 'Reads a page of a tenant''s events.';

CREATE OR REPLACE FUNCTION tagging_proxy.import_events_on(text, text, json) RETURNS bigint LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT pg_catalog.count(tagging_internal.append_events($2::text, e.at, e.events))
    FROM pg_catalog.json_to_recordset($3::json) e (at timestamptz, events bytea)
    WHERE (SELECT tagging_internal.set_presence($2::text, '{arriving}', 'arriving')) IS NOT NULL;
$$;
COMMENT ON FUNCTION tagging_proxy.import_events_on IS 'Writes a page of a tenant''s events.';

-- Pages and events travel as they are stored, and a shard would drop what its version does not know.
CREATE OR REPLACE FUNCTION tagging_proxy.require_same_version(source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    source_version CONSTANT text := tagging_proxy.version_on(source);
    target_version CONSTANT text := tagging_proxy.version_on(target);
BEGIN
    IF source_version IS DISTINCT FROM target_version THEN
        RAISE EXCEPTION 'cannot move a tenant between shards of different versions'
            USING ERRCODE = 'object_not_in_prerequisite_state',
                  DETAIL = format('Shard "%s" has tagging %s, and shard "%s" has %s.',
                                  source, source_version, target, target_version),
                  HINT = 'Run ALTER EXTENSION tagging UPDATE on the older one.';
    END IF;
END
$$;
COMMENT ON FUNCTION tagging_proxy.require_same_version IS 'Refuses a move between shards of different versions.';

-- The first half of a move: the old shard refuses writes, and the new one gets a copy.
CREATE OR REPLACE FUNCTION tagging_proxy.copy_tenant(tenant text, source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    part text;
    last_row json;
    rows json;
BEGIN
    PERFORM tagging_proxy.require_same_version(source, target);
    -- This comes first, so that a target that is down or has such a tenant costs no writes.
    PERFORM tagging_proxy.clear_on(target, tenant);
    PERFORM tagging_proxy.set_presence_on(source, tenant, '{missing,here,leaving}', 'leaving');
    LOOP
        SELECT * INTO part, last_row, rows FROM tagging_proxy.export_page_on(source, tenant, part, last_row);
        EXIT WHEN rows IS NULL;
        PERFORM tagging_proxy.import_page_on(target, tenant, part, rows);
    END LOOP;
    PERFORM tagging_proxy.finish_import_on(target, tenant);
END
$$;
COMMENT ON FUNCTION tagging_proxy.copy_tenant IS 'Freezes a tenant and copies it to another shard.';

-- The second half, once calls go to the new shard. Events come only now, since they cannot be taken back.
CREATE OR REPLACE FUNCTION tagging_proxy.hand_over_tenant(tenant text, source text, target text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    events json;
BEGIN
    IF tagging_proxy.presence_on(target, tenant) = 'arriving' THEN
        PERFORM tagging_proxy.require_same_version(source, target);
        PERFORM tagging_proxy.set_presence_on(source, tenant, '{leaving,away}', 'away');
        PERFORM tagging_proxy.drop_events_on(target, tenant);
        LOOP
            events := tagging_proxy.export_events_on(source, tenant,
                                                     coalesce(events -> -1 ->> 'last_seq', '0')::bigint);
            EXIT WHEN events IS NULL;
            PERFORM tagging_proxy.import_events_on(target, tenant, events);
        END LOOP;
        PERFORM tagging_proxy.set_presence_on(target, tenant, '{arriving}', 'here');
    END IF;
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
BEGIN
    IF moved IS NULL OR target IS NULL THEN
        RAISE EXCEPTION 'the arguments of move_tenant must not be null' USING ERRCODE = 'null_value_not_allowed';
    ELSIF target NOT IN (SELECT shard FROM tagging_proxy.shards) THEN
        RAISE EXCEPTION 'shard "%" does not exist', target USING ERRCODE = 'undefined_object';
    END IF;
    SELECT * INTO entry FROM tagging_proxy.directory WHERE tenant = moved FOR UPDATE;
    IF NOT FOUND THEN
        INSERT INTO tagging_proxy.directory VALUES (moved, tagging_proxy.shard_of(moved)) ON CONFLICT DO NOTHING;
        RETURN true;
    END IF;

    IF entry.moved_from IS NOT NULL THEN
        PERFORM tagging_proxy.hand_over_tenant(moved, entry.moved_from, entry.shard);
        entry.moved_from := NULL;
    ELSIF entry.moving_to = target THEN
        PERFORM tagging_proxy.copy_tenant(moved, entry.shard, target);
        entry := ROW(moved, target, NULL, entry.shard);
    ELSIF entry.moving_to IS NOT NULL THEN
        -- The move is called off. Writes come back first, in case the other shard is down.
        PERFORM tagging_proxy.set_presence_on(entry.shard, moved, '{missing,here,leaving}', 'here');
        IF tagging_proxy.presence_on(entry.moving_to, moved) IN ('away', 'arriving') THEN
            PERFORM tagging_proxy.clear_on(entry.moving_to, moved);
        END IF;
        entry.moving_to := NULL;
    ELSIF entry.shard <> target THEN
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

CREATE OR REPLACE PROCEDURE tagging_proxy.move_tenant(tenant text, shard text) LANGUAGE plpgsql AS $$
BEGIN
    -- Fails in a transaction block, before any shard has been touched.
    COMMIT;
    WHILE tagging_proxy.advance_move(tenant, shard) LOOP
        COMMIT;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE tagging_proxy.move_tenant IS
    'Moves a tenant to a shard. After a failure, call it again: with the same shard to go on, or the old to go back.';
