CREATE TABLE oracle.groups (tenant text, on_conflict text);

-- The members that are not their item's latest.
CREATE FUNCTION oracle.outdated_members(tenant text) RETURNS TABLE (item text, tag_id bigint) LANGUAGE sql AS $$
    SELECT item, tag_id
    FROM (SELECT item, tag_id, first_value(tag_id) OVER (PARTITION BY item ORDER BY added_until DESC, position DESC) AS latest
          FROM oracle.applications a JOIN oracle.tags t ON t.id = tag_id
          WHERE t.tenant = $1 AND starts_with(slug, 'stage:')) members
    WHERE tag_id <> latest
$$;

-- With no on_conflict, drops it.
CREATE FUNCTION oracle.define_group(tenant text, on_conflict text) RETURNS void LANGUAGE sql AS $$
    DELETE FROM oracle.groups WHERE tenant = $1;
    INSERT INTO oracle.groups SELECT $1, $2 WHERE $2 IS NOT NULL;
    DELETE FROM oracle.applications WHERE $2 IS NOT NULL AND (item, tag_id) IN (SELECT * FROM oracle.outdated_members($1));
$$;
