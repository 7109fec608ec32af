"""What the catalog says of an extension, in a form that does not depend on how it got there."""

# What belongs to the extension, with all that comes with it: indexes, constraints, defaults, members of families.
OBJECTS = """
    WITH RECURSIVE member (classid, objid) AS (
        SELECT tableoid, oid FROM pg_extension WHERE extname = %(name)s
        UNION
        SELECT d.classid, d.objid FROM member m JOIN pg_depend d ON (refclassid, refobjid) = (m.classid, m.objid)
        WHERE deptype IN ('e', 'i', 'a')
          AND coalesce((pg_identify_object(d.classid, d.objid, 0)).schema, '') NOT IN ('pg_toast', 'public')
    )
    SELECT classid, objid FROM member UNION SELECT 'pg_namespace'::regclass, 'tagging'::regnamespace
"""

# By catalog: what defines a row x.
DEFINITIONS = {
    "pg_extension": """extversion, extnamespace::regnamespace, ARRAY(
        SELECT format('%%s %%s', relation::regclass, condition) FROM unnest(extconfig, extcondition)
            AS c (relation, condition) ORDER BY 1)""",
    "pg_proc": "CASE prokind WHEN 'a' THEN (SELECT to_jsonb(a) - 'aggtranstype' - 'aggsortop' FROM pg_aggregate a"
               " WHERE aggfnoid = x.oid)::text ELSE pg_get_functiondef(x.oid) END, proparallel",
    "pg_class": """relkind, relpersistence, reloptions, relreplident, pg_get_viewdef(x.oid), pg_get_indexdef(x.oid),
        (SELECT to_jsonb(s) - 'seqrelid' FROM pg_sequence s WHERE seqrelid = x.oid),
        ARRAY(SELECT (attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, attstorage)
              FROM pg_attribute WHERE attrelid = x.oid AND attnum > 0 ORDER BY attnum)""",
    "pg_type": "typtype, typcategory, typstorage, typinput, typoutput, typreceive, typsend, typanalyze, typsubscript",
    "pg_operator": "oprcode::regprocedure, oprcom::regoperator, oprnegate::regoperator, oprrest, oprjoin, oprcanhash,"
                   " oprcanmerge",
    "pg_cast": "castfunc::regprocedure, castcontext, castmethod",
    "pg_opclass": "opcdefault, opcintype::regtype, opckeytype::regtype",
    "pg_constraint": "pg_get_constraintdef(x.oid)",
    "pg_attrdef": "pg_get_expr(adbin, adrelid)",
    "pg_trigger": "pg_get_triggerdef(x.oid)",
    "pg_event_trigger": "evtevent, evtfoid::regprocedure, evtenabled, evttags",
}

# By catalog: a row's ACL, and the one that NULL stands for.
ACLS = {
    "pg_proc": ("proacl", "acldefault('f', proowner)"),
    "pg_class": ("relacl", """acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)"""),
    "pg_type": ("typacl", "acldefault('T', typowner)"),
    "pg_namespace": ("nspacl", "acldefault('n', nspowner)"),
}


def catalog_of(db, extension="tagging"):
    """Maps (object, aspect) to a text. The aspects are comment, definition, acl and initial acl."""
    def each(value, source):
        return db.rows(f"SELECT pg_describe_object(m.classid, m.objid, 0), ({value})::text FROM ({OBJECTS}) m {source}",
                       {"name": extension})

    def rows_of(catalog):
        return f"JOIN {catalog} x ON (x.tableoid, x.oid) = (m.classid, m.objid)"

    def in_order(acl):
        return f"ARRAY(SELECT unnest({acl})::text ORDER BY 1)"

    found = {(name, "comment"): comment for name, comment in each(
        "description", "LEFT JOIN pg_description c ON (classoid, objoid, c.objsubid) = (classid, objid, 0)")}
    for catalog, columns in DEFINITIONS.items():
        found |= {(name, "definition"): text for name, text in each(f"ROW({columns})", rows_of(catalog))}
    for catalog, (acl, default) in ACLS.items():
        initial = "(SELECT initprivs FROM pg_init_privs WHERE (classoid, objoid) = (classid, objid))"
        for aspect, column in ("acl", acl), ("initial acl", initial):
            found |= {(name, aspect): text for name, text in each(
                in_order(f"coalesce({column}, {default})"), rows_of(catalog))}
    return found


def differences(left, right):
    return {key: (left.get(key, "absent"), right.get(key, "absent")) for key in left | right
            if left.get(key, "absent") != right.get(key, "absent")}


def odd_default_privileges(role):
    """SQL after which new objects are closed to PUBLIC, and wide open to a role."""
    return "; ".join(f"ALTER DEFAULT PRIVILEGES REVOKE ALL ON {kind} FROM PUBLIC;"
                     f" ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {role}, pg_database_owner WITH GRANT OPTION"
                     for kind in ("SCHEMAS", "TABLES", "SEQUENCES", "FUNCTIONS", "TYPES"))
