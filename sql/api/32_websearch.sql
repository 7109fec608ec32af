CREATE OR REPLACE FUNCTION tagging.websearch_query(tenant text, typed text, scopes text[] = NULL, viewer text = NULL)
RETURNS text
AS 'MODULE_PATHNAME', 'tagging_websearch_query' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.websearch_query IS
    'The query that the text of a search box means, given the tags that the user sees. It raises no syntax error.';
