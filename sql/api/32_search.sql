CREATE OR REPLACE FUNCTION tagging.search(
    tenant text, query text, sort text = 'newest', max_rows bigint = 20, after text = NULL,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL,
    within text[] = NULL, item_types text[] = NULL, filter jsonb = NULL, among text[] = NULL)
RETURNS TABLE (item text, item_type text, item_id text, scope text, restricted boolean, cursor text)
AS 'MODULE_PATHNAME', 'tagging_search' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION tagging.search IS
    'A page of the items that match, by newest, oldest, key, tagged, best or a field. after takes a row''s cursor.';

CREATE OR REPLACE FUNCTION tagging.count_items(
    tenant text, query text,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL,
    within text[] = NULL, item_types text[] = NULL, filter jsonb = NULL, among text[] = NULL)
RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_count_items' LANGUAGE c STABLE COST 1000;
COMMENT ON FUNCTION tagging.count_items IS 'The exact number of items that match a query.';

CREATE OR REPLACE FUNCTION tagging.facets(
    tenant text, query text, prefix text = NULL, max_rows bigint = 20,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL,
    within text[] = NULL, item_types text[] = NULL, filter jsonb = NULL, among text[] = NULL)
RETURNS TABLE (tag text, name text, items bigint)
AS 'MODULE_PATHNAME', 'tagging_facets' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION tagging.facets IS
    'The tags most used among a query''s matches, with exact counts, leaving out those that the query names.';

CREATE OR REPLACE FUNCTION tagging.browse(
    tenant text, query text, sort text = 'newest', max_rows bigint = 20, after text = NULL,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL,
    within text[] = NULL, item_types text[] = NULL, filter jsonb = NULL, among text[] = NULL,
    max_facets bigint = 20, facet_by text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'tagging_browse' LANGUAGE c STABLE COST 1000;
COMMENT ON FUNCTION tagging.browse IS
    'A whole list page: the items with their tags, the total, the next cursor, facets, and counts for tick boxes.';

CREATE OR REPLACE FUNCTION tagging.similar_items(
    tenant text, item text, max_rows bigint = 10, filter jsonb = NULL, item_types text[] = NULL,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL)
RETURNS TABLE (item text, item_type text, item_id text, score float8)
AS 'MODULE_PATHNAME', 'tagging_similar_items' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.similar_items IS 'The items that share the most with an item. Rare tags count for more.';
