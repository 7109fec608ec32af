CREATE OR REPLACE FUNCTION tagging.rebuild(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_rebuild' LANGUAGE c;
COMMENT ON FUNCTION tagging.rebuild IS
    'Makes a tenant''s posting index anew from its taggings. Its writers wait; its readers do not.';
