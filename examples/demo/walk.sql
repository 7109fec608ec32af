\set ECHO all
CREATE EXTENSION tagging;

-- 1. Load a small company's pages and issues. Some lie in a scope: platform, research or board.
CREATE TABLE sample (item text, scope text, added_at date, tags text);
\copy sample FROM 'sample.csv' (FORMAT csv, HEADER)
CREATE VIEW sample_tags AS SELECT 'acme' AS tenant, *, string_to_table(tags, ';') AS tag FROM sample;
SELECT imported FROM tagging.import('sample_tags');

-- 2. Tag an item. However a name is spelled, it finds its tag; so does a synonym.
SELECT FROM tagging.add_synonym('acme', 'k8s', 'kubernetes') \gset
SELECT name, outcome FROM tagging.add_tags('acme', 'issue:103', ARRAY['NODE JS', 'k8s', 'On Call']);

-- 3. Search. A caller who names no scope sees only the items that have none.
SELECT item, scope FROM tagging.search('acme', 'java & (spring | hibernate) & !legacy');

-- 4. The same search, for a member of the platform team.
SELECT item, scope FROM tagging.search('acme', 'java & (spring | hibernate) & !legacy', scopes => '{platform}');

-- 5. Match by prefix, and count.
SELECT tagging.count_items('acme', 'priority:* & !priority:low', scopes => '{platform,research}');

-- 6. Which tags go with machine learning?
SELECT name, items FROM tagging.facets('acme', 'machine learning', scopes => '{research}', max_rows => 3);

-- 7. Autocomplete offers only what the caller may see: the board's "Layoffs" stays with the board.
SELECT name FROM tagging.suggest('acme', 'la', scopes => '{platform}');
SELECT name FROM tagging.suggest('acme', 'la', scopes => '{board}');

