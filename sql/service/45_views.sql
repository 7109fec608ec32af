-- The views read only functions and our foreign tables. So none can be written to, and no plan counts other tenants'
-- rows. Those on foreign tables need no barrier, since a scan returns no row that its reader may not see.
--
-- These functions run with the reader's rights, and each checks them. An array that is NULL is no condition.

CREATE OR REPLACE FUNCTION tagging_internal.pass_conditions(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'tagging_pass_conditions' LANGUAGE c STRICT;
COMMENT ON FUNCTION tagging_internal.pass_conditions IS
    'Hands a query''s conditions on a column to the function''s array of the same name.';

CREATE OR REPLACE FUNCTION tagging_internal.tenant_rows(tenant text[])
RETURNS TABLE (tenant text, created_at timestamptz, uses_scopes boolean)
AS 'MODULE_PATHNAME', 'tagging_tenant_rows' LANGUAGE c STABLE ROWS 10 SUPPORT tagging_internal.pass_conditions;
COMMENT ON FUNCTION tagging_internal.tenant_rows IS 'The tenants that the caller may inspect. The views start here.';

CREATE OR REPLACE FUNCTION tagging_internal.synonym_rows(tenant text, tag text[])
RETURNS TABLE (synonym text, tag text, name text, pinned boolean)
AS 'MODULE_PATHNAME', 'tagging_synonym_rows' LANGUAGE c STABLE ROWS 10 SUPPORT tagging_internal.pass_conditions;
COMMENT ON FUNCTION tagging_internal.synonym_rows IS 'The other names of the tags with these slugs.';

CREATE OR REPLACE FUNCTION tagging_internal.implication_rows(tenant text, tag text[])
RETURNS TABLE (tag text, implies text)
AS 'MODULE_PATHNAME', 'tagging_implication_rows' LANGUAGE c STABLE ROWS 10 SUPPORT tagging_internal.pass_conditions;
COMMENT ON FUNCTION tagging_internal.implication_rows IS 'What the tags with these slugs imply directly.';

CREATE OR REPLACE FUNCTION tagging_internal.merge_rows(tenant text)
RETURNS TABLE (id integer, from_tag text, into_tag text, merged_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_merge_rows' LANGUAGE c STABLE STRICT ROWS 10;
COMMENT ON FUNCTION tagging_internal.merge_rows IS 'A tenant''s open merges.';

CREATE OR REPLACE VIEW tagging.tenants WITH (security_barrier) AS
SELECT tenant COLLATE "C", created_at, uses_scopes
FROM tagging_internal.tenant_rows(NULL);
COMMENT ON VIEW tagging.tenants IS 'Every tenant that has been written to.';

CREATE OR REPLACE VIEW tagging.tags AS
SELECT * FROM tagging_internal.tag_rows;
COMMENT ON VIEW tagging.tags IS 'Every tag, used or not, with the number of items that have it, in any scope.';

CREATE OR REPLACE VIEW tagging.synonyms WITH (security_barrier) AS
SELECT tenant COLLATE "C", synonym, tag COLLATE "C", name, pinned
FROM tagging_internal.tenant_rows(NULL), tagging_internal.synonym_rows(tenant, NULL);
COMMENT ON VIEW tagging.synonyms IS 'The other names of each tag: synonyms, former names, and those of merged tags.';

CREATE OR REPLACE VIEW tagging.implications WITH (security_barrier) AS
SELECT tenant COLLATE "C", tag COLLATE "C", implies COLLATE "C"
FROM tagging_internal.tenant_rows(NULL), tagging_internal.implication_rows(tenant, NULL);
COMMENT ON VIEW tagging.implications IS 'The rules that add_implication has made, with merges applied.';

CREATE OR REPLACE VIEW tagging.items AS
SELECT tenant, item, item_type, item_id, scope, restricted, created_at, fields::jsonb FROM tagging_internal.item_rows;
COMMENT ON VIEW tagging.items IS 'Every item, tagged or not, with its scope and fields.';

CREATE OR REPLACE VIEW tagging.taggings AS
SELECT * FROM tagging_internal.tagging_rows;
COMMENT ON VIEW tagging.taggings IS
    'Who put which tag on which item, in the form that import reads. An item with no tags has a row with no tag.';

CREATE OR REPLACE VIEW tagging.item_tags AS
SELECT * FROM tagging_internal.item_tag_rows;
COMMENT ON VIEW tagging.item_tags IS 'One row for each item and active tag, whoever gave it and however often.';

CREATE OR REPLACE VIEW tagging.merges WITH (security_barrier) AS
SELECT tenant COLLATE "C", id::bigint AS merge_id, from_tag COLLATE "C", into_tag COLLATE "C", merged_at
FROM tagging_internal.tenant_rows(NULL), tagging_internal.merge_rows(tenant);
COMMENT ON VIEW tagging.merges IS 'The merges that have been neither undone nor made final by maintain.';
