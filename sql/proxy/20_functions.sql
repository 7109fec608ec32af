-- So that the names of our types are written out in full, as a shard needs them.
SET LOCAL search_path = pg_catalog, pg_temp;

-- Each function of the model that takes the tenant first becomes three:
--
--   tagging.f             keeps its signature. PL/pgSQL would refuse an argument and a column of one name.
--   tagging_proxy.route_f finds the shard, follows a tenant that has just moved, and collects the rows. PL/Proxy
--                         keeps one result a shard, which a second call within a query would overwrite.
--   tagging_proxy.call_f  runs it on a given shard, as the calling role.
DO $generate$
DECLARE
    -- For those that must reach every shard: when they must.
    everywhere CONSTANT jsonb := '{"configure": "$1 IS NULL", "grant_access": "true", "revoke_access": "true",
                                   "list_access": "false"}';
    real record;
    route text;
    source text;
BEGIN
    FOR real IN
        SELECT p.oid, proname AS name, pg_get_function_arguments(p.oid) AS arguments,
               pg_get_function_result(p.oid) AS result, provolatile, prorettype = 'void'::regtype AS is_void,
               coalesce(proargnames[1] = 'tenant', false) AS by_tenant, a.*,
               coalesce('TABLE (' || columns || ')', 'SETOF ' || CASE prorettype WHEN 'void'::regtype THEN 'boolean'
                                                                 ELSE format_type(prorettype, NULL) END) AS row_set
        FROM pg_proc p,
        LATERAL (SELECT string_agg(format_type(type, NULL), ', ' ORDER BY n) AS types,
                        string_agg('$' || n, ', ' ORDER BY n) AS passed,
                        string_agg(format('$%s::%s', n + 1, format_type(type, NULL)), ', ' ORDER BY n) AS sent
                 FROM unnest(proargtypes) WITH ORDINALITY u (type, n)) a,
        LATERAL (SELECT string_agg(format('%I %s', name, format_type(type, NULL)), ', ' ORDER BY n) AS columns
                 FROM unnest(proallargtypes, proargmodes, proargnames) WITH ORDINALITY u (type, mode, name, n)
                 WHERE mode IN ('o', 'b', 't')) c
        WHERE pronamespace = 'tagging'::regnamespace AND prokind = 'f' AND provolatile <> 'i'
          AND (proargnames[1] = 'tenant' OR everywhere ? proname)
    LOOP
        EXECUTE format('CREATE FUNCTION tagging_proxy.%I(%s) RETURNS %s LANGUAGE plproxy AS %L',
                       'call_' || real.name, concat_ws(', ', 'text', real.types), real.row_set,
                       format('CLUSTER tagging_proxy.server_of($1); RUN ON 0; SELECT %s FROM tagging.%I(%s);',
                              CASE WHEN real.is_void THEN 'true' ELSE '*' END, real.name, real.sent));

        route := format($body$
            DECLARE
                "Shard" text := tagging_proxy.shard_of(%3$s);
            BEGIN
                %4$s
                RETURN QUERY SELECT * FROM tagging_proxy.%1$I("Shard"%2$s);
            EXCEPTION WHEN object_in_use THEN
                IF tagging_proxy.shard_of(%3$s) = "Shard" THEN
                    RAISE;
                END IF;
                RETURN QUERY SELECT * FROM tagging_proxy.%1$I(tagging_proxy.shard_of(%3$s)%2$s);
            END
            $body$, 'call_' || real.name, ', ' || real.passed, CASE WHEN real.by_tenant THEN '$1' ELSE 'NULL' END,
            CASE WHEN everywhere ->> real.name <> 'false' THEN
                format('PERFORM FROM tagging_proxy.all_shards() other, tagging_proxy.%I(other, %s) '
                       'WHERE %s AND other <> "Shard";', 'call_' || real.name, real.passed, everywhere ->> real.name)
            END);
        -- Arguments travel as text, which must not depend on the caller's settings.
        EXECUTE format('CREATE FUNCTION tagging_proxy.%I(%s) RETURNS %s LANGUAGE plpgsql '
                       'SET search_path = pg_catalog, pg_temp SET DateStyle = ISO SET IntervalStyle = iso_8601 '
                       'SET extra_float_digits = 3 AS %L', 'route_' || real.name, real.types, real.row_set, route);

        -- An SQL function would return NULL for void, where the real one returns an empty value.
        source := format('FROM tagging_proxy.%I(%s)', 'route_' || real.name, real.passed);
        EXECUTE format('CREATE OR REPLACE FUNCTION tagging.%I(%s) RETURNS %s %s LANGUAGE %s AS %L',
                       real.name, real.arguments, real.result, CASE real.provolatile WHEN 's' THEN 'STABLE' END,
                       CASE WHEN real.is_void THEN 'plpgsql' ELSE 'sql' END,
                       format(CASE WHEN real.is_void THEN 'BEGIN PERFORM %s; END' ELSE 'SELECT * %s' END, source));

        EXECUTE format('COMMENT ON FUNCTION tagging_proxy.%I(%s) IS %L', 'call_' || real.name,
                       concat_ws(', ', 'text', real.types), format('Runs tagging.%s on a shard.', real.name));
        EXECUTE format('COMMENT ON FUNCTION tagging_proxy.%I(%s) IS %L', 'route_' || real.name, real.types,
                       format('Runs tagging.%s where it belongs.', real.name));
        INSERT INTO tagging_proxy.local_functions VALUES (real.oid);
    END LOOP;
END
$generate$;

-- The rest of the model is for the shards alone.
DO $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY ARRAY(
        SELECT format('DROP %s IF EXISTS %s CASCADE', type, identity)
        FROM pg_class, pg_identify_object(tableoid, oid, 0)
        WHERE relnamespace IN ('tagging'::regnamespace, 'tagging_internal'::regnamespace)
          AND relkind IN ('r', 'v', 'S'))
    LOOP
        EXECUTE statement;
    END LOOP;
    EXECUTE (SELECT 'DROP ROUTINE ' || string_agg(oid::regprocedure::text, ', ') FROM pg_proc
             WHERE pronamespace IN ('tagging'::regnamespace, 'tagging_internal'::regnamespace) AND provolatile <> 'i'
               AND oid NOT IN (TABLE tagging_proxy.local_functions));
END
$$;

DROP TABLE tagging_proxy.local_functions;
