\ir begin.psql

CALL run($$SELECT tagging.add_tags('t', 'open:1', '{plan}');
           SELECT tagging.add_tags('t', 'a:1', '{plan,roadmap}', scope => 'a');
           SELECT tagging.add_tags('t', 'b:1', '{plan,layoffs}', scope => 'b');
           SELECT tagging.add_tags('t', 'a:secret', '{plan,merger}', scope => 'a', restricted => true);
           SELECT tagging.add_synonym('t', 'downsizing', 'layoffs')$$);

SELECT gives(format($$SELECT item FROM tagging.search('t', 'plan', sort => 'oldest'%s)$$, arguments), items,
             'search sees ' || items || ' given' || coalesce(nullif(arguments, ''), ' nothing'))
FROM (VALUES ('', 'open:1'),
             (', scopes => NULL', 'open:1'),
             (', scopes => ''{}''', 'open:1'),
             (', scopes => ''{nosuch}''', 'open:1'),
             (', scopes => ''{A}''', 'open:1'),
             (', scopes => ''{a}''', 'open:1, a:1'),
             (', scopes => ''{b,a,b}''', 'open:1, a:1, b:1'),
             (', scopes => ''{*}''', 'open:1, a:1, b:1'),
             (', scopes => ''{*}'', within => ''{b}''', 'b:1'),
             (', scopes => ''{a}'', within => ''{a,b}''', 'a:1'),
             (', within => ''{a}''', ''),
             (', within => ''{*}'', scopes => ''{nosuch}'', item_types => ''{a,b}''', ''),
             (', scopes => ''{a}'', permit => ''tagging.permit_all''', 'open:1, a:1, a:secret'),
             (', scopes => ''{b}'', permit => ''tagging.permit_all''', 'open:1, b:1')) cases (arguments, items);

SELECT gives($$SELECT item, scope, restricted FROM tagging.search('t', '!roadmap & !layoffs', scopes => '{a}',
                                                                  permit => 'tagging.permit_all')$$,
             'a:secret a true, open:1 NULL false', 'search reports where each item lies');

SELECT is_empty(query, 'a tag of another scope is absent from ' || query)
FROM unnest(ARRAY[
    $$SELECT FROM tagging.search('t', 'layoffs | downsizing | lay*', scopes => '{a}')$$,
    $$SELECT FROM tagging.count_items('t', 'layoffs', scopes => '{a}') n WHERE n > 0$$,
    $$SELECT FROM tagging.tags_of('t', '{b:1}', scopes => '{a}')$$,
    $$SELECT FROM tagging.facets('t', '*', scopes => '{a}') WHERE tag = 'layoffs'$$,
    $$SELECT FROM tagging.list_tags('t', scopes => '{a}') WHERE tag = 'layoffs'$$,
    $$SELECT FROM tagging.get_tag('t', 'layoffs', scopes => '{a}')$$,
    $$SELECT FROM tagging.get_tag('t', 'downsizing', scopes => '{a}')$$,
    $$SELECT FROM tagging.suggest('t', 'lay', scopes => '{a}')$$,
    $$SELECT FROM tagging.suggest('t', 'downs', scopes => '{a}')$$,
    $$SELECT FROM tagging.suggest('t', 'layofs', scopes => '{a}')$$]) query;
SELECT gives($$SELECT tag, items FROM tagging.list_tags('t', scopes => '{*}') ORDER BY tag$$,
             'layoffs 1, plan 3, roadmap 1', 'the vocabulary never counts restricted items');

-- Placing an item
SELECT refuses($$SELECT tagging.add_tags('t', 'new:1', '{plan}')$$, '23514', 'scope',
               'once a tenant has used a scope, a new item must state one');
SELECT refuses($$SELECT tagging.set_tags('t', 'new:1', '{}')$$, '23514', 'scope', 'also in set_tags');
SELECT lives_ok($$SELECT tagging.add_tags('t', 'new:1', '{fresh}', scope => '')$$, 'the empty string states none');
SELECT gives($$SELECT item, scope FROM tagging.search('t', 'fresh')$$, 'new:1 NULL', 'and the item is seen by all');
SELECT lives_ok($$SELECT tagging.add_tags('plain', 'new:1', '{plan}')$$, 'another tenant need not state one');

CALL run($$SELECT tagging.add_tags('t', 'a:secret', '{more}')$$);
SELECT gives($$SELECT scope, restricted FROM tagging.search('t', 'more', scopes => '{a}',
                                                            permit => 'tagging.permit_all')$$,
             'a true', 'an existing item keeps its place');
SELECT refuses(format($$SELECT tagging.add_tags('t', %L, '{x}', %s)$$, item, argument), '23514', hint)
FROM (VALUES ('a:1', 'scope => ''b''', 'move_item'),
             ('a:1', 'scope => ''''', 'move_item'),
             ('open:1', 'scope => ''a''', 'move_item'),
             ('a:1', 'restricted => true', 'restrict_item'),
             ('a:secret', 'restricted => false', 'restrict_item')) cases (item, argument, hint);

CALL run($$SELECT tagging.add_tags('moved', 'post:1', '{x}'); SELECT tagging.move_item('moved', 'post:1', 'a');
           SELECT tagging.delete_item('moved', 'post:1')$$);
SELECT refuses($$SELECT tagging.add_tags('moved', 'post:2', '{x}')$$, '23514', 'scope',
               'the rule holds after a move too, and outlives the scope''s items');

-- move_item and restrict_item
SELECT gives($$SELECT tag FROM tagging.suggest('t', 'fre')$$, 'fresh', 'a tag of an unscoped item is suggested');
CALL run($$SELECT tagging.move_item('t', 'new:1', 'b')$$);
SELECT is_empty($$SELECT FROM tagging.suggest('t', 'fre')$$, 'until the item moves into a scope');
SELECT gives($$SELECT item, scope FROM tagging.search('t', 'fresh', scopes => '{b}')$$, 'new:1 b', 'where it is found');
CALL run($$SELECT tagging.move_item('t', 'new:1', '')$$);
SELECT is(tagging.count_items('t', 'fresh'), 1::bigint, 'the empty string moves it out again');
CALL run($$SELECT tagging.restrict_item('t', 'new:1', true)$$);
SELECT is(tagging.count_items('t', 'fresh', scopes => '{*}'), 0::bigint, 'a restricted item needs a permit');
CALL run($$SELECT tagging.restrict_item('t', 'new:1', false)$$);
SELECT is(tagging.count_items('t', 'fresh'), 1::bigint, 'until the restriction is lifted');

CALL run($$SELECT tagging.move_item('early', 'post:1', 'a'); SELECT tagging.add_tags('early', 'post:1', '{x}')$$);
SELECT gives($$SELECT item, scope FROM tagging.search('early', 'x', scopes => '{*}')$$, 'post:1 a',
             'a move that comes before the first tag holds');
CALL run($$SELECT tagging.restrict_item('sooner', 'post:1', true);
           SELECT tagging.add_tags('sooner', 'post:1', '{x}')$$);
SELECT is(tagging.count_items('sooner', 'x'), 0::bigint, 'and so does a restriction');

-- Pages are full however few items are seen.
CALL run($$SELECT tagging.add_tags('many', 'post:' || n, '{x}', scope => 's' || n % 100)
           FROM generate_series(1, 500) n$$);
SELECT gives($$SELECT item_id FROM tagging.search('many', 'x', scopes => '{s7}', max_rows => 4)$$,
             '407, 307, 207, 107', 'a page is full though one item in a hundred is seen');

-- A tag's creator is whoever first used it where the caller can see.
CALL run($$SELECT tagging.move_item('origin', 'post:0', '');
           SELECT tagging.add_tags('origin', 'post:1', '{layoffs}', scope => 'hr', actor => 'ceo');
           SELECT tagging.add_tags('origin', 'post:2', '{layoffs}', scope => '', actor => 'ann');
           SELECT tagging.add_tags('origin', 'post:0', '{layoffs}', actor => 'bob')$$);
SELECT gives($$SELECT created_by FROM tagging.get_tag('origin', 'layoffs')
               UNION ALL SELECT created_by FROM tagging.list_tags('origin')
               UNION ALL SELECT created_by FROM tagging.get_tag('origin', 'layoffs', scopes => '{hr}')$$,
             'ann, ann, ceo', 'created_by does not tell of an unseen item');

\ir end.psql
