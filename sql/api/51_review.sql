CREATE OR REPLACE FUNCTION tagging.flag_tag(tenant text, tag text, actor text, reason text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_flag_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.flag_tag IS
    'Flags a tag as abusive. When flags_to_hide different actors have flagged it, it is hidden and queued for review.';

CREATE OR REPLACE FUNCTION tagging.review_queue(tenant text, max_rows bigint = NULL)
RETURNS TABLE (
    tag_id bigint, tag text, name text, cause text, queued_at timestamptz, created_by text, items bigint,
    flags bigint, reasons text[])
AS 'MODULE_PATHNAME', 'tagging_review_queue' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.review_queue IS 'The tags that await a decision, oldest first. cause is new or flagged.';

CREATE OR REPLACE FUNCTION tagging.approve_tag(tenant text, tag text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_approve_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.approve_tag IS 'Takes a tag off the review queue and shows it to everyone.';

CREATE OR REPLACE FUNCTION tagging.reject_tag(tenant text, tag text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_reject_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.reject_tag IS 'Takes a tag off the review queue and leaves it hidden.';

CREATE OR REPLACE FUNCTION tagging.hide_tag(tenant text, tag text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_hide_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.hide_tag IS 'Hides a tag, so that each user sees only their own taggings of it.';

CREATE OR REPLACE FUNCTION tagging.unhide_tag(tenant text, tag text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_unhide_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.unhide_tag IS 'Shows a hidden tag to everyone again.';
