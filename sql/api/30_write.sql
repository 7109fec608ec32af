CREATE OR REPLACE FUNCTION tagging.add_tags(
    tenant text, item text, tags text[],
    scope text = NULL, restricted boolean = NULL, actor text = NULL, source text = 'user',
    confidences float8[] = NULL)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_add_tags' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.add_tags IS
    'Puts tags on an item, creating the tenant, the item and the tags as needed.';

CREATE OR REPLACE FUNCTION tagging.set_tags(
    tenant text, item text, tags text[],
    scope text = NULL, restricted boolean = NULL, actor text = NULL, source text = 'user',
    confidences float8[] = NULL, seen text[] = NULL, prefix text = NULL)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_set_tags' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.set_tags IS
    'Replaces an item''s tags from one source, in order. prefix limits which; with seen, only the difference applies.';

CREATE OR REPLACE FUNCTION tagging.remove_tags(
    tenant text, item text, tags text[], actor text = NULL, only_own boolean = false)
RETURNS TABLE (tag_id bigint, tag text, name text, outcome text)
AS 'MODULE_PATHNAME', 'tagging_remove_tags' LANGUAGE c ROWS 3;
COMMENT ON FUNCTION tagging.remove_tags IS
    'Takes tags off an item. With only_own, only the actor''s own taggings of them.';

CREATE OR REPLACE FUNCTION tagging.move_item(tenant text, item text, scope text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_move_item' LANGUAGE c;
COMMENT ON FUNCTION tagging.move_item IS
    'Moves an item into a scope, creating the item if need be. An empty scope means none.';

CREATE OR REPLACE FUNCTION tagging.restrict_item(tenant text, item text, restricted boolean = true, actor text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_restrict_item' LANGUAGE c;
COMMENT ON FUNCTION tagging.restrict_item IS 'Sets whether an item is seen only where a permit function allows it.';

CREATE OR REPLACE FUNCTION tagging.delete_item(tenant text, item text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_delete_item' LANGUAGE c;
COMMENT ON FUNCTION tagging.delete_item IS 'Deletes an item with its taggings.';
