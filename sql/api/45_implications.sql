CREATE OR REPLACE FUNCTION tagging.add_implication(tenant text, tag text, implies text, actor text = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_add_implication' LANGUAGE c;
COMMENT ON FUNCTION tagging.add_implication IS
    'Makes the items of one tag match another, at once. Creates a tag that is missing. False if the rule was there.';

CREATE OR REPLACE FUNCTION tagging.remove_implication(tenant text, tag text, implies text, actor text = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_remove_implication' LANGUAGE c;
COMMENT ON FUNCTION tagging.remove_implication IS
    'Takes back an implication, which leaves nothing on any item. False if there was no such rule.';
