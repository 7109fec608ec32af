\ir begin.psql

CREATE FUNCTION found(query text, viewer text = NULL, min_confidence float8 = NULL) RETURNS text
RETURN (SELECT coalesce(string_agg(item, ' '), '')
        FROM tagging.search('t', query, 'key', scopes => '{}', viewer => viewer, min_confidence => min_confidence));
CREATE VIEW rules AS SELECT tag, implies FROM tagging.implications WHERE tenant = 't' ORDER BY 1, 2;
CREATE VIEW counts AS SELECT tag, items FROM tagging.list_tags('t', '{}');

CALL run($$
    SELECT tagging.add_tags('t', 'a', '{Tabby}', actor => 'ann'), tagging.add_tags('t', 'b', '{cat}', actor => 'bob'),
           tagging.add_tags('t', 'c', '{tabby,siamese,cat}'), tagging.add_tags('t', 'd', '{dog}'),
           tagging.add_tags('t', 'secret', '{siamese}', scope => 'theirs');
    CREATE TABLE before AS TABLE counts $$);

SELECT gives($$SELECT tagging.add_implication('t', ' TABBY ', 'Cat'), tagging.add_implication('t', 'tabby', 'cat') AS b$$,
             'true false', 'a rule is added once, by any spelling');
CALL run($$SELECT tagging.add_implication('t', 'siamese', 'cat'), tagging.add_implication('t', 'cat', 'kind:Animal'),
                  tagging.add_implication('t', 'dog', 'kind:animal')$$);
SELECT gives('TABLE rules', 'cat kind:animal, dog kind:animal, siamese cat, tabby cat', 'the view has the direct rules');
SELECT is(found('cat'), 'a b c', 'an item matches what its tag implies');
SELECT is(found('kind:animal & !dog'), 'a b c', 'and what that implies');
SELECT is(found('!cat'), 'd', 'NOT leaves it out');
SELECT is(found('kind:*'), 'a b c d', 'a prefix finds it');
SELECT is(found('tabby'), 'a c', 'a rule works one way');
SELECT gives('TABLE counts', 'cat 3, dog 1, kind:animal 4, siamese 1, tabby 2', 'list_tags counts an item once');
SELECT gives($$SELECT tag, items FROM tagging.facets('t', 'tabby | dog', scopes => '{}')$$,
             'kind:animal 3, cat 2, siamese 1', 'so do facets');
SELECT gives($$SELECT name, items FROM tagging.suggest('t', 'ani', scopes => '{theirs}')$$, 'kind:Animal 5', 'and suggest');
SELECT is(tagging.browse('t', 'cat', scopes => '{}', facet_by => '{kind:}') #>> '{groups,kind:,0,items}', '3',
          'and the groups of browse');
SELECT gives($$SELECT item FROM tagging.search('t', 'kind:animal', 'tagged', scopes => '{}')$$, 'd, c, b, a',
             'an implied tag is as old as the tagging that implies it');
SELECT gives($$SELECT created_by FROM tagging.get_tag('t', 'kind:animal', '{}')$$, 'ann', 'which is also its first use');
SELECT is(tags_on('t', 'a'), 'tabby', 'tags_of gives only what the item carries');
SELECT gives($$SELECT item, tag, source, added_by FROM tagging.tags_of('t', '{a,c}', '{}', implied => true)$$,
             'a tabby user ann, a cat implied ann, a kind:animal implied ann, '
             'c tabby user NULL, c siamese user NULL, c cat user NULL, c kind:animal implied NULL', 'unless it is asked');
SELECT gives($$SELECT kind, tag, detail ->> 'implied_tag' FROM tagging.read_events() WHERE item IS NULL LIMIT 4$$,
             'implication_added tabby cat, implication_added siamese cat, tag_created kind:animal NULL, '
             'implication_added cat kind:animal', 'each change has its event');

-- What is not seen
CALL run($$SELECT tagging.hide_tag('t', 'tabby')$$);
SELECT is(found('cat'), 'b c', 'a hidden tag implies nothing');
SELECT gives($$SELECT tag, items FROM tagging.facets('t', '*', scopes => '{}', max_rows => 2)$$, 'kind:animal 3, cat 2',
             'in facets either');
SELECT gives('TABLE counts', 'cat 2, dog 1, kind:animal 3, siamese 1', 'or in counts');
SELECT is(found('kind:animal', 'ann'), 'a b c d', 'but to whoever applied it');
SELECT gives($$SELECT items FROM tagging.get_tag('t', 'cat', '{}', 'ann')$$, '3', 'who also counts it');
CALL run($$SELECT tagging.unhide_tag('t', 'tabby'), tagging.hide_tag('t', 'cat')$$);
SELECT is(found('cat', 'ann'), '', 'a hidden tag is implied to nobody');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat', 'tagged', scopes => '{}', viewer => 'bob')$$, 'b', 'in any order');
SELECT gives($$SELECT tag FROM tagging.tags_of('t', '{a,b}', '{}', 'ann', implied => true)$$, 'tabby, kind:animal',
             'and a chain goes on past it');
SELECT is(found('kind:animal'), 'a c d', 'in a search too');
CALL run($$SELECT tagging.unhide_tag('t', 'cat');
           SELECT tagging.add_tags('t', 'd', '{tabby}', source => 'ml_model', confidences => '{0.91}');
           SELECT tagging.add_tags('t', 'd', '{siamese}', source => 'ml_model', confidences => '{0.5}')$$);
SELECT is(found('cat'), 'a b c d', 'a machine tag implies');
SELECT is(found('cat', min_confidence => 0.95), 'a b c', 'unless it is too unsure, or only suggested');
SELECT gives($$SELECT items FROM tagging.facets('t', '*', scopes => '{}', min_confidence => 0.95) WHERE tag = 'cat'$$, '3',
             'in facets too');
CALL run($$SELECT tagging.remove_tags('t', 'd', '{tabby}')$$);

-- Cycles and merges
SELECT refuses($$SELECT tagging.add_implication('t', 'kind:animal', 'tabby')$$, '23514', 'cycle');
SELECT refuses($$SELECT tagging.add_implication('t', 'new', 'NEW')$$, '23514', 'both names lead to one tag');
SELECT refuses($$SELECT tagging.merge_tags('t', 'tabby', 'cat')$$, '23514', 'cycle');
SELECT refuses($$SELECT tagging.merge_tags('t', 'kind:animal', 'tabby')$$, '23514', 'cycle');
SELECT refuses($$SELECT tagging.merge_tags('t', 'tabby', 'dog')$$, '23514', 'target lacks');
SELECT refuses($$SELECT tagging.add_synonym('t', 'tabby', 'dog', merge => true)$$, '23514', 'target lacks');
SELECT refuses($$SELECT tagging.remove_implication('t', 'tabby', 'nosuch')$$, '42704', 'nosuch');
SELECT refuses($$SELECT tagging.add_implication('t', 'tabby', NULL)$$, '22004', 'implies');
SELECT refuses($$SELECT tagging.add_implication('t', 'tabby', ' ')$$, '22P02', '');
CALL run($$SELECT tagging.merge_tags('t', 'cat', 'dog')$$);
SELECT gives('TABLE rules', 'dog kind:animal, siamese dog, tabby dog', 'rules follow a merge');
SELECT is(found('dog'), 'a b c d', 'and so do the items');
CALL run($$SELECT tagging.undo_merge('t', merge_id) FROM tagging.merges WHERE tenant = 't'$$);
SELECT gives('TABLE rules', 'cat kind:animal, dog kind:animal, siamese cat, tabby cat', 'and its undoing');

SELECT gives($$SELECT tagging.remove_implication('t', 'tabby', 'kind:animal')$$, 'false', 'only a direct rule can be removed');
SELECT gives('SELECT bool_and(tagging.remove_implication(''t'', tag, implies)) FROM rules', 'true', 'each of those can');
SELECT results_eq('TABLE counts', 'TABLE before', 'and leaves no trace');

-- A member of a group cannot be implied
CALL run($$SELECT tagging.add_implication('g', 'crash', 'sev:high'), tagging.add_implication('g', 'p:1', 'urgent'),
                  tagging.define_group('g', 'p:'), tagging.upsert_tag('g', 'p:2'), tagging.upsert_tag('g', 'plain')$$);
SELECT refuses($$SELECT tagging.add_implication('g', 'crash', 'P:3')$$, '23514', 'in a group.*implied_member');
SELECT refuses($$SELECT tagging.define_group('g', 'sev:', resolve => true)$$, '23514', 'implied_member');
SELECT refuses($$SELECT tagging.rename_tag('g', 'urgent', 'p:0')$$, '23514', 'implied_member');
SELECT refuses($$SELECT tagging.merge_tags('g', 'sev:high', 'p:2')$$, '23514', 'implied_member');
CALL run($$SELECT tagging.merge_tags('g', 'sev:high', 'plain'), tagging.define_group('g', 'sev:')$$);
SELECT refuses($$SELECT tagging.undo_merge('g', merge_id) FROM tagging.merges WHERE tenant = 'g'$$, '23514', 'implied_member');

-- Limits
CALL run($$SELECT tagging.add_implication('deep', 'n' || n, 'n' || n + 1) FROM generate_series(1, 100) n;
           SELECT tagging.add_tags('deep', 'i', '{n1}'), tagging.add_implication('deep', 'other', 'top');
           SELECT tagging.add_implication('wide', 'hub', 'n' || n) FROM generate_series(1, 999) n;
           SELECT tagging.add_tags('wide', 'i', '{leaf}'), tagging.add_implication('wide', 'leaf', 'hub')$$);
SELECT is(tagging.count_items('deep', 'n101'), 1::bigint, 'a chain may have 100 steps');
SELECT refuses($$SELECT tagging.add_implication('deep', 'n101', 'top')$$, '54000', 'limit is 100 steps');
SELECT refuses($$SELECT tagging.add_implication('deep', 'n0', 'n1')$$, '54000', 'limit is 100 steps');
SELECT refuses($$SELECT tagging.merge_tags('deep', 'n101', 'other')$$, '54000', 'limit is 100 steps');
SELECT gives($$SELECT count(*) FROM tagging.facets('wide', 'leaf', max_rows => NULL)$$, '1000', 'a tag may imply 1,000');
SELECT refuses($$SELECT tagging.add_implication('wide', 'n1', 'more')$$, '54000', 'limit is 1000');
CALL run($$SELECT tagging.delete_tag('deep', 'n50')$$);
SELECT gives($$SELECT tagging.count_items('deep', 'n49') AS a, tagging.count_items('deep', 'n51')$$, '1 0',
             'a deleted tag takes its rules with it');

SAVEPOINT sound;
UPDATE tagging_internal.implications SET implied_id = tag_id
WHERE id = 1 AND tenant_id = (SELECT id FROM tagging_internal.tenants WHERE name = 'deep');
SELECT answer($$SELECT * FROM tagging.verify('deep')$$) AS problems \gset
ROLLBACK TO sound;
SELECT matches(:'problems'::text, 'have a cycle.*wrong entries', 'verify checks the rules, and their copy in the index');

\ir end.psql
