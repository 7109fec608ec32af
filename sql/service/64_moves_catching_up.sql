-- How a copy catches up with a tenant that is in use. Writers note the keys of the rows that they change. The old shard
-- sends those rows as they now are, and the new shard replaces its own, so a batch can be sent twice.

-- Each key is looked up in the order of the primary key, since the statistics may not know the tenant.
CREATE OR REPLACE FUNCTION tagging_internal.places_of(own integer, part text, keys jsonb) RETURNS tid[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_sort = off SET jit = off AS $$
DECLARE
    columns CONSTANT text := (SELECT key_columns FROM tagging_internal.tenant_parts() p WHERE p.part = places_of.part);
    places tid[];
BEGIN
    EXECUTE format($query$
        SELECT ARRAY(
            SELECT found.ctid
            FROM jsonb_array_elements($2) AS noted (key),
                 jsonb_populate_record(NULL::tagging_internal.%1$I, noted.key || jsonb_build_object('tenant_id', $1)) k,
                 LATERAL (SELECT ctid FROM tagging_internal.%1$I
                          WHERE tenant_id = $1 AND (%2$s) >= (%3$s) AND (%2$s) <= (%3$s) ORDER BY %2$s LIMIT 1) found)
        $query$, part, columns, 'k.' || replace(columns, ', ', ', k.'))
    INTO places USING own, keys;
    RETURN ARRAY(SELECT DISTINCT unnest(places));
END
$$;
COMMENT ON FUNCTION tagging_internal.places_of IS 'Where a tenant''s rows with some primary keys are.';

-- Being stable, it reads all under one snapshot. Tags go first, so that no row arrives before a tag that it names.
CREATE OR REPLACE FUNCTION tagging_internal.export_changes(
    tenant text, OUT notes bigint[], OUT is_last boolean, OUT pages json)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    max_rows CONSTANT integer := 4000;
    max_bytes CONSTANT integer := 8000000;
    own CONSTANT integer := (SELECT id FROM tagging_internal.tenants WHERE name = tenant);
    batch tagging_internal.move_notes[];
    changed record;
    rows json;
    found_pages json[];
BEGIN
    IF coalesce(tagging_internal.presence_of(tenant), '') NOT IN ('copying', 'leaving') THEN
        RAISE EXCEPTION 'tenant "%" is not being copied', tenant USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    batch := ARRAY(SELECT n FROM tagging_internal.move_notes n WHERE tenant_id = own AND part = 'tags'
                   ORDER BY id LIMIT max_rows);
    batch := batch || ARRAY(SELECT n FROM tagging_internal.move_notes n WHERE tenant_id = own AND part <> 'tags'
                            ORDER BY id LIMIT max_rows - cardinality(batch));
    SELECT coalesce(array_agg(id), '{}') INTO notes
    FROM (SELECT id, sum(bytes) OVER (ORDER BY ordinality) - bytes AS bytes_before FROM unnest(batch) WITH ORDINALITY) n
    WHERE bytes_before < max_bytes;
    is_last := cardinality(notes) = cardinality(batch) AND cardinality(batch) < max_rows;

    SELECT ARRAY[json_build_object('part', '', 'rows', e.rows)] INTO found_pages
    FROM tagging_internal.export_page(tenant, NULL, NULL) e;
    FOR changed IN
        SELECT part, jsonb_agg(DISTINCT CASE part WHEN 'forgotten' THEN to_jsonb(key) ELSE key::jsonb END) AS keys
        FROM unnest(batch[:cardinality(notes)]) GROUP BY part ORDER BY part <> 'tags', part = 'forgotten', part
    LOOP
        rows := NULL;
        IF changed.part <> 'forgotten' THEN
            EXECUTE format('SELECT json_agg(t) FROM tagging_internal.%I t WHERE ctid = ANY ($1)', changed.part)
            INTO rows USING tagging_internal.places_of(own, changed.part, changed.keys);
        END IF;
        found_pages := found_pages || json_build_object('part', changed.part, 'keys', changed.keys, 'rows', rows);
    END LOOP;
    pages := to_json(found_pages);
END
$$;
COMMENT ON FUNCTION tagging_internal.export_changes IS 'The next batch of the rows that have changed during a copy.';

-- The lock is a write, so the commit waits until no crash can undo what was read.
CREATE OR REPLACE FUNCTION tagging_internal.take_changes(
    tenant text, OUT notes bigint[], OUT is_last boolean, OUT pages json)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT * INTO notes, is_last, pages FROM tagging_internal.export_changes(tenant);
    PERFORM FROM tagging_internal.tenants WHERE name = tenant FOR KEY SHARE;
END
$$;
COMMENT ON FUNCTION tagging_internal.take_changes IS 'Runs export_changes for a router.';

CREATE OR REPLACE FUNCTION tagging_internal.drop_notes(tenant text, notes bigint[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
    DELETE FROM tagging_internal.move_notes
    WHERE tenant_id = (SELECT id FROM tagging_internal.tenants WHERE name = tenant)
      AND id BETWEEN (SELECT min(n) FROM unnest(notes) n) AND (SELECT max(n) FROM unnest(notes) n)
      AND (id IN (SELECT unnest(notes))) IS TRUE
$$;
COMMENT ON FUNCTION tagging_internal.drop_notes IS 'Deletes the notes of a batch that the new shard has stored.';

CREATE OR REPLACE FUNCTION tagging_internal.try_to_freeze(tenant text, limits jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- What a fraction of a second can send.
    max_rows CONSTANT integer := 1500;
    max_bytes CONSTANT integer := 2000000;
    seconds CONSTANT numeric := greatest(1, extract(epoch FROM current_setting('tagging.max_pause')::interval));
    own integer;
BEGIN
    PERFORM set_config('lock_timeout',
                       least(3 * seconds, extract(epoch FROM (limits ->> 'lock_timeout')::interval)) || 's', true);
    own := tagging_internal.set_presence(tenant, '{copying}', 'leaving');
    IF (SELECT count(*) > max_rows * seconds OR sum(bytes) > max_bytes * seconds OR bool_or(part = 'forgotten')
        FROM (SELECT * FROM tagging_internal.move_notes WHERE tenant_id = own LIMIT max_rows * seconds + 1) waiting)
    THEN
        RAISE program_limit_exceeded;
    END IF;
    RETURN 'frozen';
EXCEPTION
    WHEN program_limit_exceeded THEN RETURN 'behind';
    WHEN lock_not_available THEN RETURN 'busy';
END
$$;
COMMENT ON FUNCTION tagging_internal.try_to_freeze IS
    'Stops a tenant''s writes, unless the open ones keep it busy or the copy is too far behind.';

CREATE OR REPLACE FUNCTION tagging_internal.stamps_of_copy(tenant text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT n.key FROM tagging_internal.tenants t JOIN tagging_internal.move_notes n ON n.tenant_id = t.id
    WHERE t.name = tenant AND n.id = 0
$$;
COMMENT ON FUNCTION tagging_internal.stamps_of_copy IS 'What index_copy was given for a tenant that is not yet here.';

CREATE OR REPLACE FUNCTION tagging_internal.is_indexed_copy(tenant text) RETURNS boolean
STABLE RETURN tagging_internal.stamps_of_copy(tenant) IS NOT NULL;
COMMENT ON FUNCTION tagging_internal.is_indexed_copy IS 'Whether index_copy has run on a tenant that is not yet here.';

CREATE OR REPLACE FUNCTION tagging_internal.index_copy(tenant text, stamps text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT tagging_internal.finish_import(tenant, 'away');
    INSERT INTO tagging_internal.move_notes
    SELECT id, 0, 0, 'indexed', stamps FROM tagging_internal.tenants WHERE name = tenant
$$;
COMMENT ON FUNCTION tagging_internal.index_copy IS 'Checks and indexes a copy, whose index then follows its rows.';

CREATE OR REPLACE FUNCTION tagging_internal.check_new_chains(tenant text, tags integer[]) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_check_new_chains' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.check_new_chains IS 'Refuses a cycle of merges or implications through some tags.';

CREATE OR REPLACE FUNCTION tagging_internal.check_copy(tenant text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    own CONSTANT integer := (SELECT id FROM tagging_internal.tenants WHERE name = tenant);
    linked integer[];
BEGIN
    WITH taken AS (DELETE FROM tagging_internal.move_notes WHERE tenant_id = own AND part = 'linked' RETURNING key)
    SELECT array_agg(key::integer) INTO linked FROM taken;
    PERFORM tagging_internal.check_new_chains(tenant, linked) WHERE linked IS NOT NULL;
END
$$;
COMMENT ON FUNCTION tagging_internal.check_copy IS 'Checks the merges and implications that came since it last ran.';

CREATE OR REPLACE FUNCTION tagging_internal.hold_copy(tenant text, new_presence text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own CONSTANT integer := tagging_internal.hold_alone(tenant);
BEGIN
    IF NOT tagging_internal.is_indexed_copy(tenant) OR new_presence NOT IN ('away', 'arriving') THEN
        RAISE EXCEPTION 'tenant "%" is not being moved here', tenant USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    PERFORM tagging_internal.check_copy(tenant) WHERE new_presence = 'arriving';
    UPDATE tagging_internal.tenants
    SET presence = array_position(tagging_internal.presences(), new_presence) - 1 WHERE id = own;
END
$$;
COMMENT ON FUNCTION tagging_internal.hold_copy IS 'Locks an indexed copy, and opens it to reads or closes it.';

CREATE OR REPLACE FUNCTION tagging_internal.unindex_old_rows(tenant text, part text, places tid[]) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_unindex_old_rows' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.unindex_old_rows IS 'Takes rows out of a copy''s index.';

CREATE OR REPLACE FUNCTION tagging_internal.index_new_rows(tenant text, part text, places tid[]) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_index_new_rows' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.index_new_rows IS 'Checks rows, and adds them to a copy''s index.';

CREATE OR REPLACE FUNCTION tagging_internal.forget_in_copy(tenant text, actor text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_forget_in_copy' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.forget_in_copy IS 'Takes an actor out of a copy''s events and log.';

-- A row is skipped if an outdated one still has its unique value. Both have notes that are yet to come.
CREATE OR REPLACE FUNCTION tagging_internal.import_rows(tenant text, part text, keys jsonb, rows json) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    own CONSTANT integer := tagging_internal.hold_alone(tenant);
    is_indexed CONSTANT boolean := tagging_internal.is_indexed_copy(tenant);
    places tid[];
BEGIN
    IF tagging_internal.presence_of(tenant) <> 'away' THEN
        RAISE EXCEPTION 'tenant "%" is not being moved here', tenant USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF part = 'forgotten' THEN
        PERFORM tagging_internal.forget_in_copy(tenant, actor) FROM jsonb_array_elements_text(keys) actor;
        RETURN;
    END IF;
    IF keys IS NOT NULL AND part = ANY (tagging_internal.source_tables()) THEN
        places := tagging_internal.places_of(own, part, keys);
        PERFORM tagging_internal.unindex_old_rows(tenant, part, places) WHERE is_indexed;
        EXECUTE format('DELETE FROM tagging_internal.%I WHERE ctid = ANY ($1)', part) USING places;
    END IF;
    IF rows IS NOT NULL THEN
        places := tagging_internal.load_rows(own, part, rows, true);
        PERFORM tagging_internal.index_new_rows(tenant, part, places) WHERE is_indexed;
    END IF;
    IF rows IS NOT NULL AND is_indexed AND part IN ('tags', 'implications') THEN
        INSERT INTO tagging_internal.move_notes
        SELECT own, 0, (SELECT max(id) FROM tagging_internal.move_notes WHERE tenant_id = own) + row_number() OVER (),
               'linked', tag
        FROM (SELECT id FROM tagging_internal.tags
              WHERE part = 'tags' AND ctid = ANY (places) AND merged_into IS NOT NULL
              UNION
              SELECT tag_id FROM tagging_internal.implications WHERE part = 'implications' AND ctid = ANY (places)
        ) linked (tag);
    END IF;
END
$$;
COMMENT ON FUNCTION tagging_internal.import_rows IS 'Replaces the rows of a copy that have some keys.';
