"""Straight after CREATE EXTENSION, the model is closed to a role that was granted nothing."""

import psycopg

from test_install import MEMBERS

HARMLESS = {"text": "'x'", "text[]": "'{x}'", "boolean": "true", "integer": "1", "bigint": "1",
            "regclass": "'pg_class'", "tagging.tagset": "'{x}'"}


def test_no_table_sequence_or_view_is_open(db, make_role):
    relations = db.rows(f"""
        SELECT c.oid::regclass::text,
               CASE relkind WHEN 'S' THEN has_sequence_privilege(%(role)s, c.oid, 'USAGE, SELECT, UPDATE')
               ELSE has_table_privilege(%(role)s, c.oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER') END
        FROM ({MEMBERS}) m JOIN pg_class c ON c.oid = objid
        WHERE classid = 'pg_class'::regclass AND relkind IN ('r', 'S', 'v')""", {"role": make_role()})
    assert relations != []
    assert [name for name, is_open in relations if is_open] == []


def test_every_function_on_a_tenant_refuses(database, db, make_role):
    db.call("add_tags", "x", "x", ["x"])
    functions = db.rows(f"""
        SELECT p.oid::regproc::text, (proargtypes::regtype[]::text[])[0:pronargs - pronargdefaults - 1]
        FROM ({MEMBERS}) m JOIN pg_proc p ON p.oid = objid
        WHERE classid = 'pg_proc'::regclass AND prokind = 'f' AND pronamespace = 'tagging'::regnamespace
          AND proargnames && '{{tenant, for_tenant, relation}}' AND proname <> 'permit_all'""")
    assert {"tagging.add_tags", "tagging.search", "tagging.import", "tagging.verify"} <= dict(functions).keys()

    stranger, outcomes = database.connect(user=make_role()), {}
    for name, types in functions:
        arguments = ", ".join(f"{HARMLESS.get(type, 'NULL')}::{type}" for type in types)
        try:
            outcomes[name] = stranger.rows(f"SELECT {name}({arguments})")
        except psycopg.Error as error:
            outcomes[name] = error.sqlstate
    assert outcomes == dict.fromkeys(outcomes, "42501")
