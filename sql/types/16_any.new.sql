-- Indexes for tag = ANY (text[]), tags @> ANY (text[]) and their like.
--
-- Under ANY the planner cannot inline the operators of 14_mixed_operands.sql, so the index must know them.

DO $$
DECLARE
    operands text;
    comparison record;
    test record;
BEGIN
    FOREACH operands IN ARRAY ARRAY['tagging.tag, text', 'text, tagging.tag', 'text, text'] LOOP
        EXECUTE format($sql$
            CREATE FUNCTION tagging_internal.name_cmp(%1$s) RETURNS integer
                AS 'MODULE_PATHNAME', 'tagging_name_cmp' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging_internal.name_cmp(%1$s) IS 'Orders two names by identity.';
            ALTER OPERATOR FAMILY tagging.tag_ops USING btree ADD FUNCTION 1 tagging_internal.name_cmp(%1$s);
        $sql$, operands);
    END LOOP;

    -- A btree sorts the array first, so its family needs an order of texts too. Users never see it.
    FOR comparison IN
        SELECT * FROM (VALUES (1, 'lt', '<', 'scalarlt'), (2, 'le', '<=', 'scalarle'), (3, 'eq', '=', 'eq'),
                              (4, 'ge', '>=', 'scalarge'), (5, 'gt', '>', 'scalargt')) AS c (strategy, name, symbol, estimator)
    LOOP
        EXECUTE format($sql$
            CREATE FUNCTION tagging_internal.name_%2$s(text, text) RETURNS boolean
                IMMUTABLE STRICT PARALLEL SAFE RETURN tagging_internal.name_cmp($1, $2) %3$s 0;
            COMMENT ON FUNCTION tagging_internal.name_%2$s IS 'The operator #%3$s.';

            CREATE OPERATOR tagging_internal.#%3$s (LEFTARG = text, RIGHTARG = text, FUNCTION = tagging_internal.name_%2$s);
            COMMENT ON OPERATOR tagging_internal.#%3$s (text, text) IS 'Compares two names by identity.';

            ALTER OPERATOR pg_catalog.%3$s (tagging.tag, text) SET (RESTRICT = %4$ssel);
            ALTER OPERATOR FAMILY tagging.tag_ops USING btree ADD
                OPERATOR %1$s pg_catalog.%3$s (tagging.tag, text),
                OPERATOR %1$s pg_catalog.%3$s (text, tagging.tag),
                OPERATOR %1$s tagging_internal.#%3$s (text, text);
        $sql$, comparison.strategy, comparison.name, comparison.symbol, comparison.estimator);
    END LOOP;

    -- src/types/gin.cpp has these numbers.
    FOR test IN
        SELECT strategy + added AS strategy, symbol, operand
        FROM unnest('{&&,@>,<@,=,@@}'::text[]) WITH ORDINALITY AS o (symbol, strategy),
             (VALUES (10, 'text'), (20, 'tagging.tag')) AS t (added, operand)
        WHERE symbol <> '@@' OR operand = 'text'
    LOOP
        EXECUTE format($sql$
            ALTER OPERATOR pg_catalog.%2$s (tagging.tagset, %3$s) SET (RESTRICT = %4$s);
            ALTER OPERATOR FAMILY tagging.tagset_ops USING gin ADD OPERATOR %1$s pg_catalog.%2$s (tagging.tagset, %3$s);
        $sql$, test.strategy, test.symbol, test.operand,
            CASE test.symbol WHEN '=' THEN 'eqsel' ELSE 'tagging_internal.tagset_selectivity' END);
    END LOOP;
END
$$;
