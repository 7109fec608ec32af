-- The oracle merges by rewriting rows. Each remembers the tags that it has belonged to, for an undo.
ALTER TABLE oracle.applications ADD COLUMN trail bigint[] NOT NULL DEFAULT '{}';
ALTER TABLE oracle.names ADD COLUMN trail bigint[] NOT NULL DEFAULT '{}';

CREATE TABLE oracle.merges (tenant text, id bigint, source bigint, listed boolean);

CREATE FUNCTION oracle.merge(tenant text, id bigint, source bigint, target bigint) RETURNS void LANGUAGE sql AS $$
    INSERT INTO oracle.merges SELECT $1, $2, $3, listed FROM oracle.tags t WHERE t.id = $3;
    UPDATE oracle.tags t SET listed = false WHERE t.id = $3;
    UPDATE oracle.applications SET tag_id = $4, trail = trail || $3 WHERE tag_id = $3;
    UPDATE oracle.names SET tag_id = $4, trail = trail || $3 WHERE tag_id = $3;
$$;

CREATE FUNCTION oracle.undo(source bigint) RETURNS void LANGUAGE sql AS $$
    UPDATE oracle.applications SET tag_id = $1, trail = trail[:array_position(trail, $1) - 1] WHERE $1 = ANY (trail);
    UPDATE oracle.names SET tag_id = $1, trail = trail[:array_position(trail, $1) - 1] WHERE $1 = ANY (trail);
    UPDATE oracle.tags t SET listed = m.listed FROM oracle.merges m WHERE t.id = $1 AND m.source = $1;
    DELETE FROM oracle.merges m WHERE m.source = $1;
$$;

CREATE FUNCTION oracle.delete_tag(tag bigint) RETURNS void LANGUAGE sql AS $$
    DELETE FROM oracle.merges WHERE source IN (SELECT unnest(trail) FROM oracle.names WHERE tag_id = tag);
    DELETE FROM oracle.applications WHERE tag_id = tag;
    DELETE FROM oracle.names WHERE tag_id = tag;
    DELETE FROM oracle.tags WHERE id = tag;
$$;
