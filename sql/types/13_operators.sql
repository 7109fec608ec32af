-- Tests and set operations on tagsets.
--
-- The tests cannot fail, so they are LEAKPROOF, and use an index under row security.

CREATE FUNCTION tagging_internal.tagset_selectivity(internal, oid, internal, integer) RETURNS float8
    AS 'MODULE_PATHNAME', 'tagging_tagset_selectivity' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_selectivity IS 'Estimates the share of rows that pass a test on a tagset.';

DO $$
DECLARE
    test record;
    operation record;
BEGIN
    FOR test IN
        SELECT * FROM (VALUES
            ('tagset_contains',     'tagset',   '@>', 'tagset',   '<@', 'the first set has every tag of the second'),
            ('tagset_contained_by', 'tagset',   '<@', 'tagset',   '@>', 'the second set has every tag of the first'),
            ('tagset_overlaps',     'tagset',   '&&', 'tagset',   '&&', 'the sets have a tag in common'),
            ('tagset_matches',      'tagset',   '@@', 'tagquery', '@@', 'the set matches the query'),
            ('tagquery_matches',    'tagquery', '@@', 'tagset',   '@@', 'the set matches the query')
        ) AS t (name, left_type, symbol, right_type, commutator, meaning)
    LOOP
        EXECUTE pg_catalog.format($sql$
            CREATE FUNCTION tagging.%1$s(tagging.%2$s, tagging.%4$s) RETURNS boolean
                AS 'MODULE_PATHNAME', 'tagging_%1$s' LANGUAGE c IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.%1$s IS 'Whether %6$s: the operator %3$s.';

            CREATE OPERATOR pg_catalog.%3$s (
                LEFTARG = tagging.%2$s, RIGHTARG = tagging.%4$s, FUNCTION = tagging.%1$s,
                COMMUTATOR = OPERATOR(pg_catalog.%5$s), RESTRICT = tagging_internal.tagset_selectivity, JOIN = contjoinsel
            );
            COMMENT ON OPERATOR pg_catalog.%3$s (tagging.%2$s, tagging.%4$s) IS 'Whether %6$s.';
        $sql$, test.name, test.left_type, test.symbol, test.right_type, test.commutator, test.meaning);
    END LOOP;

    FOR operation IN
        SELECT * FROM (VALUES
            ('tagset_union',        '|', 'The tags that are in either set'),
            ('tagset_intersection', '&', 'The tags that are in both sets'),
            ('tagset_difference',   '-', 'The tags of the first set that are not in the second')
        ) AS o (name, symbol, meaning)
    LOOP
        EXECUTE pg_catalog.format($sql$
            CREATE FUNCTION tagging.%1$s(tagging.tagset, tagging.tagset) RETURNS tagging.tagset
                AS 'MODULE_PATHNAME', 'tagging_%1$s' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.%1$s IS '%3$s: the operator %2$s.';

            CREATE OPERATOR pg_catalog.%2$s (LEFTARG = tagging.tagset, RIGHTARG = tagging.tagset, FUNCTION = tagging.%1$s);
            COMMENT ON OPERATOR pg_catalog.%2$s (tagging.tagset, tagging.tagset) IS '%3$s.';
        $sql$, operation.name, operation.symbol, operation.meaning);
    END LOOP;
END
$$;

CREATE FUNCTION tagging_internal.tagset_matches_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'tagging_tagset_matches_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_matches_support IS 'Splits a query into the conditions that GIN scans best.';
ALTER FUNCTION tagging.tagset_matches(tagging.tagset, tagging.tagquery) SUPPORT tagging_internal.tagset_matches_support;
