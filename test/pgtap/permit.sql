-- Restricted items, and how a permit function is called.
\ir begin.psql

CREATE TABLE asked (caller name, tenant text, viewer text, items text[]);
CREATE FUNCTION hundredths(tenant text, viewer text, items text[]) RETURNS text[] LANGUAGE sql AS $$
    INSERT INTO asked VALUES (current_user, tenant, viewer, items);
    SELECT ARRAY(SELECT item FROM unnest(items) item WHERE item LIKE '%00') || '{other:00,nosuch,NULL}';
$$;
CREATE VIEW incoming AS
SELECT 't' AS tenant, 'doc:' || lpad(n::text, 4, '0') AS item, tag, NULL AS scope, n % 1000 <> 1 AS restricted
FROM generate_series(1, 3000) n, unnest('{a,b}'::text[]) tag
UNION ALL SELECT 't', 'other:00', 'a', 'private', true;
CALL run($$SELECT tagging.import('incoming')$$);

SELECT gives(format($$SELECT item_id FROM tagging.search('t', 'a', %L, 4, permit => 'hundredths')$$, sort), expected,
             format('a page by %s is full', sort))
FROM (VALUES ('newest', '3000, 2900, 2800, 2700'), ('oldest', '0001, 0100, 0200, 0300'), ('key', '0001, 0100, 0200, 0300'),
             ('tagged', '3000, 2900, 2800, 2700')) AS pages (sort, expected);
SELECT cmp_ok((SELECT count(*) FROM asked), '<=', 24::bigint, 'after a few batches each');
SELECT results_eq(
    $$WITH RECURSIVE page AS (
          SELECT item, cursor FROM tagging.search('t', 'a', 'oldest', 1, permit => 'hundredths')
          UNION ALL
          SELECT next.item, next.cursor FROM page, tagging.search('t', 'a', 'oldest', 1, page.cursor, permit => 'hundredths') next)
      SELECT item FROM page$$,
    $$SELECT item FROM incoming WHERE tag = 'b' AND item ~ '00$|001$' ORDER BY item$$, 'paging skips and repeats nothing');

TRUNCATE asked;
SELECT is(tagging.count_items('t', 'a', viewer => 'ann', permit => 'hundredths'), 33::bigint, 'counts are exact');
SELECT gives($$SELECT DISTINCT tenant, viewer, count(*) OVER (), count(*) OVER (PARTITION BY item)
               FROM asked, unnest(items) item$$, 't ann 2997 1', 'it is asked once about each restricted item in reach');
SELECT cmp_ok((SELECT count(*) FROM asked), '<', 10::bigint, 'in batches');
SELECT gives($$SELECT tag, items FROM tagging.facets('t', 'a', permit => 'hundredths')$$, 'b 33', 'facets');
SELECT gives($$SELECT item FROM tagging.tags_of('t', '{doc:0200,doc:0002,other:00,doc:0001}', permit => 'hundredths')$$,
             'doc:0200, doc:0200, doc:0001, doc:0001', 'tags_of; what it returns unasked counts for nothing');
SELECT is(tagging.count_items('t', 'a'), 3::bigint, 'without one, no restricted item is seen');

CREATE FUNCTION nothing(text, text, text[]) RETURNS text[] RETURN NULL::text[];
CREATE FUNCTION needs_viewer(text, text, text[]) RETURNS text[] STRICT RETURN $3;
CREATE FUNCTION broken(text, text, text[]) RETURNS text[] RETURN ARRAY[(1 / (cardinality($3) * 0))::text];
CREATE FUNCTION wrong_type(text, text, text[]) RETURNS integer[] RETURN '{1}'::integer[];
CREATE FUNCTION by_tags(tenant text, viewer text, items text[]) RETURNS text[]
RETURN ARRAY(SELECT item FROM tagging.tags_of(tenant, items, permit => 'hundredths'));
SELECT is(tagging.count_items('t', 'a', permit => 'nothing'), 3::bigint, 'NULL allows nothing');
SELECT is(tagging.count_items('t', 'a', permit => 'needs_viewer'), 3::bigint, 'nor does a strict function with no viewer');
SELECT gives($$SELECT count(*) FROM tagging.search('t', 'a', 'key', NULL, permit => 'by_tags')$$, '33', 'a permit can itself read');
SELECT refuses($$SELECT tagging.search('t', 'a', 'key', permit => 'broken')$$, '22012', 'division');
SELECT refuses(format($$SELECT tagging.search('t', 'a', permit => %L)$$, name), '22023', 'permit')
FROM unnest(ARRAY['nosuch', 'wrong_type', '', 'nosuch.permit_all', 'permit_all(); SELECT 1', 'a.b.c.d', '"open']) name;

CREATE ROLE permit_caller;
CALL run($$SELECT tagging.grant_access('permit_caller', 'read')$$);
REVOKE EXECUTE ON FUNCTION nothing FROM PUBLIC;
SET LOCAL ROLE permit_caller;
SELECT refuses($$SELECT tagging.count_items('t', 'a', permit => 'hundredths')$$, '42501', 'table asked',
               'it runs with the caller''s rights');
SELECT refuses($$SELECT tagging.count_items('t', 'a', permit => 'nothing')$$, '42501', 'function nothing',
               'and the caller must be allowed to execute it');
RESET ROLE;

\ir end.psql
