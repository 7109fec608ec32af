-- A view's functions run with its reader's rights, so each of these checks them.

CREATE OR REPLACE FUNCTION tagging_internal.require_inspect() RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_require_inspect' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.require_inspect IS 'True, or an error if the caller may inspect no tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.may_inspect(tenant text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_may_inspect' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.may_inspect IS 'Whether the caller may inspect a tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.group_of(tenant text, root integer) RETURNS SETOF integer
AS 'MODULE_PATHNAME', 'tagging_group_of' LANGUAGE c STABLE STRICT ROWS 1;
COMMENT ON FUNCTION tagging_internal.group_of IS 'A tag''s id and those of all the tags merged into it.';

CREATE OR REPLACE FUNCTION tagging_internal.count_carriers(tenant text, root integer) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_count_carriers' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.count_carriers IS 'How many items carry a tag, whoever may see them.';

CREATE OR REPLACE FUNCTION tagging_internal.item_batches_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'tagging_item_batches_support' LANGUAGE c STRICT;
COMMENT ON FUNCTION tagging_internal.item_batches_support IS
    'Hands a query''s conditions on the columns item and tag to item_batches.';

CREATE OR REPLACE FUNCTION tagging_internal.item_batches(tenant text, item text[], tag text[]) RETURNS SETOF bytea
AS 'MODULE_PATHNAME', 'tagging_item_batches' LANGUAGE c STABLE ROWS 1
SUPPORT tagging_internal.item_batches_support;
COMMENT ON FUNCTION tagging_internal.item_batches IS
    'The numbers of the items that have one of these keys and one of these slugs, in order. NULL is no condition.';

CREATE OR REPLACE FUNCTION tagging_internal.taggings_in(tenant text, batch bytea)
RETURNS TABLE (
    item text, tag text, name text, scope text, restricted boolean, source text, confidence float8, state text,
    added_by text, added_at timestamptz, item_created_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_taggings_in' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION tagging_internal.taggings_in IS 'Unpacks the taggings of a batch of items, with merges resolved.';

CREATE OR REPLACE VIEW tagging_internal.inspected_tenants AS
SELECT id, name, created_at, uses_scopes
FROM tagging_internal.tenants
WHERE tagging_internal.require_inspect() AND tagging_internal.may_inspect(name) AND presence <> 2;
COMMENT ON VIEW tagging_internal.inspected_tenants IS 'The tenants that the caller may inspect. Public views start here.';

CREATE OR REPLACE VIEW tagging.tenants WITH (security_barrier) AS
SELECT name AS tenant, created_at, uses_scopes
FROM tagging_internal.inspected_tenants;
COMMENT ON VIEW tagging.tenants IS 'Every tenant that has been written to.';

CREATE OR REPLACE VIEW tagging.tags WITH (security_barrier) AS
SELECT tenant.name AS tenant, tag.id::bigint AS tag_id, tag.slug AS tag, tag.name, tag.description, tag.color,
       (ARRAY['active', 'hidden', 'pending'])[tag.state + 1] AS state, tag.archived, tag.listed,
       tag.created_by, tag.created_at, tagging_internal.count_carriers(tenant.name, tag.id) AS items
FROM tagging_internal.inspected_tenants AS tenant
JOIN tagging_internal.tags AS tag ON tag.tenant_id = tenant.id
WHERE tag.merged_into IS NULL AND tag.state < 3;
COMMENT ON VIEW tagging.tags IS 'Every tag, used or not, with the number of items that carry it in any scope.';

CREATE OR REPLACE VIEW tagging.synonyms WITH (security_barrier) AS
SELECT tenant.name AS tenant, name.spelling AS synonym, root.slug AS tag, root.name, name.pin <> '' AS pinned
FROM tagging_internal.inspected_tenants AS tenant
JOIN tagging_internal.tags AS root ON root.tenant_id = tenant.id AND root.merged_into IS NULL AND root.state < 3
CROSS JOIN LATERAL tagging_internal.group_of(tenant.name, root.id) AS member
JOIN tagging_internal.names AS name ON name.tenant_id = tenant.id AND name.tag_id = member
WHERE name.is_synonym OR member <> root.id;
COMMENT ON VIEW tagging.synonyms IS 'The other names of each tag: synonyms, former names, and those of merged tags.';

CREATE OR REPLACE VIEW tagging.items WITH (security_barrier) AS
SELECT tenant.name AS tenant, item.key AS item,
       substring(item.key FROM '^(.*):') AS item_type, substring(item.key FROM '[^:]*$') AS item_id,
       nullif(item.scope, '') AS scope, item.restricted, item.created_at
FROM tagging_internal.inspected_tenants AS tenant
JOIN tagging_internal.items AS item ON item.tenant_id = tenant.id;
COMMENT ON VIEW tagging.items IS 'Every item, tagged or not, and where it lies.';

-- Batches let rows flow before a whole tenant is read, and keep them in the order that import needs.
CREATE OR REPLACE VIEW tagging.taggings WITH (security_barrier) AS
SELECT tenant.name AS tenant, tagging.*
FROM tagging_internal.inspected_tenants AS tenant
CROSS JOIN LATERAL tagging_internal.item_batches(tenant.name, NULL, NULL) AS batch
CROSS JOIN LATERAL tagging_internal.taggings_in(tenant.name, batch) AS tagging;
COMMENT ON VIEW tagging.taggings IS
    'Who put which tag on which item, in the form that import reads. An item with no tags has a row with no tag.';

CREATE OR REPLACE VIEW tagging.merges WITH (security_barrier) AS
SELECT tenant.name AS tenant, merge.id::bigint AS merge_id, source.slug AS from_tag, target.slug AS into_tag,
       merge.merged_at
FROM tagging_internal.inspected_tenants AS tenant
JOIN tagging_internal.merges AS merge ON merge.tenant_id = tenant.id
JOIN tagging_internal.tags AS source ON source.tenant_id = tenant.id AND source.id = merge.from_id
JOIN tagging_internal.tags AS target ON target.tenant_id = tenant.id AND target.id = merge.into_id
WHERE merge.state = 0;
COMMENT ON VIEW tagging.merges IS 'The merges that have been neither undone nor made final by maintain.';
