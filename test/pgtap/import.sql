\ir begin.psql

CREATE TABLE least_columns (tag text, item text, tenant text, unrelated integer);
INSERT INTO least_columns VALUES ('Zebra', 'post:2', 't'), ('apple', 'post:1', 't'), ('apple', 'post:2', 't'),
                                 (NULL, 'post:3', 't'), (' ', 'post:4', 't'), ('pear', 'post:1', 'u');
SELECT gives($$SELECT skipped FROM tagging.import('least_columns')$$, '0', 'three columns are enough, in any order');
SELECT gives($$SELECT item FROM tagging.search('t', '*', sort => 'oldest')$$, 'post:2, post:1, post:3, post:4',
             'items come as read, and a NULL or blank tag registers one');
SELECT is(tags_on('t', 'post:2'), 'zebra, apple', 'tags come as read');
SELECT is(tags_on('u', 'post:1'), 'pear', 'each row goes to its tenant');
SELECT gives($$SELECT imported, report->'unchanged' AS unchanged, report->'ignored_columns' AS ignored
               FROM tagging.import('least_columns')$$, '0 6 ["unrelated"]', 'the report has what did nothing');
SELECT gives($$SELECT tag, items FROM tagging.list_tags('t') ORDER BY tag$$, 'apple 2, zebra 1',
             'importing again changes nothing');

CREATE VIEW "Other ""types" AS
SELECT 7 AS tenant, 42::bigint AS item, varchar 'x' AS tag, date '2020-01-02' AS added_at, 5 AS added_by;
SELECT gives($$SELECT imported FROM tagging.import('"Other ""types"')$$, '1', 'a view of any name can be imported');
SELECT gives($$SELECT tag, added_by, added_at::date FROM tagging.tags_of('7', '{42}')$$, 'x 5 2020-01-02',
             'and columns of other types are cast');

CREATE TABLE every_column (tenant text DEFAULT 'full', item text, tag text, name text, scope text, restricted boolean,
                           source text, confidence float8, added_by text, added_at timestamptz,
                           item_created_at timestamptz);
INSERT INTO every_column VALUES
    (DEFAULT, 'post:1', 'nodejs', 'Node.js', 'a', true, 'admin', NULL, 'ann', '2021-03-01', '2021-02-01'),
    (DEFAULT, 'post:2', 'cat', NULL, NULL, NULL, 'ml_model', 0.96875, 'vision', '2021-04-01', '2021-01-01');
CALL run($$SELECT tagging.import('every_column')$$);
SELECT gives($$SELECT item, scope, restricted
               FROM tagging.search('full', '*', scopes => '{a}', permit => 'tagging.permit_all')$$,
             'post:1 a true, post:2 NULL false', 'items are placed, and ordered by item_created_at');
SELECT gives($$SELECT name, source, confidence, added_by, added_at::date
               FROM tagging.tags_of('full', '{post:1,post:2}', scopes => '{a}', permit => 'tagging.permit_all')$$,
             'Node.js admin NULL ann 2021-03-01, cat ml_model 0.96875 vision 2021-04-01', 'taggings keep their origin');

CREATE VIEW without_scope AS SELECT 'full' AS tenant, 'post:3' AS item, 'x' AS tag;
SELECT refuses($$SELECT tagging.import('without_scope')$$, '23514', 'post:3',
               'a tenant that uses scopes needs the scope column for new items');
CREATE VIEW without_tag AS SELECT 't' AS tenant, 'post:3' AS item;
SELECT refuses($$SELECT tagging.import('without_tag')$$, '22023', 'column.*"tag"');

-- The same as add_tags, row by row in date order
CALL run('SELECT setseed(0.25)');
CREATE TABLE shuffled AS
SELECT n, 'bulk' AS tenant, 'post:' || item AS item, nullif('s' || item % 3, 's0') AS scope,
       (ARRAY['Tag ', 'tag-', 'TAG', 'k8s '])[1 + floor(random() * 4)] || floor(random() * 12) AS tag,
       (ARRAY['ann', 'bob'])[1 + floor(random() * 3)] AS added_by,
       timestamptz '2020-01-01' + floor(random() * 200) * interval '1 day' AS added_at
FROM (SELECT n, floor(random() * 80)::integer AS item FROM generate_series(1, 600) n) r;
CALL run($$SELECT tagging.add_tags(tenant, 'post:3', '{Kubernetes}') FROM unnest('{bulk,single}'::text[]) tenant;
           SELECT tagging.set_fields('bulk', 'post:3', '{"created_at": "2019-01-01"}');
           SELECT tagging.add_synonym(tenant, 'k8s 1', 'kubernetes') FROM unnest('{bulk,single}'::text[]) tenant;
           SELECT tagging.import('shuffled');
           SELECT tagging.add_tags('single', item, ARRAY[tag], scope => coalesce(scope, ''), actor => added_by)
           FROM (SELECT * FROM shuffled ORDER BY added_at, n) r$$);
CREATE FUNCTION contents(tenant text) RETURNS TABLE (item text, scope text, tag text, name text, added_by text)
LANGUAGE sql AS $$
    SELECT s.item, s.scope, t.tag, t.name, t.added_by
    FROM tagging.search($1, '*', scopes => '{*}', max_rows => NULL) s,
         tagging.tags_of($1, ARRAY[s.item], scopes => '{*}') t
$$;
SELECT cmp_ok(count(*), '>', 400::bigint, 'the sample is not trivial') FROM contents('single');
SELECT results_eq($$SELECT * FROM contents('bulk')$$, $$SELECT * FROM contents('single')$$,
                  'import gives what add_tags gives: order, spellings, scopes and actors');

-- Bad rows
CALL run($$SELECT tagging.configure('bad', max_tags_per_item => 2)$$);
CREATE TABLE mixed (tenant text DEFAULT 'bad', item text, tag text, scope text, source text);
INSERT INTO mixed (item, tag, scope, source) VALUES
    ('good:1', 'Node.js', 'a', NULL), ('good:2', 'node js', NULL, NULL), ('good:1', 'second', 'a', NULL);
CREATE TABLE faults (item text, tag text, scope text, source text, state text, named text);
INSERT INTO faults VALUES
    ('control:1', E'bell\x07', NULL, NULL, '22P02', 'control:1'),
    ('long:1', repeat('x', 51), NULL, NULL, '22001', 'long:1'),
    (NULL, 'orphan', NULL, NULL, '22004', 'orphan'),
    ('robot:1', 'unmade', NULL, 'robot', '22023', 'robot:1'),
    ('good:2', 'elsewhere', 'b', NULL, '23514', 'good:2'),
    ('good:1', 'third', 'a', NULL, '54000', 'good:1');
CREATE FUNCTION import_with(fault faults) RETURNS void LANGUAGE sql AS $$
    INSERT INTO mixed VALUES (DEFAULT, fault.item, fault.tag, fault.scope, fault.source);
    SELECT tagging.import('mixed');
$$;
SELECT refuses(format('SELECT import_with(%L)', faults), state, named || '|row 4', 'a bad row is named: ' || named)
FROM faults;
SELECT is(tagging.count_items('bad', '*', scopes => '{*}'), 0::bigint, 'and nothing is imported');

INSERT INTO mixed (item, tag, scope, source) SELECT item, tag, scope, source FROM faults;
CREATE TABLE outcome AS SELECT * FROM tagging.import('mixed', skip_errors => true);
SELECT gives('SELECT imported, skipped FROM outcome', '3 6', 'skip_errors skips the bad rows');
SELECT gives($$SELECT item, tag FROM contents('bad')$$, 'good:2 nodejs, good:1 nodejs, good:1 second',
             'and imports the others');
SELECT is(tagging.count_items('bad', '*', scopes => '{*}'), 2::bigint, 'a skipped row registers no item');
SELECT alike(report::text, '%' || named || '%', 'the report lists ' || named) FROM outcome, faults;
SELECT alike(report::text, '%node js%', 'and the spellings that were folded together') FROM outcome;

CREATE VIEW all_bad AS SELECT 'bad' AS tenant, 'post:' || n AS item, E'\x07' AS tag FROM generate_series(1, 5000) n;
SELECT gives($$SELECT skipped, length(report::text) < 100000 FROM tagging.import('all_bad', skip_errors => true)$$,
             '5000 true', 'the report is capped, and the count is not');

CREATE VIEW headed AS
SELECT 'headed' AS "Tenant", 'post:1' AS "ITEM", 'x' AS " Tag", '2020-01-01' AS "Added At", added_by AS "addedBy",
       'ignored' AS _source
FROM unnest(ARRAY['ann', '', NULL]) added_by;
CALL run($$SELECT tagging.import('headed')$$);
SELECT gives($$SELECT added_by, added_at::date FROM tagging.taggings WHERE tenant = 'headed'$$,
             'ann 2020-01-01, NULL 2020-01-01', 'headings are read as people write them, and an empty actor is none');

SELECT refuses(format($$CREATE VIEW lists AS SELECT 't' AS tenant, 'post:1' AS item, %s AS tag;
                        SELECT tagging.import('lists')$$, list), '22023', 'one tag a row', list || ' is not one tag')
FROM unnest(ARRAY[$$ARRAY['a', 'b']$$, $$'a, b'::tagging.tagset$$, $$'["a", "b"]'::jsonb$$]) list;

-- Columns that would be ignored, though they seem meant as one that is absent
SELECT refuses(format($$CREATE VIEW near AS SELECT 't' AS tenant, 'post:1' AS item, 'x' AS tag, NULL AS %I;
                        SELECT tagging.import('near', skip_errors => true)$$, heading),
               '22023', format('"%s" looks like "%s"', heading, meant), heading || ' is not ignored')
FROM (VALUES ('scope_id', 'scope'), ('Scopes', 'scope'), ('scpoe', 'scope'), ('itemScope', 'scope'),
             ('is_restricted', 'restricted'), ('is_private', 'restricted'), ('resticted', 'restricted'),
             ('actor', 'added_by'), ('user_id', 'added_by'), ('created_at', 'added_at'), ('Added On', 'added_at'),
             ('project_id', 'scope'), ('Workspace', 'scope'), ('date', 'added_at'), ('status', 'state'),
             ('confidences', 'confidence'), ('tag_name', 'name')) AS misses (heading, meant);
CREATE VIEW renamed AS
SELECT 'renamed' AS tenant, 'post:1' AS item, 'x' AS tag, *, created_at AS added_at, actor AS added_by
FROM (SELECT 1 AS tag_id, 2 AS score, 'a' AS item_name, now() AS created_at, 'ann' AS actor) AS others;
SELECT gives($$SELECT imported, report->'ignored_columns' FROM tagging.import('renamed')$$,
             '1 ["tag_id", "score", "item_name", "created_at", "actor"]', 'beside the right column they are ignored');

-- Dates as text
CREATE TABLE dated (tenant text DEFAULT 'dated', item serial, tag text DEFAULT 'x', added_at text, item_created_at text);
SELECT refuses(format($$INSERT INTO dated (%I) VALUES (%L); SELECT tagging.import('dated')$$, heading, number),
               '22P02', 'to_timestamp', format('%s is no %s', number, heading))
FROM unnest(ARRAY['1137181130', ' 1137181130.25 ', '1137181130000', '1137181130 UTC', '1.13718E+09', '-86400', '450101',
                  '45101112', '2024']) number, unnest('{added_at,item_created_at}'::text[]) heading;
CREATE VIEW seconds AS SELECT 't' AS tenant, 'post:1' AS item, 'x' AS tag, 1137181130 AS added_at;
SELECT refuses($$SELECT tagging.import('seconds')$$, '22023', 'to_timestamp', 'nor is a column of numbers');
SET LOCAL DateStyle = 'ISO, MDY';
INSERT INTO dated (added_at) VALUES ('01/05/2024'), ('25/05/2024'), ('31/02/2024'), ('2024-13-01'), ('20240105'),
                                    ('06.07.2024'), ('1137181130');
SELECT refuses($$SELECT tagging.import('dated', skip_errors => true)$$, '22P02', 'row 2.*DateStyle = ''DMY''',
               'a date in another order stops the import');
SET LOCAL DateStyle = 'DMY';
SELECT gives($$SELECT imported, skipped FROM tagging.import('dated', skip_errors => true)$$, '4 3',
             'one that is bad in any order is skipped');
SELECT gives($$SELECT added_at::date FROM tagging.taggings WHERE tenant = 'dated'$$,
             '2024-01-05, 2024-05-01, 2024-05-25, 2024-07-06', 'and the others are read by DateStyle');
SELECT is(current_setting('DateStyle'), 'ISO, DMY', 'which stays as it was');

-- Rows that change nothing
CREATE TABLE guesses (tenant text DEFAULT 'guess', item text, tag text, added_by text, confidence real,
                      source text DEFAULT 'ml_model');
INSERT INTO guesses (item, tag, confidence) VALUES ('a', 'cat', 0.9), ('a', 'CAT', 0.9), ('a', 'dog', 0.5), ('b', NULL, NULL);
CREATE VIEW counts AS SELECT imported, report->'unchanged' AS unchanged FROM tagging.import('guesses');
SELECT gives('TABLE counts', '3 1', 'a repeated row is unchanged');
SELECT gives($$SELECT state FROM tagging.taggings WHERE tenant = 'guess' AND tag = 'cat'$$, 'active',
             'a real at the threshold is applied');
UPDATE guesses SET confidence = 0.6 WHERE tag = 'dog';
INSERT INTO guesses (item, tag, confidence, added_by) VALUES ('a', 'cat', 0.9, 'other');
SELECT gives('TABLE counts', '2 3', 'another confidence or actor is a change');
SELECT gives('TABLE counts', '0 5', 'and the same rows again are none');

-- The limits that the data needs
CALL run($$SELECT tagging.add_tags('needy:2', 'full', numbered('old', 40))$$);
CREATE TABLE needy (tenant, item, tag) AS
SELECT 'needy:1', 'post:' || size, unnest(numbered('t', size) || numbered('T', size)) FROM unnest('{51,60,55}'::int[]) size
UNION ALL SELECT 'needy:2', 'full', unnest(numbered('new', 33))
UNION ALL SELECT 'needy:3', 'post:1', repeat('é', size) FROM unnest('{52,64,53}'::int[]) size;
SELECT refuses($$SELECT tagging.import('needy')$$, '54000', 'row 51 .*needs max_tag_length => 64 and max_tags_per_item => 73',
               'a refusal names the limits for all the data, with the tags that items have');
SELECT is(report->'needs', '{"max_tag_length": 64, "max_tags_per_item": 73}', 'so does the report')
FROM tagging.import('needy', skip_errors => true);
CALL run($$SELECT tagging.configure(tenant, max_tag_length => 64, max_tags_per_item => 73) FROM needy GROUP BY tenant$$);
SELECT gives($$SELECT skipped, report->'needs' FROM tagging.import('needy')$$, '0 {}', 'and they are enough');
CREATE VIEW too_needy AS SELECT 't' AS tenant, 'wide' AS item, unnest(numbered('t', 2010)) AS tag;
SELECT refuses($$SELECT tagging.import('too_needy')$$, '54000', '2001 or more, which is past what can be set');
CREATE VIEW one_item AS SELECT 't' AS tenant, 'post' AS item, 'x' AS tag FROM generate_series(1, 250001);
SELECT refuses($$SELECT tagging.import('one_item')$$, '54000', '"post" has too many rows');

\ir end.psql
