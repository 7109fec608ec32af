-- The type tag.
\ir begin.psql

CREATE TABLE named (tag tagging.tag);
INSERT INTO named SELECT unnest(ARRAY['Node.js', 'node js', 'Zebra', 'Éclair', 'a-c', 'ab', '1-5', '15']);

SELECT gives('SELECT count(*) FROM named WHERE tag = ''NODE_JS''', '2', 'a literal compares by identity');
SELECT gives('SELECT count(*) FROM named WHERE tag = ''NODE_JS''::text', '2', 'so does a text');
SELECT gives('SELECT count(*) FROM named WHERE ''NODE_JS''::varchar <> tag', '6', 'and a varchar');
SELECT gives('SELECT count(*) FROM named WHERE tag = ANY (ARRAY[''ZEBRA'', ''A.B''])', '2', 'and an array of text');
SELECT gives('SELECT tag FROM named WHERE tag < ''N''::text ORDER BY tag', '1-5, 15, ab, a-c', 'order is by identity');
SELECT gives('SELECT tag FROM named ORDER BY tag DESC LIMIT 2', 'éclair, zebra', 'and by its bytes');
SELECT gives('SELECT upper(tag) || tag FROM named WHERE tag LIKE ''%-j%''', 'NODE-JSnode-js', 'text functions see the slug');

SET LOCAL enable_sort = off;
SELECT gives('SELECT count(*) FROM (SELECT FROM named GROUP BY tag) g', '7', 'hashing agrees with equality');
RESET enable_sort;
SELECT throws_ok('CREATE UNIQUE INDEX ON named (tag)', '23505', NULL, 'two spellings collide in a unique index');

CREATE TABLE hashed (tag tagging.tag) PARTITION BY HASH (tag);
DO $$ BEGIN FOR n IN 0..6 LOOP
    EXECUTE format('CREATE TABLE hashed_%1$s PARTITION OF hashed FOR VALUES WITH (MODULUS 7, REMAINDER %1$s)', n);
END LOOP; END $$;
INSERT INTO hashed TABLE named;
SELECT gives('SELECT count(*), count(DISTINCT tableoid) AS tables FROM hashed WHERE tag = ''no de js''', '2 1',
             'spellings of a tag share a hash partition');

CREATE TABLE listed (tag tagging.tag) PARTITION BY LIST (tag);
CREATE TABLE listed_node PARTITION OF listed FOR VALUES IN ('NodeJS');
CREATE TABLE listed_rest PARTITION OF listed DEFAULT;
INSERT INTO listed TABLE named;
SELECT gives('SELECT count(*) FROM listed_node', '2', 'and a list partition');

SELECT ok(tagging.is_valid_tag('C++') AND NOT tagging.is_valid_tag(' ') AND NOT tagging.is_valid_tag(repeat('x', 256)),
          'is_valid_tag answers without an error');
SELECT is_empty($$SELECT opcname FROM pg_opclass WHERE opcnamespace = 'tagging'::regnamespace AND NOT amvalidate(oid)$$,
                'the operator classes are complete');

SELECT * FROM finish();
ROLLBACK;
