-- The GIN class. src/types/gin.cpp has its keys and its strategy numbers.

CREATE FUNCTION tagging_internal.gin_compare(bytea, bytea) RETURNS integer
    AS 'MODULE_PATHNAME', 'tagging_gin_compare' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_compare IS 'Orders two index keys.';

CREATE FUNCTION tagging_internal.gin_extract_value(tagging.tagset, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_gin_extract_value' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_extract_value IS 'The index keys of a set.';

CREATE FUNCTION tagging_internal.gin_extract_query(tagging.tagset, internal, smallint, internal, internal, internal, internal)
    RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_gin_extract_query' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_extract_query IS 'The index keys that a test looks up.';

CREATE FUNCTION tagging_internal.gin_compare_partial(bytea, bytea, smallint, internal) RETURNS integer
    AS 'MODULE_PATHNAME', 'tagging_gin_compare_partial' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_compare_partial IS 'Zero for an index key that has a prefix, or is in a long list.';

CREATE FUNCTION tagging_internal.gin_triconsistent(internal, smallint, tagging.tagset, integer, internal, internal, internal)
    RETURNS "char"
    AS 'MODULE_PATHNAME', 'tagging_gin_triconsistent' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_triconsistent IS 'Whether a row with some of those keys passes the test.';

CREATE FUNCTION tagging_internal.gin_options(internal) RETURNS void
    AS 'MODULE_PATHNAME', 'tagging_gin_options_with_common' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_options IS 'Declares the options pairs and common.';

CREATE OPERATOR CLASS tagging.tagset_ops DEFAULT FOR TYPE tagging.tagset USING gin AS
    OPERATOR 1 &&,
    OPERATOR 2 @>,
    OPERATOR 3 <@,
    OPERATOR 4 =,
    OPERATOR 5 @@ (tagging.tagset, tagging.tagquery),
    FUNCTION 1 tagging_internal.gin_compare,
    FUNCTION 2 tagging_internal.gin_extract_value,
    FUNCTION 3 tagging_internal.gin_extract_query,
    FUNCTION 5 tagging_internal.gin_compare_partial,
    FUNCTION 6 tagging_internal.gin_triconsistent,
    FUNCTION 7 tagging_internal.gin_options,
    STORAGE bytea;
COMMENT ON OPERATOR CLASS tagging.tagset_ops USING gin IS
    'Serves @>, <@, &&, = and @@. With (pairs = true) it also indexes pairs of tags, and with (common = ''a, b'') pairs of those listed.';
