"""Every function and view of the model against every level, and the life of a grant."""

import psycopg
import pytest

from catalog import catalog_of, differences, odd_default_privileges
from test_install import MEMBERS

# What each level includes. Two of them share the reports.
LEVELS = {"read": {"read"}, "write": {"read", "write"}, "curate": {"read", "write", "curate", "report"},
          "inspect": {"read", "inspect", "report"}}

# By the level that they need: arguments with which the functions succeed on tenant t.
ON_A_TENANT = {
    "read": {
        "tags_of": "'t', '{i:1}'", "search": "'t', 'a'", "count_items": "'t', 'a'", "facets": "'t', 'a'",
        "browse": "'t', 'a'", "list_fields": "'t'", "similar_items": "'t', 'i:1'",
        "suggest": "'t'", "list_tags": "'t'", "get_tag": "'t', 'a'", "trending": "'t'",
        "suggestions_of": "'t', '{i:1}'", "list_suggestions": "'t'",
        "canonical_tags": "'t', '{a}'", "canonical_query": "'t', 'a'", "websearch_query": "'t', 'a'",
    },
    "write": {
        "add_tags": "'t', 'i:1', '{c}'", "set_tags": "'t', 'i:1', '{c}'", "remove_tags": "'t', 'i:1', '{a}'",
        "move_item": "'t', 'i:1', 's'", "restrict_item": "'t', 'i:1'", "delete_item": "'t', 'i:1'",
        "move_scope": "'t', 's', 'r'", "delete_scope": "'t', 's'", "forget_actor": "'t', 'ann'",
        "set_fields": "'t', 'i:1', '{}'", "retag": "'t', 'a', '{c}'",
        "import": "'incoming'", "flag_tag": "'t', 'a', 'ann'",
        "confirm_suggestions": "'t', 'i:1', '{maybe}'", "reject_suggestions": "'t', 'i:1', '{maybe}'",
    },
    "curate": {
        "configure": "'t', 9", "upsert_tag": "'t', 'c'", "add_synonym": "'t', 'c', 'a'",
        "remove_synonym": "'t', 'alias'", "rename_tag": "'t', 'a', 'c'", "archive_tag": "'t', 'a'",
        "unarchive_tag": "'t', 'a'", "delete_tag": "'t', 'a'", "merge_tags": "'t', 'a', 'b'", "undo_merge": "'t', 1",
        "define_field": "'t', 'score', 'bigint'", "drop_field": "'t', 'score'",
        "add_implication": "'t', 'a', 'c'", "remove_implication": "'t', 'a', 'b'",
        "split_tag": "'t', 'a!'", "import_vocabulary": "'incoming'",
        "define_group": "'t', 'p:'", "drop_group": "'t', 'p:'",
        "track": "'owned', 't', 'row'", "untrack": "'owned'",
        "merge_candidates": "'t'", "delete_tenant": "'t'", "erase_moved_tenant": "'t'",
        "block_tags": "'t', '{a}'", "unblock_tags": "'t', '{a}'", "list_blocked": "'t'",
        "set_allowlist": "'t', 'i', '{a}'", "drop_allowlist": "'t', 'i'", "list_allowed": "'t'",
        "review_queue": "'t'", "approve_tag": "'t', 'a'", "reject_tag": "'t', 'a'", "hide_tag": "'t', 'a'",
        "unhide_tag": "'t', 'a'",
    },
    "report": {"recent_taggings": "'t'", "daily_counts": "'t'", "anomalies": "'t'"},
    "inspect": {"verify": "'t'", "read_events": "for_tenant => 't'"},
    "own": {"rebuild": "'t'", "grant_access": "'pg_monitor', 'read'", "revoke_access": "'pg_monitor'",
            "list_access": "", "forget_routes": "", "configure_events": "'1 day'", "export_tenant": "'t'",
            "import_tenant": "'exported', 'copy'"},
}
# These need inspect on any tenant.
ON_NO_TENANT = {"latest_seq": "", "ack_events": "'mine', 0", "drop_consumer": "'mine'"}
OPEN_TO_ALL = {"import_for_router": "'{tenant}', '{text}', 0, '[]', false, true, false",
               "version": "", "common_tags": "'posts', 'tags'"}
PROCEDURES = {"maintain"}
VIEWS_BY_TENANT = {"tenants", "tags", "synonyms", "items", "taggings", "merges", "machine_feedback"}
VIEWS_BY_TENANT |= {"groups", "implications", "item_tags"}
VIEWS = VIEWS_BY_TENANT | {"consumers"}
# They show an owner their own tables, and a connection its own cache.
OPEN_VIEWS = {"tracked_tables", "stat_cache"}
MONITORING_VIEWS = {"stat_tenants", "stat_consumers"}


@pytest.fixture
def filled(db):
    for tenant in "t", "u":
        db.call("add_tags", tenant, "i:1", ["a", "b", "old"], actor="ann")
        db.call("add_tags", tenant, "i:1", ["maybe"], source="ml_model", confidences=[0.5])
        db.call("add_synonym", tenant, "alias", "a")
        db.call("merge_tags", tenant, "old", "b")
        db.call("define_group", tenant, "p:")
        db.call("add_implication", tenant, "maybe", "b")
    db.execute("CREATE VIEW incoming AS SELECT 't' AS tenant, 'i:1' AS item, 'c' AS tag")
    db.execute("CREATE TABLE exported AS SELECT * FROM tagging.export_tenant('t')")
    db.execute("CREATE TABLE posts AS SELECT 'a'::tagging.tagset AS tags; ANALYZE posts")
    db.execute("GRANT SELECT ON incoming, exported, posts TO PUBLIC")


@pytest.fixture
def owner(database, db, make_role):
    role = make_role()
    db.execute(f"ALTER DATABASE {database.name} OWNER TO {role}")
    return role


def is_allowed(connection, statement):
    """Any error but 42501 fails the test."""
    try:
        with connection.transaction(force_rollback=True):
            connection.execute(statement)
    except psycopg.errors.InsufficientPrivilege:
        return False
    return True


def reads(connection, tenant="t"):
    return is_allowed(connection, f"SELECT tagging.count_items('{tenant}', '*')")


def test_the_table_knows_every_function_and_view(db):
    # What is immutable cannot read a table.
    routines = db.column(f"""
        SELECT proname::text FROM ({MEMBERS}) m JOIN pg_proc p ON p.oid = objid
        WHERE classid = 'pg_proc'::regclass AND pronamespace = 'tagging'::regnamespace AND provolatile <> 'i'""")
    assert set(routines) == PROCEDURES.union(OPEN_TO_ALL, ON_NO_TENANT, *ON_A_TENANT.values())
    views = db.rows("""SELECT relname::text, reloptions FROM pg_class
                       WHERE relnamespace = 'tagging'::regnamespace AND relkind <> 'c' """)
    # The scan of a foreign table checks rights before any condition sees a row.
    plain = dict.fromkeys(["taggings", "item_tags", "items", "tags"])
    assert dict(views) == dict.fromkeys(VIEWS | OPEN_VIEWS | MONITORING_VIEWS, ["security_barrier=true"]) | plain


def test_every_function_and_view_against_every_level(database, db, filled, make_role, owner):
    cases = [(owner, set(ON_A_TENANT), ["t", "u"]), (make_role(), set(), [])]
    for level, includes in LEVELS.items():
        for tenants in None, ["t"], ["u"], []:
            cases.append((make_role(), includes, ["t", "u"] if tenants is None else tenants))
            db.call("grant_access", cases[-1][0], level, tenants)

    db.execute("CREATE TABLE owned (id integer PRIMARY KEY); SELECT tagging.track('owned', 't', 'row')")
    for role, includes, tenants in cases:
        db.execute(f"ALTER TABLE owned OWNER TO {role}")
        connection = database.connect(user=role)
        inspects = "inspect" in includes and tenants != []
        expected = {f"SELECT * FROM tagging.{name}({arguments})": level in includes and "t" in tenants
                    for level, calls in ON_A_TENANT.items() for name, arguments in calls.items()}
        expected |= {f"SELECT tagging.{name}({arguments})": inspects for name, arguments in ON_NO_TENANT.items()}
        expected |= {f"SELECT tagging.{name}({arguments})": True for name, arguments in OPEN_TO_ALL.items()}
        expected |= {f"TABLE tagging.{view}": inspects for view in VIEWS}
        expected["SELECT tagging.configure(NULL, 9)"] = "curate" in includes and len(tenants) == 2
        expected |= {f"TABLE tagging.{view}": role == owner for view in MONITORING_VIEWS}
        expected["TABLE tagging_internal.items"] = role == owner
        assert {statement: is_allowed(connection, statement) for statement in expected} == expected, (includes, tenants)

        for source in VIEWS_BY_TENANT | {"read_events()"} if inspects else ():
            assert connection.column(f"SELECT DISTINCT tenant FROM tagging.{source} ORDER BY 1") == tenants, source
        for procedure in PROCEDURES:
            if role == owner:
                connection.execute(f"CALL tagging.{procedure}()")
            else:
                assert not is_allowed(connection, f"CALL tagging.{procedure}()")
        connection.close()


def test_a_filter_on_a_view_meets_no_row_of_another_tenant(database, db, filled, make_role):
    role = make_role()
    db.call("grant_access", role, "inspect", ["t"])
    connection, met = database.connect(user=role), set()
    connection.add_notice_handler(lambda notice: met.add(notice.message_primary))
    connection.execute("""CREATE FUNCTION pg_temp.note(text) RETURNS boolean LANGUAGE plpgsql STABLE COST 0.0001
                          AS $$BEGIN RAISE NOTICE '%', $1; RETURN true; END$$""")
    for view in VIEWS_BY_TENANT:
        connection.execute(f"SELECT FROM tagging.{view} WHERE pg_temp.note(tenant)")
    assert met == {"t"}


def test_changes_reach_an_open_connection(database, db, filled, make_role):
    user, group = make_role(), make_role()
    connection = database.connect(user=user)
    steps = [(f"SELECT tagging.grant_access('{group}', ' Read ', '{{t}}')", False, False),
             (f"GRANT {group} TO {user}", True, False),
             (f"SELECT tagging.grant_access('{group}', 'read', '{{u}}')", False, True),
             (f"ALTER ROLE {group} RENAME TO {group}_renamed", False, True),
             (f"SELECT tagging.grant_access('{user}', 'inspect', '{{t}}')", True, True),
             (f"REVOKE {group}_renamed FROM {user}", True, False),
             (f"SELECT tagging.grant_access('{user}', 'inspect')", True, True),
             (f"SELECT tagging.grant_access('{user}', 'inspect', '{{u}}')", False, True),
             (f"SELECT tagging.revoke_access('{user}')", False, False),
             (f"ALTER ROLE {user} SUPERUSER", True, True),
             (f"ALTER ROLE {user} NOSUPERUSER", False, False),
             (f"ALTER DATABASE {database.name} OWNER TO {user}", True, True)]
    for statement, *expected in steps:
        db.execute(statement)
        assert [reads(connection, "t"), reads(connection, "u")] == expected, statement


def test_the_current_role_counts_and_a_rollback_undoes_a_grant(db, filled, make_role):
    granted, other = make_role(), make_role()
    with db.transaction(force_rollback=True):
        db.call("grant_access", granted, "read", ["t"])
        for role in granted, other, granted:
            db.execute(f"SET LOCAL ROLE {role}")
            assert reads(db) == (role == granted)
    db.execute(f"SET ROLE {granted}")
    assert not reads(db)


@pytest.mark.parametrize("tenants", [None, ["t"]])
def test_a_grant_dies_with_its_role(database, db, filled, make_role, tenants):
    role = make_role()
    db.call("grant_access", role, "write", tenants)
    db.execute(f"DROP OWNED BY {role}")
    assert db.call("list_access") == []
    db.call("grant_access", role, "inspect", ["u"])
    assert db.call("list_access") == [(role, "inspect", ["u"])]
    db.execute(f"DROP OWNED BY {role}; DROP ROLE {role}; CREATE ROLE {role} LOGIN")
    connection = database.connect(user=role)
    assert not reads(connection, "t") and not reads(connection, "u")


def test_grants_survive_a_dump_by_the_owner(database, db, filled, make_database, make_role, owner):
    everywhere, listed, dropped = make_role(), make_role(), make_role()
    as_owner = database.connect(user=owner)
    as_owner.call("grant_access", everywhere, "curate")
    as_owner.call("grant_access", listed, "read", ["t", 'odd, "name"'])
    as_owner.call("grant_access", dropped, "read", ["t"])
    db.execute(f"DROP OWNED BY {dropped}; DROP ROLE {dropped}; CREATE ROLE {dropped} LOGIN")

    copy = make_database(extension=False)
    copy.psql(database.run("pg_dump", "--username", owner))
    assert copy.connect().call("list_access") == [(listed, "read", ["t", 'odd, "name"']), (everywhere, "curate", None)]
    assert [[reads(copy.connect(user=role), tenant) for tenant in "tu"] for role in (everywhere, listed, dropped)] == [
        [True, True], [True, False], [False, False]]


@pytest.mark.parametrize("first", ["", "CREATE SCHEMA tagging"])
def test_default_privileges_change_nothing(db, make_database, make_role, first):
    favored, granted, database = make_role(), make_role(), make_database(extension=False)
    database.psql(f"{odd_default_privileges(favored)}; {first}; CREATE EXTENSION tagging")
    assert differences(catalog_of(database.connect()), catalog_of(db)) == {}

    connection = database.connect(user=favored)
    assert not reads(connection)
    assert not is_allowed(connection, "TABLE tagging_internal.items")
    assert not is_allowed(connection, f"SELECT tagging.grant_access('{favored}', 'read')")

    for level in "write", "inspect":
        database.connect().call("grant_access", granted, level)
    connection = database.connect(user=granted)
    connection.call("add_tags", "t", "i:1", ["a"])
    assert connection.column("SELECT tag::tagging.tagset - 'b'::text FROM tagging.tags") == ["{a}"]


def test_only_a_curator_imports_a_state(database, db, make_role):
    role = make_role()
    db.call("grant_access", role, "write")
    db.call("configure", "t", trust_after=1)
    connection = database.connect(user=role)
    connection.execute("""CREATE TEMP TABLE incoming AS
                          SELECT 't' AS tenant, 'i' AS item, 'a' AS tag, 'eve' AS added_by, 'hidden' AS state""")
    assert not is_allowed(connection, "SELECT tagging.import('incoming')")
    connection.execute("UPDATE incoming SET state = 'active'; SELECT tagging.import('incoming')")
    assert db.column("SELECT state FROM tagging.taggings") == ["pending"]


@pytest.mark.parametrize("arguments, state", [
    ("'nosuch', 'read'", "42704"), ("'pg_monitor', 'own'", "22023"), ("'pg_monitor', NULL", "22004"),
    ("'pg_monitor', 'read', '{t,NULL}'", "22004"), ("'pg_monitor', 'read', ARRAY[repeat('x', 256)]", "22001")])
def test_a_bad_grant_is_refused(db, arguments, state):
    with pytest.raises(psycopg.Error) as refusal:
        db.execute(f"SELECT tagging.grant_access({arguments})")
    assert refusal.value.sqlstate == state
