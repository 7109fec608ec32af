-- Prints docs/reference/functions.md from the comments in the catalog. "make reference" runs it.
\set ON_ERROR_STOP on
\set QUIET on
\pset format unaligned
\pset tuples_only on
SET search_path = tagging;
SET client_min_messages = warning;
LOAD 'tagging';

CREATE TEMPORARY VIEW members AS
SELECT classid, objid, c.description AS comment
FROM pg_depend d
JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'tagging'
JOIN pg_description c ON (c.classoid, c.objoid, c.objsubid) = (d.classid, d.objid, 0)
WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e';

-- Types under the short names that people write, and defaults without their casts.
CREATE FUNCTION pg_temp.brief(declaration text) RETURNS text
RETURN regexp_replace(
    replace(replace(replace(replace(declaration, 'timestamp with time zone', 'timestamptz'),
        'double precision', 'float8'), 'character varying', 'varchar'), ' DEFAULT ', ' = '),
    '::\w+(\[\])?|\mIN ', '', 'g');

CREATE FUNCTION pg_temp.code(anyelement) RETURNS text LANGUAGE sql
AS $$ SELECT '`' || replace(pg_temp.brief($1::text), '|', '\|') || '`' $$;

CREATE FUNCTION pg_temp.prose(comment text) RETURNS text
RETURN regexp_replace(comment, '([|*<])', '\\\1', 'g');

CREATE FUNCTION pg_temp.wrapped(line text) RETURNS text
RETURN rtrim(regexp_replace(line || ', ', '(.{1,100}), ', E'\\1,\n    ', 'g'), E',\n ');

-- Those behind an operator, a cast or an index are described there.
CREATE TEMPORARY VIEW routines AS
SELECT p.oid, proname, comment,
       CASE WHEN provolatile = 'i' AND proargnames[1] IS DISTINCT FROM 'tenant' OR proname = 'common_tags'
            THEN 'types' ELSE 'service' END AS part,
       pg_temp.wrapped(pg_temp.brief(format('%s%s(%s)', CASE prokind WHEN 'p' THEN 'CALL ' WHEN 'a' THEN 'AGGREGATE ' END,
                                            proname, pg_get_function_arguments(p.oid))))
       || coalesce(E'\n  RETURNS ' || pg_temp.wrapped(pg_temp.brief(pg_get_function_result(p.oid))), '') AS signature
FROM members JOIN pg_proc p ON (classid, objid) = (p.tableoid, p.oid)
WHERE pronamespace <> 'tagging_internal'::regnamespace
  AND (proname = 'normalize_tag' OR proname NOT IN (
      SELECT proname FROM pg_proc
      WHERE pronamespace = p.pronamespace
        AND oid IN (SELECT oprcode FROM pg_operator UNION SELECT castfunc FROM pg_cast UNION SELECT amproc FROM pg_amproc)));

CREATE FUNCTION pg_temp.entries(part text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT format(E'\n### %s\n\n%s', proname,
                  string_agg(format(E'%s\n\n```text\n%s\n```', pg_temp.prose(comment), signature), E'\n\n' ORDER BY oid))
    FROM routines WHERE part = $1 GROUP BY proname ORDER BY proname
$$;

\echo '# Functions, views and types'
\echo
\echo '<!-- Generated from the comments in sql/ by "make reference". Do not edit. -->'
\echo
\echo 'The objects of schema `tagging`, as `\\df+` and `\\d+` describe them. The router''s own functions are in'
\echo '[Sharding](../operating/sharding.md).'
\echo
\echo '[Service functions](#service-functions) · [Views](#views) · [Types](#types) · [Type functions](#type-functions) ·'
\echo '[Operators](#operators) · [Casts](#casts) · [Operator classes](#operator-classes) · [Settings](#settings)'

\echo '\n## Service functions'
SELECT pg_temp.entries('service');

\echo '\n## Views\n\n| View | Holds | Columns |\n|---|---|---|'
SELECT format('| %s | %s | %s |', pg_temp.code(relname), pg_temp.prose(comment),
              (SELECT string_agg(pg_temp.code(attname || ' ' || atttypid::regtype), ', ' ORDER BY attnum)
               FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0))
FROM members JOIN pg_class c ON (classid, objid) = (c.tableoid, c.oid)
WHERE relnamespace = 'tagging'::regnamespace ORDER BY relname;

\echo '\n## Types\n\n| Type | Meaning |\n|---|---|'
SELECT format('| %s | %s |', pg_temp.code(typname), pg_temp.prose(comment))
FROM members JOIN pg_type t ON (classid, objid) = (t.tableoid, t.oid)
WHERE typnamespace = 'tagging'::regnamespace ORDER BY typname;

\echo '\n## Type functions'
SELECT pg_temp.entries('types');

\echo '\n## Operators\n'
\echo 'One side may also be a text. With a `tagset`, it may be an array or a `tag` too. It is then cast.\n'
\echo '| Operator | Gives | Meaning |\n|---|---|---|'
SELECT format('| %s | %s | %s |', pg_temp.code(format('%s %s %s', oprleft::regtype, oprname, oprright::regtype)),
              pg_temp.code(oprresult::regtype), pg_temp.prose(comment))
FROM members JOIN pg_operator o ON (classid, objid) = (o.tableoid, o.oid)
WHERE comment NOT LIKE '%after a cast.' ORDER BY oprleft::regtype::text COLLATE "C", oprname, oprright;

\echo '\n## Casts\n\n| From | To | When | Meaning |\n|---|---|---|---|'
SELECT format('| %s | %s | %s | %s |', pg_temp.code(castsource::regtype), pg_temp.code(casttarget::regtype),
              CASE castcontext WHEN 'i' THEN 'implicit' WHEN 'a' THEN 'assignment' ELSE 'explicit' END,
              pg_temp.prose(comment))
FROM members JOIN pg_cast c ON (classid, objid) = (c.tableoid, c.oid) ORDER BY c.oid;

\echo '\n## Operator classes\n\n| Class | Method | Serves |\n|---|---|---|'
SELECT format('| %s | %s | %s |', pg_temp.code(opcname), amname, pg_temp.prose(comment))
FROM members JOIN pg_opclass c ON (classid, objid) = (c.tableoid, c.oid) JOIN pg_am a ON a.oid = opcmethod
ORDER BY c.oid;

\echo '\n## Settings\n\n| Setting | Default | Meaning |\n|---|---|---|'
SELECT format('| %s | %s | %s |', pg_temp.code(name), concat_ws(' ', boot_val, unit), pg_temp.prose(short_desc))
FROM pg_settings WHERE name LIKE 'tagging.%' ORDER BY name COLLATE "C";
