-- The privileges that our objects start with. 90_apply.sql sets them, takes away all others, and drops this table.
-- No other part may GRANT or REVOKE: in an update, that would hide users' own grants from pg_dump.
-- It is unlogged so that it is not published: a subscriber has no such table, and would stop at its rows.
CREATE UNLOGGED TABLE tagging_internal.wanted_privileges (
    grantee text,
    privileges text[],
    kind text,  -- schema, type, function, table, view or sequence
    names text[]  -- patterns for LIKE
);

-- Functions and views check the caller's rights as they run.
INSERT INTO tagging_internal.wanted_privileges VALUES
    ('public', '{USAGE}', 'schema', '{tagging}'),
    ('public', '{USAGE}', 'type', '{tagging.%}'),
    ('public', '{EXECUTE}', 'function', '{tagging.%, pg_catalog.%}'),
    ('public', '{SELECT}', 'view', '{tagging.%}'),

    -- A cast through text checks the right to a type's input and output functions.
    ('public', '{EXECUTE}', 'function', '{
        tagging_internal.tag_in, tagging_internal.tag_out,
        tagging_internal.tagset_in, tagging_internal.tagset_out,
        tagging_internal.tagquery_in, tagging_internal.tagquery_out}');
