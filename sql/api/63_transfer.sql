CREATE OR REPLACE FUNCTION tagging.export_tenant(tenant text) RETURNS TABLE (page bigint, part text, rows json)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    last_row json;
    fingerprint text := '';
BEGIN
    IF tenant IS NULL THEN
        RAISE EXCEPTION 'argument "tenant" must not be null' USING ERRCODE = 'null_value_not_allowed';
    END IF;
    page := 0;
    LOOP
        page := page + 1;
        SELECT e.part, e.last_row, e.rows INTO part, last_row, rows
        FROM tagging_internal.export_page(tenant, part, last_row) e;
        EXIT WHEN rows IS NULL;
        fingerprint := tagging_internal.fingerprint_after(fingerprint, part, rows);
        RETURN NEXT;
    END LOOP;
    part := 'end';
    rows := json_build_object('fingerprint', fingerprint);
    RETURN NEXT;
END
$$;
COMMENT ON FUNCTION tagging.export_tenant IS
    'A tenant''s data and settings, without its events, as pages for import_tenant.';
