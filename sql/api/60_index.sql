CREATE OR REPLACE FUNCTION tagging.rebuild(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_rebuild' LANGUAGE c;
COMMENT ON FUNCTION tagging.rebuild IS
    'Builds a tenant''s index again from its taggings. Its writers wait; its readers do not.';
