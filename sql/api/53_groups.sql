CREATE OR REPLACE FUNCTION tagging.define_group(
    tenant text, prefix text, on_conflict text = 'replace', resolve boolean = false, actor text = NULL)
RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_define_group' LANGUAGE c;
COMMENT ON FUNCTION tagging.define_group IS
    'Lets an item have at most one tag with a prefix. Returns the number of items that resolve changed.';

CREATE OR REPLACE FUNCTION tagging.drop_group(tenant text, prefix text, actor text = NULL) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_drop_group' LANGUAGE c;
COMMENT ON FUNCTION tagging.drop_group IS 'Ends an exclusive group, and returns false if there was none.';
