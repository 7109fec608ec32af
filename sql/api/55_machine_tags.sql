CREATE OR REPLACE FUNCTION tagging.suggestions_of(
    tenant text, items text[],
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL)
RETURNS TABLE (item text, tag text, name text, confidence float8, added_by text, added_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_suggestions_of' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.suggestions_of IS
    'The tags that models have suggested for some items, in the order of the items, the most confident first.';

CREATE OR REPLACE FUNCTION tagging.list_suggestions(
    tenant text, tag text = NULL, max_items bigint = 20, after text = NULL,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL)
RETURNS TABLE (item text, tag text, name text, confidence float8, added_by text, added_at timestamptz, cursor text)
AS 'MODULE_PATHNAME', 'tagging_list_suggestions' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.list_suggestions IS
    'The open suggestions, of one tag or all, on a page of items, newest first. after takes a row''s cursor.';

CREATE OR REPLACE FUNCTION tagging.confirm_suggestions(tenant text, item text, tags text[], actor text = NULL)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_confirm_suggestions' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.confirm_suggestions IS
    'Confirms, as a person''s own, the given tags that a model has suggested for the item or added to it.';

CREATE OR REPLACE FUNCTION tagging.reject_suggestions(tenant text, item text, tags text[], actor text = NULL)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_reject_suggestions' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.reject_suggestions IS
    'Rejects the given suggestions for an item, so that no model makes them again.';
