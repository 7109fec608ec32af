-- Applies the rows of the temporary table "incoming", which are in the order of their column "position".
CREATE FUNCTION oracle.import() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    start bigint := nextval('oracle.clock');
BEGIN
    PERFORM oracle.find_or_create(tenant, tag)
    FROM (SELECT tenant, tag FROM incoming WHERE tag IS NOT NULL GROUP BY 1, 2 ORDER BY min(position)) spellings;

    INSERT INTO oracle.items
    SELECT DISTINCT ON (tenant, item COLLATE "C") tenant, item, scope, restricted, oracle.microseconds(added_at),
           oracle.microseconds(added_at)
    FROM incoming ORDER BY tenant, item COLLATE "C", position
    ON CONFLICT DO NOTHING;

    INSERT INTO oracle.applications
    SELECT r.tenant, r.item, n.tag_id, 'user', r.added_by, start + min(r.position), min(r.added_at), min(r.added_at),
           (array_agg(oracle.remembered(r.tag, t) ORDER BY r.position))[1]
    FROM incoming r JOIN oracle.names n ON (n.tenant, n.identity) = (r.tenant, oracle.identity(r.tag))
    JOIN oracle.tags t ON t.id = n.tag_id
    WHERE NOT EXISTS (SELECT FROM oracle.applications a
                      WHERE (a.item, a.tag_id, a.source) = (r.item, n.tag_id, 'user')
                        AND a.actor IS NOT DISTINCT FROM r.added_by)
    GROUP BY r.tenant, r.item, n.tag_id, r.added_by;

    -- Other sessions may be drawing ticks, so the clock must not be set back.
    PERFORM count(nextval('oracle.clock')) FROM incoming;
END
$$;
