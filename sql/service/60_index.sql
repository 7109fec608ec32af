CREATE OR REPLACE FUNCTION tagging.verify(for_tenant text = NULL) RETURNS TABLE (tenant text, problem text)
AS 'MODULE_PATHNAME', 'tagging_verify' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.verify IS
    'Compares the search index and tracked tables with the items, of one tenant or all. No rows means no problems.';
