CREATE OR REPLACE FUNCTION tagging.grant_access(role text, level text, tenants text[] = NULL) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_grant_access' LANGUAGE c;
COMMENT ON FUNCTION tagging.grant_access IS
    'Lets a role read, write, curate or inspect, in every tenant or only those listed. Replaces its grant of that level.';

CREATE OR REPLACE FUNCTION tagging.revoke_access(role text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_revoke_access' LANGUAGE c;
COMMENT ON FUNCTION tagging.revoke_access IS 'Takes back all that grant_access gave a role.';

CREATE OR REPLACE FUNCTION tagging.list_access() RETURNS TABLE (role text, level text, tenants text[])
AS 'MODULE_PATHNAME', 'tagging_list_access' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.list_access IS 'The grants in force. NULL tenants means every tenant.';
