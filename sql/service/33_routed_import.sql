-- In schema tagging, since a router calls it as the role that imports. It can do nothing that the role could not.
-- Column f1 of a page is each row's number on the router, and the others are the given columns in order.
CREATE OR REPLACE FUNCTION tagging.import_for_router(
    headings text[], types regtype[], rows_before bigint, page json, vocabulary boolean, events boolean,
    skip_errors boolean, OUT imported bigint, OUT skipped bigint, OUT report jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    pages regclass;
    numbers bigint[];
    detail text;
    hint text;
    rule text;
BEGIN
    IF (SELECT bool_and(coalesce(heading <> '' AND typtype = 'b', false)) AND rows_before >= 0
        FROM unnest(headings, types) c (heading, type) LEFT JOIN pg_type t ON t.oid = type) IS NOT TRUE
    THEN
        RAISE EXCEPTION 'an import needs columns with names and types' USING ERRCODE = 'invalid_parameter_value';
    ELSIF rows_before = 0 THEN
        EXECUTE 'DROP TABLE IF EXISTS pg_temp.tagging_pages CASCADE';
        EXECUTE (SELECT format('CREATE TEMP TABLE tagging_pages (f1 bigint%s);'
                               'CREATE TEMP VIEW tagging_import AS SELECT %s FROM pg_temp.tagging_pages ORDER BY f1',
                               string_agg(format(', f%s %s', n + 1, type), '' ORDER BY n),
                               string_agg(format('f%s AS %I', n + 1, heading), ', ' ORDER BY n))
                 FROM unnest(headings, types) WITH ORDINALITY c (heading, type, n));
    END IF;
    pages := to_regclass('pg_temp.tagging_pages');
    IF pages IS NULL THEN
        imported := 0;
    ELSIF page IS NOT NULL THEN
        EXECUTE format('INSERT INTO %1$s SELECT * FROM json_populate_recordset(NULL::%1$s, $1)', pages) USING page;
        RETURN;
    ELSE
        EXECUTE format('SELECT count(*) FROM %s', pages) INTO imported;
    END IF;

    IF imported <> rows_before THEN
        RAISE EXCEPTION 'the pages of an import reached different connections of a shard'
            USING ERRCODE = 'object_not_in_prerequisite_state',
                  HINT = 'A pooler in front of a shard must pool sessions.';
    END IF;
    BEGIN
        IF vocabulary THEN
            SELECT * INTO imported, skipped, report FROM tagging.import_vocabulary('pg_temp.tagging_import'::text);
        ELSE
            SELECT * INTO imported, skipped, report
            FROM tagging.import('pg_temp.tagging_import'::text, events, skip_errors);
        END IF;
    EXCEPTION WHEN OTHERS THEN
        IF SQLERRM !~ '^row [0-9]+ ' THEN
            RAISE;
        END IF;
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT, rule = CONSTRAINT_NAME;
        EXECUTE format('SELECT ARRAY(SELECT f1 FROM %s ORDER BY f1 OFFSET $1 - 1 LIMIT 1)', pages)
        INTO numbers USING split_part(SQLERRM, ' ', 2)::bigint;
        RAISE EXCEPTION USING MESSAGE = regexp_replace(SQLERRM, '[0-9]+', numbers[1]::text), ERRCODE = SQLSTATE,
                              DETAIL = detail, HINT = hint, CONSTRAINT = rule;
    END;
    IF skipped > 0 THEN
        EXECUTE format($query$
            SELECT jsonb_set($1, '{skipped}', jsonb_agg(jsonb_set(listed, '{row}', to_jsonb(f1)) ORDER BY f1))
            FROM jsonb_array_elements($1 -> 'skipped') listed
            JOIN (SELECT f1, row_number() OVER (ORDER BY f1) AS here FROM %s) numbered
                ON here = (listed ->> 'row')::bigint$query$, pages)
        INTO report USING report;
    END IF;
    EXECUTE format('DROP TABLE %s CASCADE', pages);
END
$$;
COMMENT ON FUNCTION tagging.import_for_router IS
    'For a router''s import: keeps a page of rows in a temporary table, or with no page imports them all.';
