CREATE OR REPLACE FUNCTION tagging_proxy.server_of(shard text) RETURNS text IMMUTABLE RETURN 'tagging_' || shard;
COMMENT ON FUNCTION tagging_proxy.server_of IS 'The name of the foreign server that reaches a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.connection_option(keyword text, value text) RETURNS text IMMUTABLE
RETURN ' ' || keyword || '=''' || replace(replace(value, E'\\', E'\\\\'), '''', E'\\''') || ''' ';
COMMENT ON FUNCTION tagging_proxy.connection_option IS 'One quoted pair of a connection string.';

-- PL/Proxy's CLUSTER would connect as whichever user a mapping names, and a role may write its own mapping. For a name
-- that is no server, it would ask functions in a schema plproxy, which a role may own. So every call uses CONNECT with
-- this string, and takes only the password from the mapping.
CREATE OR REPLACE FUNCTION tagging_proxy.connection_to(shard text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    as_caller CONSTANT text := tagging_proxy.connection_option('user', current_user);
    server record;
    mapped record;
    password text;
BEGIN
    SELECT f.oid, srvname AS name, option_value AS address INTO server
    FROM tagging_proxy.shards s, pg_foreign_server f, pg_options_to_table(srvoptions)
    WHERE s.shard = connection_to.shard AND srvname = tagging_proxy.server_of(connection_to.shard)
      AND option_name = 'p0';
    IF NOT FOUND THEN
        RAISE EXCEPTION 'shard "%" does not exist', shard USING ERRCODE = 'undefined_object';
    ELSIF NOT has_server_privilege(server.oid, 'USAGE') THEN
        RAISE EXCEPTION 'permission denied for foreign server %', server.name USING ERRCODE = 'insufficient_privilege';
    END IF;

    FOR mapped IN
        SELECT lower(option_name) AS keyword, option_value AS value
        FROM pg_user_mappings, pg_options_to_table(umoptions)
        WHERE srvid = server.oid AND umuser = (SELECT oid FROM pg_roles WHERE rolname = current_user)
    LOOP
        IF mapped.keyword = 'password' THEN
            password := tagging_proxy.connection_option('password', mapped.value);
        ELSIF mapped.value <> current_user::text THEN
            RAISE EXCEPTION 'role "%" may not connect to shard "%" as "%"', current_user, shard, mapped.value
                USING ERRCODE = 'insufficient_privilege',
                      DETAIL = 'Each caller connects as itself, so that the shard can check its rights.',
                      HINT = format('Drop the option "user" from the role''s user mapping for server %I.', server.name);
        END IF;
    END LOOP;
    -- The last user counts, unless the address ends in "keyword=" and takes it for a value.
    RETURN concat(as_caller, password, server.address, as_caller);
END
$$;
COMMENT ON FUNCTION tagging_proxy.connection_to IS 'The connection string with which the caller reaches a shard.';

CREATE OR REPLACE FUNCTION tagging_proxy.time_limits() RETURNS jsonb STABLE
RETURN jsonb_strip_nulls(jsonb_build_object(
    'lock_timeout', nullif(current_setting('lock_timeout'), '0'),
    'statement_timeout', nullif(current_setting('statement_timeout'), '0'),
    'tagging.max_pause', nullif(nullif(current_setting('tagging.max_pause', true), ''), '1s')));
COMMENT ON FUNCTION tagging_proxy.time_limits IS 'The caller''s limits on time, where they differ from the defaults.';

CREATE OR REPLACE FUNCTION tagging_proxy.wait_for_move(since timestamptz) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF clock_timestamp() > since + least('2 s', nullif(current_setting('lock_timeout')::interval, '0')) THEN
        RETURN false;
    END IF;
    PERFORM pg_sleep(0.005);
    RETURN true;
END
$$;
COMMENT ON FUNCTION tagging_proxy.wait_for_move IS
    'Pauses before a refused call is sent again. False if it is too late.';

-- A standby is always read-only. Its routes can be old, so a tenant that it made could land where no later call looks.
CREATE OR REPLACE FUNCTION tagging_proxy.is_read_only() RETURNS boolean
RETURN current_setting('transaction_read_only')::boolean;
COMMENT ON FUNCTION tagging_proxy.is_read_only IS 'Whether the caller''s transaction is read-only.';
