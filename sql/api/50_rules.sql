CREATE OR REPLACE FUNCTION tagging.block_tags(tenant text, tags text[], prefixes boolean = false, actor text = NULL)
RETURNS TABLE (tag text, name text)
AS 'MODULE_PATHNAME', 'tagging_block_tags' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.block_tags IS
    'Puts names, or prefixes of names, on the blocklist. Hides the tags that match, and returns them.';

CREATE OR REPLACE FUNCTION tagging.unblock_tags(tenant text, tags text[], prefixes boolean = false, actor text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_unblock_tags' LANGUAGE c;
COMMENT ON FUNCTION tagging.unblock_tags IS 'Takes names or prefixes off the blocklist. Hidden tags stay hidden.';

CREATE OR REPLACE FUNCTION tagging.list_blocked(tenant text) RETURNS TABLE (name text, prefix boolean)
AS 'MODULE_PATHNAME', 'tagging_list_blocked' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.list_blocked IS 'The blocklist: names, then prefixes.';

CREATE OR REPLACE FUNCTION tagging.set_allowlist(tenant text, item_type text, tags text[], actor text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_set_allowlist' LANGUAGE c;
COMMENT ON FUNCTION tagging.set_allowlist IS
    'Lets only these tags be added to items of a type. Missing tags are created and listed.';

CREATE OR REPLACE FUNCTION tagging.drop_allowlist(tenant text, item_type text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_drop_allowlist' LANGUAGE c;
COMMENT ON FUNCTION tagging.drop_allowlist IS 'Lets items of a type have any tag again.';

CREATE OR REPLACE FUNCTION tagging.list_allowed(tenant text) RETURNS TABLE (item_type text, tags text[])
AS 'MODULE_PATHNAME', 'tagging_list_allowed' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.list_allowed IS 'The item types that have an allowlist, each with its tags.';
