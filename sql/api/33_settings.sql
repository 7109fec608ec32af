CREATE OR REPLACE FUNCTION tagging.configure(
    tenant text,
    INOUT max_tags_per_item integer = NULL,
    INOUT max_tag_length integer = NULL,
    INOUT auto_apply_confidence float8 = NULL,
    INOUT managed boolean = NULL,
    INOUT trust_after integer = NULL,
    INOUT flags_to_hide integer = NULL,
    INOUT rate_limit integer = NULL,
    INOUT rate_period_seconds integer = NULL,
    INOUT merge_undo_days integer = NULL)
AS 'MODULE_PATHNAME', 'tagging_configure' LANGUAGE c;
COMMENT ON FUNCTION tagging.configure IS
    'Changes the settings that are given, and returns all that are then in force. A NULL tenant sets the defaults.';
