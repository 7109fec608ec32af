CREATE FUNCTION oracle.register(tenant text, item text, scope text, restricted boolean, began bigint)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO oracle.items VALUES ($1, $2, nullif(scope, ''), coalesce(restricted, false), began,
                                     oracle.microseconds(clock_timestamp()))
    ON CONFLICT DO NOTHING
$$;

CREATE FUNCTION oracle.add_tags(tenant text, item text, names text[], source text, actor text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    typed text;
    tag bigint;
    until timestamptz := clock_timestamp();  -- the tags of one call have one time
BEGIN
    FOREACH typed IN ARRAY names LOOP
        tag := oracle.find_or_create(tenant, typed);
        INSERT INTO oracle.applications (tenant, item, tag_id, source, actor, added_until, spelling)
        SELECT tenant, item, tag, source, actor, until,
               (SELECT oracle.remembered(typed, t) FROM oracle.tags t WHERE id = tag)
        WHERE NOT EXISTS (SELECT FROM oracle.applications a
                          WHERE (a.item, a.tag_id, a.source) = ($2, tag, $4) AND a.actor IS NOT DISTINCT FROM $5);
    END LOOP;
END
$$;

CREATE FUNCTION oracle.find_all(tenant text, names text[]) RETURNS bigint[] STABLE
RETURN array_remove(ARRAY(SELECT oracle.find(tenant, name) FROM unnest(names) name), NULL);

CREATE FUNCTION oracle.remove_tags(tenant text, item text, names text[], actor text, only_own boolean)
RETURNS void LANGUAGE sql AS $$
    DELETE FROM oracle.applications a
    WHERE a.item = $2 AND a.tag_id = ANY (oracle.find_all($1, names))
      AND (NOT only_own OR a.actor IS NOT DISTINCT FROM $4)
$$;

CREATE FUNCTION oracle.set_tags(tenant text, item text, names text[], source text, actor text, seen text[],
                                prefix text)
RETURNS void LANGUAGE sql AS $$
    DELETE FROM oracle.applications a USING oracle.tags t
    WHERE t.id = a.tag_id AND (a.tenant, a.item, a.source) = ($1, $2, $4)
      AND a.tag_id <> ALL (oracle.find_all($1, names))
      AND (seen IS NULL OR a.tag_id = ANY (oracle.find_all($1, seen)))
      AND (prefix IS NULL OR oracle.has_prefix(t.slug, prefix));

    SELECT oracle.add_tags($1, $2, ARRAY(
        SELECT name FROM unnest(names) WITH ORDINALITY given (name, place)
        WHERE NOT EXISTS (SELECT FROM oracle.applications a
                          WHERE (a.item, a.tag_id, a.source) = ($2, oracle.find($1, name), $4))
          AND NOT coalesce(oracle.find($1, name) = ANY (oracle.find_all($1, seen)), false)
        ORDER BY place), $4, $5);

    -- The taggings of the tags that are put in order trade their positions.
    WITH given AS (
        SELECT oracle.find($1, name) AS tag_id, min(place) AS place
        FROM unnest(names) WITH ORDINALITY given (name, place)
        WHERE seen IS NULL OR oracle.find($1, name) = ANY (oracle.find_all($1, seen)) GROUP BY 1),
    moving AS (
        SELECT position, row_number() OVER (ORDER BY position) AS was, row_number() OVER (ORDER BY place, position) AS goes
        FROM oracle.applications a JOIN given USING (tag_id) WHERE a.item = $2)
    UPDATE oracle.applications a SET position = target.position
    FROM moving JOIN moving target ON target.was = moving.goes
    WHERE (a.tenant, a.item, a.position) = ($1, $2, moving.position)
      AND (seen IS NULL OR ARRAY(SELECT tag_id FROM given ORDER BY place) <> ARRAY(
               SELECT tag_id FROM given ORDER BY array_position(oracle.find_all($1, seen), tag_id)));
$$;
