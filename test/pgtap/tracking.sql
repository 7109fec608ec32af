\ir begin.psql
SET LOCAL search_path = public, tagging;

CREATE FUNCTION items_of(tenant text) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(item, ' '), '')
    FROM tagging.search($1, '*', scopes => '{*}', permit => 'tagging.permit_all', sort => 'oldest', max_rows => NULL)
$$;

CREATE TABLE posts (id integer PRIMARY KEY DEFERRABLE, labels text[], score integer, body text);
INSERT INTO posts VALUES (10, '{Node.js,php}', 5), (9, NULL, NULL), (-1, '{nodejs," ",NULL,NODEJS}', 7);
CALL run($$SELECT track('posts', 'acme', tags_column => 'labels', field_columns => '{score}')$$);

SELECT is(items_of('acme'), 'posts:-1 posts:9 posts:10', 'every row is loaded, in the order of its key');
SELECT is(tags_on('acme', 'posts:-1'), 'nodejs', 'blank and repeated names count as in add_tags');
SELECT gives($$SELECT relation, tenant, item_type, key_column, tags_column, field_columns FROM tracked_tables$$,
             'posts acme posts id labels ["score"]', 'the view lists it');
SELECT gives($$SELECT fields FROM items WHERE item = 'posts:10'$$, '{"score": 5}', 'a field column is a field');

-- Direct writes
SELECT refuses(format('SELECT %s', call), '23514', pattern) FROM (VALUES
    ($$add_tags('acme', 'posts:9', '{a}')$$, 'column "labels" of table "posts"'),
    ($$set_tags('acme', 'posts:10', '{}')$$, 'column "labels"'),
    ($$remove_tags('acme', 'posts:10', '{php}')$$, 'column "labels"'),
    ($$delete_tag('acme', 'php')$$, 'column "labels"'),
    ($$set_fields('acme', 'posts:10', '{"score": 1}')$$, 'column "score"'),
    ($$delete_item('acme', 'posts:10')$$, 'is a row of table "posts"')) AS each_one (call, pattern);
SELECT refuses($$SELECT drop_field('acme', 'score')$$, '2BP01', 'column "score"');
SELECT refuses(format($$SELECT add_tags('acme', %L, '{a}', source => 'admin')$$, item), '23503', 'is no row')
FROM unnest('{posts:11,posts:010,posts:abc}'::text[]) AS item;
SELECT lives_ok($$SELECT add_tags('acme', 'posts:10:comment:1', '{a}'), add_tags('other', 'posts:10', '{a}')$$,
                'other types and tenants are free');
CALL run($$SELECT delete_item('acme', 'posts:10:comment:1')$$);

CALL run($$SELECT add_tags('acme', 'posts:10', '{pinned}', source => 'admin');
           SELECT add_tags('acme', 'posts:10', '{maybe}', source => 'ml_model', confidences => '{0.5}');
           SELECT confirm_suggestions('acme', 'posts:10', '{maybe}');
           SELECT define_field('acme', 'views', 'bigint'); SELECT set_fields('acme', 'posts:10', '{"views": 3}')$$);
UPDATE posts SET labels = '{rust,php}' WHERE id = 10;
SELECT is(tags_on('acme', 'posts:10'), 'rust, pinned, maybe, php', 'the column orders its tags, and leaves other sources alone');

-- Keys
UPDATE posts SET id = 19 - id WHERE id IN (9, 10);
SELECT is(tags_on('acme', 'posts:9') || '/' || tags_on('acme', 'posts:10'), 'rust, pinned, maybe, php/',
          'two rows swap their keys, and take their items along');
SELECT gives($$SELECT fields FROM items WHERE item = 'posts:9'$$, '{"score": 5, "views": 3}', 'with their own fields');
WITH gone AS (DELETE FROM posts WHERE id = 9 RETURNING id) INSERT INTO posts SELECT id, '{new}' FROM gone;
SELECT is(tags_on('acme', 'posts:9'), 'new', 'a new row inherits nothing from one deleted in the same statement');
SELECT refuses($$SET CONSTRAINTS ALL DEFERRED; INSERT INTO posts VALUES (9)$$, '23505', 'more than one row');
WITH added AS (INSERT INTO posts VALUES (20, '{a}') RETURNING id)
SELECT is(outcome, 'added', 'an item can be tagged by the statement that inserts its row')
FROM added, add_tags('acme', 'posts:' || id, '{b}', source => 'admin');
SELECT is(tags_on('acme', 'posts:20'), 'b, a', 'and then gets the column''s tags too');

-- Refused rows
SELECT refuses($$UPDATE posts SET labels = ARRAY[repeat('x', 300)] WHERE id = 9$$, '22001', 'item "posts:9"');
SELECT refuses($$INSERT INTO posts VALUES (30, numbered('t', 200))$$, '54000', 'too many tags.*table "posts"');
CALL run($$SELECT block_tags('acme', '{spam}')$$);
SELECT refuses($$INSERT INTO posts VALUES (30, '{Spam}')$$, '23514', 'blocked');

-- The vocabulary
CALL run($$SELECT merge_tags('acme', 'a', 'new'); SELECT rename_tag('acme', 'nodejs', 'node')$$);
SELECT gives($$SELECT count_items('acme', 'new'), count_items('acme', 'node') AS other$$, '2 1',
             'merges and renames apply without a write to the table');
SELECT is_empty('SELECT * FROM verify()', 'and the table still agrees');

-- The user's own triggers
CREATE FUNCTION retouch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_WHEN = 'BEFORE' THEN
        NEW.labels := ARRAY[NEW.body];
    ELSIF NEW.score < 3 THEN
        UPDATE posts SET score = score + 1, labels = labels || ('s' || score) WHERE id = NEW.id;
        BEGIN
            DELETE FROM posts;
            RAISE EXCEPTION 'undone';
        EXCEPTION WHEN raise_exception THEN
        END;
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER early BEFORE UPDATE OF body ON posts FOR EACH ROW EXECUTE FUNCTION retouch();
CREATE TRIGGER late AFTER INSERT OR UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION retouch();
UPDATE posts SET body = 'derived' WHERE id = 10;
SELECT is(tags_on('acme', 'posts:10'), 'derived', 'what a BEFORE trigger changes is followed');
INSERT INTO posts VALUES (40, '{a}', 1), (41, '{}', 2);
SELECT is(tags_on('acme', 'posts:40'), 'new, s1, s2', 'so are statements that a trigger runs, or undoes');
DROP FUNCTION retouch CASCADE;

-- Changes of the schema
ALTER TABLE posts RENAME TO articles;
ALTER TABLE articles RENAME labels TO topics;
ALTER TABLE articles RENAME score TO points;
ALTER TABLE articles DROP body;
UPDATE articles SET topics = '{renamed}', points = 8 WHERE id = 40;
SELECT gives($$SELECT tags_on('acme', item), fields FROM items WHERE item = 'posts:40'$$, 'renamed {"score": 8}',
             'renames are followed, and change no name of ours');
SELECT refuses('ALTER TABLE articles ' || change, state, pattern) FROM (VALUES
    ('DROP topics CASCADE', '2BP01', 'column "topics".*untrack'),
    ('ALTER points TYPE bigint', '0A000', 'column "points".*untrack'),
    ('ENABLE ROW LEVEL SECURITY', '55000', 'bypass_row_security'),
    ('SET UNLOGGED', '42809', 'unlogged')) AS each_one (change, state, pattern);
SELECT refuses('CREATE TABLE child () INHERITS (articles)', '42809', 'inherits');

-- Disagreements, and their repair
SET LOCAL session_replication_role = replica;
DELETE FROM articles WHERE id = 41;
INSERT INTO articles VALUES (50);
UPDATE articles SET points = 1 WHERE id = 40;
UPDATE articles SET topics = '{unheard}' WHERE id = 10;
RESET session_replication_role;
SELECT gives($$SELECT problem FROM verify('acme')$$,
             'item "posts:10" differs from its row in table "articles", '
             'item "posts:40" differs from its row in table "articles", '
             'item "posts:41" has no row in table "articles", '
             'item "posts:50" is missing, though it has a row in table "articles"', 'verify finds what triggers missed');
CALL run($$SELECT track('articles')$$);
SELECT is_empty('SELECT * FROM verify()', 'track repairs it');

CALL run($$SELECT track('articles', 'beta', 'article', tags_column => 'topics')$$);
SELECT is(items_of('acme') || '/' || tags_on('beta', 'article:20'), '/b, a', 'items move to where a new mapping has them');
TRUNCATE articles;
INSERT INTO articles VALUES (20);
SELECT is(items_of('beta') || '/' || tags_on('beta', 'article:20'), 'article:20/', 'TRUNCATE leaves nothing to inherit');
SELECT ok(untrack('articles') AND NOT untrack('articles'), 'untrack tells whether the table was tracked');
SELECT is(items_of('beta'), 'article:20', 'it keeps the items');
SELECT is_empty($$SELECT FROM pg_trigger WHERE tgrelid = 'articles'::regclass AND NOT tgisinternal$$, 'and no trigger');
CALL run($$SELECT track('articles', 'beta', 'article'); SELECT add_tags('beta', 'article:20', '{own}')$$);
UPDATE articles SET id = 21;
SELECT is(tags_on('beta', 'article:21'), 'own', 'with no tags_column, add_tags writes the tags');
CALL run($$SELECT untrack('articles', delete_items => true)$$);
SELECT is(items_of('beta'), '', 'untrack can delete the items');
CALL run($$SELECT track('articles', 'beta')$$);
DROP TABLE articles;
SELECT is(items_of('beta'), '', 'DROP TABLE does');

-- Tenants, scopes and dates from columns
CREATE TYPE stage AS ENUM ('open', 'done');
CREATE TABLE cards (org text, id bigint, tags jsonb, board integer, secret boolean, made date, stage stage,
                    PRIMARY KEY (org, id)) PARTITION BY LIST (org);
CREATE TABLE cards_a PARTITION OF cards FOR VALUES IN ('a');
INSERT INTO cards VALUES ('a', 1, '["x", 2024, null]', 7, true, '2020-01-02', 'open'),
                         ('a', 2, 'null', NULL, NULL, '2020-01-01', NULL);
CALL run($$SELECT track('cards', tenant_column => 'org', tags_column => 'tags', scope_column => 'board',
                        restricted_column => 'secret', created_column => 'made', field_columns => '{stage}')$$);
SELECT gives($$SELECT item, scope, restricted, (created_at AT TIME ZONE 'UTC')::date FROM items WHERE tenant = 'a'$$,
             'cards:2 NULL false 2020-01-01, cards:1 7 true 2020-01-02', 'rows are loaded by age');
SELECT refuses(format('SELECT %s', call), '23514', pattern) FROM (VALUES
    ($$move_item('a', 'cards:1', '8')$$, 'column "board"'), ($$move_scope('a', '7', '8')$$, 'column "board"'),
    ($$restrict_item('a', 'cards:1', false)$$, 'column "secret"'), ($$delete_scope('a', '7')$$, 'is a row'),
    ($$set_fields('a', 'cards:1', '{"created_at": "2021-01-01"}')$$, 'column "made"')) AS each_one (call, pattern);
SELECT refuses($$UPDATE cards SET tags = '"x"'$$, '22023', 'column "tags".*array');
SELECT refuses($$UPDATE cards SET tags = '[["x"]]'$$, '22023', 'column "tags".*array');
SELECT refuses($$UPDATE cards SET made = 'infinity'$$, '22023', 'column "made".*finite');

CREATE TABLE cards_b PARTITION OF cards FOR VALUES IN ('b');
CALL run($$SELECT add_tags('a', 'cards:1', '{kept,hidden}', source => 'admin'); SELECT hide_tag('a', 'hidden')$$);
UPDATE cards SET org = 'b', board = 8 WHERE id = 1;
SELECT gives($$SELECT tenant, tag, scope FROM taggings WHERE item = 'cards:1'$$, 'b kept 8, b x 8, b 2024 8',
             'a row that moves to another partition and tenant takes its visible tags along');
ALTER TYPE stage RENAME VALUE 'open' TO 'new';
SELECT gives($$SELECT fields FROM items WHERE item = 'cards:1'$$, '{"stage": "new"}', 'a renamed label is followed');
SELECT refuses('DROP TYPE stage CASCADE', '2BP01', 'a column of table "cards"');
ALTER TABLE cards DETACH PARTITION cards_b;
INSERT INTO cards_b VALUES ('b', 5);
SELECT is(items_of('b'), '', 'a detached partition takes its items');
ALTER TABLE cards ATTACH PARTITION cards_b FOR VALUES IN ('b');
SELECT is(items_of('b'), 'cards:1 cards:5', 'an attached one brings them');
TRUNCATE cards_b;
SELECT is(items_of('a') || '/' || items_of('b'), 'cards:2/', 'one can be truncated');
SELECT refuses($$SELECT track('cards_a', 'x')$$, '42809', 'is a partition');
SELECT refuses($$SELECT untrack('cards_a')$$, '42809', 'partition of table "cards"');
DROP TABLE cards_a;
SELECT is(items_of('a'), '', 'or dropped');

-- Columns that the server computes
CREATE TABLE shifts (number integer, id integer GENERATED ALWAYS AS (number) STORED PRIMARY KEY, starts time,
                     ends time GENERATED ALWAYS AS (starts + interval '1 hour') STORED);
INSERT INTO shifts (number, starts) VALUES (1, '10:00'), (2, '8:30'), (3, '10:00:00.5');
CALL run($$SELECT track('shifts', 'work', field_columns => '{ends}')$$);
SELECT gives($$SELECT item_id FROM search('work', '*', 'ends asc', filter => '{"ends": {">=": "09:30:00"}}')$$,
             '2, 1, 3', 'a time of day is a field');
SELECT current_setting('server_version_num')::integer >= 170000 AS sets_expressions \gset
\if :sets_expressions
ALTER TABLE shifts ALTER ends SET EXPRESSION AS (starts + interval '2 hours');
SELECT gives($$SELECT fields FROM items WHERE item = 'shifts:1'$$, '{"ends": "12:00:00"}', 'a new expression is followed');
SELECT refuses('ALTER TABLE shifts ALTER id SET EXPRESSION AS (number + 1)', '2BP01', 'column "id"');
\endif

-- Wider columns
CREATE TABLE pages (slug varchar(3) PRIMARY KEY, labels varchar(3)[], status varchar(3), score integer)
PARTITION BY HASH (slug);
CREATE TABLE all_pages PARTITION OF pages FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO pages VALUES ('a', '{x}', 'new');
CALL run($$SELECT track('pages', 'wiki', tags_column => 'labels', field_columns => '{status,score}')$$);
ALTER TABLE pages ALTER status TYPE varchar(9), ALTER labels TYPE varchar(9)[] USING labels::varchar(9)[];
SELECT refuses('ALTER TABLE pages ' || change, '0A000', 'is tracked') FROM unnest(ARRAY[
    'ALTER status TYPE varchar(8)', 'ALTER status TYPE text USING upper(status)', 'ALTER status TYPE text USING slug',
    'ALTER status TYPE text USING status::varchar(1)', 'ALTER status TYPE char(20)',
    'ALTER status TYPE text, ALTER score TYPE bigint']) AS change;
ALTER TABLE pages ALTER status TYPE text USING status;
INSERT INTO pages VALUES ('b', '{longer}', 'much longer');
SELECT gives($$SELECT item, tags_on(tenant, item), fields FROM items WHERE tenant = 'wiki' ORDER BY 1$$,
             'pages:a x {"status": "new"}, pages:b longer {"status": "much longer"}', 'a varchar can be widened');
SELECT gives($$SELECT refobjsubid FROM pg_depend JOIN pg_trigger t ON t.oid = objid
               WHERE refobjid = 'pages'::regclass AND tgname = 'tagging_mapping' AND deptype = 'n' ORDER BY 1$$,
             '1, 2, 3, 4', 'and the mapping still depends on every column');

-- Bad mappings
CREATE TABLE odd (id integer PRIMARY KEY, day date UNIQUE, code text UNIQUE, plain text, numbers integer[],
                  amount numeric, item_type text, set tagset);
CREATE TABLE keyless (id integer);
CREATE VIEW a_view AS TABLE odd;
CREATE TEMP TABLE passing (id integer PRIMARY KEY);
INSERT INTO odd (id, amount, set) VALUES (1, 0.12345678901234567890123, '{B,a}');
SELECT refuses(format('SELECT track(%s)', arguments), state, pattern) FROM (VALUES
    ($$NULL, 't'$$, '22004', 'relation'),
    ($$1::regclass, 't'$$, '42P01', 'does not exist'),
    ($$'odd'$$, '22023', 'exactly one of tenant and tenant_column'),
    ($$'odd', 't', tenant_column => 'code'$$, '22023', 'exactly one'),
    ($$'odd', 't', ''$$, '22023', 'invalid item type'),
    ($$'odd', 't', 'cards'$$, '42710', 'rows of table "cards"'),
    ($$'odd', 't', tags_column => 'nosuch'$$, '42703', 'column "nosuch"'),
    ($$'odd', 't', tags_column => 'ctid'$$, '42703', 'column "ctid"'),
    ($$'odd', 't', tags_column => 'plain'$$, '42804', 'column "plain".*text\[\]'),
    ($$'odd', 't', tags_column => 'numbers'$$, '42804', 'integer\[\]'),
    ($$'odd', 't', key_column => 'plain'$$, '22023', 'column "plain".*not unique'),
    ($$'odd', 't', key_column => 'day'$$, '42804', 'key_column'),
    ($$'odd', 't', key_column => 'code'$$, '23502', 'column "code".*null'),
    ($$'odd', tenant_column => 'plain'$$, '23502', 'column "plain".*null'),
    ($$'odd', 't', restricted_column => 'id'$$, '42804', 'boolean'),
    ($$'odd', 't', created_column => 'id'$$, '42804', 'timestamp'),
    ($$'odd', 't', field_columns => '{numbers}'$$, '42804', 'cannot be a field'),
    ($$'odd', 't', field_columns => '{item_type}'$$, '22023', 'built in'),
    ($$'odd', 't', field_columns => '{NULL}'$$, '22004', 'field_columns'),
    ($$'odd', 't', field_columns => '{amount}'$$, '22023', 'field "amount".*item "odd:1"'),
    ($$'keyless', 't'$$, '22023', 'no primary key'),
    ($$'a_view', 't'$$, '42809', 'not a table'),
    ($$'odd_pkey', 't'$$, '42809', 'not a table'),
    ($$'passing', 't'$$, '42809', 'temporary'),
    ($$'pg_class', 't'$$, '42809', 'belongs to the server'),
    ($$'tagging_internal.tenants', 't'$$, '42809', 'this extension')) AS each_one (arguments, state, pattern);
ALTER TABLE odd ENABLE ROW LEVEL SECURITY;
SELECT refuses($$SELECT track('odd', 't')$$, '55000', 'bypass_row_security');
SELECT gives($$SELECT count(*) FROM tenants WHERE tenant = 't'$$, '0', 'a refused mapping leaves nothing');
CALL run($$SELECT track('odd', 't', tags_column => 'set', field_columns => '{id}', bypass_row_security => true)$$);
SELECT is(tags_on('t', 'odd:1'), 'a, b', 'a tagset can hold the tags');
CALL run($$SELECT track('odd', 't', bypass_row_security => true)$$);
SELECT gives($$SELECT fields FROM items WHERE tenant = 't'$$, '{}', 'a field that is no longer tracked is unset');

CALL run($$SELECT untrack('odd', true); ALTER TABLE odd DISABLE ROW LEVEL SECURITY; SELECT track('odd', 't')$$);
ALTER TABLE odd DISABLE TRIGGER tagging_statements;
SELECT refuses($$DO 'BEGIN DELETE FROM odd; EXCEPTION WHEN division_by_zero THEN END'$$, '55000', 'not followed');

\ir end.psql
