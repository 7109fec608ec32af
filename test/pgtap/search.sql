\ir begin.psql

CREATE TABLE sample (tenant text DEFAULT 't', item text, tag text, added_at timestamptz);
INSERT INTO sample (item, tag, added_at) VALUES
    ('post:10', 'java', '2020-01-01'), ('post:10', 'spring', '2020-09-01'),
    ('jira:issue:7', 'java', '2020-02-01'), ('jira:issue:7', 'spring', '2020-02-02'),
    ('jira:issue:7', 'legacy', '2020-02-03'),
    ('Post:9', 'spring', '2020-03-01'), ('Post:9', 'kubernetes', '2020-03-02'),
    ('jira:epic:1', 'react', '2020-04-01'),
    ('postcard:1', 'React Native', '2020-05-01'),
    ('plain', NULL, '2020-06-01');
CALL run($$SELECT tagging.import('sample'); SELECT tagging.add_synonym('t', 'k8s', 'kubernetes')$$);

SELECT unnest(ARRAY[
    gives(format($$SELECT item FROM tagging.search('t', %L, sort => 'oldest')$$, query), items, 'search ' || query),
    is(tagging.count_items('t', query), cardinality(string_to_array(items, ', '))::bigint, 'count ' || query)])
FROM (VALUES ('JAVA', 'post:10, jira:issue:7'),
             ('java & spring & !legacy', 'post:10'),
             ('java, NOT legacy OR react', 'post:10, jira:epic:1'),
             ('spring & (legacy | k8s)', 'jira:issue:7, Post:9'),
             ('react native', 'postcard:1'),
             ('react*', 'jira:epic:1, postcard:1'),
             ('k8s', 'Post:9'),
             ('!spring', 'jira:epic:1, postcard:1, plain'),
             ('!(spring | react*)', 'plain'),
             ('nosuch', ''),
             ('nosuch*', ''),
             ('java & nosuch', ''),
             ('java | nosuch', 'post:10, jira:issue:7'),
             ('!nosuch', 'post:10, jira:issue:7, Post:9, jira:epic:1, postcard:1, plain'),
             ('*', 'post:10, jira:issue:7, Post:9, jira:epic:1, postcard:1, plain'),
             ('!*', '')) cases (query, items);
SELECT is_empty($$SELECT FROM tagging.search('nosuch', '*')$$, 'an unknown tenant has no items');

-- Sorts and pages
CREATE FUNCTION one_by_one(tenant text, query text, sort text, after text = NULL) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(', ', item, one_by_one($1, $2, $3, cursor))
    FROM tagging.search($1, $2, sort => $3, max_rows => 1, after => $4)
$$;
SELECT unnest(ARRAY[
    gives(format($$SELECT item FROM tagging.search('t', 'spring', sort => %L)$$, sort), items, 'sort ' || sort),
    is(one_by_one('t', 'spring', sort), items, 'sort ' || sort || ', a row a page')])
FROM (VALUES ('newest', 'Post:9, jira:issue:7, post:10'),
             ('oldest', 'post:10, jira:issue:7, Post:9'),
             ('key', 'Post:9, jira:issue:7, post:10'),
             ('tagged', 'post:10, Post:9, jira:issue:7')) cases (sort, items);

CREATE VIEW same_moment AS
SELECT 'many' AS tenant, 'n:' || n AS item, 'x' AS tag, timestamptz '2020-01-01' AS added_at
FROM generate_series(11, 40) n;
CALL run($$SELECT tagging.import('same_moment')$$);
SELECT bag_eq($$SELECT string_to_table(one_by_one('many', 'x', 'tagged'), ', ')$$, 'SELECT item FROM same_moment',
              'paging neither skips nor repeats among equal dates');
SELECT gives($$SELECT count(*) FROM tagging.search('many', 'x')$$, '20', 'a page has 20 rows by default');
SELECT gives($$SELECT count(*) FROM tagging.search('many', 'x', max_rows => NULL)$$, '30', 'NULL returns all');
SELECT is_empty($$SELECT FROM tagging.search('many', 'x', max_rows => 0)$$, 'and 0 none');

CREATE TABLE places AS
SELECT sort, cursor FROM unnest('{newest,oldest,key}'::text[]) sort, tagging.search('many', 'x', sort => sort)
WHERE item = 'n:25';
CALL run($$SELECT tagging.delete_item('many', 'n:25'); SELECT tagging.add_tags('many', 'n:0', '{x}');
           SELECT tagging.remove_tags('many', 'n:26', '{x}'); SELECT tagging.rebuild('many')$$);
SELECT gives($$SELECT sort, item FROM places p,
                      tagging.search('many', 'x', sort => sort, after => p.cursor, max_rows => 1) ORDER BY sort$$,
             'key n:27, newest n:24, oldest n:27', 'a cursor outlives its item, other writes and a rebuild');

-- Item types
SELECT gives(format($$SELECT item FROM tagging.search('t', '*', sort => 'key', item_types => %L)$$, types), items,
             'item_types ' || types)
FROM (VALUES ('{post}', 'post:10'),
             ('{jira}', 'jira:epic:1, jira:issue:7'),
             ('{jira:issue,Post}', 'Post:9, jira:issue:7'),
             ('{jira,jira:epic}', 'jira:epic:1, jira:issue:7'),
             ('{issue,plain,jira:issue:7,%}', ''),
             ('{}', '')) cases (types, items);
SELECT gives($$SELECT item_type, item_id FROM tagging.search('t', 'java')$$, 'jira:issue 7, post 10',
             'a key is split at its last colon');

-- Names that look like syntax
CREATE TABLE odd AS SELECT unnest(ARRAY['n+1', '50%', 'a*', 'ab', 'r&b', 'r', 'AND', '(^_^)']) AS name;
CALL run($$SELECT tagging.add_tags('odd', name, ARRAY[name]) FROM odd$$);
SELECT gives(format($$SELECT item FROM tagging.search('odd', tagging.query(ARRAY[%L]))$$, name), name,
             'query() keeps ' || name || ' a name')
FROM odd;

-- Wide queries
CALL run($$SELECT tagging.add_tags('wide', 'has:' || n, numbered('t', n)) FROM generate_series(10, 13) n;
           SELECT tagging.add_tags('wide', 'one:' || n, ARRAY['u' || n]) FROM generate_series(6990, 7002) n$$);
SELECT gives($$SELECT item FROM tagging.search('wide', tagging.query(all_of => numbered('t', 12)))$$,
             'has:13, has:12', 'an AND of 12 tags');
SELECT gives($$SELECT item FROM tagging.search('wide', tagging.query(none_of => numbered('u', 7000) || '{t11}'))$$,
             'one:7002, one:7001, has:10', 'a NOT of 7,000 tags');

-- tags_of and facets
SELECT gives($$SELECT item, tag FROM tagging.tags_of('t', '{Post:9,nosuch,plain,jira:epic:1,post:10}')$$,
             'Post:9 spring, Post:9 kubernetes, jira:epic:1 react, post:10 java, post:10 spring',
             'tags_of keeps the order of the items');
SELECT gives($$SELECT tag, items FROM tagging.facets('t', 'spring')$$, 'java 2, kubernetes 1, legacy 1',
             'facets leave out the query''s tag, and break ties by slug');
SELECT gives($$SELECT tag, items FROM tagging.facets('t', 'k8s')$$, 'spring 1', 'also when a synonym names it');
SELECT gives($$SELECT name FROM tagging.facets('t', 'react*')$$, 'react, React Native', 'but keep those of a prefix');
SELECT gives($$SELECT tag FROM tagging.facets('t', '*', prefix => 'React', max_rows => 1)$$, 'react',
             'prefix and max_rows narrow them');

CALL run($$SELECT tagging.add_tags('typed', 'both', '{茶,米}'), tagging.add_tags('typed', 'one', ARRAY['茶，米'])$$);
SELECT gives($$SELECT item FROM tagging.search('typed', '茶，米、茶')$$, 'both', 'any keyboard''s comma is AND');
SELECT gives($$SELECT item FROM tagging.search('typed', tagging.query(ARRAY['茶，米']))$$, 'one', 'which query() quotes');
SELECT gives($$SELECT item FROM tagging.search('typed', tagging.query(ARRAY[' ']), sort => 'tagged')$$, '',
             'a blank name is an unknown tag under every sort');

\ir end.psql
