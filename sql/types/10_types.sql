-- The three types, and what they have alike: input and output, order and hashing.
--
-- Operators go in pg_catalog, so that they work whatever the search_path.

DO $$
DECLARE
    type_name text;
BEGIN
    FOREACH type_name IN ARRAY ARRAY['tag', 'tagset', 'tagquery'] LOOP
        EXECUTE pg_catalog.format($sql$
            CREATE TYPE tagging.%1$s;

            CREATE FUNCTION tagging_internal.%1$s_in(cstring) RETURNS tagging.%1$s
                AS 'MODULE_PATHNAME', 'tagging_%1$s_in' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging_internal.%1$s_in IS 'Reads a %1$s from text.';

            CREATE FUNCTION tagging_internal.%1$s_out(tagging.%1$s) RETURNS cstring
                AS 'MODULE_PATHNAME', 'tagging_%1$s_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging_internal.%1$s_out IS 'Writes a %1$s as text.';

            CREATE FUNCTION tagging_internal.%1$s_recv(internal) RETURNS tagging.%1$s
                AS 'MODULE_PATHNAME', 'tagging_%1$s_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging_internal.%1$s_recv IS 'Reads a %1$s from its binary form.';

            CREATE FUNCTION tagging_internal.%1$s_send(tagging.%1$s) RETURNS bytea
                AS 'MODULE_PATHNAME', 'tagging_%1$s_send' LANGUAGE c STABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging_internal.%1$s_send IS 'Writes a %1$s in its binary form.';
        $sql$, type_name);
    END LOOP;
END
$$;

CREATE FUNCTION tagging_internal.tagset_analyze(internal) RETURNS boolean
    AS 'MODULE_PATHNAME', 'tagging_tagset_analyze' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.tagset_analyze IS 'Makes ANALYZE collect the most common tags.';

CREATE TYPE tagging.tag (
    INPUT = tagging_internal.tag_in, OUTPUT = tagging_internal.tag_out,
    RECEIVE = tagging_internal.tag_recv, SEND = tagging_internal.tag_send,
    STORAGE = extended, CATEGORY = 'S'
);
COMMENT ON TYPE tagging.tag IS 'A normalized tag name. It prints as its slug, and compares, sorts and hashes by its identity.';

CREATE TYPE tagging.tagset (
    INPUT = tagging_internal.tagset_in, OUTPUT = tagging_internal.tagset_out,
    RECEIVE = tagging_internal.tagset_recv, SEND = tagging_internal.tagset_send,
    ANALYZE = tagging_internal.tagset_analyze, STORAGE = extended
);
COMMENT ON TYPE tagging.tagset IS 'A set of up to 10,000 tags. It prints as an array does, and reads that or a list with commas.';

CREATE TYPE tagging.tagquery (
    INPUT = tagging_internal.tagquery_in, OUTPUT = tagging_internal.tagquery_out,
    RECEIVE = tagging_internal.tagquery_recv, SEND = tagging_internal.tagquery_send,
    STORAGE = extended
);
COMMENT ON TYPE tagging.tagquery IS 'A parsed tag query, such as java & (spring | hibernate) & !legacy.';

-- Every limit is enforced at input, so no comparison can fail, and each is honestly LEAKPROOF.
DO $$
DECLARE
    type_name text;
    comparison record;
BEGIN
    FOREACH type_name IN ARRAY ARRAY['tag', 'tagset'] LOOP
        FOR comparison IN
            SELECT * FROM (VALUES
                ('eq', '=',  '=',  '<>', 'eq',       'equals',              ', HASHES, MERGES'),
                ('ne', '<>', '<>', '=',  'neq',      'differs from',        ''),
                ('lt', '<',  '>',  '>=', 'scalarlt', 'sorts before',        ''),
                ('le', '<=', '>=', '>',  'scalarle', 'does not sort after', ''),
                ('gt', '>',  '<',  '<=', 'scalargt', 'sorts after',         ''),
                ('ge', '>=', '<=', '<',  'scalarge', 'does not sort before', '')
            ) AS c (name, symbol, commutator, negator, estimator, meaning, joins)
        LOOP
            EXECUTE pg_catalog.format($sql$
                CREATE FUNCTION tagging.%1$s_%2$s(tagging.%1$s, tagging.%1$s) RETURNS boolean
                    AS 'MODULE_PATHNAME', 'tagging_%1$s_%2$s' LANGUAGE c IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
                COMMENT ON FUNCTION tagging.%1$s_%2$s IS 'The operator %3$s.';

                CREATE OPERATOR pg_catalog.%3$s (
                    LEFTARG = tagging.%1$s, RIGHTARG = tagging.%1$s, FUNCTION = tagging.%1$s_%2$s,
                    COMMUTATOR = OPERATOR(pg_catalog.%4$s), NEGATOR = OPERATOR(pg_catalog.%5$s),
                    RESTRICT = %6$ssel, JOIN = %6$sjoinsel %8$s
                );
                COMMENT ON OPERATOR pg_catalog.%3$s (tagging.%1$s, tagging.%1$s) IS
                    'Whether the first %1$s %7$s the second, by identity.';
            $sql$, type_name, comparison.name, comparison.symbol, comparison.commutator, comparison.negator,
                comparison.estimator, comparison.meaning, comparison.joins);
        END LOOP;

        EXECUTE pg_catalog.format($sql$
            CREATE FUNCTION tagging.%1$s_cmp(tagging.%1$s, tagging.%1$s) RETURNS integer
                AS 'MODULE_PATHNAME', 'tagging_%1$s_cmp' LANGUAGE c IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.%1$s_cmp IS 'Orders two values by identity: negative, zero or positive.';

            CREATE OPERATOR CLASS tagging.%1$s_ops DEFAULT FOR TYPE tagging.%1$s USING btree AS
                OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
                FUNCTION 1 tagging.%1$s_cmp(tagging.%1$s, tagging.%1$s);
            COMMENT ON OPERATOR CLASS tagging.%1$s_ops USING btree IS 'Orders by the bytes of identities.';

            CREATE FUNCTION tagging.%1$s_hash(tagging.%1$s) RETURNS integer
                AS 'MODULE_PATHNAME', 'tagging_%1$s_hash' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.%1$s_hash IS 'Hashes by identity.';

            CREATE FUNCTION tagging.%1$s_hash_extended(tagging.%1$s, seed bigint) RETURNS bigint
                AS 'MODULE_PATHNAME', 'tagging_%1$s_hash' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION tagging.%1$s_hash_extended IS 'Hashes by identity, with a seed.';

            CREATE OPERATOR CLASS tagging.%1$s_ops DEFAULT FOR TYPE tagging.%1$s USING hash AS
                OPERATOR 1 =,
                FUNCTION 1 tagging.%1$s_hash(tagging.%1$s),
                FUNCTION 2 tagging.%1$s_hash_extended(tagging.%1$s, bigint);
            COMMENT ON OPERATOR CLASS tagging.%1$s_ops USING hash IS 'Hashes by identity.';
        $sql$, type_name);
    END LOOP;
END
$$;
