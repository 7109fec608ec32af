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
COMMENT ON FUNCTION tagging_proxy.presence_on IS 'Whether a tenant is here, or how far it has been moved.';

-- The router acts on each write at once, so begin_step makes it outlast a crash whatever the shard's settings.
CREATE OR REPLACE FUNCTION tagging_proxy.set_presence_on(text, text, text[], text, jsonb = tagging_proxy.time_limits())
RETURNS integer LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging_internal.set_presence($2::text, $3::text[], $4::text)
    WHERE (SELECT tagging_internal.begin_step($5::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.set_presence_on IS 'Changes a tenant''s presence on a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.try_to_freeze_on(text, text, jsonb = tagging_proxy.time_limits())
RETURNS text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging_internal.try_to_freeze($2::text, $3::jsonb) WHERE (SELECT tagging_internal.begin_step($3::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.try_to_freeze_on IS 'Stops a tenant''s writes, if the pause will be short.';

CREATE OR REPLACE FUNCTION tagging_proxy.clear_on(text, text, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.clear_tenant($2::text, '{missing,away,arriving}')
    WHERE (SELECT tagging_internal.begin_step($3::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.clear_on IS 'Deletes a copy that is not in use.';

CREATE OR REPLACE FUNCTION tagging_proxy.last_item_on(text, text) RETURNS integer LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT pg_catalog.max(number) FROM tagging_internal.items
    WHERE tenant_id OPERATOR(pg_catalog.=) (SELECT id FROM tagging_internal.tenants
                                            WHERE name OPERATOR(pg_catalog.=) $2::text);
$$;
COMMENT ON FUNCTION tagging_proxy.last_item_on IS 'The highest number of a tenant''s items.';

CREATE OR REPLACE FUNCTION tagging_proxy.export_page_on(
    text, text, text, json, jsonb = tagging_proxy.time_limits(), OUT part text, OUT last_row json, OUT rows json)
LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT * FROM tagging_internal.export_page($2::text, $3::text, $4::json)
    WHERE (SELECT tagging_internal.begin_step($5::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.export_page_on IS 'Reads a page of a tenant.';

CREATE OR REPLACE FUNCTION tagging_proxy.import_page_on(text, text, text, json, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.import_rows($2::text, $3::text, NULL, $4::json)
    WHERE (SELECT tagging_internal.begin_step($5::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.import_page_on IS 'Writes a page of a tenant.';

CREATE OR REPLACE FUNCTION tagging_proxy.take_changes_on(
    text, text, jsonb = tagging_proxy.time_limits(), OUT notes text, OUT is_last boolean, OUT pages json)
LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT notes::text, is_last, pages FROM tagging_internal.take_changes($2::text)
    WHERE (SELECT tagging_internal.begin_step($3::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.take_changes_on IS 'Reads a batch of the rows that have changed.';

CREATE OR REPLACE FUNCTION tagging_proxy.import_changes_on(text, text, json, jsonb = tagging_proxy.time_limits())
RETURNS bigint LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT pg_catalog.count(tagging_internal.import_rows($2::text, p.part, p.keys, p.rows))
    FROM pg_catalog.json_to_recordset($3::json) p (part text, keys jsonb, rows json)
    WHERE (SELECT tagging_internal.begin_step($4::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.import_changes_on IS 'Writes such a batch.';

CREATE OR REPLACE FUNCTION tagging_proxy.drop_notes_on(text, text, text, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.drop_notes($2::text, $3::text::bigint[])
    WHERE (SELECT tagging_internal.begin_step($4::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.drop_notes_on IS 'Records that a batch has arrived.';

CREATE OR REPLACE FUNCTION tagging_proxy.index_copy_on(text, text, text, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.index_copy($2::text, $3::text)
    WHERE (SELECT tagging_internal.begin_step($4::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.index_copy_on IS 'Checks and indexes a copy.';

CREATE OR REPLACE FUNCTION tagging_proxy.server_stamp_on(text) RETURNS text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging_internal.server_stamp();
$$;
COMMENT ON FUNCTION tagging_proxy.server_stamp_on IS 'A text that changes when a shard restarts or fails over.';

CREATE OR REPLACE FUNCTION tagging_proxy.stamps_of_copy_on(text, text) RETURNS text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging_internal.stamps_of_copy($2::text);
$$;
COMMENT ON FUNCTION tagging_proxy.stamps_of_copy_on IS 'The stamps under which an indexed copy was begun, or NULL.';

CREATE OR REPLACE FUNCTION tagging_proxy.check_copy_on(text, text, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.check_copy($2::text) WHERE (SELECT tagging_internal.begin_step($3::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.check_copy_on IS 'Checks a copy that has caught up for cycles.';

CREATE OR REPLACE FUNCTION tagging_proxy.hold_copy_on(text, text, text, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.hold_copy($2::text, $3::text)
    WHERE (SELECT tagging_internal.begin_step($4::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.hold_copy_on IS 'Opens an indexed copy to reads, or closes it.';

CREATE OR REPLACE FUNCTION tagging_proxy.drop_events_on(text, text, jsonb = tagging_proxy.time_limits())
RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.drop_events($2::text) WHERE (SELECT tagging_internal.begin_step($3::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.drop_events_on IS 'Deletes a tenant''s events.';

CREATE OR REPLACE FUNCTION tagging_proxy.export_events_on(
    text, text, bigint, jsonb = tagging_proxy.time_limits(), OUT count bigint, OUT last_seq bigint, OUT events json)
LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT pg_catalog.count(*), pg_catalog.max(e.last_seq) AS last_seq, pg_catalog.json_agg(e) AS events
    FROM tagging_internal.packed_events($2::text, $3::bigint) e WHERE (SELECT tagging_internal.begin_step($4::jsonb));
$$;
COMMENT ON FUNCTION tagging_proxy.export_events_on IS 'Reads a page of a tenant''s events.';

CREATE OR REPLACE FUNCTION tagging_proxy.import_events_on(text, text, json, jsonb = tagging_proxy.time_limits())
RETURNS bigint LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT pg_catalog.count(tagging_internal.append_events($2::text, e.at, e.events))
    FROM pg_catalog.json_to_recordset($3::json) e (at timestamptz, events bytea)
    WHERE (SELECT true FROM tagging_internal.hold_copy($2::text, 'away')
           WHERE (SELECT tagging_internal.begin_step($4::jsonb)));
$$;
COMMENT ON FUNCTION tagging_proxy.import_events_on IS 'Writes a page of a tenant''s events.';
