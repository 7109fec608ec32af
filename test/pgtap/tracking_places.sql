-- Where a tracked row's item goes: its scope, its key and its place among the newest.
\ir begin.psql
SET LOCAL search_path = public, tagging;

-- Scopes
CALL run($$SELECT add_tags('teams', 'page:1', '{a}', scope => 'red')$$);
CREATE TABLE notes (id integer PRIMARY KEY, org text, team text);
SELECT refuses($$SELECT track('notes', 'teams')$$, '23514', 'table "notes".*scope_required.*unscoped => true',
               'a tenant that uses scopes refuses a mapping with none, even of an empty table');
SELECT refuses($$SELECT track('notes', 'teams', scope_column => 'team', unscoped => true)$$, '22023', 'cannot both');
INSERT INTO notes VALUES (1, 'teams', 'red');
SELECT refuses($$SELECT track('notes', tenant_column => 'org')$$, '23514', 'scope_required');

CALL run($$SELECT track('notes', 'teams', scope_column => 'team'); SELECT track('notes', 'teams', unscoped => true);
           SELECT track('notes')$$);
INSERT INTO notes VALUES (2, 'teams', 'red');
SELECT gives($$SELECT item, scope FROM items WHERE item_type = 'notes' ORDER BY 1$$, 'notes:1 red, notes:2 NULL',
             'unscoped gives new items no scope, and leaves the others theirs');
SELECT gives('SELECT unscoped FROM tracked_tables', 'true', 'the view shows it');

TRUNCATE notes;
CALL run($$SELECT track('notes', tenant_column => 'org')$$);
INSERT INTO notes VALUES (1, 'open'), (2, 'open'), (3, 'plain');
CALL run($$SELECT move_item('open', 'notes:1', 'blue')$$);
SELECT refuses(statement, '23514', 'scope_required') FROM unnest(ARRAY[
    $$INSERT INTO notes VALUES (4, 'open')$$, $$INSERT INTO notes SELECT generate_series(10, 30), 'open'$$,
    $$UPDATE notes SET org = 'teams' WHERE id = 3$$]) AS statement;
UPDATE notes SET id = -id;
UPDATE notes SET org = 'teams' WHERE id = -1;
SELECT gives($$SELECT tenant, item, scope FROM items WHERE item_type = 'notes' ORDER BY 2$$,
             'teams notes:-1 blue, open notes:-2 NULL, plain notes:-3 NULL', 'an item that moves keeps its scope');

SET LOCAL client_min_messages = error;
CALL run($$SELECT track('notes', tenant_column => 'org', replica => true)$$);
INSERT INTO notes VALUES (5, 'teams');
UPDATE notes SET org = 'teams' WHERE id = -3;
SELECT gives($$SELECT item FROM items WHERE item_type = 'notes' ORDER BY 1$$, 'notes:-1, notes:-2',
             'in a replica such a row has no item');
SELECT is_empty('SELECT * FROM verify()', 'as verify expects');
DROP TABLE notes;

-- Keys
CREATE TABLE docs (url text PRIMARY KEY, key text GENERATED ALWAYS AS (replace(url, ':', '%3A')) STORED UNIQUE);
CALL run($$SELECT add_tags('web', 'docs:a:comment:1', '{own}')$$);
INSERT INTO docs VALUES ('a'), ('http://x/y');
SELECT refuses($$SELECT track('docs', 'web')$$, '22023', 'column "url".*colon.*"http://x/y".*generated');
CALL run($$SELECT track('docs', 'web', key_column => 'key')$$);
SELECT gives($$SELECT url FROM search('web', '*', 'key', filter => '{"item_type": "docs"}') JOIN docs ON key = item_id
               ORDER BY 1$$, 'a, http://x/y', 'a generated column can be the key');
DELETE FROM docs WHERE url <> 'a';
CALL run($$SELECT track('docs', 'web')$$);
SELECT refuses(statement, '22023', 'colon')
FROM unnest(ARRAY[$$INSERT INTO docs VALUES ('a:b')$$, $$UPDATE docs SET url = ':'$$]) AS statement;
SET LOCAL session_replication_role = replica;
INSERT INTO docs VALUES ('a:comment:1');
RESET session_replication_role;
SELECT gives($$SELECT problem FROM verify('web')$$, 'table "docs" has 1 row with a key that no item can have',
             'verify reports one that the triggers missed');
CALL run($$SELECT track('docs', 'web', replica => true)$$);
DELETE FROM docs;
SELECT is(tags_on('web', 'docs:a:comment:1'), 'own', 'an item of a longer type is never taken for a row');

-- Ages
CREATE TABLE logs (id integer PRIMARY KEY, made timestamptz DEFAULT now(), labels text[]);
CALL run($$SELECT track('logs', 'aged', created_column => 'made', tags_column => 'labels')$$);
INSERT INTO logs VALUES (1, '2020-01-01', '{a}');
INSERT INTO logs VALUES (2, '2022-01-01');
INSERT INTO logs VALUES (3, '2021-01-01');
INSERT INTO logs VALUES (4, '2021-06-01');
INSERT INTO logs VALUES (5, '3000-01-01');
INSERT INTO logs SELECT generate_series(6, 15), '2023-01-01', '{b}';
DELETE FROM logs WHERE id > 6;
INSERT INTO logs VALUES (16);
INSERT INTO logs VALUES (17);
CALL run($$SELECT set_fields('aged', 'other:1', jsonb_build_object('created_at', clock_timestamp()))$$);
SELECT gives($$SELECT key FROM tagging_internal.items WHERE backdated AND key ~ '^(logs|other)' ORDER BY number$$,
             'logs:3, logs:4, logs:5', 'only an item that is out of sequence is backdated');
SELECT gives($$SELECT item FROM search('aged', '*')$$,
             'logs:5, other:1, logs:17, logs:16, logs:6, logs:2, logs:4, logs:3, logs:1', 'and newest follows the times');

\ir end.psql
