CREATE OR REPLACE FUNCTION tagging.add_implication(tenant text, tag text, implies text, actor text = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_add_implication' LANGUAGE c;
COMMENT ON FUNCTION tagging.add_implication IS
    'Makes the items of one tag match another, and creates missing tags. Returns false if the rule was there.';

CREATE OR REPLACE FUNCTION tagging.remove_implication(tenant text, tag text, implies text, actor text = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_remove_implication' LANGUAGE c;
COMMENT ON FUNCTION tagging.remove_implication IS
    'Removes an implication, and returns false if there was none.';
