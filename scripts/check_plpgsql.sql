-- Fails if plpgsql_check has an error or a warning for any PL/pgSQL routine of the extension.
\set ON_ERROR_STOP on

DO $$
DECLARE
    findings text;
BEGIN
    SELECT string_agg(format('%s line %s: %s: %s', p.oid::regprocedure, c.lineno, c.level, c.message), E'\n')
    INTO findings
    FROM pg_proc p
    JOIN pg_language l ON l.oid = p.prolang AND l.lanname = 'plpgsql'
    JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
    JOIN pg_extension e ON e.oid = d.refobjid AND e.extname LIKE 'tagging%'
    LEFT JOIN pg_trigger t ON t.tgfoid = p.oid
    CROSS JOIN plpgsql_check_function_tb(p.oid, coalesce(t.tgrelid, 0), fatal_errors => false) c;

    IF findings IS NOT NULL THEN
        RAISE EXCEPTION E'plpgsql_check found:\n%', findings;
    END IF;
END
$$;
