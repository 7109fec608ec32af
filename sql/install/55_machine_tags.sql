CREATE FUNCTION tagging.suggestions_of(
    tenant text, items text[],
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL)
RETURNS TABLE (item text, tag text, name text, confidence float8, added_by text, added_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_suggestions_of' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.suggestions_of IS
    'The tags that models have suggested for some items, in the order of the items, the most confident first.';

CREATE FUNCTION tagging.list_suggestions(
    tenant text, tag text = NULL, max_items bigint = 20, after text = NULL,
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL)
RETURNS TABLE (item text, tag text, name text, confidence float8, added_by text, added_at timestamptz, cursor text)
AS 'MODULE_PATHNAME', 'tagging_list_suggestions' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.list_suggestions IS
    'The open suggestions, of one tag or all, on a page of items, newest first. after takes a row''s cursor.';

CREATE FUNCTION tagging.confirm_suggestions(tenant text, item text, tags text[], actor text = NULL)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_confirm_suggestions' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.confirm_suggestions IS
    'Applies, in a person''s name, those of these tags that a model has suggested for the item or put on it.';

CREATE FUNCTION tagging.reject_suggestions(tenant text, item text, tags text[], actor text = NULL)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_reject_suggestions' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.reject_suggestions IS
    'Rejects those of these tags that are suggested for the item, so that no model suggests them again.';

CREATE VIEW tagging.machine_feedback WITH (security_barrier) AS
SELECT tenant, tag, name, least(trunc(confidence::numeric, 1), 0.9) AS band,
       count(*) AS applied,
       count(*) FILTER (WHERE state = 'suggested') AS waiting,
       count(*) FILTER (WHERE by_person) AS confirmed,
       count(*) FILTER (WHERE state = 'rejected' AND NOT by_person) AS removed,
       avg((state = 'rejected' AND NOT by_person)::integer)::float8 AS removed_share
FROM (
    SELECT tenant, tag, name, source, confidence, state,
           bool_or(source <> 'ml_model') OVER (PARTITION BY tenant, item, tag) AS by_person
    FROM tagging.taggings
) AS tagging
WHERE source = 'ml_model'
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW tagging.machine_feedback IS
    'By tag and tenth of confidence: how often models gave it, and how often people confirmed or removed it.';

GRANT SELECT ON tagging.machine_feedback TO PUBLIC;
