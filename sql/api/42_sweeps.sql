CREATE OR REPLACE FUNCTION tagging.delete_tag(tenant text, tag text, actor text = NULL) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_delete_tag' LANGUAGE c;
COMMENT ON FUNCTION tagging.delete_tag IS
    'Deletes a tag with its taggings, its synonyms and the tags merged into it. Returns the number of items changed.';

CREATE OR REPLACE FUNCTION tagging.retag(
    tenant text, query text, add text[] = NULL, remove text[] = NULL, actor text = NULL, filter jsonb = NULL,
    item_types text[] = NULL, scopes text[] = NULL, permit text = NULL, among text[] = NULL, source text = 'user')
RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_retag' LANGUAGE c;
COMMENT ON FUNCTION tagging.retag IS
    'Removes and adds tags on every item that the actor''s search would find. Returns the number of items changed.';

CREATE OR REPLACE FUNCTION tagging.move_scope(tenant text, from_scope text, into_scope text, actor text = NULL)
RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_move_scope' LANGUAGE c;
COMMENT ON FUNCTION tagging.move_scope IS
    'Moves every item of one scope into another, and returns their number. An empty scope means none.';

CREATE OR REPLACE FUNCTION tagging.delete_scope(tenant text, scope text, actor text = NULL) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_delete_scope' LANGUAGE c;
COMMENT ON FUNCTION tagging.delete_scope IS 'Deletes every item of a scope, and returns their number.';

CREATE OR REPLACE FUNCTION tagging.forget_actor(tenant text, actor text, delete_taggings boolean = false) RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_forget_actor' LANGUAGE c;
COMMENT ON FUNCTION tagging.forget_actor IS
    'Erases an actor''s name everywhere, and with delete_taggings their taggings. Returns the number of items changed.';

CREATE OR REPLACE FUNCTION tagging.delete_tenant(tenant text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_delete_tenant' LANGUAGE c;
COMMENT ON FUNCTION tagging.delete_tenant IS
    'Erases a tenant from every table, leaving one tenant_deleted event. Returns whether there was one.';
