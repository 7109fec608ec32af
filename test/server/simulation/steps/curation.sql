-- The oracle merges by rewriting rows. Each remembers the tags that it has belonged to, for an undo.
ALTER TABLE oracle.applications ADD COLUMN trail bigint[] NOT NULL DEFAULT '{}';
ALTER TABLE oracle.names ADD COLUMN trail bigint[] NOT NULL DEFAULT '{}';

CREATE TABLE oracle.merges (tenant text, id bigint, source bigint, listed boolean);

CREATE FUNCTION oracle.merge(tenant text, id bigint, source bigint, target bigint) RETURNS void LANGUAGE sql AS $$
    INSERT INTO oracle.merges SELECT $1, $2, $3, listed FROM oracle.tags t WHERE t.id = $3;
    UPDATE oracle.tags t SET listed = false WHERE t.id = $3;
    UPDATE oracle.applications SET tag_id = $4, trail = trail || $3 WHERE tag_id = $3;
    UPDATE oracle.rule_ends SET tag_id = $4, trail = trail || $3 WHERE tag_id = $3;
    UPDATE oracle.names SET tag_id = $4, trail = trail || $3 WHERE tag_id = $3;
$$;

CREATE FUNCTION oracle.undo(source bigint) RETURNS void LANGUAGE sql AS $$
    UPDATE oracle.applications SET tag_id = $1, trail = trail[:array_position(trail, $1) - 1] WHERE $1 = ANY (trail);
    UPDATE oracle.rule_ends SET tag_id = $1, trail = trail[:array_position(trail, $1) - 1] WHERE $1 = ANY (trail);
    UPDATE oracle.names SET tag_id = $1, trail = trail[:array_position(trail, $1) - 1] WHERE $1 = ANY (trail);
    UPDATE oracle.tags t SET listed = m.listed FROM oracle.merges m WHERE t.id = $1 AND m.source = $1;
    DELETE FROM oracle.merges m WHERE m.source = $1;
$$;

CREATE FUNCTION oracle.delete_tag(tag bigint) RETURNS void LANGUAGE sql AS $$
    DELETE FROM oracle.merges WHERE source IN (SELECT unnest(trail) FROM oracle.names WHERE tag_id = tag);
    DELETE FROM oracle.applications WHERE tag_id = tag;
    DELETE FROM oracle.rule_ends WHERE rule IN (SELECT rule FROM oracle.rule_ends WHERE tag_id = tag);
    DELETE FROM oracle.names WHERE tag_id = tag;
    DELETE FROM oracle.tags WHERE id = tag;
$$;

-- Whether a merged tag would be seen if it stood alone.
CREATE FUNCTION oracle.sees_merged(tenant text, scopes text[], tag bigint) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM oracle.merges WHERE source = tag AND listed)
        OR EXISTS (SELECT FROM oracle.applications JOIN oracle.seen_items($1, $2) USING (tenant, item) WHERE trail[1] = tag)
        OR EXISTS (SELECT FROM oracle.rule_ends a JOIN oracle.rule_ends b USING (rule)
                   WHERE b.is_implied AND NOT a.is_implied AND b.trail[1] = tag
                     AND a.tag_id IN (SELECT id FROM oracle.seen_tags($1, $2) WHERE items > 0))
$$;

CREATE FUNCTION oracle.seen_names(tenant text, scopes text[]) RETURNS SETOF oracle.names LANGUAGE sql STABLE AS $$
    SELECT * FROM oracle.names n
    WHERE n.tenant = $1 AND NOT is_private AND (trail = '{}' OR oracle.sees_merged($1, $2, trail[1]))
$$;

CREATE FUNCTION oracle.rename(tenant text, tag bigint, new_name text) RETURNS void LANGUAGE sql AS $$
    UPDATE oracle.names n SET is_private = tag NOT IN (SELECT id FROM oracle.seen_tags($1, NULL))
    FROM oracle.tags t WHERE t.id = tag AND n.tag_id = tag AND n.identity = oracle.identity(t.slug);
    UPDATE oracle.tags SET slug = oracle.slug(new_name), name = trim(new_name) WHERE id = tag;
    INSERT INTO oracle.names VALUES ($1, oracle.identity(new_name), tag)
    ON CONFLICT (tenant, identity) DO UPDATE SET is_private = false;
$$;

CREATE FUNCTION oracle.repoint(tenant text, source bigint) RETURNS void LANGUAGE sql AS $$
    UPDATE oracle.names SET is_private = is_private OR NOT oracle.sees_merged($1, NULL, $2), trail = trail[2:]
    WHERE trail[1] = $2;
    UPDATE oracle.rule_ends SET trail = trail[2:] WHERE trail[1] = $2;
    UPDATE oracle.applications SET trail = trail[2:] WHERE trail[1] = $2;
    DELETE FROM oracle.merges m WHERE m.source = $2;
$$;
