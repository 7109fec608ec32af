CREATE OR REPLACE FUNCTION tagging.define_field(tenant text, field text, type regtype) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_define_field' LANGUAGE c;
COMMENT ON FUNCTION tagging.define_field IS
    'Adds a field to filter and sort items by, and returns false if it was there. A NULL tenant means every tenant.';

CREATE OR REPLACE FUNCTION tagging.drop_field(tenant text, field text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_drop_field' LANGUAGE c;
COMMENT ON FUNCTION tagging.drop_field IS
    'Removes a field with its values, and returns false if there was none. A NULL tenant means every tenant.';

CREATE OR REPLACE FUNCTION tagging.list_fields(tenant text) RETURNS TABLE (field text, type regtype)
AS 'MODULE_PATHNAME', 'tagging_list_fields' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.list_fields IS
    'The fields that are defined for a tenant or, with NULL, for every tenant.';

CREATE OR REPLACE FUNCTION tagging.set_fields(
    tenant text, item text, fields jsonb, scope text = NULL, restricted boolean = NULL, actor text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_set_fields' LANGUAGE c;
COMMENT ON FUNCTION tagging.set_fields IS
    'Sets the fields that a JSON object names, creating the item if need be. A null unsets a field.';
