-- Gives each object the privileges that are wanted, whatever ALTER DEFAULT PRIVILEGES gave it.
--
-- pg_dump saves only how an ACL differs from the initial one in pg_init_privs. That difference is the user's, and an
-- update keeps it. So an object is touched only if its initial ACL is wrong.
DO $$
DECLARE
    old_members CONSTANT jsonb := current_setting('tagging_script.old_members');
    object record;
BEGIN
    FOR object IN
        WITH member (catalog, id, is_new) AS (
            SELECT classid, objid, to_jsonb(ARRAY[classid, objid]) NOT IN (SELECT jsonb_array_elements(old_members))
            FROM pg_depend JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
            WHERE deptype = 'e' AND extnamespace = 'tagging'::regnamespace AND extname IN ('tagging', 'tagging_proxy')
            UNION ALL
            SELECT 'pg_namespace'::regclass, 'tagging'::regnamespace, old_members = '[]'
        )
        SELECT catalog, id, is_new, wanted, changes
        FROM member
        CROSS JOIN LATERAL (
            SELECT 'schema', 'SCHEMA', 'n', nspname::text, nspowner, nspacl
            FROM pg_namespace WHERE (tableoid, oid) = (catalog, id)
            UNION ALL
            SELECT 'type', 'TYPE', 'T', typnamespace::regnamespace || '.' || typname, typowner, typacl
            FROM pg_type WHERE (tableoid, oid) = (catalog, id)
              -- Array types and the row types of tables have no privileges of their own.
              AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (catalog, id, 'i'))
            UNION ALL
            SELECT 'function', 'ROUTINE', 'f', pronamespace::regnamespace || '.' || proname, proowner, proacl
            FROM pg_proc WHERE (tableoid, oid) = (catalog, id)
            UNION ALL
            SELECT kind, keyword, acl_kind, relnamespace::regnamespace || '.' || relname, relowner, relacl
            FROM pg_class c
            JOIN (VALUES ('r', 'table', 'TABLE', 'r'), ('v', 'view', 'TABLE', 'r'), ('S', 'sequence', 'SEQUENCE', 's'),
                         ('f', 'foreign table', 'TABLE', 'r'))
                AS k (letter, kind, keyword, acl_kind) ON relkind::text = letter
            WHERE (c.tableoid, oid) = (catalog, id)
        ) AS s (kind, keyword, acl_kind, name, owner, acl)
        CROSS JOIN LATERAL acldefault(acl_kind::"char", owner) AS built_in
        LEFT JOIN pg_init_privs ON (classoid, objoid, objsubid) = (catalog, id, 0)
        CROSS JOIN LATERAL coalesce(CASE WHEN is_new THEN acl ELSE initprivs END, built_in) AS given
        CROSS JOIN LATERAL concat(keyword, ' ', (pg_identify_object(catalog, id, 0)).identity) AS title
        CROSS JOIN LATERAL (
            -- The owner's item is the last. An item is written grantee=letters/grantor, with no name for PUBLIC.
            SELECT built_in[array_upper(built_in, 1)] || ARRAY(
                SELECT format('%s=%s/%s', nullif(grantee, 'public'),
                              string_agg(substr(makeaclitem(0, owner, privilege, false)::text, 2, 1), ''),
                              owner::regrole)::aclitem
                FROM tagging_internal.wanted_privileges w, unnest(w.privileges) AS privilege
                WHERE w.kind = s.kind AND s.name LIKE ANY (w.names)
                GROUP BY grantee)
        ) AS w (wanted)
        CROSS JOIN LATERAL (
            SELECT string_agg(format(command, privilege_type, title, coalesce(rolname, 'public')), '; '
                              ORDER BY step, grantee, privilege_type)
            FROM (SELECT 1, 'REVOKE %s ON %s FROM %I CASCADE', *
                  FROM (SELECT * FROM aclexplode(given) EXCEPT SELECT * FROM aclexplode(wanted)) AS extra
                  UNION ALL
                  SELECT 2, 'GRANT %s ON %s TO %I', *
                  FROM (SELECT * FROM aclexplode(wanted) EXCEPT SELECT * FROM aclexplode(given)) AS missing
            ) AS change (step, command)
            LEFT JOIN pg_roles ON oid = grantee
            WHERE rolname IS NOT NULL OR grantee = 0  -- an initial ACL can name a role that is gone
        ) AS c (changes)
        WHERE changes IS NOT NULL
    LOOP
        EXECUTE object.changes;

        -- GRANT and REVOKE record the whole ACL as the initial one, and no command can take users' grants out again.
        IF NOT object.is_new THEN
            UPDATE pg_init_privs SET initprivs = object.wanted
            WHERE (classoid, objoid, objsubid) = (object.catalog, object.id, 0);
        END IF;
    END LOOP;
END
$$;

DROP TABLE tagging_internal.wanted_privileges;
