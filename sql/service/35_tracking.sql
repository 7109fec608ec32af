CREATE OR REPLACE FUNCTION tagging.track(
    relation regclass, tenant text = NULL, item_type text = NULL, key_column name = NULL, tenant_column name = NULL,
    tags_column name = NULL, scope_column name = NULL, restricted_column name = NULL, created_column name = NULL,
    field_columns name[] = NULL, replica boolean = false, bypass_row_security boolean = false,
    unscoped boolean = false)
RETURNS void
AS 'MODULE_PATHNAME', 'tagging_track' LANGUAGE c;
COMMENT ON FUNCTION tagging.track IS
    'Makes each row of a table an item, and follows its changes. Called again, it changes the mapping or repairs.';

CREATE OR REPLACE FUNCTION tagging.untrack(relation regclass, delete_items boolean = false) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_untrack' LANGUAGE c;
COMMENT ON FUNCTION tagging.untrack IS
    'Stops following a table, and keeps its items unless delete_items is true. Returns whether it was tracked.';

CREATE OR REPLACE FUNCTION tagging_internal.tracked_table_rows()
RETURNS TABLE (
    relation regclass, tenant text, item_type text, key_column text, tenant_column text, tags_column text,
    scope_column text, restricted_column text, created_column text, field_columns text[], replica boolean,
    bypass_row_security boolean, unscoped boolean, fields text[])
AS 'MODULE_PATHNAME', 'tagging_tracked_table_rows' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging_internal.tracked_table_rows IS 'The tracked tables that the caller owns or may inspect.';

CREATE OR REPLACE VIEW tagging.tracked_tables WITH (security_barrier) AS
SELECT relation, tenant COLLATE "C", item_type COLLATE "C", key_column::name, tenant_column::name, tags_column::name,
       scope_column::name, restricted_column::name, created_column::name, field_columns::name[], replica,
       bypass_row_security, unscoped, fields
FROM tagging_internal.tracked_table_rows();
COMMENT ON VIEW tagging.tracked_tables IS
    'The tracked tables that the caller owns or may inspect, with their mappings.';

CREATE OR REPLACE FUNCTION tagging_internal.tracked_columns() RETURNS trigger
AS 'MODULE_PATHNAME', 'tagging_tracked_columns' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.tracked_columns IS
    'Does nothing. A trigger that calls it holds a table''s mapping, so the right to it is the right to every tenant.';

CREATE OR REPLACE FUNCTION tagging_internal.follow_table() RETURNS trigger
AS 'MODULE_PATHNAME', 'tagging_follow_table' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.follow_table IS 'Writes the items of the rows that a statement has changed.';

CREATE OR REPLACE FUNCTION tagging_internal.follow_command() RETURNS event_trigger
AS 'MODULE_PATHNAME', 'tagging_follow_command' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.follow_command IS 'Follows or refuses a change to the schema of a tracked table.';

-- DROP EXTENSION is left out, so that it works without the library.
DO $$
DECLARE
    drops CONSTANT text := $tags$'DROP TABLE', 'DROP SCHEMA', 'DROP OWNED', 'DROP TYPE', 'DROP DOMAIN', 'DROP FUNCTION',
                                 'DROP ROUTINE', 'DROP COLLATION', 'DROP TEXT SEARCH CONFIGURATION',
                                 'ALTER TABLE', 'ALTER TYPE'$tags$;
    wanted record;
BEGIN
    FOR wanted IN
        SELECT * FROM (VALUES
            ('tagging_before_command', 'ddl_command_start', drops),
            ('tagging_after_drops', 'sql_drop', drops),
            ('tagging_after_command', 'ddl_command_end',
             $tags$'CREATE TABLE', 'CREATE FOREIGN TABLE', 'CREATE SCHEMA', 'ALTER TABLE', 'ALTER TYPE'$tags$)
        ) AS each_one (name, event, tags)
        WHERE name NOT IN (SELECT evtname FROM pg_event_trigger)
    LOOP
        EXECUTE format('CREATE EVENT TRIGGER %1$I ON %2$I WHEN TAG IN (%3$s) '
                       'EXECUTE FUNCTION tagging_internal.follow_command(); '
                       'ALTER EVENT TRIGGER %1$I ENABLE ALWAYS; '
                       'COMMENT ON EVENT TRIGGER %1$I IS ''Keeps the items of tracked tables in step.''',
                       wanted.name, wanted.event, wanted.tags);
    END LOOP;
END
$$;
