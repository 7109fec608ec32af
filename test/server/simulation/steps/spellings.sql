-- Returns the number of items changed.
CREATE FUNCTION oracle.split(tenant text, synonym text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    old_tag CONSTANT bigint := oracle.find(tenant, synonym);
    new_tag oracle.tags;
BEGIN
    DELETE FROM oracle.names n WHERE (n.tenant, n.identity) = ($1, oracle.identity(synonym));
    PERFORM oracle.find_or_create(tenant, synonym);
    SELECT * INTO new_tag FROM oracle.tags WHERE id = oracle.find($1, synonym);
    UPDATE oracle.applications SET tag_id = new_tag.id, trail = '{}', spelling = oracle.remembered(spelling, new_tag)
    WHERE tag_id = old_tag AND oracle.identity(spelling) = oracle.identity(synonym);
    DELETE FROM oracle.applications later USING oracle.applications a
    WHERE a.tag_id = new_tag.id AND later.position > a.position
      AND (later.tag_id, later.item, later.source) = (a.tag_id, a.item, a.source)
      AND later.actor IS NOT DISTINCT FROM a.actor;
    RETURN (SELECT count(DISTINCT item) FROM oracle.applications WHERE tag_id = new_tag.id);
END
$$;
