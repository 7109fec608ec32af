CREATE FUNCTION oracle.leads_to(tag bigint, other bigint) RETURNS boolean STABLE
RETURN coalesce(tag = other, false) OR EXISTS (SELECT FROM oracle.closure WHERE (tag_id, implied_id) = (tag, other));

CREATE FUNCTION oracle.implications_allow_merge(source bigint, target bigint) RETURNS boolean STABLE
RETURN NOT (oracle.leads_to(source, target) OR oracle.leads_to(target, source) OR EXISTS (
    SELECT FROM oracle.closure WHERE tag_id = source AND NOT oracle.leads_to(target, implied_id)));

CREATE FUNCTION oracle.add_implication(tenant text, tag text, implies text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    one CONSTANT bigint := oracle.find_or_create(tenant, tag);
    other CONSTANT bigint := oracle.find_or_create(tenant, implies);
    new_rule CONSTANT bigint := nextval('oracle.clock');
BEGIN
    IF EXISTS (SELECT FROM oracle.rule_ends a JOIN oracle.rule_ends b USING (rule, trail)
               WHERE trail = '{}' AND (a.tag_id, b.tag_id) = (one, other) AND b.is_implied) THEN
        RETURN false;
    END IF;
    INSERT INTO oracle.rule_ends VALUES (tenant, new_rule, false, one), (tenant, new_rule, true, other);
    RETURN true;
END
$$;

CREATE FUNCTION oracle.remove_implication(tenant text, tag text, implies text) RETURNS void LANGUAGE sql AS $$
    DELETE FROM oracle.rule_ends WHERE rule IN (
        SELECT rule FROM oracle.rule_ends a JOIN oracle.rule_ends b USING (rule)
        WHERE (a.tag_id, b.tag_id) = (oracle.find($1, $2), oracle.find($1, $3)) AND b.is_implied)
$$;
