CREATE OR REPLACE FUNCTION tagging.merge_tags(tenant text, from_tag text, into_tag text, actor text = NULL)
RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_merge_tags' LANGUAGE c;
COMMENT ON FUNCTION tagging.merge_tags IS
    'Makes one tag stand for another at once, whatever their sizes. Returns the id that undo_merge takes.';

CREATE OR REPLACE FUNCTION tagging.undo_merge(tenant text, merge_id bigint, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_undo_merge' LANGUAGE c;
COMMENT ON FUNCTION tagging.undo_merge IS
    'Separates two merged tags, within merge_undo_days. What was tagged meanwhile stays with the target.';

CREATE OR REPLACE FUNCTION tagging.merge_candidates(tenant text, min_overlap float8 = 0.8, min_shared integer = 2)
RETURNS TABLE (
    from_tag text, into_tag text, reasons text[], overlap float8, shared_items bigint, from_items bigint,
    into_items bigint)
AS 'MODULE_PATHNAME', 'tagging_merge_candidates' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.merge_candidates IS
    'Pairs of tags that share most of their items, or whose names differ by accents, a plural or one typo.';
