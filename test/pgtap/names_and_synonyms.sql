\ir begin.psql

-- upsert_tag
SELECT gives($$SELECT tag, name, created FROM tagging.upsert_tag('t', 'Good First Issue', description => 'Start here',
                                                                 color => '#00aa00', actor => 'ann')$$,
             'good-first-issue Good First Issue true', 'upsert_tag creates a tag');
SELECT gives($$SELECT tag, created FROM tagging.upsert_tag('t', 'good_first_issue', color => '#0000aa',
                                                           actor => 'bob')$$,
             'good-first-issue false', 'and finds it again');
SELECT gives($$SELECT name, description, color, created_by, items FROM tagging.get_tag('t', 'GoodFirstIssue')$$,
             'Good First Issue Start here #0000aa ann 0', 'what is left out stays, and a listed tag is seen unused');
CALL run($$SELECT tagging.upsert_tag('t', 'quiet', listed => false)$$);
SELECT gives($$SELECT tag FROM tagging.list_tags('t')$$, 'good-first-issue', 'an unlisted one is not');

-- Pinned spellings
CALL run($$SELECT tagging.add_tags('t', 'post:1', '{Jsonnet}')$$);
SELECT gives($$SELECT tag, name, created FROM tagging.upsert_tag('t', 'Json.NET', slug => 'json-dotnet')$$,
             'json-dotnet Json.NET true', 'a slug sets a tag apart from one of the same identity');
SELECT gives($$SELECT created FROM tagging.upsert_tag('t', 'Json.NET', slug => 'json-dotnet')$$, 'false', 'once');
SELECT gives($$SELECT tag FROM tagging.add_tags('t', 'post:2', ARRAY[' JSON.net'])$$, 'json-dotnet',
             'writes follow the pinned spelling in any case');
SELECT gives(format($$SELECT item FROM tagging.search('t', %L)$$, query), item, query || ' finds ' || item)
FROM (VALUES ('json.net', 'post:2'), ('json-dotnet', 'post:2'), (tagging.query('{Json.NET}'), 'post:2'),
             ('jsonnet', 'post:1'), ('json net', 'post:1')) cases (query, item);
SELECT gives($$SELECT tag FROM tagging.add_tags('t', 'post:3', '{Json.NET,Jsonnet}')$$, 'json-dotnet, jsonnet',
             'an item can carry both');

-- add_synonym
CALL run($$SELECT tagging.add_tags('t', 'post:4', '{Kubernetes}');
           SELECT tagging.add_synonym('t', 'K8s', 'kubernetes')$$);
SELECT gives($$SELECT name, outcome FROM tagging.add_tags('t', 'post:5', '{k8s,KUBERNETES}')$$, 'Kubernetes added',
             'writes follow a synonym');
SELECT gives($$SELECT item FROM tagging.search('t', 'k8s')$$, 'post:5, post:4', 'so does search');
SELECT gives($$SELECT tag, outcome FROM tagging.remove_tags('t', 'post:4', '{K8S}')$$, 'kubernetes removed',
             'and remove_tags');
SELECT is(tagging.count_items('other', 'k8s'), 0::bigint, 'but no other tenant');

CALL run($$SELECT tagging.add_synonym('t', 'kube', 'k8s')$$);
SELECT gives($$SELECT tag FROM tagging.get_tag('t', 'kube')$$, 'kubernetes', 'a synonym of a synonym leads to the tag');
SELECT lives_ok($$SELECT tagging.add_synonym('t', 'k8s', 'kubernetes'), tagging.add_synonym('t', 'KUBERNETES', 'k8s')$$,
                'a name that already resolves to the tag changes nothing');
SELECT refuses($$SELECT tagging.add_synonym('t', 'jsonnet', 'kubernetes')$$, '42710', 'merge');
SELECT refuses($$SELECT tagging.add_synonym('t', 'x', 'nosuch')$$, '42704', 'nosuch');

CALL run($$SELECT tagging.add_tags('t', 'post:6', '{rdf,dataframe}');
           SELECT tagging.add_synonym('t', 'r-df', 'dataframe')$$);
SELECT gives($$SELECT tag FROM unnest('{R-DF,r df,rdf,rd f}'::text[]) typed, tagging.get_tag('t', typed)$$,
             'dataframe, dataframe, rdf, rdf', 'a synonym that shares a tag''s identity captures only its own slug');

\ir end.psql
