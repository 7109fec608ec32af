-- The same operators with a text, an array or a tag on one side, as drivers send parameters.
--
-- Each is a SQL function that casts that operand. The planner inlines it, and is left with the plain
-- operator, its index and its statistics. Arrays come as anyarray: an operator on text[] would capture
-- users' own '{a}' @> ARRAY['a'].

-- The server reads '{"a": 1}' - 'a'::text as jsonb only while no other "-" takes a text or an array. So the
-- difference takes this type, to which those convert, and which loses every such contest.
CREATE TYPE tagging.tags_to_remove AS (tags tagging.tagset);
COMMENT ON TYPE tagging.tags_to_remove IS 'What a text, a tag or an array becomes on the right of tagset''s operator -.';

CREATE FUNCTION tagging.tagset_without(tags tagging.tagset, unwanted tagging.tags_to_remove) RETURNS tagging.tagset
    IMMUTABLE PARALLEL SAFE RETURN tags - (unwanted).tags;
COMMENT ON FUNCTION tagging.tagset_without IS 'The operator -, with a text, a tag or an array on the right.';

CREATE OPERATOR pg_catalog.- (
    LEFTARG = tagging.tagset, RIGHTARG = tagging.tags_to_remove, FUNCTION = tagging.tagset_without
);
COMMENT ON OPERATOR pg_catalog.- (tagging.tagset, tagging.tags_to_remove) IS
    'The tags of the set that are not in the text, tag or array.';

DO $$
DECLARE
    source text;
    form record;
BEGIN
    -- Not varchar[], for which the contest with jsonb would be a draw.
    FOREACH source IN ARRAY ARRAY['text', 'varchar', 'text[]', 'tagging.tag', 'tagging.tag[]'] LOOP
        EXECUTE pg_catalog.format($sql$
            CREATE FUNCTION tagging.tags_to_remove(names %1$s) RETURNS tagging.tags_to_remove
                IMMUTABLE PARALLEL SAFE RETURN ROW(tagging.tagset(names))::tagging.tags_to_remove;
            COMMENT ON FUNCTION tagging.tags_to_remove(%1$s) IS 'Makes the right operand of tagset''s operator -.';

            CREATE CAST (%1$s AS tagging.tags_to_remove) WITH FUNCTION tagging.tags_to_remove(%1$s) AS IMPLICIT;
            COMMENT ON CAST (%1$s AS tagging.tags_to_remove) IS 'Makes the right operand of tagset''s operator -.';
        $sql$, source);
    END LOOP;

    FOR form IN
        WITH plain (name, symbol, left_type, right_type, result, operands) AS (
            SELECT name, symbol, 'tagging.tag', 'tagging.tag', 'boolean', ARRAY['text']
            FROM (VALUES ('tag_eq', '='), ('tag_ne', '<>'), ('tag_lt', '<'), ('tag_le', '<='), ('tag_gt', '>'),
                         ('tag_ge', '>=')) AS o (name, symbol)
            UNION ALL
            SELECT name, symbol, 'tagging.tagset', 'tagging.tagset', result, ARRAY['text', 'anyarray', 'tagging.tag']
            FROM (VALUES ('tagset_eq', '=', 'boolean'), ('tagset_ne', '<>', 'boolean'),
                         ('tagset_contains', '@>', 'boolean'), ('tagset_contained_by', '<@', 'boolean'),
                         ('tagset_overlaps', '&&', 'boolean'), ('tagset_union', '|', 'tagging.tagset'),
                         ('tagset_intersection', '&', 'tagging.tagset'),
                         ('tagset_difference', '-', 'tagging.tagset')) AS o (name, symbol, result)
            UNION ALL
            VALUES ('tagset_matches', '@@', 'tagging.tagset', 'tagging.tagquery', 'boolean', ARRAY['text']),
                   ('tagquery_matches', '@@', 'tagging.tagquery', 'tagging.tagset', 'boolean', ARRAY['text'])
        )
        SELECT plain.*, given.*
        FROM plain, unnest(operands) AS operand,
             LATERAL (VALUES (left_type, operand), (operand, right_type)) AS given (given_left, given_right)
        WHERE given_left <> 'tagging.tagquery' AND given_right <> 'tagging.tagquery'
    LOOP
        EXECUTE pg_catalog.format($sql$
            CREATE FUNCTION tagging.%1$s(%3$s, %4$s) RETURNS %7$s LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
                AS 'SELECT $1::%5$s OPERATOR(pg_catalog.%2$s) $2::%6$s';
            COMMENT ON FUNCTION tagging.%1$s(%3$s, %4$s) IS 'As on %5$s and %6$s, after a cast.';
        $sql$, form.name, form.symbol, form.given_left, form.given_right, form.left_type, form.right_type, form.result);

        CONTINUE WHEN form.symbol = '-';
        EXECUTE pg_catalog.format($sql$
            CREATE OPERATOR pg_catalog.%2$s (LEFTARG = %3$s, RIGHTARG = %4$s, FUNCTION = tagging.%1$s);
            COMMENT ON OPERATOR pg_catalog.%2$s (%3$s, %4$s) IS 'As on %5$s and %6$s, after a cast.';
        $sql$, form.name, form.symbol, form.given_left, form.given_right, form.left_type, form.right_type);
    END LOOP;
END
$$;
