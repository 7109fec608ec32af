CREATE OR REPLACE FUNCTION tagging_internal.group_rows(tenant text) RETURNS TABLE (prefix text, on_conflict text)
AS 'MODULE_PATHNAME', 'tagging_group_rows' LANGUAGE c STABLE STRICT ROWS 10;
COMMENT ON FUNCTION tagging_internal.group_rows IS 'A tenant''s exclusive groups.';

CREATE OR REPLACE VIEW tagging.groups WITH (security_barrier) AS
SELECT tenant COLLATE "C", prefix COLLATE "C", on_conflict
FROM tagging_internal.tenant_rows(NULL), tagging_internal.group_rows(tenant);
COMMENT ON VIEW tagging.groups IS 'The prefixes under which an item has at most one tag.';
