\ir begin.psql

CALL run($$SELECT tagging.add_tags('t', 'post:' || n, '{a,b}') FROM generate_series(1, 3) n$$);
CREATE FUNCTION cursor_in(sort text) RETURNS text
RETURN (SELECT cursor FROM tagging.search('t', 'a', sort => sort, max_rows => 1));

SELECT refuses('SELECT tagging.' || call, state, cause)
FROM (VALUES
    -- Names
    ($$add_tags('t', 'new:1', ARRAY['good', E'bell\x07'])$$, '22P02', 'control'),
    ($$set_tags('t', 'post:1', ARRAY['good', E'bell\x07'])$$, '22P02', 'control'),
    ($$upsert_tag('t', '  ')$$, '22P02', 'visible|blank|empty'),
    ($$add_synonym('t', '', 'a')$$, '22P02', 'visible|blank|empty'),
    -- Queries
    ($$search('t', '')$$, '22P02', 'empty'),
    ($$search('t', 'a & & b')$$, '22P02', '\m5\M'),
    ($$count_items('t', '(a | b')$$, '22P02', '\)|parenthes'),
    ($$facets('t', '"a')$$, '22P02', 'quot'),
    -- Cursors and sorts
    ($$search('t', 'a', after => 'nonsense')$$, '22023', 'cursor'),
    ($$search('t', 'a', after => '')$$, '22023', 'cursor'),
    ($$search('t', 'a', after => cursor_in('newest') || '!')$$, '22023', 'cursor'),
    ($$search('t', 'a', after => cursor_in('oldest'))$$, '22023', 'cursor'),
    ($$search('t', 'a', sort => 'key', after => cursor_in('newest'))$$, '22023', 'cursor'),
    ($$search('t', 'a', sort => 'tagged', after => cursor_in('key'))$$, '22023', 'cursor'),
    ($$search('nosuch', 'a', after => 'nonsense')$$, '22023', 'cursor'),
    ($$search('t', 'a', sort => 'worst')$$, '22023', 'worst.*newest'),
    ($$search('t', 'a & b', sort => 'tagged')$$, '22023', 'one tag'),
    ($$search('t', 'a*', sort => 'tagged')$$, '22023', 'one tag'),
    ($$suggest('t', 'a', sort => 'best')$$, '22023', 'best.*popular'),
    -- Other arguments
    ($$search('t', 'a', max_rows => -1)$$, '22023', 'max_rows'),
    ($$facets('t', 'a', max_rows => -1)$$, '22023', 'max_rows'),
    ($$suggest('t', 'a', max_rows => -1)$$, '22023', 'max_rows'),
    ($$add_tags('t', 'new:1', '{a}', scope => '*')$$, '22023', 'scope'),
    ($$move_item('t', 'post:1', '*')$$, '22023', 'scope'),
    ($$add_tags('t', 'new:1', '{a}', source => 'robot')$$, '22023', 'robot.*ml_model'),
    ($$add_tags('t', 'new:1', '{a,b}', source => 'ml_model', confidences => '{0.9}')$$, '22023', 'confidences'),
    ($$add_tags('t', 'new:1', '{a}', source => 'ml_model', confidences => '{1.5}')$$, '22023', 'confidence'),
    ($$add_tags('t', 'new:1', '{a}', source => 'ml_model', confidences => '{NaN}')$$, '22023', 'confidence'),
    -- NULLs
    ($$add_tags(NULL, 'new:1', '{a}')$$, '22004', 'tenant'),
    ($$add_tags('t', NULL, '{a}')$$, '22004', 'item'),
    ($$add_tags('t', 'new:1', NULL)$$, '22004', 'tags'),
    ($$set_tags('t', 'post:1', NULL)$$, '22004', 'tags'),
    ($$remove_tags('t', 'post:1', NULL)$$, '22004', 'tags'),
    ($$move_item('t', NULL, 's')$$, '22004', 'item'),
    ($$restrict_item('t', 'post:1', NULL)$$, '22004', 'restricted'),
    ($$delete_item(NULL, 'post:1')$$, '22004', 'tenant'),
    ($$delete_item('t', NULL)$$, '22004', 'item'),
    ($$import(NULL)$$, '22004', 'relation'),
    ($$upsert_tag('t', NULL)$$, '22004', 'tag_name'),
    ($$add_synonym('t', NULL, 'a')$$, '22004', 'synonym'),
    ($$add_synonym('t', 'z', NULL)$$, '22004', 'tag'),
    ($$search(NULL, 'a')$$, '22004', 'tenant'),
    ($$search('t', NULL)$$, '22004', 'query'),
    ($$count_items('t', NULL)$$, '22004', 'query'),
    ($$facets('t', NULL)$$, '22004', 'query'),
    ($$tags_of('t', NULL)$$, '22004', 'items'),
    ($$suggest(NULL, 'a')$$, '22004', 'tenant'),
    ($$list_tags(NULL)$$, '22004', 'tenant'),
    ($$get_tag('t', NULL)$$, '22004', 'tag'),
    ($$rebuild(NULL)$$, '22004', 'tenant')) cases (call, state, cause);

-- A failed call is rolled back, but what it left in the connection's cache would show here.
SELECT gives($$SELECT item, scope FROM tagging.search('t', '*', scopes => '{*}')$$,
             'post:3 NULL, post:2 NULL, post:1 NULL', 'the items are as they were');
SELECT gives($$SELECT tag, items FROM tagging.list_tags('t') ORDER BY tag$$, 'a 3, b 3', 'so are the tags');
SELECT gives($$SELECT name FROM tagging.add_tags('t', 'new:1', '{GOOD}')$$, 'GOOD', 'no spelling or scope was kept');

\ir end.psql
