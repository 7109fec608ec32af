-- Whoever can put a function beside ours can have it called in place of one, by this script or by a superuser later.
DO $$
DECLARE
    is_install CONSTANT boolean := current_setting('tagging_script.old_members') = '[]';
    own pg_namespace;
    culprit text;
BEGIN
    FOR own IN SELECT * FROM pg_namespace WHERE nspname IN ('tagging', 'tagging_internal', 'tagging_proxy') LOOP
        IF NOT (SELECT rolsuper FROM pg_roles WHERE oid = own.nspowner) THEN
            RAISE EXCEPTION 'schema "%" must be owned by a superuser', own.nspname
                USING ERRCODE = 'object_not_in_prerequisite_state',
                      DETAIL = format('It is owned by %s.', own.nspowner::regrole),
                      HINT = format('Run ALTER SCHEMA %I OWNER TO CURRENT_USER.', own.nspname);
        END IF;

        -- What ALTER DEFAULT PRIVILEGES gave, sql/privileges takes back.
        SELECT min(coalesce(quote_ident(rolname), 'PUBLIC')) INTO culprit
        FROM (SELECT grantee, privilege_type FROM aclexplode(own.nspacl)
              EXCEPT
              SELECT grantee, privilege_type FROM pg_default_acl, aclexplode(defaclacl)
              WHERE is_install AND defaclrole = own.nspowner AND defaclobjtype = 'n'
              EXCEPT
              SELECT grantee, privilege_type FROM pg_init_privs, aclexplode(initprivs)
              WHERE NOT is_install AND classoid = 'pg_namespace'::regclass AND objoid = own.oid) AS granted
        LEFT JOIN pg_roles ON oid = grantee
        WHERE privilege_type = 'CREATE' AND rolsuper IS NOT TRUE;
        IF culprit IS NOT NULL THEN
            RAISE EXCEPTION 'only superusers may be able to create objects in schema "%"', own.nspname
                USING ERRCODE = 'object_not_in_prerequisite_state',
                      HINT = format('Run REVOKE CREATE ON SCHEMA %I FROM %s.', own.nspname, culprit);
        END IF;

        -- An update puts up with what a superuser has added.
        SELECT min(pg_describe_object(classid, objid, 0)) INTO culprit
        FROM pg_depend d
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid = own.oid AND deptype = 'n'
          AND classid <> 'pg_extension'::regclass
          AND (is_install OR EXISTS (
              SELECT FROM pg_shdepend s JOIN pg_roles r ON r.oid = s.refobjid JOIN pg_database b ON b.oid = s.dbid
              WHERE (s.classid, s.objid, s.deptype, datname) = (d.classid, d.objid, 'o', current_database())
                AND NOT rolsuper));
        IF culprit IS NOT NULL THEN
            RAISE EXCEPTION 'schema "%" must hold nothing but the extension', own.nspname
                USING ERRCODE = 'object_not_in_prerequisite_state', DETAIL = format('It holds %s.', culprit),
                      HINT = 'Move that to another schema.';
        END IF;
    END LOOP;
END
$$;
