-- sql/api has just declared the service's functions, so no signature is written twice. Each becomes three:
--
--   tagging.f             keeps its signature. PL/pgSQL would refuse an argument and a column of one name.
--   tagging_proxy.route_f finds the shard, waits out the end of a move, and collects the rows. PL/Proxy
--                         keeps one result a shard, which a second call within a query would overwrite.
--   tagging_proxy.call_f  runs it as the calling role. Its first arguments are the shard, the caller's time zone,
--                         whether the call is read-only, and the caller's time limits.
--
-- Values travel as text, so each side fixes the settings that shape it. A shard reads its parameters before that,
-- which suits all but arrays: those are sent as varchar, which keeps overloads apart, and cast afterwards.
DO $generate$
DECLARE
    -- For those that must reach every shard: when they must.
    everywhere CONSTANT jsonb := '{"configure": "$1 IS NULL", "grant_access": "true", "revoke_access": "true",
                                   "list_access": "false", "define_field": "$1 IS NULL", "drop_field": "$1 IS NULL"}';
    -- As a subquery that names no column, this runs once, before the function does.
    shard_settings CONSTANT text := $$WHERE (SELECT ARRAY[
        pg_catalog.set_config('DateStyle', 'ISO', true), pg_catalog.set_config('IntervalStyle', 'iso_8601', true),
        pg_catalog.set_config('extra_float_digits', '3', true), pg_catalog.set_config('array_nulls', 'on', true),
        pg_catalog.set_config('TimeZone', $2, true), pg_catalog.set_config('tagging_proxy.routed', 'on', true),
        CASE WHEN $4::jsonb OPERATOR(pg_catalog.<>) '{}' THEN
            (SELECT pg_catalog.max(pg_catalog.set_config(key, value, true))
             FROM pg_catalog.jsonb_each_text($4::jsonb)) END,
        CASE WHEN $3 THEN pg_catalog.set_config('transaction_read_only', 'on', true) END]) IS NOT NULL$$;
    on_refusal CONSTANT text := $$
        WHEN check_violation OR string_data_right_truncation OR program_limit_exceeded OR configuration_limit_exceeded
            OR operator_intervention
        THEN
            GET STACKED DIAGNOSTICS "Detail" = PG_EXCEPTION_DETAIL, "Hint" = PG_EXCEPTION_HINT;
            PERFORM tagging_proxy.raise_if_refusal(SQLSTATE, SQLERRM, "Detail", "Hint");
            RAISE;$$;
    real record;
    call text;
    route text;
    source text;
BEGIN
    FOR real IN
        SELECT proname AS name, pg_get_function_arguments(p.oid) AS arguments,
               pg_get_function_result(p.oid) AS result, provolatile, prorettype = 'void'::regtype AS is_void,
               coalesce(proargnames[1] = 'tenant', false) AS by_tenant, a.*, c.column_names,
               coalesce('TABLE (' || columns || ')', 'SETOF ' || CASE prorettype WHEN 'void'::regtype THEN 'boolean'
                                                                 ELSE format_type(prorettype, NULL) END) AS row_set
        FROM pg_proc p
        JOIN pg_depend ON (classid, objid, deptype) = (p.tableoid, p.oid, 'e')
        JOIN pg_extension e ON e.oid = refobjid AND extname = 'tagging_proxy',
        LATERAL (SELECT string_agg(type, ', ' ORDER BY n) AS types,
                        string_agg('$' || n, ', ' ORDER BY n) AS passed,
                        concat('text, text, boolean, jsonb', string_agg(', ' || sent_type, '' ORDER BY n))
                            AS call_types,
                        string_agg(format(', $%s::%s', n, sent_type), '' ORDER BY n) AS sent,
                        string_agg(format('$%s::%s::%s', n + 4, sent_type, type), ', ' ORDER BY n) AS received
                 FROM unnest(proargtypes) WITH ORDINALITY u (type_id, n), format_type(type_id, NULL) type,
                      LATERAL (SELECT CASE WHEN type LIKE '%[]' THEN 'varchar' ELSE type END) t (sent_type)) a,
        LATERAL (SELECT string_agg(format('%I %s', name, format_type(type, NULL)), ', ' ORDER BY n) AS columns,
                        string_agg(quote_ident(name), ', ' ORDER BY n) AS column_names
                 FROM unnest(proallargtypes, proargmodes, proargnames) WITH ORDINALITY u (type, mode, name, n)
                 WHERE mode IN ('o', 'b', 't')) c
        WHERE pronamespace = 'tagging'::regnamespace AND prokind = 'f' AND provolatile <> 'i'
          AND (proargnames[1] = 'tenant' OR everywhere ? proname)
    LOOP
        -- The columns are named, since PL/Proxy refuses any more that a newer shard may have.
        EXECUTE format('CREATE FUNCTION tagging_proxy.%I(%s) RETURNS %s LANGUAGE plproxy AS %L',
                       'call_' || real.name, real.call_types, real.row_set,
                       format('CONNECT tagging_proxy.connection_to($1); SELECT %s FROM tagging.%I(%s) %s;',
                              CASE WHEN real.is_void THEN 'true' ELSE coalesce(real.column_names, '*') END,
                              real.name, real.received, shard_settings));

        call := format($$tagging_proxy.%I("Shard", current_setting('TimeZone'), tagging_proxy.is_read_only(),
                                          tagging_proxy.time_limits()%s)$$, 'call_' || real.name, real.sent);
        route := format($body$
            DECLARE
                "Home" text;
                "Shard" text;
                "Refused at" timestamptz;
                "Detail" text;
                "Hint" text;
            BEGIN
                LOOP
                    "Home" := tagging_proxy.shard_of(%2$s);
                    BEGIN
                        %3$s
                        "Shard" := "Home";
                        RETURN QUERY SELECT * FROM %1$s;
                        RETURN;
                    EXCEPTION %4$s
                    WHEN object_in_use THEN
                        "Refused at" := coalesce("Refused at", clock_timestamp());
                        IF tagging_proxy.shard_of(%2$s) = "Home" AND NOT tagging_proxy.wait_for_move("Refused at") THEN
                            RAISE;
                        END IF;
                    END;
                END LOOP;
            END
            $body$, call, CASE WHEN real.by_tenant THEN '$1' ELSE 'NULL' END,
            CASE WHEN everywhere ->> real.name <> 'false' THEN
                format('FOR "Shard" IN SELECT s FROM tagging_proxy.all_shards() s WHERE %s AND s <> "Home" LOOP '
                       'PERFORM FROM %s; END LOOP;', everywhere ->> real.name, call)
            END, on_refusal);
        EXECUTE format('CREATE FUNCTION tagging_proxy.%I(%s) RETURNS %s LANGUAGE plpgsql '
                       'SET search_path = pg_catalog, pg_temp SET DateStyle = ISO SET IntervalStyle = iso_8601 '
                       'SET extra_float_digits = 3 SET array_nulls = on AS %L',
                       'route_' || real.name, real.types, real.row_set, route);

        -- An SQL function would return NULL for void, where the real one returns an empty value.
        source := CASE real.name WHEN 'delete_tenant' THEN 'FROM tagging_proxy.erase_tenant($1)'
                  ELSE format('FROM tagging_proxy.%I(%s)', 'route_' || real.name, real.passed) END;
        EXECUTE format('CREATE OR REPLACE FUNCTION tagging.%I(%s) RETURNS %s %s LANGUAGE %s AS %L',
                       real.name, real.arguments, real.result, CASE real.provolatile WHEN 's' THEN 'STABLE' END,
                       CASE WHEN real.is_void THEN 'plpgsql' ELSE 'sql' END,
                       format(CASE WHEN real.is_void THEN 'BEGIN PERFORM %s; END' ELSE 'SELECT * %s' END, source));

        EXECUTE format('COMMENT ON FUNCTION tagging_proxy.%I(%s) IS %L', 'call_' || real.name, real.call_types,
                       format('Runs tagging.%s on a shard.', real.name));
        EXECUTE format('COMMENT ON FUNCTION tagging_proxy.%I(%s) IS %L', 'route_' || real.name, real.types,
                       format('Runs tagging.%s where it belongs.', real.name));
    END LOOP;
END
$generate$;
