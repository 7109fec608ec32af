-- UNTAGGED, similar_items, the sort "best", retag and the view item_tags. The model test compares them at random.
\ir begin.psql

CREATE FUNCTION untagged(viewer text = NULL, min_confidence float8 = NULL) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(item, ' ') FROM tagging.search('u', 'UNTAGGED', 'key', viewer => $1, min_confidence => $2)
$$;
CALL run($$SELECT tagging.add_tags('u', 'bare', '{}'), tagging.add_tags('u', 'word', '{untagged}'),
                  tagging.add_tags('u', 'spam', '{pills}', actor => 'eve'), tagging.add_tags('u', 'both', '{pills,x}'),
                  tagging.add_tags('u', 'merged', '{drugs}'), tagging.merge_tags('u', 'drugs', 'pills'),
                  tagging.hide_tag('u', 'pills'),
                  tagging.add_tags('u', 'guess', '{x}', source => 'ml_model', confidences => '{0.5}'),
                  tagging.add_tags('u', 'model', '{x,y}', source => 'ml_model', confidences => '{0.91,0.95}')$$);
SELECT is(untagged(), 'bare guess merged spam', 'UNTAGGED ignores suggestions and hidden tags');
SELECT is(untagged('eve', 0.95), 'bare guess merged', 'but not the viewer''s own');
SELECT is(untagged('eve', 0.96), 'bare guess merged model', 'it follows min_confidence');
SELECT gives($$SELECT tagging.count_items('u', q)
               FROM unnest(ARRAY['-UNTAGGED', 'UNTAGGED | x', '"UNTAGGED"', 'untagged', 'UNTAGGED*', 'UNTAGGED x',
                                 tagging.query('{UNTAGGED}'), tagging.websearch_query('u', 'UNTAGGED')]) q$$,
             '3, 6, 1, 1, 1, 0, 1, 1', 'the word counts only alone, unquoted and in capitals');
SELECT is('a | NOT UNTAGGED & (UNTAGGED)'::tagging.tagquery::text, 'a | !UNTAGGED & UNTAGGED', 'a tagquery keeps it');

CREATE TABLE sets AS SELECT n, tags::tagging.tagset FROM (VALUES (1, ''), (2, 'a'), (3, 'a, b'), (4, NULL)) v (n, tags);
CREATE VIEW matching AS
SELECT ARRAY(SELECT n FROM sets WHERE tags @@ q ORDER BY n)::text
FROM unnest('{UNTAGGED, !UNTAGGED, UNTAGGED | b, a & b & !UNTAGGED}'::tagging.tagquery[]) q;
SELECT gives('TABLE matching', '{1}, {2,3}, {1,3}, {3}', 'on a tagset it is the empty set');
CREATE INDEX ON sets USING gin (tags tagging.tagset_ops (pairs = true));
SET LOCAL enable_seqscan = off;
SELECT gives('TABLE matching', '{1}, {2,3}, {1,3}, {3}', 'also through an index');
RESET enable_seqscan;

-- Of 6 items, 4 have a, 3 have b and 2 have c.
CALL run($$SELECT tagging.add_tags('t', item, tags::text[])
           FROM (VALUES ('p:1', '{a,b,c}'), ('p:2', '{a,b}'), ('q:3', '{c}'), ('p:4', '{a}'), ('p:5', '{b,a}'),
                        ('p:6', '{z}')) v (item, tags);
           SELECT tagging.add_tags('t', 'p:7', '{a,b,c,only}', restricted => true)$$);
SELECT gives($$SELECT item, item_id, round(exp(score)::numeric, 6) FROM tagging.similar_items('t', 'p:1')$$,
             'p:5 5 7.500000, p:2 2 7.500000, q:3 3 4.000000, p:4 4 2.500000', 'rare tags count most, ties go newest first');
SELECT gives($$SELECT item FROM tagging.similar_items('t', 'p:1', 1, item_types => '{q}')$$, 'q:3', 'item_types');
SELECT gives($$SELECT item FROM tagging.similar_items('t', 'p:1', 1, permit => 'tagging.permit_all')$$, 'p:7', 'permit');
SELECT gives($$SELECT s.* FROM unnest('{p:7,p:6,nosuch}'::text[]) i, tagging.similar_items('t', i) s$$, '',
             'an item that is not seen has none, like one that shares nothing');
SELECT refuses($$SELECT tagging.similar_items('nosuch', 'a', filter => '{"x": 1}')$$, '22023', 'field "x"');

SELECT gives($$SELECT item FROM tagging.search('t', 'a | b | c | A | z*', 'best')$$, 'p:1, p:5, p:2, q:3, p:4, p:6',
             'best ranks by the names in the query, each once');
SELECT cursor FROM tagging.search('t', 'a | b | c', 'best', 2) OFFSET 1 \gset
CALL run($$SELECT tagging.add_tags('t', item, '{}') FROM unnest(numbered('more', 9)) item$$);
SELECT gives(format($$SELECT item FROM tagging.search('t', 'a | b | c', 'best', after => %L)$$, :'cursor'),
             'p:2, q:3, p:4', 'a cursor outlasts a change of the weights');
SELECT refuses(format($$SELECT tagging.search('t', 'a', 'best', after => %L)$$, :'cursor'), '22023', 'another query');
SELECT refuses(format($$SELECT tagging.search('t', 'a', after => %L)$$, :'cursor'), '22023', 'made for "best"');
CALL run($$SELECT tagging.set_fields('t', 'p:5', '{"created_at": "2001-01-01"}')$$);
SELECT gives($$SELECT item FROM tagging.similar_items('t', 'p:1', 1)$$, 'p:2', 'ties follow created_at');

SELECT is(tagging.retag('t', 'a', add => '{b}', remove => '{c,nosuch}', actor => 'ann'), 2::bigint,
          'retag counts the items that changed');
SELECT is(tags_on('t', 'p:4') || '; ' || tags_on('t', 'p:7'), 'a, b; a, b, c, only', 'it skips what a search would');
SELECT is(tagging.retag('t', 'only', remove => '{only}', permit => 'tagging.permit_all'), 1::bigint, 'permit');
SELECT is(tagging.retag('t', 'UNTAGGED', '{triage}', among => '{more1,p:1}'), 1::bigint, 'among');
SELECT is(tagging.retag('t', '!*', '{unused}') + tagging.retag('nosuch', '*', '{unused}'), 0::bigint, 'no match');
SELECT gives($$SELECT tenant FROM tagging.tags WHERE tag = 'unused'$$, '', 'creates no tag');
SELECT refuses($$SELECT tagging.retag('t', 'a', '{x}', '{X}')$$, '22023', 'both added and removed');
SELECT refuses($$SELECT tagging.retag('t', 'a', '{x}', source => 'ml_model')$$, '22023', 'confidence');
CALL run($$SELECT tagging.set_allowlist('t', 'q', '{c}')$$);
SELECT refuses($$SELECT tagging.retag('t', '*', '{x}')$$, '23514', 'not allowed on item "q:3"');

CALL run($$SELECT tagging.add_tags('u', 'both', '{X}', actor => 'ann')$$);
SELECT gives($$SELECT item, tag, scope, added_at IS NOT NULL FROM tagging.item_tags WHERE tenant = 'u' ORDER BY 1, 2$$,
             'both x NULL true, model x NULL true, model y NULL true, word untagged NULL true',
             'item_tags has each active tag once');

\ir end.psql
