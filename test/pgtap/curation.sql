\ir begin.psql

CREATE FUNCTION counts(tenant text) RETURNS text
RETURN answer(format($$SELECT tag, items FROM tagging.list_tags(%L, '{*}')$$, tenant));

CREATE FUNCTION synonyms(tenant text) RETURNS text
RETURN answer(format($$SELECT synonym, tag FROM tagging.synonyms WHERE tenant = %L ORDER BY synonym COLLATE "C"$$, tenant));

-- upsert_tag
SELECT gives($$SELECT tag, name, created FROM tagging.upsert_tag('u', ' Rust Lang ', 'A language', '#b7410e', 'ann')$$,
             'rust-lang Rust Lang true', 'upsert creates');
SELECT gives($$SELECT name, created FROM tagging.upsert_tag('u', 'RUSTLANG', color => 'red', actor => 'bob')$$,
             'Rust Lang false', 'upsert keeps the name');
SELECT gives($$SELECT description, color, created_by, items, listed FROM tagging.get_tag('u', 'rust_lang')$$,
             'A language red ann 0 true', 'NULL keeps a field');
CALL run($$SELECT tagging.upsert_tag('u', 'rust lang', '', ' ')$$);
SELECT gives($$SELECT description, color FROM tagging.get_tag('u', 'rust lang')$$, 'NULL NULL', 'a blank clears it');
CALL run($$SELECT tagging.upsert_tag('u', 'rust lang', listed => false)$$);
SELECT is(counts('u'), '', 'an unlisted tag with no items is not seen');
SELECT refuses($$SELECT tagging.upsert_tag('u', 'a', repeat('x', 10001))$$, '22001', 'description');
SELECT refuses($$SELECT tagging.upsert_tag('u', 'a', color => repeat('x', 65))$$, '22001', 'color');
SELECT refuses($$SELECT tagging.upsert_tag('u', ' ')$$, '22P02', 'name');
SELECT refuses($$SELECT tagging.upsert_tag('u', NULL)$$, '22004', 'tag_name');

-- Pinned spellings
CALL run($$SELECT tagging.add_tags('pin', 'i1', '{Jsonnet}');
           SELECT tagging.upsert_tag('pin', 'Json.NET', slug => 'json-dotnet');
           SELECT tagging.add_tags('pin', 'i2', '{JSON.net}');
           SELECT tagging.add_tags('pin', 'i3', '{json net}')$$);
SELECT is(counts('pin'), 'json-dotnet 1, jsonnet 2', 'a pin captures its spelling and no other');
SELECT gives($$SELECT item FROM tagging.search('pin', 'json.NET & json-dotnet')$$, 'i2', 'in queries too');
SELECT gives($$SELECT created FROM tagging.upsert_tag('pin', 'Json.NET', slug => 'json-dotnet')$$, 'false', 'once');
SELECT refuses($$SELECT tagging.upsert_tag('pin', 'Other', slug => 'jsonnet')$$, '42710', 'taken');
CALL run($$SELECT tagging.rename_tag('pin', 'json-dotnet', 'JSON.NET')$$);
SELECT gives($$SELECT tag, name FROM tagging.get_tag('pin', 'json.net')$$, 'json-dotnet JSON.NET', 'case keeps a slug');
CALL run($$SELECT tagging.add_tags('pin2', 'i1', '{Json.NET}');
           SELECT tagging.upsert_tag('pin2', 'Json.NET', slug => 'json-dotnet');
           SELECT tagging.add_tags('pin2', 'i2', '{Jsonnet}')$$);
SELECT is(counts('pin2'), 'json-dotnet 1, jsonnet 1', 'the tag that came first can be the one to move');
SELECT is(tags_on('pin2', 'i1'), 'json-dotnet', 'with its items');

-- rename_tag
CALL run($$SELECT tagging.add_tags('r', 'i1', '{todo,b}'); SELECT tagging.add_tags('r', 'i2', '{other}');
           CREATE TEMP TABLE before AS
           SELECT (tagging.get_tag('r', 'todo')).tag_id, array_agg(ctid) AS places FROM tagging_internal.items;
           SELECT tagging.rename_tag('r', 'todo', 'TODO')$$);
SELECT gives($$SELECT name, items FROM tagging.get_tag('r', 'todo') JOIN before USING (tag_id)$$, 'TODO 1',
             'todo to TODO: same id, same taggings, new name');
SELECT is(synonyms('r'), '', 'and no synonym');
SELECT refuses($$SELECT tagging.rename_tag('r', 'b', 'Other')$$, '42710', 'merge_tags');
CALL run($$SELECT tagging.add_synonym('r', 'a', 'b'); SELECT tagging.rename_tag('r', 'b', 'a')$$);
SELECT is(tags_on('r', 'i1') || '; ' || synonyms('r'), 'todo, a; b a', 'a tag and its synonym swap');
SELECT is(array_agg(ctid), (SELECT places FROM before), 'no item was written') FROM tagging_internal.items;
SELECT refuses($$SELECT tagging.rename_tag('r', 'other', 'b')$$, '42710', 'remove_synonym');
SELECT refuses($$SELECT tagging.rename_tag('r', 'other', repeat('x', 51))$$, '22001', 'too long');
SELECT refuses($$SELECT tagging.rename_tag('r', 'nosuch', 'x')$$, '42704', 'nosuch');
SELECT refuses($$SELECT tagging.rename_tag('no tenant', 'a', 'x')$$, '42704', 'does not exist');

-- Synonyms
CALL run($$SELECT tagging.add_tags('s', 'i1', '{A,b}'); SELECT tagging.add_tags('s', 'i2', '{c,rdf}');
           SELECT tagging.add_synonym('s', 'a', 'A')$$);
SELECT is(synonyms('s'), '', 'a of A changes nothing');
SELECT refuses($$SELECT tagging.add_synonym('s', 'a', 'b')$$, '42710', 'merge');
CALL run($$SELECT tagging.add_synonym('s', 'a', 'b', merge => true); SELECT tagging.add_synonym('s', 'x', 'a');
           SELECT tagging.merge_tags('s', 'b', 'c'); SELECT tagging.add_synonym('s', 'r-df', 'c')$$);
SELECT is(synonyms('s'), 'A c, b c, r-df c, x c', 'synonyms stay one step deep through merges');
SELECT gives($$SELECT tag FROM tagging.get_tag('s', 'R.DF')$$, 'rdf', 'a shared identity is not captured');
SELECT refuses($$SELECT tagging.add_synonym('s', 'x', 'rdf', merge => true)$$, '42710', 'synonym of tag "c"');
SELECT is(tagging.canonical_tags('s', 'x, b, Unknown, r-d-f')::text, '{c,r-d-f,unknown}', 'canonical_tags');
SELECT is(tagging.canonical_tags('s', 'x, b, Unknown'::tagging.tagset)::text, '{c,unknown}', 'of a tagset');
SELECT is(tagging.canonical_tags('s', ARRAY['X', NULL, ' ', 'a, b']::varchar[])::text, '{a-b,c}', 'of an array');
CALL run($$SELECT tagging.upsert_tag('pin', 'Jsonnet'), tagging.upsert_tag('pin', 'Json.NET', slug => 'json-dotnet')$$);
SELECT is(tagging.canonical_tags('pin', 'JSON.net, jsonnet')::text, '{json-dotnet,jsonnet}', 'of a pinned spelling');
SELECT ok(tagging.canonical_tags('pin', ARRAY['Json.NET']) @@ tagging.canonical_query('pin', 'Json.NET & !Jsonnet'),
          'which canonical_query then finds');
SELECT is(tagging.canonical_tags('s', NULL), NULL, 'of NULL');
SELECT is(tagging.canonical_query('s', 'x & !(R-DF | rdf) & b*')::text,
          '(a | b | c | x) & !((a | b | c | x) | rdf) & b*'::tagging.tagquery::text, 'canonical_query');
CALL run($$SELECT tagging.remove_synonym('s', 'X'); SELECT tagging.remove_synonym('s', 'r-df')$$);
SELECT is(synonyms('s'), 'A c, b c', 'remove_synonym');
SELECT refuses($$SELECT tagging.remove_synonym('s', 'x')$$, '42704', 'does not exist');
SELECT refuses($$SELECT tagging.remove_synonym('s', 'c')$$, '42704', 'name of tag');

-- Archiving
CALL run($$SELECT tagging.add_tags('old', 'i1', '{flash}'); SELECT tagging.archive_tag('old', 'flash')$$);
SELECT gives($$SELECT item FROM tagging.search('old', 'flash')$$, 'i1', 'an archived tag is found');
SELECT gives($$SELECT tag FROM tagging.suggest('old', 'fla')$$, '', 'is not suggested');
SELECT refuses($$SELECT tagging.add_tags('old', 'i2', '{flash}')$$, '23514', 'archived');
SELECT gives($$SELECT outcome FROM tagging.set_tags('old', 'i1', '{flash}')$$, 'present', 'and survives an edit');
CALL run($$SELECT tagging.unarchive_tag('old', 'flash'); SELECT tagging.add_tags('old', 'i2', '{flash}')$$);
SELECT gives($$SELECT tag, items FROM tagging.suggest('old', 'fla')$$, 'flash 2', 'unarchive_tag');

-- Merges
CALL run($$SELECT tagging.add_tags('m', item, tags::text[])
           FROM (VALUES ('i1', '{a}'), ('i2', '{a}'), ('i3', '{a,b}'), ('i4', '{b}')) AS given (item, tags)$$);
SELECT is(tagging.merge_tags('m', 'a', 'b'), 1::bigint, 'a merge has an id');
SELECT is(tagging.merge_tags('m', 'a', 'b'), 1::bigint, 'which it gives again');
SELECT is(counts('m'), 'b 4', 'a shared item counts once');
SELECT refuses($$SELECT tagging.merge_tags('m', 'b', 'a')$$, '22023', 'itself');
SELECT refuses($$SELECT tagging.merge_tags('m', 'b', 'nosuch')$$, '42704', 'nosuch');
CALL run($$SELECT tagging.add_tags('m', 'i5', '{b}'); SELECT tagging.undo_merge('m', 1), tagging.undo_merge('m', 1)$$);
SELECT gives($$SELECT tag, string_agg(item, '+') FROM tagging.taggings WHERE tenant = 'm' GROUP BY 1 ORDER BY 1$$,
             'a i1+i2+i3, b i3+i4+i5', 'after an undo, each has its old items, and b the new one');
SELECT refuses($$SELECT tagging.undo_merge('m', 2)$$, '42704', 'merge 2');
SELECT refuses($$SELECT tagging.undo_merge('m', 4294967297)$$, '42704', 'merge 4294967297');
CALL run($$SELECT tagging.upsert_tag('m', 'c'), tagging.merge_tags('m', 'a', 'c'), tagging.merge_tags('m', 'b', 'c')$$);
SELECT gives($$SELECT tag FROM tagging.taggings WHERE (tenant, item) = ('m', 'i3')$$, 'c', 'two merged make one tagging');
CALL run($$SELECT tagging.rename_tag('m', 'c', 'a')$$);
SELECT refuses($$SELECT tagging.undo_merge('m', 2)$$, '42710', '"a" is taken');
CALL run($$SELECT tagging.rename_tag('m', 'a', 'c'); SELECT tagging.undo_merge('m', 2)$$);
SELECT is(counts('m'), 'a 3, c 3', 'an undo takes its name back from among the synonyms');
CALL run($$UPDATE tagging_internal.merges SET merged_at = merged_at - interval '721 hours'$$);
SELECT refuses($$SELECT tagging.undo_merge('m', 3)$$, '55000', 'merge_undo_days, which is 30');

CALL run($$SELECT tagging.add_tags('ml', 'i1', '{a,b}', source => 'ml_model', confidences => '{0.99,0.95}');
           SELECT tagging.merge_tags('ml', 'a', 'b');
           SELECT tagging.add_tags('ml', 'i1', '{b}', source => 'ml_model', confidences => '{0.91}')$$);
SELECT gives($$SELECT confidence FROM tagging.tags_of('ml', '{i1}')$$, '0.91', 'a new run replaces both confidences');

-- Deleting
SELECT is(tagging.delete_tag('m', 'b'), 3::bigint, 'delete_tag follows names to the root');
SELECT is(counts('m') || '; ' || synonyms('m'), 'a 3; ', 'and takes the merged tags and synonyms');
SELECT gives($$SELECT item, tag FROM tagging.taggings WHERE tenant = 'm'$$, 'i1 a, i2 a, i3 a, i4 NULL, i5 NULL',
             'no tagging is left, and the items stay');
CALL run($$SELECT tagging.delete_item('m', 'i1'); SELECT tagging.add_tags('m', 'i2', '{c}')$$);
SELECT gives($$SELECT tag, tag_id, items, tagging.count_items('m', tag) FROM tagging.list_tags('m')$$,
             'a 1 2 2, c 4 1 1', 'every count equals a search, and no id is used again');
CALL run($$SELECT tagging.add_tags('ml', 'i2', '{b}', source => 'ml_model', confidences => '{0.1}');
           SELECT tagging.delete_tag('ml', 'b')$$);
SELECT gives($$SELECT count(tag) FROM tagging.taggings WHERE tenant = 'ml'$$, '0', 'suggestions go too');

-- Scopes
CALL run($$SELECT tagging.add_tags('sc', 'i' || n, '{a}') FROM generate_series(1, 2) n$$);
SELECT is(tagging.move_scope('sc', '', 'one'), 2::bigint, 'move_scope from none');
SELECT refuses($$SELECT tagging.add_tags('sc', 'i3', '{a}')$$, '23514', 'must state its scope');
CALL run($$SELECT tagging.add_tags('sc', 'i3', '{a}', scope => 'two', restricted => true);
           SELECT tagging.add_tags('sc', 'i4', '{a}', scope => 'three'); SELECT tagging.move_scope('sc', 'two', 'one')$$);
SELECT is(tagging.move_scope('sc', 'one', 'one'), 0::bigint, 'a move to the same place');
SELECT is(tagging.delete_scope('sc', 'one'), 3::bigint, 'delete_scope takes restricted items too');
SELECT gives($$SELECT item, scope FROM tagging.items WHERE tenant = 'sc'$$, 'i4 three', 'and no others');
SELECT refuses($$SELECT tagging.delete_scope('sc', '')$$, '22023', 'no scope');
SELECT refuses($$SELECT tagging.move_scope('sc', 'three', NULL)$$, '22004', 'into_scope');
SELECT refuses($$SELECT tagging.move_scope('sc', 'three', '*')$$, '22023', '\*');

-- Suggestions and privacy
CALL run($$SELECT tagging.add_tags('p', 'open', '{café,50%,machine learning,news}', scope => '');
           SELECT tagging.add_tags('p', 'secret', '{layoffs,news}', scope => 'hr');
           SELECT tagging.add_synonym('p', 'redundancies', 'layoffs')$$);
CREATE FUNCTION offered(prefix text, scopes text[] = NULL) RETURNS text
RETURN answer(format($$SELECT tag FROM tagging.suggest('p', %L, scopes => %L)$$, prefix, scopes));
SELECT is(offered(typed), expected, format('typing "%s"', typed))
FROM (VALUES ('cafe', 'café'), ('CAFÉ', 'café'), ('%', ''), ('_', ''), ('50%', '50%'), ('learn', 'machine-learning'),
             ('mahcine', 'machine-learning'), ('', '50%, café, machine-learning, news')) AS cases (typed, expected);
SELECT is(offered(typed) || '/' || offered(typed, '{}') || '/' || offered(typed, '{hr}'), '//layoffs',
          format('"%s" finds a private tag only within its scope', typed))
FROM unnest('{lay,redund,layofs,redundnacies}'::text[]) AS typed;
SELECT gives($$SELECT matched FROM tagging.suggest('p', 'redund', scopes => '{hr}')$$, 'redundancies', 'matched');
SELECT gives($$SELECT tag, items FROM tagging.list_tags('p') WHERE tag > 'l'$$, 'machine-learning 1, news 1', 'list_tags');
SELECT gives($$SELECT tag FROM tagging.get_tag('p', 'redundancies')$$, '', 'get_tag');
SELECT gives($$SELECT tag FROM tagging.facets('p', 'news')$$, '50%, café, machine-learning', 'facets');
CALL run($$SELECT tagging.move_item('p', 'open', 'hr')$$);
SELECT is(offered(''), '', 'a move takes tags out of suggestions at once');

-- Events. Each call is made twice, and the second changes nothing.
CALL run($$SELECT tagging.upsert_tag('e', 'a'), tagging.upsert_tag('e', 'b') FROM generate_series(1, 2);
           SELECT tagging.upsert_tag('e', 'a', 'described') FROM generate_series(1, 2);
           SELECT tagging.add_synonym('e', 'x', 'a') FROM generate_series(1, 2);
           SELECT tagging.rename_tag('e', 'a', 'c') FROM generate_series(1, 2);
           SELECT tagging.archive_tag('e', 'c') FROM generate_series(1, 2);
           SELECT tagging.merge_tags('e', 'c', 'b') FROM generate_series(1, 2);
           SELECT tagging.undo_merge('e', 1) FROM generate_series(1, 2);
           SELECT tagging.remove_synonym('e', 'x'), tagging.delete_tag('e', 'c')$$);
SELECT gives($$SELECT concat_ws(' ', kind, tag, detail->>'from_tag', detail->>'synonym')
               FROM tagging.read_events(for_tenant => 'e')$$,
             'tag_created a, tag_created b, tag_updated a, synonym_added a x, tag_renamed c a, tag_archived c, '
             'tags_merged b c, merge_undone b c, synonym_removed c x, tag_deleted c', 'one event for each change');

-- merge_candidates
CALL run($$SELECT tagging.add_tags('c', 'i' || n, ARRAY[CASE WHEN n <= 10 THEN 'js' END, CASE WHEN n > 2 THEN 'ecma' END,
                                                        CASE WHEN n BETWEEN 2 AND 8 THEN 'most' END])
           FROM generate_series(1, 12) n;
           SELECT tagging.add_tags('c', 'names', '{cafe,café,box,boxes,library,libraries,python,pyhton,python2,python3,c,cs}')$$);
SELECT gives($$SELECT from_tag, into_tag, reasons::text, overlap, shared_items FROM tagging.merge_candidates('c')$$,
             'boxes box {plural} 1 1, café cafe {spelling} 1 1, library libraries {plural} 1 1, '
             'python pyhton {typo} 1 1, ecma js {overlap} 0.8 8', 'pairs come with their evidence');
SELECT refuses($$SELECT * FROM tagging.merge_candidates('c', 80)$$, '22023', 'percent');

\ir end.psql
