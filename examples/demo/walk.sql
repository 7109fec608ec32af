\set ECHO all
CREATE EXTENSION tagging;

-- 1. Track an ordinary table, whose tags are a text[].
CREATE TABLE issues (id int PRIMARY KEY, title text, team text, status text, score int, tags text[]);
\copy issues FROM 'sample.csv' (FORMAT csv, HEADER)
SELECT FROM tagging.track('issues', tenant => 'acme', tags_column => 'tags', scope_column => 'team',
                          field_columns => '{status,score}') \gset

-- 2. Write as before. However a name is spelled, it finds its tag; so does a synonym.
SELECT FROM tagging.add_synonym('acme', 'k8s', 'kubernetes') \gset
UPDATE issues SET tags = tags || '{NODE JS, k8s}', score = 14 WHERE id = 7;
SELECT name FROM tagging.tags_of('acme', '{issues:7}');

-- 3. Get a whole list page in one call. It gives the rows' keys, in order.
SELECT tagging.browse('acme', 'java & (spring | hibernate) & !legacy', filter => '{"status": "open"}',
                      sort => 'score desc', max_rows => 2, max_facets => 3, facet_by => '{status}') AS page \gset
SELECT title, score FROM jsonb_array_elements(:'page'::jsonb -> 'items') WITH ORDINALITY AS found (item, place)
JOIN issues ON id = (item ->> 'item_id')::int ORDER BY place;

-- 4. The same answer has the total, the related tags, and the counts for tick boxes.
SELECT :'page'::jsonb -> 'total' AS total;
SELECT * FROM jsonb_to_recordset(:'page'::jsonb -> 'facets') AS (name text, items int);
SELECT * FROM jsonb_to_recordset(:'page'::jsonb -> 'groups' -> 'status') AS (value text, items int);

-- 5. Autocomplete offers only what the caller may see: the board's "Layoffs" stays with the board.
SELECT name FROM tagging.suggest('acme', 'la');
SELECT name FROM tagging.suggest('acme', 'la', scopes => '{board}');

