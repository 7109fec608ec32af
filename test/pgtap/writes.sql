\ir begin.psql

-- add_tags
SELECT gives($$SELECT tag, name, outcome FROM tagging.add_tags('t', 'post:1', ARRAY[' Node.js ', 'Machine Learning'])$$,
             'nodejs Node.js added, machine-learning Machine Learning added', 'new tags keep their spelling, trimmed');
SELECT gives($$SELECT tag, name, outcome FROM tagging.add_tags('t', 'post:1', ARRAY['NODE JS', 'C++'])$$,
             'nodejs Node.js present, c++ C++ added', 'another spelling finds the tag');

SELECT gives($$SELECT name, outcome FROM tagging.add_tags('t', 'fruit:1', ARRAY['Kiwi', 'KIWI'])$$, 'Kiwi added',
             'two spellings in one call are one tag');
SELECT is(tags_on('t', 'fruit:1'), 'kiwi', 'and one tagging');
CALL run($$SELECT tagging.add_tags('t', 'fruit:1', ARRAY['Kiwi'])$$);
SELECT is(tagging.count_items('t', 'kiwi'), 1::bigint, 'the same add twice counts once');

CALL run($$SELECT tagging.add_tags('t', 'fruit:2', ARRAY['zebra', '', 'apple', '  ', E'\u200B', 'mango'])$$);
SELECT is(tags_on('t', 'fruit:2'), 'zebra, apple, mango', 'the order given is kept, and blank entries are skipped');

CALL run($$SELECT tagging.add_tags('t', 'bare:1', '{}')$$);
SELECT gives($$SELECT item FROM tagging.search('t', '*', item_types => '{bare}')$$, 'bare:1',
             'an empty list registers the item');

SELECT is(tagging.count_items('other', '*'), 0::bigint, 'another tenant has none of the items');
SELECT gives($$SELECT name, outcome FROM tagging.add_tags('other', 'post:1', ARRAY['NODEJS'])$$, 'NODEJS added',
             'nor their tags or spellings');

CALL run($$SELECT tagging.add_tags('o''neil"; --', 'Ünï:''1''', ARRAY['a''; DROP TABLE x; --'], actor => '$1 %s')$$);
SELECT gives($$SELECT item, name, added_by FROM tagging.tags_of('o''neil"; --', ARRAY['Ünï:''1'''])$$,
             $$Ünï:'1' a'; DROP TABLE x; -- $1 %s$$, 'tenants, keys, names and actors stay text');

-- Several applications of one tag
CALL run($$SELECT tagging.add_tags('t', 'doc:1', '{draft}', actor => 'ann');
           SELECT tagging.add_tags('t', 'doc:1', '{draft}', actor => 'bob')$$);
SELECT gives($$SELECT tag, source, added_by FROM tagging.tags_of('t', '{doc:1}')$$, 'draft user ann',
             'a tag that two people applied shows once');
SELECT gives($$SELECT outcome FROM tagging.remove_tags('t', 'doc:1', '{draft}', actor => 'eve', only_own => true)$$,
             'absent', 'only_own leaves what others applied');
CALL run($$SELECT tagging.remove_tags('t', 'doc:1', '{draft}', actor => 'ann', only_own => true)$$);
SELECT gives($$SELECT tag, added_by FROM tagging.tags_of('t', '{doc:1}')$$, 'draft bob',
             'the second application was remembered');
SELECT is(tagging.count_items('t', 'draft'), 1::bigint, 'and keeps the item in search');

-- remove_tags
SELECT gives($$SELECT tag, outcome FROM tagging.remove_tags('t', 'fruit:2', ARRAY['APPLE', 'kiwi', 'nosuch'])$$,
             'apple removed, kiwi absent, nosuch absent', 'remove_tags reports each name');
SELECT is(tags_on('t', 'fruit:2'), 'zebra, mango', 'and keeps the rest in order');
CALL run($$SELECT tagging.remove_tags('t', 'doc:1', '{draft}', actor => 'eve')$$);
SELECT gives($$SELECT item FROM tagging.search('t', '!draft', item_types => '{doc}')$$, 'doc:1',
             'an item outlives its last tag');

-- set_tags
CREATE TABLE old_rows AS
SELECT 't' AS tenant, 'set:1' AS item, tag, timestamptz '2020-01-01' AS added_at FROM unnest('{a,b,c}'::text[]) tag;
CALL run($$SELECT tagging.import('old_rows')$$);
SELECT gives($$SELECT tag, outcome FROM tagging.set_tags('t', 'set:1', '{a,b,c,d}')$$,
             'a present, b present, c present, d added', 'set_tags adds only what is new');
SELECT gives($$SELECT tag FROM tagging.tags_of('t', '{set:1}') WHERE added_at = '2020-01-01'$$, 'a, b, c',
             'and keeps the old dates');
SELECT gives($$SELECT tag, outcome FROM tagging.set_tags('t', 'set:1', '{b,e}') ORDER BY tag$$,
             'a removed, b present, c removed, d removed, e added', 'it removes what is left out');

CALL run($$SELECT tagging.add_tags('t', 'set:1', '{official}', source => 'admin');
           SELECT tagging.set_tags('t', 'set:1', '{}')$$);
SELECT is(tags_on('t', 'set:1'), 'official', 'an empty list clears the tags of that source alone');

CALL run($$SELECT tagging.add_tags('t', 'set:2', '{x}');
           SELECT tagging.add_tags('t', 'set:2', '{y}');
           SELECT tagging.set_tags('t', 'set:2', '{x,z}', seen => '{x}')$$);
SELECT is(tags_on('t', 'set:2'), 'x, y, z', 'with seen, a concurrent addition survives');
CALL run($$SELECT tagging.remove_tags('t', 'set:2', '{x}');
           SELECT tagging.set_tags('t', 'set:2', '{x,y}', seen => '{x,y,z}')$$);
SELECT is(tags_on('t', 'set:2'), 'y', 'and so does a concurrent removal');

CALL run($$SELECT tagging.add_tags('t', 'user:1', '{skill:go,skills,skill:c}');
           SELECT tagging.set_tags('t', 'user:1', '{skill:c,skill:rust}', prefix => 'Skill:')$$);
SELECT is(tags_on('t', 'user:1'), 'skills, skill:c, skill:rust', 'with prefix, only the tags under it are replaced');

-- delete_item
CALL run($$SELECT tagging.add_tags('gone', 'post:' || n, '{a,b}') FROM generate_series(1, 2) n;
           SELECT tagging.delete_item('gone', 'post:1')$$);
SELECT gives($$SELECT item FROM tagging.search('gone', '*')$$, 'post:2', 'a deleted item leaves search');
SELECT gives($$SELECT tag, items FROM tagging.list_tags('gone') ORDER BY tag$$, 'a 1, b 1', 'and the counts');
SELECT lives_ok($$SELECT tagging.delete_item('gone', 'post:1'), tagging.delete_item('nosuch', 'post:1')$$,
                'deleting what is not there does nothing');
CALL run($$SELECT tagging.add_tags('gone', 'post:1', '{c}')$$);
SELECT is(tags_on('gone', 'post:1'), 'c', 'a key that is used again starts with no tags');
SELECT gives($$SELECT item FROM tagging.search('gone', '*')$$, 'post:1, post:2', 'and is the newest item');

-- rebuild
CALL run($$SELECT tagging.rebuild('gone')$$);
SELECT gives($$SELECT item FROM tagging.search('gone', 'c | (a & b)')$$, 'post:1, post:2', 'rebuild keeps the answers');

\ir end.psql
