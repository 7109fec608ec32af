-- websearch_query reads a search box with the tags that the caller sees. test/unit has its syntax.
\ir begin.psql

CALL run($$SELECT tagging.add_tags('t', 'i1', '{Machine Learning,python,keras,Jsonnet}', '');
           SELECT tagging.add_tags('t', 'i2', '{Machine Learning,python,fate_(series)}', '');
           SELECT tagging.add_tags('t', 'i3', '{R&B,Rude Word}', '', actor => 'ann');
           SELECT tagging.add_tags('t', 'i4', '{Secret Plan,Code Name}', 'red');
           SELECT tagging.add_tags('t', 'i5', '{Locked Up}', '', restricted => true);
           SELECT tagging.hide_tag('t', 'rude word'), tagging.add_synonym('t', 'Rhythm and Blues', 'r&b');
           SELECT tagging.upsert_tag('t', 'Json.NET', slug => 'json-dotnet'), tagging.upsert_tag('t', 'Not Used');
           SELECT tagging.rename_tag('t', 'code name', 'Launch'), tagging.upsert_tag('t', 'launch')$$);

SELECT gives(format($$SELECT item FROM tagging.search('t', tagging.websearch_query('t', %L), permit => 'tagging.permit_all')$$,
                    typed), items, typed)
FROM (VALUES ('machine learning python -keras', 'i2'), ('fate_(series) or “R&B”', 'i3, i2'), ('fate (s*', 'i2'),
             ('python nosuch', ''), ('python -nosuch', 'i2, i1'), (' ', 'i5, i3, i2, i1'), ('locked_up', 'i5'))
     AS cases (typed, items);

SELECT is(tagging.websearch_query('t', typed, scopes::text[], viewer), query, what)
FROM (VALUES ('rhythm and blues', NULL, NULL, '"r&b"', 'a synonym'),
             ('json.net jsonnet', NULL, NULL, 'json-dotnet & jsonnet', 'a pinned spelling'),
             ('not used', NULL, NULL, 'not-used', 'a listed tag'),
             ('Secret Plan secret p* SecretPlan', NULL, NULL, 'Secret & Plan & secret & p* & SecretPlan', 'another scope'),
             ('Secret Plan secret p*', '{red}', NULL, 'secret-plan & secret-p*', 'the caller''s scope'),
             ('rude word', NULL, 'bob', 'rude & word', 'a hidden tag'),
             ('rude word', NULL, 'ann', 'rude-word', 'which its giver sees'),
             ('locked up', '{*}', NULL, 'locked & up', 'a restricted item'),
             ('code name codename', NULL, NULL, 'code & name & codename', 'a private name'),
             (NULL, NULL, NULL, '*', 'no text'))
     AS cases (typed, scopes, viewer, query, what);

CALL run($$SELECT tagging.add_tags('pin', 'i1', '{cattail}', ''), tagging.add_tags('pin', 'i2', '{cat_tail}', 'red');
           SELECT tagging.split_tag('pin', 'cat_tail', 'feline')$$);
SELECT is(tagging.websearch_query('pin', 'cat tail or cat_tail', '{red}'), 'feline | feline', 'a pin takes its words');
SELECT is(tagging.websearch_query('pin', 'cat tail or cat_tail'), 'cattail | cattail', 'unless it is not seen');

SELECT is(tagging.websearch_query('nobody', 'machine learning -r'), 'machine & learning & !r', 'a missing tenant');
SELECT refuses($$SELECT tagging.websearch_query('t', repeat('a ', 2049))$$, '22001', 'limit is 4096');

\ir end.psql
