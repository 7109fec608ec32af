-- One tenant as pages of JSON. src/storage/tenants/tenant_rows.cpp lists the tables that take part.
-- All ids within a tenant are its own, and only tenant_id changes on the way.

-- Raise it whenever an older version would lose or misread a part of an export.
CREATE OR REPLACE FUNCTION tagging_internal.export_format() RETURNS integer IMMUTABLE RETURN 2;
COMMENT ON FUNCTION tagging_internal.export_format IS 'The format that export_page writes. One that names none is 1.';

CREATE OR REPLACE FUNCTION tagging_internal.presences() RETURNS text[]
IMMUTABLE RETURN ARRAY['here', 'leaving', 'away', 'arriving', 'copying'];
COMMENT ON FUNCTION tagging_internal.presences IS 'The names of the values of tenants.presence, from 0.';

CREATE OR REPLACE FUNCTION tagging_internal.hold_alone(tenant text) RETURNS integer
AS 'MODULE_PATHNAME', 'tagging_hold_alone' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.hold_alone IS
    'Shuts out a tenant''s writers until commit, creating it if need be, and returns its id.';

CREATE OR REPLACE FUNCTION tagging_internal.check_loaded_rows(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_check_loaded_rows' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.check_loaded_rows IS 'Refuses rows of a tenant that no writer could have stored.';

CREATE OR REPLACE FUNCTION tagging_internal.check_route(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_check_route' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.check_route IS 'Refuses a tenant that the router sends to another shard.';

CREATE OR REPLACE FUNCTION tagging_internal.announce_import(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_announce_import' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.announce_import IS 'Writes the event tenant_imported.';

CREATE OR REPLACE FUNCTION tagging_internal.source_tables() RETURNS text[]
AS 'MODULE_PATHNAME', 'tagging_source_tables' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.source_tables IS 'The tables that hold tenants'' rows, apart from the index.';

CREATE OR REPLACE FUNCTION tagging_internal.tenant_parts()
RETURNS TABLE (part text, key_columns text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT relname::text,
           -- With tenant_id in it, a comparison of keys would start each scan at the tenant's first row.
           string_agg(quote_ident(attname), ', ' ORDER BY array_position(conkey, attnum))
               FILTER (WHERE attnum = ANY (conkey) AND (attname <> 'tenant_id' OR cardinality(conkey) = 1))
    FROM pg_class c
    JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_constraint k ON conrelid = c.oid AND contype = 'p'
    WHERE relnamespace = 'tagging_internal'::regnamespace AND relname = ANY (tagging_internal.source_tables())
    GROUP BY relname
    ORDER BY relname
$$;
COMMENT ON FUNCTION tagging_internal.tenant_parts IS 'The source tables, with the columns of their keys.';

-- A tenant that the statistics do not know of looks small, and would be sorted anew for each page.
CREATE OR REPLACE FUNCTION tagging_internal.export_page(
    tenant text, INOUT part text, INOUT last_row json, OUT rows json)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET enable_sort = off
SET jit = off AS $$
DECLARE
    max_rows CONSTANT integer := 2000;
    max_bytes CONSTANT integer := 8000000;
    own tagging_internal.tenants;
    next_part record;
BEGIN
    SELECT * INTO own FROM tagging_internal.tenants t
    WHERE t.name = tenant AND tagging_internal.presence_of(tenant) <> 'away';
    IF NOT FOUND THEN
        RAISE EXCEPTION 'tenant "%" does not exist', tenant USING ERRCODE = 'undefined_object';
    END IF;
    IF part IS NULL THEN
        part := '';
        rows := json_build_array(to_jsonb(own) - 'id' - 'presence'
                                 || jsonb_build_object('format', tagging_internal.export_format()));
        RETURN;
    END IF;
    FOR next_part IN
        SELECT * FROM tagging_internal.tenant_parts() p
        WHERE p.part COLLATE "C" >= export_page.part
    LOOP
        IF next_part.part <> part THEN
            part := next_part.part;
            last_row := NULL;
        END IF;
        EXECUTE format($query$
            SELECT json_agg(one ORDER BY place)
            FROM (SELECT one, row_number() OVER in_order AS place,
                         sum(octet_length(one::text)) OVER in_order - octet_length(one::text) AS bytes_before
                  FROM (SELECT %2$s, to_json(t) AS one FROM tagging_internal.%1$I t
                        WHERE tenant_id = $1 %3$s ORDER BY %2$s LIMIT $3) page
                  WINDOW in_order AS (ORDER BY %2$s)) measured
            WHERE bytes_before < $4
            $query$, part, next_part.key_columns,
            CASE WHEN last_row IS NOT NULL THEN
                format('AND (%2$s) > (SELECT %2$s FROM json_populate_record(NULL::tagging_internal.%1$I, $2))',
                       part, next_part.key_columns)
            END)
        INTO rows USING own.id, last_row, max_rows, max_bytes;
        IF rows IS NOT NULL THEN
            last_row := rows -> -1;
            RETURN;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION tagging_internal.export_page IS
    'The page after a part''s row: with no part, the tenant''s own row. After the last page, rows is NULL.';

CREATE OR REPLACE FUNCTION tagging_internal.load_rows(own integer, part text, rows json, skip_conflicts boolean)
RETURNS tid[] LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT text := 'tagging_internal.' || quote_ident(coalesce(nullif(part, ''), 'tenants'));
    columns text;
    places tid[];
BEGIN
    IF part = '' AND (rows -> 0 -> 'format')::jsonb NOT BETWEEN '1' AND to_jsonb(tagging_internal.export_format()) THEN
        RAISE EXCEPTION 'cannot import a tenant that was exported in format %', rows -> 0 -> 'format'
            USING ERRCODE = 'feature_not_supported',
                  DETAIL = format('This version reads formats up to %s.', tagging_internal.export_format()),
                  HINT = 'Update the extension to the version that made the export.';
    ELSIF part <> '' AND part <> ALL (tagging_internal.source_tables()) THEN
        RAISE EXCEPTION 'a tenant has no part "%"', part USING ERRCODE = 'invalid_parameter_value';
    END IF;

    -- A column that an older export lacks gets its default.
    SELECT string_agg(quote_ident(attname), ', ') INTO columns FROM pg_attribute
    WHERE attrelid = target::regclass AND attnum > 0 AND attname = ANY (ARRAY(SELECT json_object_keys(rows -> 0)))
      AND attname <> ALL (CASE part WHEN '' THEN '{id,name,presence}' ELSE '{tenant_id}' END::name[]);
    IF columns IS NULL THEN
        RAISE EXCEPTION 'a page of part "%" holds no row', part USING ERRCODE = 'invalid_parameter_value';
    END IF;
    EXECUTE format('WITH loaded AS ('
                   || CASE part WHEN '' THEN 'UPDATE %1$s SET (%2$s) = (SELECT %2$s FROM %3$s) WHERE id = $1'
                      ELSE 'INSERT INTO %1$s (tenant_id, %2$s) SELECT $1, %2$s FROM %3$s %4$s' END
                   || ' RETURNING ctid AS place) SELECT ARRAY(TABLE loaded)',
                   target, columns, format('json_populate_recordset(NULL::%s, $2)', target),
                   CASE WHEN skip_conflicts THEN 'ON CONFLICT DO NOTHING' END)
    INTO places USING own, rows;
    RETURN places;
END
$$;
COMMENT ON FUNCTION tagging_internal.load_rows IS 'Stores exported rows as a tenant''s, and returns where they went.';

CREATE OR REPLACE FUNCTION tagging_internal.import_page(tenant text, part text, rows json) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own CONSTANT integer := (SELECT id FROM tagging_internal.tenants
                             WHERE name = tenant AND (tagging_internal.presences())[presence + 1] = 'away' FOR UPDATE);
BEGIN
    IF own IS NULL OR tagging_internal.is_indexed_copy(tenant) THEN
        RAISE EXCEPTION 'tenant "%" is not being imported', tenant USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    PERFORM tagging_internal.load_rows(own, part, rows, false);
END
$$;
COMMENT ON FUNCTION tagging_internal.import_page IS 'Loads what export_page gave, into a tenant that is away.';

CREATE OR REPLACE FUNCTION tagging_internal.presence_of(tenant text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT (tagging_internal.presences())[presence + 1] FROM tagging_internal.tenants WHERE name = tenant
$$;
COMMENT ON FUNCTION tagging_internal.presence_of IS 'Whether a tenant is here, copying, leaving, away or arriving.';

-- The states that it may come from are what keeps a stray or repeated step from doing harm.
CREATE OR REPLACE FUNCTION tagging_internal.set_presence(tenant text, expected text[], new_presence text)
RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    known_id CONSTANT integer := (SELECT id FROM tagging_internal.tenants WHERE name = tenant);
    own CONSTANT integer := tagging_internal.hold_alone(tenant);
    found_presence text := tagging_internal.presence_of(tenant);
BEGIN
    -- Another transaction may have made the tenant since we looked, but then it has logged or set something.
    IF known_id IS NULL AND NOT tagging_internal.has_rows(own) THEN
        found_presence := 'missing';
    END IF;
    IF found_presence IN ('here', 'copying') AND found_presence <> ALL (expected) THEN
        RAISE EXCEPTION 'tenant "%" already exists', tenant
            USING ERRCODE = 'duplicate_object', HINT = 'Pass another name in as_tenant, or delete that tenant first.';
    ELSIF found_presence <> ALL (expected) THEN
        RAISE EXCEPTION 'tenant "%" is %', tenant, found_presence USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    IF new_presence IN ('here', 'away') THEN
        DELETE FROM tagging_internal.move_notes WHERE tenant_id = own;
    END IF;
    -- Pages can be made up, so their rows are checked before they come into use.
    IF found_presence = 'away' AND new_presence <> 'away' THEN
        PERFORM tagging_internal.check_loaded_rows(tenant);
    END IF;
    UPDATE tagging_internal.tenants
    SET presence = array_position(tagging_internal.presences(), new_presence) - 1 WHERE id = own;
    RETURN own;
END
$$;
COMMENT ON FUNCTION tagging_internal.set_presence IS
    'Changes a tenant''s presence from one that is expected, and returns its id.';

CREATE OR REPLACE FUNCTION tagging_internal.has_rows(tenant_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    part text;
    has_any boolean;
BEGIN
    FOREACH part IN ARRAY tagging_internal.source_tables() LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM tagging_internal.%I WHERE tenant_id = $1)', part)
        INTO has_any USING tenant_id;
        IF has_any THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END
$$;
COMMENT ON FUNCTION tagging_internal.has_rows IS 'Whether a tenant has anything to lose.';

CREATE OR REPLACE FUNCTION tagging_internal.finish_import(tenant text, new_presence text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM tagging_internal.set_presence(tenant, '{away}', 'here');
    PERFORM tagging.rebuild(tenant);
    PERFORM tagging_internal.set_presence(tenant, '{here}', new_presence);
END
$$;
COMMENT ON FUNCTION tagging_internal.finish_import IS 'Checks and indexes the pages that were loaded.';

CREATE OR REPLACE FUNCTION tagging_internal.fingerprint_after(fingerprint text, part text, rows json) RETURNS text
IMMUTABLE RETURN encode(sha256(convert_to(fingerprint || part || rows::text, 'UTF8')), 'hex');
COMMENT ON FUNCTION tagging_internal.fingerprint_after IS 'Chains a page into the checksum of an export.';

CREATE OR REPLACE FUNCTION tagging.import_tenant(relation regclass, as_tenant text = NULL) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tenant text;
    part text;
    rows json;
    fingerprint text := '';
    complete boolean := false;
BEGIN
    PERFORM tagging_internal.presence_of(as_tenant);  -- refuses all but the owner, before anything is read
    IF relation IS NULL THEN
        RAISE EXCEPTION 'argument "relation" must not be null' USING ERRCODE = 'null_value_not_allowed';
    END IF;
    IF NOT ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = relation) @> '{page,part,rows}' THEN
        RAISE EXCEPTION '% does not hold an export of a tenant', relation
            USING ERRCODE = 'invalid_parameter_value', DETAIL = 'It must have the columns page, part and rows.';
    END IF;
    FOR part, rows IN
        EXECUTE format('SELECT coalesce(part, ''''), rows FROM %s ORDER BY page', relation)
    LOOP
        complete := part = 'end' AND rows ->> 'fingerprint' = fingerprint;
        CONTINUE WHEN complete;
        EXIT WHEN part = 'end' OR (part = '') <> (tenant IS NULL);
        IF tenant IS NULL THEN
            tenant := coalesce(as_tenant, rows -> 0 ->> 'name');
            PERFORM tagging_internal.check_route(tenant);
            PERFORM tagging_internal.clear_tenant(tenant, '{missing,away}');
        END IF;
        PERFORM tagging_internal.import_page(tenant, part, rows);
        fingerprint := tagging_internal.fingerprint_after(fingerprint, part, rows);
    END LOOP;
    IF complete IS NOT TRUE THEN
        RAISE EXCEPTION '% does not hold one whole export of a tenant', relation
            USING ERRCODE = 'invalid_parameter_value', DETAIL = 'A page is missing, repeated or changed.',
                  HINT = 'Keep the column "rows" as json or text: jsonb rewrites it.';
    END IF;
    PERFORM tagging_internal.finish_import(tenant, 'here'), tagging_internal.announce_import(tenant);
    RETURN tenant;
END
$$;
COMMENT ON FUNCTION tagging.import_tenant IS
    'Makes a tenant from a table or view that holds what export_tenant gave, and returns its name.';

CREATE OR REPLACE FUNCTION tagging_internal.clear_tenant(tenant text, expected text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own CONSTANT integer := tagging_internal.set_presence(tenant, expected, 'away');
    part text;
BEGIN
    FOREACH part IN ARRAY tagging_internal.source_tables() LOOP
        EXECUTE format('DELETE FROM tagging_internal.%I WHERE tenant_id = $1', part) USING own;
    END LOOP;
    PERFORM tagging_internal.set_presence(tenant, '{away}', 'here');
    PERFORM tagging.rebuild(tenant);
    PERFORM tagging_internal.set_presence(tenant, '{here}', 'away');
END
$$;
COMMENT ON FUNCTION tagging_internal.clear_tenant IS 'Leaves a tenant away, with nothing but its name and its events.';
