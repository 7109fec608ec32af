-- Tags from models: the threshold, suggestions, people's verdicts, and the feedback view.
\ir begin.psql

CREATE FUNCTION model(item text, tags text[], confidences float8[], tenant text = 't') RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(tag || ' ' || outcome, ', ')
    FROM tagging.set_tags(tenant, item, tags, source => 'ml_model', actor => 'v1', confidences => confidences)
$$;

SELECT refuses($$SELECT model('p:1', '{cat}', NULL)$$, '22023', 'needs a confidence');
SELECT refuses($$SELECT model('p:1', '{cat,dog}', '{1}')$$, '22023', 'parallel');
SELECT refuses(format($$SELECT model('p:1', '{cat}', '{%s}')$$, confidence), '22023', 'confidence')
FROM unnest('{-0.1,1.1,NaN,Infinity,"NULL"}'::text[]) confidence;

SELECT is(model('p:1', '{cat,sofa,dog,lamp}', '{0.9,0.97,0.3,0.89}'), 'cat added, sofa added, dog suggested, lamp suggested',
          'a tag applies from 0.9 up');
CALL run($$SELECT tagging.add_tags('t', 'p:1', '{home}', actor => 'ann')$$);
SELECT is(tags_on('t', 'p:1'), 'home, cat, sofa', 'machine tags come after people''s, and suggestions not at all');
SELECT gives($$SELECT tagging.count_items('t', 'dog | lam*'), tagging.count_items('t', '!dog'),
                      (SELECT count(*) FROM tagging.suggest('t', 'dog')), (SELECT count(*) FROM tagging.list_tags('t')),
                      (SELECT count(*) FROM tagging.facets('t', '*')), (SELECT count(*) FROM tagging.trending('t'))$$,
             '0 1 0 3 3 3', 'nor do they count anywhere');
SELECT gives($$SELECT tagging.count_items('t', 'cat', min_confidence => least) FROM unnest('{0,0.9,0.91}'::float8[]) least$$,
             '1, 1, 0', 'min_confidence narrows a search');
SELECT gives($$SELECT tag FROM tagging.tags_of('t', '{p:1}', min_confidence => 0.95)$$, 'home, sofa', 'and tags_of');
SELECT gives($$SELECT tag FROM tagging.facets('t', '*', min_confidence => 1)$$, 'home', 'and facets, but never people''s tags');
SELECT gives($$SELECT tag, confidence, added_by FROM tagging.suggestions_of('t', '{p:1,p:9}')$$, 'lamp 0.89 v1, dog 0.3 v1',
             'suggestions are listed, the most confident first');
SELECT gives($$SELECT tag FROM tagging.suggestions_of('t', '{p:1}', min_confidence => 0.5)$$, 'lamp', 'above a floor');

SELECT gives($$SELECT outcome FROM tagging.confirm_suggestions('t', 'p:1', '{Lamp,home,nosuch}', 'ann')$$,
             'added, present, absent', 'only what a model gave can be confirmed');
SELECT gives($$SELECT source, added_by FROM tagging.tags_of('t', '{p:1}') WHERE tag = 'lamp'$$, 'user ann', 'it is shown once');
SELECT gives($$SELECT source, confidence FROM tagging.taggings WHERE item = 'p:1' AND tag = 'lamp' ORDER BY 1$$,
             'ml_model 0.89, user NULL', 'and both origins are kept');
SELECT gives($$SELECT outcome FROM tagging.reject_suggestions('t', 'p:1', '{dog,lamp,nosuch}', 'ann')$$,
             'removed, present, absent', 'only suggestions are rejected');
SELECT gives($$SELECT outcome FROM tagging.confirm_suggestions('t', 'p:1', '{dog}', 'bob')$$, 'absent', 'a rejected one is gone');
SELECT gives($$SELECT outcome FROM tagging.confirm_suggestions('t', 'p:9', '{dog}')$$, 'absent', 'as is one on no item');
SELECT gives($$SELECT * FROM tagging.list_suggestions('t')$$, '', 'nothing is left');
CALL run($$SELECT tagging.remove_tags('t', 'p:1', '{cat}', actor => 'ann')$$);
SELECT is(model('p:1', '{cat,dog,lamp,rug}', '{1,1,0.1,1}'), 'cat absent, dog absent, lamp present, rug added, sofa removed',
          'the next run replaces the last, and brings back nothing that a person took off');
SELECT gives($$SELECT outcome FROM tagging.add_tags('t', 'p:1', '{cat}', source => 'ml_model', actor => 'v2', confidences => '{1}')$$,
             'absent', 'nor does another model');
CALL run($$SELECT model('p:1', '{}', '{}'), model('p:1', '{cat}', '{1}')$$);
SELECT is(tags_on('t', 'p:1'), 'home, lamp', 'an empty run leaves people''s tags and their removals');
SELECT gives($$SELECT outcome FROM tagging.add_tags('t', 'p:1', '{cat}', actor => 'ann')$$, 'added', 'a person can put it back');

CALL run($$SELECT model('p:2', '{kitten}', '{1}'), tagging.remove_tags('t', 'p:2', '{kitten}'), tagging.merge_tags('t', 'kitten', 'cat')$$);
SELECT is(model('p:2', '{cat}', '{1}'), 'cat absent', 'a removal follows a merge');
CALL run($$SELECT model('p:3', '{cat}', '{0.8}'), tagging.add_tags('t', 'p:3', '{cat}', actor => 'bob')$$);
SELECT gives($$SELECT source, state FROM tagging.taggings WHERE item = 'p:3' ORDER BY 1$$, 'ml_model active, user active',
             'adding a suggested tag confirms it');
CALL run($$SELECT tagging.configure('low', auto_apply_confidence => 0.5)$$);
SELECT is(model('p:1', '{a,b}', '{0.5,0.49}', 'low'), 'a added, b suggested', 'the threshold is a setting');

-- Paging
CALL run($$SELECT model('p:' || n, ARRAY['all', 'mod' || n % 10], '{0.5,0.6}', 'many') FROM generate_series(1, 60) n;
           SELECT tagging.restrict_item('many', 'p:' || n) FROM generate_series(11, 59) n;
           SELECT tagging.move_item('many', 'p:10', 'private'), tagging.reject_suggestions('many', 'p:9', '{all,mod9}')$$);
CREATE FUNCTION permit_fifties(tenant text, viewer text, items text[]) RETURNS text[]
RETURN ARRAY(SELECT item FROM unnest(items) item WHERE item IN ('p:15', 'p:55'));
SELECT gives($$SELECT item, tag FROM tagging.list_suggestions('many', max_items => 2)$$, 'p:60 mod0, p:60 all, p:8 mod8, p:8 all',
             'a page holds whole items that are seen');
SELECT gives($$SELECT item FROM tagging.list_suggestions('many', 'MOD 5', 3, permit => 'permit_fifties')$$, 'p:55, p:15, p:5',
             'one tag''s suggestions');
SELECT gives($$SELECT item FROM tagging.list_suggestions('many', 'all', 3, permit => 'permit_fifties', scopes => '{private}',
                   after => (SELECT cursor FROM tagging.list_suggestions('many', 'all', 1)))$$, 'p:55, p:15, p:10',
             'the next page is full, whatever the permit refuses');
SELECT gives($$SELECT * FROM tagging.list_suggestions('many', 'nosuch')$$, '', 'an unknown tag has none');
SELECT refuses($$SELECT tagging.list_suggestions('many', after => 'x')$$, '22023', 'cursor');

-- Feedback
CALL run($$SELECT model('p:' || n, '{cat,dog}', ARRAY[0.6 + n / 100.0, 1], 'f') FROM generate_series(0, 10) n;
           SELECT tagging.reject_suggestions('f', 'p:' || n, '{cat}') FROM generate_series(0, 7) n;
           SELECT tagging.confirm_suggestions('f', 'p:8', '{cat,dog}', who) FROM unnest('{ann,bob}'::text[]) who;
           SELECT tagging.remove_tags('f', 'p:0', '{dog}', actor => 'ann')$$);
SELECT gives($$SELECT tag, band, applied, waiting, confirmed, removed, round(removed_share::numeric, 2)
               FROM tagging.machine_feedback WHERE tenant = 'f' ORDER BY 1, 2$$,
             'cat 0.6 10 1 1 8 0.80, cat 0.7 1 1 0 0 0.00, dog 0.9 11 0 1 1 0.09', 'feedback by tag and band');

CALL run($$SELECT tagging.upsert_tag('twice', 'cat'); SELECT tagging.add_synonym('twice', 'feline', 'cat');
           SELECT tagging.add_tags('twice', 'photo:1', '{cat,dog,feline,DOG}', source => 'ml_model',
                                   confidences => '{0.5,0.99,0.95,0.2}')$$);
SELECT gives($$SELECT tag, confidence FROM tagging.tags_of('twice', '{photo:1}') ORDER BY tag$$, 'cat 0.95, dog 0.99',
             'a tag given under two names has the higher confidence');
SELECT refuses($$SELECT tagging.count_items('twice', 'cat', min_confidence => 1.0000001)$$, '22023', '1\.0000001 is');

-- A real counts as it was written.
SELECT gives($$SELECT outcome FROM tagging.add_tags('real', 'i', '{a,b}', source => 'ml_model',
                                                    confidences => ARRAY[0.9, 0.8999999]::real[])$$,
             'added, suggested', 'as a confidence');
SELECT gives($$SELECT confidence FROM tagging.tags_of('real', '{i}', min_confidence => 0.9)$$, '0.9', 'and is stored so');
CALL run($$SELECT tagging.configure('real', auto_apply_confidence => 0.8::real)$$);
SELECT gives($$SELECT outcome FROM tagging.add_tags('real', 'i', '{c,d}', source => 'ml_model',
                                                    confidences => '{0.8,0.7999999999}')$$,
             'added, suggested', 'as the threshold');
SELECT is(tagging.count_items('real', 'c', min_confidence => 0.8::real), 1::bigint, 'as min_confidence');

\ir end.psql
