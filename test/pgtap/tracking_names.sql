-- A tracked item follows the names in its row to wherever a curator sends them.
\ir begin.psql
SET LOCAL search_path = public, tagging;

CREATE TABLE posts (id integer PRIMARY KEY, labels text[], made timestamptz DEFAULT '2020-01-01 00:00Z');
CALL run($$SELECT track('posts', 't', tags_column => 'labels', created_column => 'made')$$);

CREATE FUNCTION leaves(change text, expected text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT ' || change;
    RETURN NEXT is((SELECT string_agg(tags_on('t', 'posts:' || id), ' / ' ORDER BY id) FROM posts), expected, change);
    RETURN NEXT is_empty('SELECT * FROM verify()', 'and the table agrees');
END
$$;
CREATE PROCEDURE fill(VARIADIC lists text[]) LANGUAGE sql AS $$
    DELETE FROM posts;
    INSERT INTO posts SELECT id, list::text[] FROM unnest(lists) WITH ORDINALITY AS each_one (list, id);
$$;

CALL run($$SELECT upsert_tag('t', 'javascript'); SELECT add_synonym('t', 'js', 'javascript');
           SELECT add_tags('t', 'page:1', '{js}')$$);
CALL fill('{js,css}', '{javascript,css,JS}', '{javascript}');
CALL run($$SELECT add_tags('t', 'posts:1', '{pinned}', source => 'admin'); SELECT configure('t', managed => true)$$);
SELECT refuses($$SELECT remove_synonym('t', 'js')$$, '23514', '"js" is not in the vocabulary.*posts:1');
CALL run($$SELECT configure('t', managed => false)$$);
SELECT leaves($$remove_synonym('t', 'js')$$, 'js, pinned, css / javascript, css, js / javascript');
SELECT is(tags_on('t', 'page:1'), 'javascript', 'an item that is no row keeps its tag');
SELECT gives($$SELECT DISTINCT added_at = '2020-01-01 00:00Z' FROM taggings WHERE tag = 'js'$$, 'true',
             'a tagging that moves keeps its date');

CALL fill('{py}', '{py}', '{python}');
SELECT merge_tags('t', 'py', 'python') AS merge \gset
UPDATE posts SET labels = '{python}' WHERE id = 2;
INSERT INTO posts VALUES (4, '{py}'), (5, '{py,python}');
SELECT leaves(format($$undo_merge('t', %s)$$, :merge), 'py / python / python / py / py, python');

CALL fill('{resign}', '{re-sign}', '{resign,re-sign}', '{re-sign,resign}');
SELECT leaves($$split_tag('t', 're-sign', 'sign-again')$$,
              'resign / sign-again / resign, sign-again / sign-again, resign');

CALL fill('{therapist}', '{the-rapist}', '{film}');
SELECT leaves($$add_synonym('t', 'the-rapist', 'film')$$, 'therapist / film / film');

CALL fill('{coop}', '{co-op}');
SELECT leaves($$upsert_tag('t', 'co-op', slug => 'cooperative')$$, 'coop / cooperative');

CALL fill('{recover}', '{re-cover}', '{sofa}');
CREATE TABLE words AS SELECT 't' AS tenant, 're-cover' AS tag, 'sofa' AS synonym_of;
SELECT leaves($$import_vocabulary('words')$$, 'recover / sofa / sofa');

SELECT leaves($$rename_tag('t', 'sofa', 'couch')$$, 'recover / couch / couch');
SELECT leaves($$remove_synonym('t', 'sofa')$$, 'recover / couch / sofa');

\ir end.psql
