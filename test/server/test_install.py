"""What CREATE EXTENSION leaves in the catalog."""

import json

import psycopg
import pytest

from catalog import catalog_of, differences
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


UNSAFE_SCHEMAS = {
    "CREATE SCHEMA tagging AUTHORIZATION {role}": "must be owned by a superuser",
    "CREATE SCHEMA tagging AUTHORIZATION pg_database_owner": "must be owned by a superuser",
    "CREATE SCHEMA tagging; GRANT CREATE ON SCHEMA tagging TO {role}": "REVOKE CREATE ON SCHEMA tagging FROM role",
    "CREATE SCHEMA tagging; GRANT CREATE ON SCHEMA tagging TO PUBLIC": "REVOKE CREATE ON SCHEMA tagging FROM PUBLIC",
    "CREATE SCHEMA tagging; CREATE TABLE tagging.mine ()": "It holds table tagging.mine",
    "CREATE SCHEMA tagging; CREATE FUNCTION tagging.to_json(text[]) RETURNS json RETURN NULL::json":
        "It holds function tagging.to_json",
}


@pytest.mark.parametrize("extension", ["tagging", "tagging_proxy"])
def test_a_schema_that_others_may_have_filled_is_refused(make_database, make_role, extension):
    db, role = make_database(extension=False).connect(), make_role()
    if extension == "tagging_proxy" and not db.rows("SELECT FROM pg_available_extensions WHERE name = 'plproxy'"):
        pytest.skip("this server has no PL/Proxy")
    for setup, message in UNSAFE_SCHEMAS.items():
        with db.transaction(force_rollback=True):
            db.execute(setup.format(role=role))
            with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=message):
                db.execute(f"CREATE EXTENSION {extension} CASCADE")


def test_the_extension_can_be_made_again_and_leaves_the_session_alone(db):
    before = catalog_of(db)
    with db.transaction():
        db.execute("SET LOCAL search_path = public; DROP EXTENSION tagging; CREATE EXTENSION tagging")
        assert db.value("SHOW search_path") == "public"
    assert differences(catalog_of(db), before) == {}


def test_no_function_follows_the_callers_search_path(db):
    # A procedure that commits cannot pin the path, nor can a function that the planner is to inline. The next test
    # runs those. Any other body is either pinned or was parsed when it was made.
    unpinned = db.column(f"""
        SELECT p.oid::regprocedure::text FROM ({MEMBERS}) m JOIN pg_proc p ON p.oid = objid
        JOIN pg_language l ON l.oid = prolang
        WHERE classid = 'pg_proc'::regclass AND lanname IN ('sql', 'plpgsql') AND prosqlbody IS NULL AND prokind = 'f'
          AND prosrc NOT LIKE 'SELECT $1::tagging.% OPERATOR(pg_catalog.%) $2::tagging.%'
          AND 'search_path=pg_catalog, pg_temp' <> ALL (coalesce(proconfig, '{{}}'))""")
    assert unpinned == []


def test_procedures_use_nothing_from_the_callers_search_path(db):
    db.execute("""
        SELECT tagging.add_tags('t', 'i', '{a,b}'), tagging.merge_tags('t', 'a', 'b'),
               tagging.configure('t', merge_undo_days => 0);
        CREATE FUNCTION trap() RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RAISE 'captured'; END$$;
        CREATE FUNCTION clock_timestamp() RETURNS timestamptz RETURN CASE WHEN trap() THEN now() END;
        CREATE FUNCTION minus(timestamptz, interval) RETURNS timestamptz RETURN CASE WHEN trap() THEN now() END;
        CREATE OPERATOR - (LEFTARG = timestamptz, RIGHTARG = interval, FUNCTION = minus);
        CREATE DOMAIN public.text AS pg_catalog.text CHECK (trap());
        CREATE DOMAIN public.timestamptz AS pg_catalog.timestamptz CHECK (trap());
        SET search_path = public, pg_catalog""")
    db.execute("CALL tagging.maintain()")
    assert db.rows("TABLE tagging.merges") == []


def test_meta_json_states_the_installed_version(db):
    meta = json.loads((ROOT / "META.json").read_text())
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'tagging'")
    assert meta["version"] == version
    assert {name: (entry["file"], entry["version"]) for name, entry in meta["provides"].items()} == {
        control.stem: (control.name, version) for control in ROOT.glob("*.control")}
