-- The option common of the GIN class. src/types/gin_options.cpp says why a long list must be refused this early.

CREATE FUNCTION tagging_internal.gin_check_options() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'tagging_gin_check_options' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.gin_check_options IS 'Refuses an index whose list of common tags is too long.';

CREATE EVENT TRIGGER tagging_check_index_options ON ddl_command_start WHEN TAG IN ('CREATE INDEX', 'CREATE SCHEMA')
    EXECUTE FUNCTION tagging_internal.gin_check_options();
ALTER EVENT TRIGGER tagging_check_index_options ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER tagging_check_index_options IS 'Refuses a list of common tags that the catalog cannot hold.';

-- This runs as the caller and reads pg_stats, which alone decides what the caller may see.
CREATE FUNCTION tagging.common_tags(relation regclass, column_name text, max_tags integer = 100)
    RETURNS tagging.tagset LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    max_bytes CONSTANT integer := 1800;  -- of the option common, as in src/types/gin_options.cpp
    attribute record;
    statistics record;
BEGIN
    IF max_tags < 0 THEN
        RAISE EXCEPTION 'max_tags must not be negative' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p', 'm', 'f')) THEN
        RAISE EXCEPTION '"%" is not a table or materialized view', relation USING ERRCODE = 'invalid_parameter_value';
    END IF;

    -- A domain has the output function of its base type.
    SELECT nspname, relname, attname, atttypid,
           typoutput = (SELECT typoutput FROM pg_type WHERE oid = 'tagging.tagset'::regtype) AS is_tagset
    INTO attribute
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE attrelid = relation AND attname = column_name;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'column "%" of relation "%" does not exist', column_name, relation
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF NOT attribute.is_tagset THEN
        RAISE EXCEPTION 'column "%" of relation "%" is not a tagset', column_name, relation
            USING ERRCODE = 'invalid_parameter_value', DETAIL = format('Its type is %s.', attribute.atttypid::regtype);
    ELSIF NOT has_column_privilege(relation, column_name, 'SELECT') THEN
        RAISE EXCEPTION 'permission denied for column "%" of relation "%"', column_name, relation
            USING ERRCODE = 'insufficient_privilege';
    ELSIF row_security_active(relation) THEN
        RAISE EXCEPTION 'permission denied for the statistics of relation "%"', relation
            USING ERRCODE = 'insufficient_privilege', DETAIL = 'They describe rows that row security may hide from you.',
                  HINT = 'Use a role that bypasses the row security of this table.';
    END IF;

    -- An index covers a table's own rows. A partitioned table has only the statistics that take in its partitions.
    SELECT most_common_elems::text::text[] AS slugs, most_common_elem_freqs AS shares INTO statistics
    FROM pg_stats
    WHERE (schemaname, tablename, attname) = (attribute.nspname, attribute.relname, attribute.attname)
    ORDER BY inherited LIMIT 1;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'column "%" of relation "%" has no statistics', column_name, relation
            USING ERRCODE = 'object_not_in_prerequisite_state',
                  HINT = format('Run ANALYZE %s once it has rows.', relation);
    END IF;

    -- In the printed list a tag takes one comma or brace, and the list one brace more.
    RETURN tagging.tagset(ARRAY(
        SELECT slug
        FROM (SELECT slug, row_number() OVER by_use AS rank,
                     1 + sum(octet_length(ARRAY[slug]::text) - 1) OVER by_use AS bytes
              FROM unnest(statistics.slugs, statistics.shares) AS elements (slug, share)
              WHERE slug IS NOT NULL
              WINDOW by_use AS (ORDER BY share DESC, slug COLLATE "C")) AS ranked
        WHERE rank <= max_tags AND bytes <= max_bytes));
END
$$;
COMMENT ON FUNCTION tagging.common_tags IS
    'The most common tags of a tagset column at its last ANALYZE, for the index option common. It gives no more than that option can hold.';
