CREATE OR REPLACE FUNCTION tagging.list_tags(tenant text, scopes text[] = NULL, viewer text = NULL)
RETURNS TABLE (
    tag_id bigint, tag text, name text, description text, color text, created_by text, archived boolean,
    items bigint, listed boolean, created_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_list_tags' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.list_tags IS
    'The tags that the user sees, in the byte order of their slugs, with exact counts.';

CREATE OR REPLACE FUNCTION tagging.get_tag(tenant text, tag text, scopes text[] = NULL, viewer text = NULL)
RETURNS TABLE (
    tag_id bigint, tag text, name text, description text, color text, created_by text, archived boolean,
    items bigint, listed boolean, created_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_get_tag' LANGUAGE c STABLE ROWS 1;
COMMENT ON FUNCTION tagging.get_tag IS
    'The tag that a name or synonym leads to, or no row if the user does not see it.';

CREATE OR REPLACE FUNCTION tagging.upsert_tag(
    tenant text, tag_name text,
    description text = NULL, color text = NULL, actor text = NULL, slug text = NULL, listed boolean = true,
    OUT tag_id bigint, OUT tag text, OUT name text, OUT created boolean)
AS 'MODULE_PATHNAME', 'tagging_upsert_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.upsert_tag IS
    'Creates or describes a tag. NULL keeps a value and an empty text clears it. slug keeps this spelling apart.';

CREATE OR REPLACE FUNCTION tagging.add_synonym(
    tenant text, synonym text, tag text, merge boolean = false, actor text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_add_synonym' LANGUAGE c;
COMMENT ON FUNCTION tagging.add_synonym IS
    'Makes a name lead to a tag. If it is another tag''s own name, merge => true merges that tag.';

CREATE OR REPLACE FUNCTION tagging.remove_synonym(tenant text, synonym text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_remove_synonym' LANGUAGE c;
COMMENT ON FUNCTION tagging.remove_synonym IS 'Frees a synonym. Taggings that were made through it stay.';

CREATE OR REPLACE FUNCTION tagging.rename_tag(tenant text, tag text, new_name text, actor text = NULL, slug text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_rename_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.rename_tag IS 'Renames a tag, touching no tagging. The old name stays as a synonym.';

CREATE OR REPLACE FUNCTION tagging.split_tag(tenant text, spelling text, slug text = NULL, actor text = NULL)
RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_split_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.split_tag IS
    'Makes a spelling a tag of its own, with the taggings that were typed that way. Returns the number of items changed.';

CREATE OR REPLACE FUNCTION tagging.archive_tag(tenant text, tag text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_archive_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.archive_tag IS
    'Keeps a tag on its items and in search, but suggest leaves it out and it cannot be added to more items.';

CREATE OR REPLACE FUNCTION tagging.unarchive_tag(tenant text, tag text, actor text = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_unarchive_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.unarchive_tag IS 'Lets an archived tag be suggested and added again.';
