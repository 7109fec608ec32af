-- Returns the number of items changed.
CREATE FUNCTION oracle.retag(tenant text, items text[], added text, removed text[], source text, actor text)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    tag CONSTANT bigint := CASE WHEN items <> '{}' THEN oracle.find_or_create(tenant, added) END;
    gone CONSTANT bigint[] := oracle.find_all(tenant, removed);
    changed bigint;
BEGIN
    WITH taken AS (DELETE FROM oracle.applications WHERE tag_id = ANY (gone) AND item = ANY (items) RETURNING item),
    given AS (
        INSERT INTO oracle.applications (tenant, item, tag_id, source, actor, spelling)
        SELECT $1, key, tag, $5, $6, oracle.remembered(added, t) FROM unnest(items) key, oracle.tags t
        WHERE t.id = tag AND NOT EXISTS (SELECT FROM oracle.applications a WHERE (a.item, a.tag_id, a.source) = (key, tag, $5))
        RETURNING item)
    SELECT count(*) INTO changed FROM (TABLE taken UNION TABLE given) either;
    RETURN changed;
END
$$;
