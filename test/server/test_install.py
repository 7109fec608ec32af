"""What CREATE EXTENSION leaves in the catalog."""

import json

import psycopg
import pytest

from cluster import ROOT

MEMBERS = """
    SELECT d.classid, d.objid
    FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
    WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'tagging'
"""


def test_every_object_has_a_comment(db):
    # Array types, row types, identity sequences and operator families come with an object that has one.
    uncommented = db.column(f"""
        SELECT pg_describe_object(classid, objid, 0) FROM ({MEMBERS}) m
        WHERE NOT EXISTS (SELECT FROM pg_description c WHERE (c.classoid, c.objoid, c.objsubid) = (classid, objid, 0))
          AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = (m.classid, m.objid, 'i'))
          AND classid <> 'pg_opfamily'::regclass""")
    assert uncommented == []


def test_every_table_and_sequence_is_registered_for_dumps(db):
    unregistered = db.column(f"""
        SELECT c.oid::regclass::text FROM ({MEMBERS}) m JOIN pg_class c ON c.oid = objid
        WHERE classid = 'pg_class'::regclass AND relkind IN ('r', 'S') AND relpersistence = 'p'
          AND c.oid NOT IN (SELECT unnest(extconfig) FROM pg_extension WHERE extname = 'tagging')""")
    assert unregistered == []


def test_every_table_and_sequence_is_closed_to_public(db):
    # Functions and views check rights as they run, which test_rights.py covers.
    relations = db.rows(f"""
        SELECT c.oid::regclass::text,
               CASE relkind WHEN 'S' THEN has_sequence_privilege('public', c.oid, 'USAGE, SELECT, UPDATE')
               ELSE has_table_privilege('public', c.oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER') END
        FROM ({MEMBERS}) m JOIN pg_class c ON c.oid = objid
        WHERE classid = 'pg_class'::regclass AND relkind IN ('r', 'S')""")
    assert relations != []
    assert [name for name, is_open in relations if is_open] == []


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused(make_database, encoding):
    db = make_database(extension=False, options=f"TEMPLATE template0 ENCODING '{encoding}' LOCALE 'C'").connect()
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="needs a UTF8 database"):
        db.execute("CREATE EXTENSION tagging")


def test_meta_json_states_the_installed_version(db):
    meta = json.loads((ROOT / "META.json").read_text())
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'tagging'")
    assert meta["version"] == meta["provides"]["tagging"]["version"] == version
