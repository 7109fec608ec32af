-- The type tagset, as a role with no rights uses it.
\ir begin.psql

CREATE EXTENSION btree_gin;
CREATE ROLE tagset_user;
GRANT CREATE ON SCHEMA public TO tagset_user;
SET LOCAL ROLE tagset_user;

CREATE FUNCTION tags(list text) RETURNS tagging.tagset RETURN list::tagging.tagset;

-- Lists and casts
SELECT is(tags(tags::text)::text[], ARRAY['"', 'new-york', 'null'], 'a printed set reads back')
FROM CAST(ARRAY['new york', 'null', '"'] AS tagging.tagset) tags;
SELECT is(tags('new york, null, "')::text, ARRAY['"', 'new-york', 'null']::text, 'it prints as an array does');
SELECT is(cardinality(tags('tea，rice,soup')), 3, 'either comma separates');
SELECT is(cardinality(tags('ice cream')), 1, 'a space does not');
SELECT is(ARRAY[['B', NULL], [' ', 'a,z']]::tagging.tagset::text, '{a-z,b}', 'an element is one name, or is skipped');
SELECT is(ARRAY['B', 'a']::varchar[]::tagging.tagset::varchar[], '{a,b}', 'varchar[] both ways');
SELECT is(ARRAY['B', 'a']::tagging.tag[]::tagging.tagset::tagging.tag[], '{a,b}', 'tag[] both ways');
SELECT is('["B", 3.10, null]'::json::tagging.tagset::jsonb, '["3.10", "b"]', 'JSON both ways');
SELECT is(to_jsonb(ROW(tags('a'), tags(''))), '{"f1": ["a"], "f2": []}', 'a row shows it as a JSON array');
SELECT is(','::tagging.tag::tagging.tagset::text[], ARRAY[','], 'a tag is never read as a list');
SELECT refuses($$SELECT ARRAY['a', E'b\007']::tagging.tagset$$, '22P02', 'control character');
SELECT refuses($$SELECT '"a"'::jsonb::tagging.tagset$$, '22023', 'must be an array');

-- Operators
SELECT is(tags('a, node js'), tags('NodeJS, A'), 'equality is by identity');
SELECT is(tagging.tagset_hash(tags('a, node js')), tagging.tagset_hash(tags('NodeJS, A')), 'so is the hash');
SELECT ok(tags('') < tags('a') AND tags('a, z') < tags('b'), 'sets sort as lists');
SELECT gives(format($$SELECT (t | %1$s)::text AS a, (t & %1$s)::text AS b, (t - %1$s)::text AS c, t @> %1$s AS d,
                             %1$s && t AS e, tagging.tagset_difference(t, %1$s)::text AS f FROM tags('a, node js') t$$, operand),
             '{a,node-js} {node-js} {a} true true {a}', 'operators take ' || operand)
FROM unnest(ARRAY[$$'Node.js'$$, $$'Node.js'::text$$, $$'Node.js'::varchar$$, $$ARRAY['Node.js']$$,
                  $$'Node.js'::tagging.tag$$, $$'{Node.js}'::tagging.tag[]$$, $$tags('Node.js')$$]) operand;
SELECT is(tags('a') - NULL::text, NULL, 'a NULL operand gives NULL');
SELECT ok(tagging.tagset_matches(tags('react native'), 'react* & !vue') AND 'a | b' @@ tags('b'), 'a query matches');
SELECT gives($$SELECT q FROM unnest(ARRAY['nosuch', 'a & nosuch', 'a | nosuch', '!nosuch']) q WHERE tags('a') @@ q$$,
             'a | nosuch, !nosuch', 'an unknown tag matches nothing');
SELECT is_empty($$WITH names AS (SELECT unnest(ARRAY['n+1', 'n', '50%', 'a*', 'ab', 'r&b', 'AND', '(^_^)']) AS name)
                  SELECT * FROM names had, names asked
                  WHERE ARRAY[had.name]::tagging.tagset @@ tagging.query(ARRAY[asked.name]) <> (had = asked)$$,
                'query() finds exactly the name it was given');

CREATE FUNCTION has_a(list text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN list::tagging.tagset @> 'a'; END $$;
SELECT gives($$SELECT has_a(list) FROM unnest('{a,a,b,a}'::text[]) list$$, 'true, true, false, true',
             'the cast of a parameter follows its value');

-- Rows and groups
SELECT gives($$SELECT unnest(tags('b, A a'))$$, 'a-a, b', 'unnest gives tags in order');
SELECT gives($$SELECT tagging.tagset_agg(n)::text FROM unnest(ARRAY['B b', NULL, '', 'a,z', 'bb']) n$$, '{a-z,b-b}',
             'tagset_agg gathers names');
SELECT gives($$SELECT (tagging.tagset_agg(tags(n)) OVER (ORDER BY n))::text FROM unnest(ARRAY['a,b', 'b,c']) n$$,
             '{a,b}, {a,b,c}', 'and sets, also in a window');
SELECT is((SELECT cardinality(tagging.tagset_agg('t' || n % 10000)) FROM generate_series(1, 50000) n), 10000,
          'repeats do not count against the limit');
SELECT refuses($$SELECT tagging.tagset_agg('t' || n) FROM generate_series(0, 10000) n$$, '54000', '10000');

-- A table
CREATE TABLE posts (id int, tenant text, tags tagging.tagset);
INSERT INTO posts SELECT n, 'tenant' || n % 3, CASE WHEN n % 2 = 0 THEN 'Even Number, all' WHEN n % 5 > 0 THEN '' END
FROM generate_series(1, 60) n;
INSERT INTO posts VALUES (61, 'large', numbered('tag ', 10000));
CREATE INDEX ON posts USING gin (tenant, tags);
ANALYZE posts;
SET LOCAL enable_seqscan = off;

SELECT matches(answer($$EXPLAIN SELECT * FROM posts WHERE tenant = 'tenant0' AND tags @@ '!all'$$),
               'Index Cond: ..tenant = .* AND .tags @@', 'one index serves the tenant and the tags');
SELECT gives($$SELECT id FROM posts WHERE tenant = 'tenant0' AND tags @@ '!all' AND id < 30 ORDER BY id$$,
             '3, 9, 21, 27', 'and a NOT there passes empty sets but no NULL');
SELECT gives($$SELECT id, (SELECT count(*) FROM unnest(tags)) FROM posts WHERE tags @> numbered('TAG', 10000)$$,
             '61 10000', 'a set at the limit is stored and found');
SELECT ok(most_common_elems::text::text[] @> '{all,even-number}', 'pg_stats shows the common tags')
FROM pg_stats WHERE tablename = 'posts' AND attname = 'tags';

-- Pairs of common tags
CREATE FUNCTION index_with(options text, relation text = 'posts') RETURNS text
RETURN format('CREATE INDEX ON %s USING gin (tags tagging.tagset_ops (%s))', relation, options);
CREATE FUNCTION noise(n int) RETURNS text RETURN translate(encode(sha256(n::text::bytea), 'base64'), '+/=', '');

SELECT lives_ok(index_with(options), options)
FROM unnest(ARRAY[$$common = ''$$, $$common = '{All,"even number",NULL}'$$, $$pairs, common = 'all'$$]) options;
SELECT refuses(index_with($$common = '{a,b'$$), '22P02', 'option "common".*closing brace');
SELECT refuses(index_with(format('common = %L', repeat('x', 300))), '22001', 'option "common"');
SELECT refuses(index_with($$common = 'a, b', pairs = false$$), '22023', 'common.*pairs');

-- The server mishandles an option that is long enough to be compressed, as these lists would be.
CREATE FUNCTION list_of(bytes int) RETURNS text RETURN format('common = %L', rpad('', bytes, 'a,'));
SELECT lives_ok(index_with('pairs = true, ' || list_of(1800)), 'a list at the limit is stored');
SELECT refuses(index_with(list_of(bytes)), '54000', bytes || ' bytes.*1800', 'a list of ' || bytes)
FROM unnest('{1801,3000,1000000}'::int[]) bytes;
SELECT refuses(index_with('un' || list_of(3000)), '54000', '1800', 'and under a misspelled name');
SELECT refuses('CREATE SCHEMA s CREATE TABLE posts (tags tagging.tagset) ' || index_with(list_of(3000)), '54000', '1800',
               'and within CREATE SCHEMA');

CREATE DOMAIN topics AS tagging.tagset;
CREATE TABLE parted (id int, "Tags" topics, tags tagging.tagset, blank tagging.tagset) PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF parted FOR VALUES FROM (0) TO (100);
CREATE TABLE late PARTITION OF parted DEFAULT;
INSERT INTO parted
SELECT n, CASE WHEN n < 100 THEN 'Old One, null' WHEN n % 2 = 0 THEN 'zebra, "' ELSE 'zebra' END, noise(n) || ', "'
FROM generate_series(1, 400) n;
SELECT refuses($$SELECT tagging.common_tags('parted', 'tags')$$, '55000', 'no statistics.*ANALYZE public.parted');
ANALYZE parted;
SELECT is(tagging.common_tags(relation, 'Tags', max_tags)::text, expected, format('%s tags of %s', max_tags, relation))
FROM (VALUES ('parted'::regclass, 0, '{}'), ('parted', 1, '{zebra}'), ('parted', 2, '{"\"",zebra}'),
             ('parted', 9, '{"\"","null",old-one,zebra}'), ('early', 9, '{"null",old-one}')) AS c (relation, max_tags, expected);
SELECT is(tagging.common_tags('parted', 'blank')::text, '{}', 'a column with no tags has no common ones');
SELECT ok(octet_length(tagging.common_tags('parted', 'tags', 1000)::text) BETWEEN 1750 AND 1800,
          'common_tags stops at the limit of the option');
SELECT lives_ok(index_with(format('common = %L', tagging.common_tags('parted', 'tags', 1000)), 'parted'),
                'and a partitioned index takes its list');
SELECT gives(format('SELECT id FROM parted WHERE tags @> %L', noise(7) || ', "'), '7', 'which finds a row');

CREATE VIEW shown AS TABLE posts;
SELECT refuses(format('SELECT tagging.common_tags(%s)', arguments), state, pattern)
FROM (VALUES ($$'posts', 'nosuch'$$, '22023', '"nosuch"'), ($$'posts', 'tenant'$$, '22023', 'type is text'),
             ($$'shown', 'tags'$$, '22023', 'not a table'), ($$'posts', 'tags', -1$$, '22023', 'max_tags'))
     AS c (arguments, state, pattern);

RESET ROLE;
CREATE ROLE tagset_reader;
GRANT SELECT ("Tags") ON parted TO tagset_reader;
GRANT SELECT ON posts TO tagset_reader;
ALTER TABLE posts ENABLE ROW LEVEL SECURITY;
SET LOCAL ROLE tagset_reader;
SELECT is(tagging.common_tags('parted', 'Tags', 1)::text, '{zebra}', 'the right to one column is enough');
SELECT refuses($$SELECT tagging.common_tags('parted', 'tags')$$, '42501', 'column "tags"');
SELECT refuses($$SELECT tagging.common_tags('posts', 'tags')$$, '42501', 'row security');
SET LOCAL ROLE tagset_user;
SELECT is(tagging.common_tags('posts', 'tags', 2)::text, '{all,even-number}', 'row security does not bind the owner');

RESET ROLE;
CREATE OPERATOR public.@>@ (LEFTARG = text, RIGHTARG = text, FUNCTION = texteq, RESTRICT = tagging_internal.tagset_selectivity);
SELECT gives($$SELECT id FROM posts WHERE tenant @>@ 'large'$$, '61', 'the estimator is safe on other types');

SELECT * FROM finish();
ROLLBACK;
