CREATE OR REPLACE FUNCTION tagging_internal.tenants_with_old_merges() RETURNS text[]
AS 'MODULE_PATHNAME', 'tagging_tenants_with_old_merges' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.tenants_with_old_merges IS 'The tenants with a merge that is too old to undo.';

-- Other tenants are waiting for their turn, so this soon gives up.
CREATE OR REPLACE FUNCTION tagging_internal.repoint_batch(tenant text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_repoint_batch' LANGUAGE c SET lock_timeout = '500ms';
COMMENT ON FUNCTION tagging_internal.repoint_batch IS
    'One step in making a tenant''s oldest merge final. False if no merge is due.';

CREATE OR REPLACE PROCEDURE tagging_internal.repoint_merges() LANGUAGE plpgsql AS $$
DECLARE
    tenant pg_catalog.text;
    more boolean;
BEGIN
    FOREACH tenant IN ARRAY tagging_internal.tenants_with_old_merges() LOOP
        LOOP
            BEGIN
                more := tagging_internal.repoint_batch(tenant);
            EXCEPTION WHEN lock_not_available OR serialization_failure OR deadlock_detected OR object_in_use THEN
                RAISE NOTICE 'left the merges of busy tenant "%" for the next run', tenant;
                more := false;
            END;
            COMMIT;
            EXIT WHEN NOT more;
        END LOOP;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE tagging_internal.repoint_merges IS 'Makes old merges final, committing after each batch.';
