CREATE TABLE tagging_internal.merges (
    tenant_id integer NOT NULL,
    id integer NOT NULL,
    from_id integer NOT NULL,
    into_id integer NOT NULL,
    merged_at timestamptz NOT NULL,
    -- 0 open, 1 being re-pointed, 2 finished, 3 undone. Rows stay, so that an id never comes to mean another merge.
    state smallint NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX merges_in_force ON tagging_internal.merges (tenant_id, id) WHERE state < 2;
COMMENT ON TABLE tagging_internal.merges IS 'Every merge of one tag into another, and how far it has come.';

CREATE FUNCTION tagging.merge_tags(tenant text, from_tag text, into_tag text, actor text = NULL) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_merge_tags' LANGUAGE c;
COMMENT ON FUNCTION tagging.merge_tags IS
    'Makes one tag stand for another at once, whatever their sizes. Returns the id that undo_merge takes.';

CREATE FUNCTION tagging.undo_merge(tenant text, merge_id bigint, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_undo_merge' LANGUAGE c;
COMMENT ON FUNCTION tagging.undo_merge IS
    'Parts two merged tags, within merge_undo_days. What was tagged meanwhile stays with the target.';

CREATE FUNCTION tagging.merge_candidates(tenant text, min_overlap float8 = 0.8, min_shared integer = 2)
RETURNS TABLE (
    from_tag text, into_tag text, reasons text[], overlap float8, shared_items bigint, from_items bigint,
    into_items bigint)
AS 'MODULE_PATHNAME', 'tagging_merge_candidates' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.merge_candidates IS
    'Pairs of tags that share most of their items, or whose names differ by accents, a plural or one typo.';

CREATE FUNCTION tagging_internal.tenants_with_old_merges() RETURNS text[]
AS 'MODULE_PATHNAME', 'tagging_tenants_with_old_merges' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.tenants_with_old_merges IS 'The tenants with a merge that is too old to undo.';

-- Writers queue behind a sweep that waits, so this one soon gives up.
CREATE FUNCTION tagging_internal.repoint_batch(tenant text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_repoint_batch' LANGUAGE c SET lock_timeout = '500ms';
COMMENT ON FUNCTION tagging_internal.repoint_batch IS
    'One step in making a tenant''s oldest merge final. False if no merge is due.';

CREATE PROCEDURE tagging_internal.repoint_merges() LANGUAGE plpgsql AS $$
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
