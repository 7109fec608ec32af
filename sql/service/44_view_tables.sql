-- The large views are served by foreign tables, so that the planner can treat them as it does any table.
-- A scan and its estimate both see only the tenants that the reader may inspect.
-- src/service/views/view_tables.cpp mirrors the columns.

CREATE FUNCTION tagging_internal.view_wrapper() RETURNS fdw_handler
AS 'MODULE_PATHNAME', 'tagging_view_wrapper' LANGUAGE c STRICT;
COMMENT ON FUNCTION tagging_internal.view_wrapper IS 'The handler of the foreign data wrapper.';

CREATE FOREIGN DATA WRAPPER tagging_views HANDLER tagging_internal.view_wrapper;
COMMENT ON FOREIGN DATA WRAPPER tagging_views IS 'Unpacks the tag service''s own tables for its views.';

CREATE SERVER tagging_views FOREIGN DATA WRAPPER tagging_views;
COMMENT ON SERVER tagging_views IS 'This database. Nothing connects to it.';

CREATE FOREIGN TABLE tagging_internal.tagging_rows (
    tenant text COLLATE "C", item text, tag text, name text, scope text, restricted boolean, source text,
    confidence float8, state text, added_by text, added_at timestamptz, item_created_at timestamptz, spelling text
) SERVER tagging_views;
COMMENT ON FOREIGN TABLE tagging_internal.tagging_rows IS 'The rows of the view taggings.';

CREATE FOREIGN TABLE tagging_internal.item_tag_rows (
    tenant text COLLATE "C", item text COLLATE "C", tag text COLLATE "C", name text, scope text COLLATE "C",
    added_at timestamptz
) SERVER tagging_views;
COMMENT ON FOREIGN TABLE tagging_internal.item_tag_rows IS 'The rows of the view item_tags.';

CREATE FOREIGN TABLE tagging_internal.item_rows (
    tenant text COLLATE "C", item text COLLATE "C", item_type text COLLATE "C", item_id text COLLATE "C",
    scope text COLLATE "C", restricted boolean, created_at timestamptz, fields text
) SERVER tagging_views;
COMMENT ON FOREIGN TABLE tagging_internal.item_rows IS 'The rows of the view items.';

CREATE FOREIGN TABLE tagging_internal.tag_rows (
    tenant text COLLATE "C", tag_id bigint, tag text COLLATE "C", name text, description text, color text, state text,
    archived boolean, listed boolean, created_by text, created_at timestamptz, items bigint
) SERVER tagging_views;
COMMENT ON FOREIGN TABLE tagging_internal.tag_rows IS 'The rows of the view tags.';
