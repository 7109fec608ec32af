-- What a tagset converts to and from, and the functions over one.
--
-- No cast to tagset is implicit: that would make the server's own array operators ambiguous.
-- A RETURN body calls a cast's function, never the cast: it records no dependency on a cast, so pg_upgrade
-- might restore it first.

CREATE FUNCTION tagging.tagset(list text) RETURNS tagging.tagset
    AS 'MODULE_PATHNAME', 'tagging_tagset_from_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging.tagset(text) IS 'The set of the names in a list with commas, or in an array''s text.';

CREATE FUNCTION tagging.tagset(tag tagging.tag) RETURNS tagging.tagset
    AS 'MODULE_PATHNAME', 'tagging_tagset_from_tag' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging.tagset(tagging.tag) IS 'The set of one tag.';

CREATE FUNCTION tagging.tagset(names jsonb) RETURNS tagging.tagset
    AS 'MODULE_PATHNAME', 'tagging_tagset_from_jsonb' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging.tagset(jsonb) IS 'The set of the names in a JSON array.';

CREATE FUNCTION tagging.tagset(names json) RETURNS tagging.tagset
    IMMUTABLE STRICT PARALLEL SAFE RETURN tagging.tagset(names::jsonb);
COMMENT ON FUNCTION tagging.tagset(json) IS 'The set of the names in a JSON array.';

DO $$
DECLARE
    element record;
BEGIN
    FOR element IN
        SELECT * FROM (VALUES ('text', 'text'), ('varchar', 'varchar'), ('tag', 'tagging.tag')) AS e (name, type)
    LOOP
        EXECUTE pg_catalog.format($sql$
            CREATE FUNCTION tagging.tagset(names %2$s[]) RETURNS tagging.tagset
                AS 'MODULE_PATHNAME', 'tagging_tagset_from_array' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.tagset(%2$s[]) IS
                'The set of the names in an array. Blank and NULL elements are skipped.';

            CREATE CAST (%2$s[] AS tagging.tagset) WITH FUNCTION tagging.tagset(%2$s[]) AS ASSIGNMENT;
            COMMENT ON CAST (%2$s[] AS tagging.tagset) IS 'The set of the names in an array.';

            CREATE FUNCTION tagging.tagset_to_%1$s_array(tagging.tagset) RETURNS %2$s[]
                AS 'MODULE_PATHNAME', 'tagging_tagset_to_array' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.tagset_to_%1$s_array IS 'The slugs, in identity order.';

            CREATE CAST (tagging.tagset AS %2$s[]) WITH FUNCTION tagging.tagset_to_%1$s_array AS ASSIGNMENT;
            COMMENT ON CAST (tagging.tagset AS %2$s[]) IS 'The slugs, in identity order.';
        $sql$, element.name, element.type);
    END LOOP;
END
$$;

CREATE FUNCTION tagging.tagset_to_json(tags tagging.tagset) RETURNS json
    IMMUTABLE STRICT PARALLEL SAFE RETURN to_json(tagging.tagset_to_text_array(tags));
COMMENT ON FUNCTION tagging.tagset_to_json IS 'The slugs as a JSON array.';

CREATE FUNCTION tagging.tagset_to_jsonb(tags tagging.tagset) RETURNS jsonb
    IMMUTABLE STRICT PARALLEL SAFE RETURN to_jsonb(tagging.tagset_to_text_array(tags));
COMMENT ON FUNCTION tagging.tagset_to_jsonb IS 'The slugs as a JSON array.';

CREATE CAST (text AS tagging.tagset) WITH FUNCTION tagging.tagset(text) AS ASSIGNMENT;
COMMENT ON CAST (text AS tagging.tagset) IS 'The set of the names in a list.';

CREATE CAST (varchar AS tagging.tagset) WITH FUNCTION tagging.tagset(text) AS ASSIGNMENT;
COMMENT ON CAST (varchar AS tagging.tagset) IS 'The set of the names in a list.';

CREATE CAST (tagging.tag AS tagging.tagset) WITH FUNCTION tagging.tagset(tagging.tag) AS ASSIGNMENT;
COMMENT ON CAST (tagging.tag AS tagging.tagset) IS 'The set of one tag.';

CREATE CAST (json AS tagging.tagset) WITH FUNCTION tagging.tagset(json) AS ASSIGNMENT;
COMMENT ON CAST (json AS tagging.tagset) IS 'The set of the names in a JSON array.';

CREATE CAST (jsonb AS tagging.tagset) WITH FUNCTION tagging.tagset(jsonb) AS ASSIGNMENT;
COMMENT ON CAST (jsonb AS tagging.tagset) IS 'The set of the names in a JSON array.';

CREATE CAST (tagging.tagset AS json) WITH FUNCTION tagging.tagset_to_json AS ASSIGNMENT;
COMMENT ON CAST (tagging.tagset AS json) IS 'The slugs as a JSON array. to_json and to_jsonb use this too.';

CREATE CAST (tagging.tagset AS jsonb) WITH FUNCTION tagging.tagset_to_jsonb AS ASSIGNMENT;
COMMENT ON CAST (tagging.tagset AS jsonb) IS 'The slugs as a JSON array.';

CREATE FUNCTION pg_catalog.unnest(tagging.tagset) RETURNS SETOF tagging.tag
    AS 'MODULE_PATHNAME', 'tagging_tagset_unnest' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION pg_catalog.unnest(tagging.tagset) IS 'The tags of a set as rows, in identity order.';

CREATE FUNCTION pg_catalog.cardinality(tagging.tagset) RETURNS integer
    AS 'MODULE_PATHNAME', 'tagging_tagset_cardinality' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION pg_catalog.cardinality(tagging.tagset) IS 'The number of tags in a set.';

CREATE FUNCTION tagging_internal.tagset_agg_name(internal, text) RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_tagset_agg_name' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_agg_name IS 'Adds a name to the state of tagset_agg.';

CREATE FUNCTION tagging_internal.tagset_agg_set(internal, tagging.tagset) RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_tagset_agg_set' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_agg_set IS 'Adds a set to the state of tagset_agg.';

CREATE FUNCTION tagging_internal.tagset_agg_final(internal) RETURNS tagging.tagset
    AS 'MODULE_PATHNAME', 'tagging_tagset_agg_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_agg_final IS 'The result of tagset_agg.';

CREATE FUNCTION tagging_internal.tagset_agg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_tagset_agg_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_agg_combine IS 'Joins two states of tagset_agg.';

CREATE FUNCTION tagging_internal.tagset_agg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'tagging_tagset_agg_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_agg_serialize IS 'Writes a state of tagset_agg for another process.';

CREATE FUNCTION tagging_internal.tagset_agg_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_tagset_agg_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_agg_deserialize IS 'Reads a state of tagset_agg from another process.';

CREATE AGGREGATE tagging.tagset_agg(name text) (
    SFUNC = tagging_internal.tagset_agg_name, STYPE = internal, SSPACE = 256,
    FINALFUNC = tagging_internal.tagset_agg_final, COMBINEFUNC = tagging_internal.tagset_agg_combine,
    SERIALFUNC = tagging_internal.tagset_agg_serialize, DESERIALFUNC = tagging_internal.tagset_agg_deserialize,
    PARALLEL = safe
);
COMMENT ON AGGREGATE tagging.tagset_agg(text) IS
    'The set of the names or tags in a group, one a row. Blanks and NULLs are skipped, and no rows give NULL.';

CREATE AGGREGATE tagging.tagset_agg(tags tagging.tagset) (
    SFUNC = tagging_internal.tagset_agg_set, STYPE = internal, SSPACE = 256,
    FINALFUNC = tagging_internal.tagset_agg_final, COMBINEFUNC = tagging_internal.tagset_agg_combine,
    SERIALFUNC = tagging_internal.tagset_agg_serialize, DESERIALFUNC = tagging_internal.tagset_agg_deserialize,
    PARALLEL = safe
);
COMMENT ON AGGREGATE tagging.tagset_agg(tagging.tagset) IS
    'The union of the sets in a group. NULLs are skipped, and no rows give NULL.';
