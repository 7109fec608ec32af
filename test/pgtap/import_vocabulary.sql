\ir begin.psql

CREATE TABLE listed (tenant text DEFAULT 't', tag text, synonym_of text, uses text, description text, color text);
CREATE TABLE outcome (imported bigint, skipped bigint, report jsonb);
CREATE PROCEDURE load(relation regclass = 'listed') LANGUAGE sql AS $$
    TRUNCATE outcome;
    INSERT INTO outcome SELECT * FROM tagging.import_vocabulary(relation);
$$;
CREATE VIEW refused AS
SELECT one.* FROM outcome, jsonb_to_recordset(report->'skipped') one (tag text, synonym_of text, sqlstate text, error text);
CREATE FUNCTION leads(VARIADIC typed text[]) RETURNS text
RETURN answer(format($$SELECT tag FROM unnest(%L::text[]) typed LEFT JOIN tagging.get_tag('t', typed) ON true$$, typed));

INSERT INTO listed (tag, synonym_of, uses) VALUES
    ('bluesky', NULL, '40'), ('blue_sky', '', '195000'), ('azure', 'sky colour', NULL), ('sky colour', 'Blue Sky', NULL),
    ('json.net', NULL, '900'), ('jsonnet', NULL, '9'),
    ('m/?', 'ambiguous', NULL), ('m', 'male', NULL);
INSERT INTO listed (tag, description, color) VALUES (' Urgent ', 'Today', 'red');
CALL load();
SELECT gives($$SELECT imported, skipped FROM outcome$$, '9 0', 'a vocabulary loads');
SELECT is(leads('blue sky', 'b luesky', 'bluesky'), 'blue-sky, blue-sky, bluesky-alt', 'the most used keeps the identity');
SELECT is(leads('json.net', 'json net', 'jsonnet'), 'jsonnet-alt, jsonnet-alt, jsonnet-alt2',
          'also when its slug is the other''s name');
SELECT gives($$SELECT one->>'name' FROM outcome, jsonb_array_elements(report->'pinned') one$$,
             'bluesky, json.net, jsonnet', 'the report names those with a chosen slug');
SELECT is(leads('azure', 'm/?', 'm'), 'blue-sky, ambiguous, male', 'chains are followed, and missing targets created');
SELECT gives($$SELECT name, description, color, listed FROM tagging.get_tag('t', 'urgent')$$, 'Urgent Today red true',
             'tags are described and listed');
SELECT gives($$SELECT kind, count(*) FROM tagging.read_events() GROUP BY kind ORDER BY kind$$,
             'synonym_added 5, tag_created 7', 'events');
CALL load();
SELECT gives($$SELECT imported, skipped, report->'unchanged' FROM outcome$$, '0 0 9', 'a second run changes nothing');

TRUNCATE listed;
CALL run($$SELECT tagging.add_tags('t', 'i', '{Deep Learning}'), tagging.block_tags('t', '{spam}')$$);
INSERT INTO listed (tag, description) VALUES ('deep-learning', 'Layers'), ('deeplearning', NULL), ('urgent', NULL);
CALL load();
SELECT gives($$SELECT name, description, items FROM unnest('{deep-learning,deeplearning,urgent}'::text[]) typed,
               tagging.get_tag('t', typed)$$, 'Deep Learning Layers 1, deeplearning NULL 0, Urgent Today 0',
             'an existing tag is the listed name that is closest to it, and keeps what is not given');

TRUNCATE listed;
INSERT INTO listed (tag, synonym_of, uses) VALUES
    ('kitty', 'cat', '1'), ('cat', 'kitty', '2'),
    ('big', NULL, '9'), ('small', NULL, '1'), ('either', 'small', NULL), ('either', 'big', NULL),
    (' ', NULL, NULL), (NULL, NULL, NULL), (repeat('x', 51), NULL, NULL), ('long', repeat('x', 51), NULL),
    ('longer', 'long', NULL), ('small', 'big', NULL), ('BIG', NULL, NULL), ('big', NULL, NULL), ('many', NULL, 'lots'),
    ('spam', NULL, NULL), ('urgent', 'big', NULL);
INSERT INTO listed (tenant, tag, color) VALUES (NULL, 'homeless', NULL), ('t', 'gaudy', repeat('x', 65));
CALL load();
SELECT gives($$SELECT left(tag, 8), left(synonym_of, 8), sqlstate FROM refused$$,
             'cat kitty 23514, either small 42710,   NULL 22P02, NULL NULL 22004, xxxxxxxx NULL 22001, '
             'long xxxxxxxx 22001, longer long 23514, small big 42710, BIG NULL 42710, many NULL 22P02, '
             'spam NULL 23514, urgent big 42710, homeless NULL 22004, gaudy NULL 22001', 'each bad row is reported');
SELECT is(leads('kitty', 'either', 'small', 'long', 'longer', 'many', 'gaudy', 'urgent'),
          'cat, big, small, NULL, NULL, NULL, NULL, urgent', 'and the rest is loaded');
SELECT gives($$SELECT imported, report->'unchanged', report->'needs' FROM outcome$$, '4 1 {"max_tag_length": 51}',
             'the report names the limit that the data needs');

CREATE VIEW crowd AS SELECT 'crowd' AS tenant, 'a' || repeat('!', n) AS tag FROM generate_series(0, 100) n;
CALL load('crowd');
SELECT gives($$SELECT imported, sqlstate FROM outcome, refused$$, '100 54000', 'an identity has up to 100 names');

CREATE VIEW headed AS SELECT 'h' AS "Tenant", 'a' AS "Tag", 'b' AS "Synonym Of", 1.0 AS "Uses", 'x' AS item;
CALL load('headed');
SELECT gives($$SELECT synonym, tag, report->'ignored_columns' FROM tagging.synonyms, outcome WHERE tenant = 'h'$$,
             'a b ["item"]', 'columns are found as import finds them');
CREATE VIEW misnamed AS SELECT 't' AS tenant, 'a' AS tag, 1 AS count;
SELECT refuses($$CALL load('misnamed')$$, '22023', '"count" looks like "uses"');
CREATE VIEW tagless AS SELECT 't' AS tenant;
SELECT refuses($$CALL load('tagless')$$, '22023', 'columns tenant and tag');

-- What import makes of spellings
CREATE VIEW typed AS
SELECT 'f' AS tenant, tag || n AS item, tag
FROM (SELECT unnest(ARRAY['a' || n, 'A' || n]), 9 FROM generate_series(1, 150) n
      UNION ALL VALUES ('x y', 20), ('x_y', 20), ('working', 30), ('working!!', 2), ('zebra', 4), ('ze_bra', 5)
) spellings (tag, uses), generate_series(1, uses) n;
TRUNCATE outcome;
INSERT INTO outcome SELECT * FROM tagging.import('typed');
SELECT gives($$SELECT one->'spellings', one->'counts' FROM outcome, jsonb_array_elements(report->'folded') one LIMIT 3$$,
             '["ze_bra", "zebra"] {"zebra": 4, "ze_bra": 5}, ["working", "working!!"] {"working": 30, "working!!": 2}, '
             '["x y", "x_y"] {"x y": 20, "x_y": 20}', 'the riskiest folds come first, with their counts');
SELECT gives($$SELECT jsonb_array_length(report->'folded'), report->'folded_tags' FROM outcome$$, '100 153',
             'of all that there are');
SELECT is(tagging.split_tag('f', 'working!!'), 2::bigint, 'imported taggings remember their spellings');
CREATE VIEW copied AS SELECT 'g' AS tenant, item, tag, name, spelling FROM tagging.taggings WHERE tenant = 'f';
CALL run($$SELECT tagging.import('copied')$$);
SELECT is(tagging.split_tag('g', 'ze_bra'), tagging.split_tag('f', 'ze_bra'), 'and so do those copied from the view');
SELECT is(tagging.count_items('g', 'ze_bra'), 5::bigint, 'all of them');
CREATE VIEW misspelled AS SELECT 'g' AS tenant, 'i' AS item, 'a' AS tag, chr(1) AS spelling;
SELECT refuses($$SELECT tagging.import('misspelled')$$, '22P02', 'control character');

\ir end.psql
