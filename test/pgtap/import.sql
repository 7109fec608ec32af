\ir begin.psql

CREATE TABLE least_columns (tag text, item text, tenant text, unrelated integer);
INSERT INTO least_columns VALUES ('Zebra', 'post:2', 't'), ('apple', 'post:1', 't'), ('apple', 'post:2', 't'),
                                 (NULL, 'post:3', 't'), (' ', 'post:4', 't'), ('pear', 'post:1', 'u');
SELECT gives($$SELECT skipped FROM tagging.import('least_columns')$$, '0', 'three columns are enough, in any order');
SELECT gives($$SELECT item FROM tagging.search('t', '*', sort => 'oldest')$$, 'post:2, post:1, post:3, post:4',
             'items come as read, and a NULL or blank tag registers one');
SELECT is(tags_on('t', 'post:2'), 'zebra, apple', 'tags come as read');
SELECT is(tags_on('u', 'post:1'), 'pear', 'each row goes to its tenant');
CALL run($$SELECT tagging.import('least_columns')$$);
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

\ir end.psql
