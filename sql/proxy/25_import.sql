-- import and import_vocabulary, which send each shard the rows of its tenants.

CREATE OR REPLACE FUNCTION tagging_proxy.send_import(
    text, json, varchar, varchar, bigint, json, boolean, boolean, boolean,
    OUT imported bigint, OUT skipped bigint, OUT report jsonb)
LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT * FROM tagging.import_for_router($3::text[], $4::regtype[], $5::bigint, $6::json, $7::boolean, $8::boolean,
                                            $9::boolean)
    WHERE (SELECT pg_catalog.count(pg_catalog.set_config(key, value, true))
           FROM pg_catalog.json_each_text($2::json)) IS NOT NULL;
$$;
COMMENT ON FUNCTION tagging_proxy.send_import IS 'Runs tagging.import_for_router on a shard, with some settings.';

-- Counts add up, needs take the greatest, and lists are joined: skipped rows in order, and others by their rank.
CREATE OR REPLACE FUNCTION tagging_proxy.join_reports(reports jsonb[], max_listed integer) RETURNS jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT jsonb_object_agg(name, CASE
        WHEN name = 'ignored_columns' THEN first
        WHEN name = 'needs' THEN
            (SELECT coalesce(jsonb_object_agg(key, need), '{}')
             FROM (SELECT key, max(value::bigint) AS need FROM unnest(reports) r, jsonb_each(r -> name) GROUP BY key) n)
        WHEN jsonb_typeof(first) = 'array' THEN
            to_jsonb(ARRAY(SELECT entry FROM unnest(reports) r,
                                             jsonb_array_elements(r -> name) WITH ORDINALITY e (entry, n)
                           ORDER BY entry -> 'row', n LIMIT max_listed))
        ELSE (SELECT to_jsonb(sum((r -> name)::bigint)) FROM unnest(reports) r) END)
    FROM jsonb_each(reports[1]) keys (name, first)
$$;
COMMENT ON FUNCTION tagging_proxy.join_reports IS 'Makes one report of those of several shards.';

CREATE OR REPLACE FUNCTION tagging_proxy.spread_import(
    relation regclass, vocabulary boolean, events boolean, skip_errors boolean,
    OUT imported bigint, OUT skipped bigint, OUT report jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 AS $$
DECLARE
    rows_in_page CONSTANT integer := 10000;
    settings CONSTANT json := (tagging_proxy.time_limits() || jsonb_build_object(
        'TimeZone', current_setting('TimeZone'), 'DateStyle', current_setting('DateStyle'),
        'tagging_proxy.routed', 'on'))::json;
    layout record;
    home text;
    row_count bigint;
    page json;
    one record;
    sent jsonb := jsonb_build_object();
    reports jsonb[];
    committed text;
    detail text;
    hint text;
BEGIN
    IF num_nulls(relation, events, skip_errors) > 0 THEN
        RAISE EXCEPTION 'argument "%" must not be null',
                        CASE WHEN relation IS NULL THEN 'relation' WHEN events IS NULL THEN 'events'
                             ELSE 'skip_errors' END
            USING ERRCODE = 'null_value_not_allowed';
    ELSIF tagging_proxy.is_read_only() THEN
        RAISE EXCEPTION 'cannot import in a read-only transaction' USING ERRCODE = 'read_only_sql_transaction';
    END IF;
    -- A shard may lack the caller's own types, so those travel as text.
    SELECT coalesce(array_agg(attname ORDER BY attnum), '{}')::varchar AS headings,
           coalesce(array_agg(type ORDER BY attnum), '{}')::varchar AS types,
           string_agg(format(', r.%I::%s', attname, type), '' ORDER BY attnum) AS columns,
           min('r.' || quote_ident(attname)) FILTER (WHERE attname ~* E'^\\s*tenant\\s*$') AS tenant
    INTO layout
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid,
    LATERAL (SELECT CASE WHEN typcategory = 'A' THEN 'text[]'
                         WHEN t.oid::regtype::text IN (
                             'boolean', 'smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision', 'date',
                             'timestamp with time zone', 'timestamp without time zone', 'json', 'jsonb',
                             'tagging.tagset')
                         THEN t.oid::regtype::text ELSE 'text' END) sent_as (type)
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
    -- A shard accepts more spellings, and would keep the rows of every tenant.
    IF layout.tenant IS NULL THEN
        RAISE EXCEPTION 'relation % has no column "tenant"', relation
            USING ERRCODE = 'invalid_parameter_value', DETAIL = format('Its columns are %s.', layout.headings),
                  HINT = 'A view can rename columns, or supply a constant tenant.';
    END IF;

    FOR home, row_count, page IN EXECUTE format($query$
        WITH given AS MATERIALIZED (
            SELECT row_number() OVER () AS n, %s::text COLLATE "C" AS tenant,
                   to_json(ROW(row_number() OVER ()%s)) AS one
            FROM %s r),
        homes AS MATERIALIZED (
            SELECT coalesce(tenant, '') AS tenant, tagging_proxy.shard_of(coalesce(tenant, '')) AS shard
            FROM given GROUP BY 1)
        SELECT shard, count(*), json_agg(one)
        FROM given JOIN homes ON homes.tenant = coalesce(given.tenant, '') GROUP BY shard, n / $1
        $query$, layout.tenant, layout.columns, relation) USING rows_in_page
    LOOP
        PERFORM tagging_proxy.send_import(home, settings, layout.headings, layout.types,
                                          coalesce(sent -> home, '0')::bigint, page, NULL, NULL, NULL);
        sent := sent || jsonb_build_object(home, coalesce(sent -> home, '0')::bigint + row_count);
    END LOOP;

    -- With no rows, a shard still checks the columns and the caller's right.
    imported := 0;
    skipped := 0;
    FOR home, row_count IN
        SELECT key, value::bigint FROM jsonb_each(sent)
        UNION ALL SELECT tagging_proxy.shard_of(NULL), 0 WHERE sent = '{}'
    LOOP
        SELECT * INTO one FROM tagging_proxy.send_import(home, settings, layout.headings, layout.types,
                                                         row_count, NULL, vocabulary, events, skip_errors);
        imported := imported + one.imported;
        skipped := skipped + one.skipped;
        reports := reports || one.report;
        committed := concat_ws(', ', committed, format('"%s" (%s rows)', home, one.imported));
        RAISE NOTICE 'import: shard "%" has committed its % rows', home, row_count;
    END LOOP;
    report := tagging_proxy.join_reports(reports, CASE WHEN vocabulary THEN 100000 ELSE 100 END);
    IF report -> 'ignored_columns' <> '[]' THEN
        RAISE NOTICE 'import: ignored the columns %', report -> 'ignored_columns';
    END IF;
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    IF committed IS NOT NULL THEN
        hint := concat_ws(' ', format('These shards have committed their part: %s.', committed),
                          'It is safe to run the whole import again.', nullif(hint, ''));
    END IF;
    PERFORM tagging_proxy.raise_if_refusal(SQLSTATE, SQLERRM, detail, hint);
    IF committed IS NULL THEN
        RAISE;
    ELSIF detail = '' THEN
        RAISE EXCEPTION USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, HINT = hint;
    END IF;
    RAISE EXCEPTION USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, DETAIL = detail, HINT = hint;
END
$$;
COMMENT ON FUNCTION tagging_proxy.spread_import IS 'Sends each shard its rows of a relation, and has it import them.';

CREATE OR REPLACE FUNCTION tagging.import(
    relation regclass, events boolean = true, skip_errors boolean = false,
    OUT imported bigint, OUT skipped bigint, OUT report jsonb)
LANGUAGE sql AS 'SELECT * FROM tagging_proxy.spread_import($1, false, $2, $3)';
COMMENT ON FUNCTION tagging.import IS 'Loads taggings from a table or view of the router, one shard after another.';

CREATE OR REPLACE FUNCTION tagging.import_vocabulary(
    relation regclass, OUT imported bigint, OUT skipped bigint, OUT report jsonb)
LANGUAGE sql AS 'SELECT * FROM tagging_proxy.spread_import($1, true, true, true)';
COMMENT ON FUNCTION tagging.import_vocabulary IS
    'Loads tags and synonyms from a table or view of the router, one shard after another.';
