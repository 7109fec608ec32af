CREATE OR REPLACE FUNCTION tagging_internal.estimate_search(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'tagging_estimate_search' LANGUAGE c STRICT;
COMMENT ON FUNCTION tagging_internal.estimate_search IS 'Tells the planner how many rows a search will return.';

ALTER FUNCTION tagging.search SUPPORT tagging_internal.estimate_search;
