-- The views read no table, only functions. So none can be written to, and no plan counts other tenants' rows.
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

CREATE OR REPLACE FUNCTION tagging_internal.tag_rows(tenant text, tag text[])
RETURNS TABLE (
    id integer, tag text, name text, description text, color text, state text, archived boolean, listed boolean,
    created_by text, created_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_tag_rows' LANGUAGE c STABLE ROWS 100 SUPPORT tagging_internal.pass_conditions;
COMMENT ON FUNCTION tagging_internal.tag_rows IS 'The tags with these slugs, but for those that were merged.';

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

CREATE OR REPLACE FUNCTION tagging_internal.count_carriers(tenant text, root integer) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_count_carriers' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.count_carriers IS 'How many items carry a tag, whoever may see them.';

-- Batches let rows flow before a whole tenant is read, and keep them in the order that import needs.
CREATE OR REPLACE FUNCTION tagging_internal.item_batches(tenant text, item text[], tag text[]) RETURNS SETOF bytea
AS 'MODULE_PATHNAME', 'tagging_item_batches' LANGUAGE c STABLE ROWS 1 SUPPORT tagging_internal.pass_conditions;
COMMENT ON FUNCTION tagging_internal.item_batches IS
    'The numbers of the items that have one of these keys and one of these slugs, in order.';

CREATE OR REPLACE FUNCTION tagging_internal.tagging_rows(tenant text, batch bytea)
RETURNS TABLE (
    item text, tag text, name text, scope text, restricted boolean, source text, confidence float8, state text,
    added_by text, added_at timestamptz, item_created_at timestamptz, spelling text)
AS 'MODULE_PATHNAME', 'tagging_tagging_rows' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.tagging_rows IS 'Unpacks the taggings of a batch of items, with merges resolved.';

CREATE OR REPLACE FUNCTION tagging_internal.item_tag_rows(tenant text, batch bytea)
RETURNS TABLE (item text, tag text, name text, scope text, added_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_item_tag_rows' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.item_tag_rows IS 'The active tags of a batch of items.';

CREATE OR REPLACE FUNCTION tagging_internal.items_in(tenant text, batch bytea)
RETURNS TABLE (item text, scope text, restricted boolean, created_at timestamptz, fields text)
AS 'MODULE_PATHNAME', 'tagging_items_in' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.items_in IS 'The items of a batch.';

CREATE OR REPLACE VIEW tagging.tenants WITH (security_barrier) AS
SELECT tenant COLLATE "C", created_at, uses_scopes
FROM tagging_internal.tenant_rows(NULL);
COMMENT ON VIEW tagging.tenants IS 'Every tenant that has been written to.';

CREATE OR REPLACE VIEW tagging.tags WITH (security_barrier) AS
SELECT tenant COLLATE "C", id::bigint AS tag_id, tag COLLATE "C", name, description, color, state, archived, listed,
       created_by, root.created_at, tagging_internal.count_carriers(tenant, id) AS items
FROM tagging_internal.tenant_rows(NULL), tagging_internal.tag_rows(tenant, NULL) AS root;
COMMENT ON VIEW tagging.tags IS 'Every tag, used or not, with the number of items that carry it in any scope.';

CREATE OR REPLACE VIEW tagging.synonyms WITH (security_barrier) AS
SELECT tenant COLLATE "C", synonym, tag COLLATE "C", name, pinned
FROM tagging_internal.tenant_rows(NULL), tagging_internal.synonym_rows(tenant, NULL);
COMMENT ON VIEW tagging.synonyms IS 'The other names of each tag: synonyms, former names, and those of merged tags.';

CREATE OR REPLACE VIEW tagging.implications WITH (security_barrier) AS
SELECT tenant COLLATE "C", tag COLLATE "C", implies COLLATE "C"
FROM tagging_internal.tenant_rows(NULL), tagging_internal.implication_rows(tenant, NULL);
COMMENT ON VIEW tagging.implications IS 'The rules that add_implication has made, with merges applied.';

CREATE OR REPLACE VIEW tagging.items WITH (security_barrier) AS
SELECT tenant COLLATE "C", item COLLATE "C", substring(item COLLATE "C" FROM '^(.*):') AS item_type,
       substring(item COLLATE "C" FROM '[^:]*$') AS item_id, scope COLLATE "C", restricted, one.created_at,
       fields::jsonb
FROM tagging_internal.tenant_rows(NULL),
     tagging_internal.item_batches(tenant, NULL, NULL) AS batch,
     tagging_internal.items_in(tenant, batch) AS one;
COMMENT ON VIEW tagging.items IS 'Every item, tagged or not, with its scope and fields.';

CREATE OR REPLACE VIEW tagging.taggings WITH (security_barrier) AS
SELECT tenant COLLATE "C", tagging.*
FROM tagging_internal.tenant_rows(NULL),
     tagging_internal.item_batches(tenant, NULL, NULL) AS batch,
     tagging_internal.tagging_rows(tenant, batch) AS tagging;
COMMENT ON VIEW tagging.taggings IS
    'Who put which tag on which item, in the form that import reads. An item with no tags has a row with no tag.';

CREATE OR REPLACE VIEW tagging.item_tags WITH (security_barrier) AS
SELECT tenant COLLATE "C", item COLLATE "C", tag COLLATE "C", name, scope COLLATE "C", added_at
FROM tagging_internal.tenant_rows(NULL),
     tagging_internal.item_batches(tenant, NULL, NULL) AS batch,
     tagging_internal.item_tag_rows(tenant, batch);
COMMENT ON VIEW tagging.item_tags IS 'One row for each item and active tag, whoever gave it and however often.';

CREATE OR REPLACE VIEW tagging.merges WITH (security_barrier) AS
SELECT tenant COLLATE "C", id::bigint AS merge_id, from_tag COLLATE "C", into_tag COLLATE "C", merged_at
FROM tagging_internal.tenant_rows(NULL), tagging_internal.merge_rows(tenant);
COMMENT ON VIEW tagging.merges IS 'The merges that have been neither undone nor made final by maintain.';
