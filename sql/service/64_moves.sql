-- What else a router asks of a shard when it moves a tenant. sql/proxy/40_moves.sql has the order of the steps.

CREATE OR REPLACE FUNCTION tagging_internal.drop_events(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_drop_events' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.drop_events IS 'Deletes a tenant''s events.';

CREATE OR REPLACE FUNCTION tagging_internal.packed_events(tenant text, after bigint)
RETURNS TABLE (last_seq bigint, at timestamptz, events bytea)
AS 'MODULE_PATHNAME', 'tagging_packed_events' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.packed_events IS 'The next page of a tenant''s rows of the outbox.';

CREATE OR REPLACE FUNCTION tagging_internal.append_events(tenant text, at timestamptz, events bytea) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_append_events' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.append_events IS 'Writes a row that packed_events gave.';

CREATE OR REPLACE FUNCTION tagging_internal.commit_durably() RETURNS text
RETURN CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;
COMMENT ON FUNCTION tagging_internal.commit_durably IS 'Makes this transaction outlast a crash.';

CREATE OR REPLACE FUNCTION tagging_internal.begin_step(limits jsonb) RETURNS boolean
BEGIN ATOMIC
    SELECT tagging.version();  -- loads the library, which has settings and reports cancels
    SELECT set_config(key, value, true) FROM jsonb_each_text(limits || '{"tagging_proxy.routed": "on"}');
    SELECT true FROM tagging_internal.commit_durably();
END;
COMMENT ON FUNCTION tagging_internal.begin_step IS 'Makes a step of a move durable, and sets its caller''s timeouts.';

CREATE OR REPLACE FUNCTION tagging_internal.server_stamp() RETURNS text STABLE
RETURN extract(epoch FROM pg_postmaster_start_time()) || '/'
       || (SELECT oid FROM pg_database WHERE datname = current_database());
COMMENT ON FUNCTION tagging_internal.server_stamp IS 'Differs after a failover or restore, which can lose commits.';

CREATE OR REPLACE FUNCTION tagging_internal.set_routes(routes json, replace_all boolean) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM tagging_internal.routes WHERE replace_all;
    INSERT INTO tagging_internal.routes SELECT decode(key, 'hex'), value::boolean FROM json_each_text($1)
    ON CONFLICT (hash) DO UPDATE SET is_here = excluded.is_here
$$;
COMMENT ON FUNCTION tagging_internal.set_routes IS 'Records which slots and tenants the router sends to this shard.';

CREATE OR REPLACE FUNCTION tagging.forget_routes() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM tagging_internal.set_routes('{}', true);
END
$$;
COMMENT ON FUNCTION tagging.forget_routes IS 'Lets a former shard, or a copy of one, create any tenant again.';

-- In schema tagging, since a router calls it as the curator who deletes the tenant.
CREATE OR REPLACE FUNCTION tagging.erase_moved_tenant(tenant text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_erase_moved_tenant' LANGUAGE c;
COMMENT ON FUNCTION tagging.erase_moved_tenant IS
    'For a router''s delete_tenant: erases the name or unfinished copy that a move has left on this shard.';
