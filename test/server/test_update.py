"""What the last release has stored comes whole into this one: by an update, by a dump and by an export.

The oracle is the release itself, which is asked the same questions before its files are replaced.
"""

import re
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.rows import dict_row

from catalog import catalog_of, differences, odd_default_privileges
from database import Database
from manual import recipes_under
from test_rights import ON_A_TENANT, ON_NO_TENANT, PROCEDURES, VIEWS, is_allowed

ROLES = "CREATE ROLE old_reader LOGIN; CREATE ROLE old_writer LOGIN; CREATE ROLE old_other LOGIN"
UPDATE = "ALTER EXTENSION tagging UPDATE"
OWN_GRANTS = """
    SELECT tagging.grant_access('old_reader', 'read'), tagging.grant_access('old_writer', 'write', '{t}');
    GRANT SELECT ON tagging_internal.items, tagging.tenants TO old_reader;
    GRANT EXECUTE ON PROCEDURE tagging_internal.repoint_merges TO old_reader;
    REVOKE SELECT ON tagging.merges FROM PUBLIC"""
EVERYTHING = "scopes => '{*}', permit => 'tagging.permit_all'"
THEN = "until => '2024-03-10 12:00Z'"

OF_TENANTS = [
    # The release counted a tagging twice if the same write gave the item a tag that was later merged into it.
    f"SELECT * FROM tagging.daily_counts('t', 2, {THEN}) WHERE tag <> 'java'",
    f"SELECT * FROM tagging.anomalies('t', {THEN}, max_actors => 5) WHERE tag <> 'java'",
    *(f"SELECT * FROM tagging.{view} v ORDER BY v::text"
      for view in ("tenants", "tags", "synonyms", "items", "taggings", "merges", "machine_feedback")),
    *(f"SELECT * FROM tagging.{call}" for call in [
        *(f"search('t', 'java | ml & !c++', '{sort}', 50, scopes => '{{red}}')"
          for sort in ("newest", "oldest", "key")),
        f"search('t', 'strasse', 'tagged', 50, {EVERYTHING})", "search('t', 'topic 6', viewer => 'user 1')",
        "search('t', 'java', after => (TABLE saved_cursor))",
        *(f"count_items('t', '{query}', {EVERYTHING})"
          for query in ("*", "sealed", "ancient", "old", "skill:*", "cat", "A- & A & B- & C- & bb−")),
        "count_items('t', '機械学習', item_types => '{jira:issue}', scopes => '{blue}')",
        "facets('t', 'java', scopes => '{red}')", "suggest('t', 'top', scopes => '{*}')",
        "suggest('t', 'lea', 'recent', scopes => '{}')", "list_tags('t', '{*}')", "get_tag('t', 'JSON.NET', '{}')",
        *(f"get_tag('t', '{name}', '{{}}')" for name in ("A-", "a", "B-", "C-", "C")),
        f"tags_of('t', '{{post:new,post:2,post:6,bare}}', {EVERYTHING})",
        "tags_of('u', '{post:new}', '{}', 'newcomer')",
        "suggestions_of('t', '{post:new}', '{}')", "list_suggestions('t', scopes => '{}')",
        "canonical_tags('t', 'ml, old, json.net, topic 3')", "review_queue('t')", "review_queue('u')",
        "list_blocked('t')", "list_allowed('t')", "configure('t')", "configure('u')",
        f"trending('t', {THEN}, scopes => '{{*}}')"])]

OF_COLUMNS = [
    "SELECT * FROM posts ORDER BY n", "SELECT n FROM posts WHERE tags @> 'STRASSE, topic 7' ORDER BY n",
    "SELECT n FROM posts WHERE tags @@ 'nodejs & topic 1*' ORDER BY n", "SELECT n FROM posts WHERE tag = 'CAFÉ 7'",
    "SELECT n FROM posts WHERE tags = 'topic 9, node.js, strasse' ORDER BY n", "SELECT n FROM posts ORDER BY tags, n"]

OF_THE_DATABASE = [
    # The events of the last item had no numbers yet, so only their order is settled.
    *(f"""SELECT CASE WHEN item IS DISTINCT FROM 'post:last' THEN seq END AS seq, to_jsonb(e) - 'seq' AS event
          FROM tagging.read_events({arguments}) e WHERE at < (TABLE filled_at)"""
      for arguments in ("max_rows => NULL", "consumer => 'indexer'")),
    "TABLE tagging.consumers", "SELECT * FROM tagging.list_access()", "SELECT tagging.configure_events()",
    "SELECT * FROM tagging.configure(NULL)", "SELECT * FROM popular ORDER BY tenant, tag"]

# What only a write can show: the merges, rules, flags and tallies are in force, and numbering goes on.
WRITES = [
    *(f"SELECT tagging.undo_merge('t', {merge})" for merge in (1, 2, 3, 4)),
    *(f"SELECT * FROM tagging.add_tags('t', {arguments})" for arguments in [
        "'post:2', '{spam}'", "'post:2', '{casino royale}'", "'ticket:1', '{cat}', ''", "'ticket:1', '{bug}', ''",
        "'post:2', '{java}', actor => 'busy'", "'unplaced', '{java}'", "'post:2', '{topic 4}'",
        "'post:2', '{ancient,Json.net,topic 5,novel}'", "'post:2', '{a-,B-,C-}'", "'post:2', '{F-}'",
        "'post:2', '{v1.2}'",
        "'post:new', '{fox}', source => 'ml_model', confidences => '{0.99}'"]),
    "SELECT tag FROM tagging.block_tags('t', '{O-}')", "SELECT tagging.remove_synonym('t', 'B-')",
    "SELECT tagging.unblock_tags('t', '{F-}'), tagging.unblock_tags('t', '{v1.}', true)",
    "SELECT * FROM tagging.list_blocked('t')", "SELECT tagging.add_synonym('t', 'BB-', 'good')",
    "SELECT tagging.flag_tag('t', 'odd', 'cy')", "SELECT tagging.merge_tags('t', 'topic 8', 'topic 9')",
    "SELECT tag, state, items FROM tagging.tags WHERE tenant = 't' ORDER BY tag",
    "SELECT item FROM tagging.search('t', '!lasting', scopes => '{}')", "SELECT count(*) FROM tagging.verify()"]


def answer(db, query):
    return db.cursor(row_factory=dict_row).execute(query).fetchall()


def outcome(db, query):
    try:
        return answer(db, query)
    except psycopg.Error as error:
        return error.sqlstate


def assert_same(given, expected, query):
    """A result may gain columns, and a cursor may be written in another way."""
    if isinstance(given, list) and isinstance(expected, list) and expected:
        given = [{column: row[column] for column in expected[0].keys() - {"cursor"}} for row in given]
        expected = [{column: row[column] for column in row.keys() - {"cursor"}} for row in expected]
    assert given == expected, query


def connect(database):
    return database.connect(settings={"enable_seqscan": "off", "jit": "off"})


def copy_of(database):
    return Database(database.cluster, extension=False, options=f"TEMPLATE {database.name}")


@pytest.fixture(scope="module")
def old(make_released_cluster, cluster, tmp_path_factory):
    """What the release has stored and answered, on a server that has since had "make install"."""
    server = make_released_cluster()
    for each in server, cluster:
        each.run("psql", "-Xc", ROLES)
    old = SimpleNamespace(filled=Database(server), tainted=Database(server, extension=False),
                          dumps=tmp_path_factory.mktemp("dumps"))
    old.filled.psql(Path(__file__).with_name("released.sql").read_text())
    old.tainted.psql(f"{odd_default_privileges('old_other')}; CREATE EXTENSION tagging; {OWN_GRANTS}")
    for form in "plain", "custom":
        old.filled.run("pg_dump", "--format", form, "--file", str(old.dumps / form))

    db = connect(copy_of(old.filled))
    old.answers = {query: answer(db, query) for query in OF_TENANTS + OF_COLUMNS + OF_THE_DATABASE}
    assert [query for query, rows in old.answers.items() if not rows] == []
    tables = db.column("SELECT unnest(extconfig)::regclass::text FROM pg_extension")
    assert [table for table in tables if not db.rows(f"SELECT FROM {table} LIMIT 1")] == []
    assert db.column("SELECT state FROM tagging_internal.merges ORDER BY id") == [2, 1, 3, 0]
    db.execute("CALL tagging.maintain()")
    old.outcomes = [outcome(db, query) for query in WRITES]
    assert {each for each in old.outcomes if isinstance(each, str)} <= {"22023", "22004", "23514", "42704", "42710",
                                                                        "53400", "55000"}

    server.installation.install_checkout()
    return old


def assert_answers_as_before(db, old, queries):
    for query in queries:
        try:
            assert_same(answer(db, query), old.answers[query], query)
        except psycopg.errors.ObjectNotInPrerequisiteState as error:
            assert "CALL tagging.maintain()" in str(error), query
    db.execute("CALL tagging.maintain()")
    for query in queries:
        assert_same(answer(db, query), old.answers[query], query)
    for query, expected in zip(WRITES, old.outcomes):
        assert_same(outcome(db, query), expected, query)

    # The release put post:first last, since the older items were imported after it.
    assert db.column(f"SELECT item FROM tagging.search('t', '*', max_rows => NULL, {EVERYTHING})") == db.column(
        "SELECT item FROM tagging.items WHERE tenant = 't' ORDER BY created_at DESC")
    db.call("define_field", "t", "score", "bigint")
    db.call("set_fields", "t", "post:6", '{"score": 1}')
    assert db.call("search", "t", "*", "score desc", 1, scopes=["*"], columns="item") == [("post:6",)]
    assert "bare" in db.column(f"SELECT item FROM tagging.search('t', 'UNTAGGED', {EVERYTHING})")
    db.call("define_group", "t", "topic ", resolve=True)
    db.call("add_tags", "t", "post:6", ["topic 1"])
    assert db.call("add_tags", "t", "post:6", ["topic 2"], columns="outcome") == [("added",), ("removed",)]

    db.execute("""CREATE TABLE followed (id integer PRIMARY KEY, labels text[]); INSERT INTO followed VALUES (1, '{a}');
                  SELECT tagging.track('followed', 'tracked', tags_column => 'labels');
                  INSERT INTO followed VALUES (2, '{A}')""")
    assert db.call("count_items", "tracked", "a") == [(2,)]
    db.execute("DROP TABLE followed")
    assert db.call("count_items", "tracked", "*") == [(0,)]
    db.call("delete_tenant", "tracked")


def assert_whole(database, old, fresh):
    db = connect(database)
    assert_answers_as_before(db, old, OF_TENANTS + OF_COLUMNS + OF_THE_DATABASE)

    latest = db.value("SELECT tagging.latest_seq()")
    database.connect("old_writer").call("add_tags", "newcomer", "post:1", ["a"])
    assert db.call("read_events", latest, columns="tenant, item") == [("newcomer", "post:1")]
    allowed = {role: [is_allowed(database.connect(role), f"SELECT tagging.{call}")
                      for call in ("count_items('t', '*', '{}')", "count_items('u', '*', '{}')", "verify('t')",
                                   "verify('u')")]
               for role in ("old_reader", "old_writer", "old_other")}
    assert allowed == {"old_reader": [True, False, False, False], "old_writer": [True, True, False, True],
                       "old_other": [False] * 4}

    for role in "old_reader", "old_writer":
        db.call("revoke_access", role)
    assert differences(catalog_of(db), catalog_of(fresh)) == {}


def test_until_the_update_columns_work_and_the_service_names_the_command(old):
    db = connect(copy_of(old.filled))
    for query in OF_COLUMNS:
        assert answer(db, query) == old.answers[query], query
    db.execute("INSERT INTO posts (n, tags) VALUES (0, 'Late'); ANALYZE posts")
    assert db.column("SELECT n FROM posts WHERE tags @> 'late'") == [0]

    # These two are plain SQL on the old tables, and never reach the library.
    released = {*db.column("SELECT proname::text FROM pg_proc UNION SELECT relname::text FROM pg_class")} - {
        "export_tenant", "configure_events"}
    statements = {name: f"SELECT * FROM tagging.{name}({arguments})"
                  for calls in [*ON_A_TENANT.values(), ON_NO_TENANT] for name, arguments in calls.items()}
    statements |= {name: f"TABLE tagging.{name}" for name in VIEWS}
    statements |= {name: f"CALL tagging.{name}()" for name in PROCEDURES}
    messages = set()
    for name in released & statements.keys():
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=UPDATE) as refusal:
            db.execute(statements[name])
        messages.add(refusal.value.diag.message_primary)
    assert len(messages) == 1

    # pg_upgrade checks this of every function.
    db.execute("SELECT fmgr_c_validator(oid) FROM pg_proc WHERE probin = '$libdir/tagging'")

    db.execute(UPDATE)
    assert db.value("SELECT tagging.version()") == db.value(
        "SELECT extversion FROM pg_extension WHERE extname = 'tagging'")
    db.call("add_tags", "newcomer", "post:1", ["a"])


def test_after_an_update_a_split_takes_only_new_taggings(old):
    updated = copy_of(old.filled)
    updated.psql(UPDATE)
    db = connect(updated)
    db.execute("CALL tagging.maintain()")
    db.execute("CREATE TEMPORARY VIEW listed AS SELECT 't' AS tenant, 'cup' AS tag, 'java' AS synonym_of")
    before = db.call("count_items", "t", "java", scopes=["*"])
    assert db.call("import_vocabulary", "listed", columns="imported") == [(1,)]
    db.call("add_tags", "t", "post:3", ["ja_va"], actor="late", scope="")
    assert db.call("split_tag", "t", "ja_va") == [(1,)]
    assert db.call("count_items", "t", "cup", scopes=["*"]) == before

    db.call("add_tags", "t", "post:3", ["A"])
    assert db.call("split_tag", "t", "A-") == [(1,)]
    assert db.rows("SELECT item, tag FROM tagging.taggings WHERE tag IN ('a', 'a-') ORDER BY item") == [
        ("post:3", "a"), ("post:graded", "a-")]
    assert db.call("verify") == []


def test_after_an_update_implications_hold_for_old_items(old):
    updated = copy_of(old.filled)
    updated.psql(f"CREATE VIEW shown AS SELECT tag FROM tagging.tags_of('t', '{{post:2}}', '{{*}}'); {UPDATE}")
    db = connect(updated)
    db.call("add_implication", "t", "java", "language")
    db.execute("CALL tagging.maintain()")
    [(items,)] = db.call("count_items", "t", "java", scopes=["*"])
    assert items > 0 and db.call("count_items", "t", "language", scopes=["*"]) == [(items,)]
    assert db.rows("TABLE shown") == db.call("tags_of", "t", ["post:2"], ["*"], columns="tag") != []
    assert db.call("verify") == []


def test_an_update_keeps_everything(old, db):
    updated = copy_of(old.filled)
    updated.psql(UPDATE)
    assert_whole(updated, old, db)


def test_the_manual_s_steps_for_a_final_minus(old):
    updated = copy_of(old.filled)
    updated.psql(UPDATE)
    db = connect(updated)
    assert db.call("add_tags", "t", "post:2", ["A-"], columns="tag, name") == [("a", "A-")], "even before maintain"
    db.execute("CALL tagging.maintain()")

    find_indexes, part_tags = recipes_under("Names that end in a minus", "operating/upgrading.md")
    assert db.column(find_indexes) == ["REINDEX INDEX grades_normalized"]
    db.execute("REINDEX INDEX grades_normalized")
    assert db.column("SELECT grade FROM grades WHERE tagging.normalize_tag(grade) = 'A-'") == ["A-"]
    assert db.column("SELECT grade FROM grades WHERE tag = 'A' ORDER BY grade") == ["A", "A-"]

    db.execute(part_tags.replace("acme", "t"))
    outcomes = db.call("add_tags", "t", "post:2", ["A-", "A"], columns="tag, outcome")
    assert outcomes == [("a-", "present"), ("a", "added")]
    assert db.call("verify") == []


@pytest.mark.parametrize("form", ["plain", "custom"])
def test_an_old_dump_restores(old, db, make_database, form):
    restored, dump = make_database(extension=False), str(old.dumps / form)
    if form == "plain":
        restored.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "--file", dump)
    else:
        restored.run("pg_restore", "-j4", "--exit-on-error", "--dbname", restored.name, dump)
    assert_whole(restored, old, db)


def test_an_old_dump_whose_schema_an_ordinary_role_owns(old, make_database):
    """The manual's way. The schema is a superuser's afterwards, so nothing can be planted in it."""
    [recipe] = recipes_under("By dump", "operating/upgrading.md", "sh")
    owner = "ALTER SCHEMA tagging OWNER TO "
    before, after = (old.dumps / "plain").read_text().split(owner + "postgres;")
    (old.dumps / "dump.sql").write_text(f"{before}{owner}old_other;{after}")
    restored = make_database(extension=False)
    restored.run("sh", "-c", recipe, cwd=old.dumps)
    db = connect(restored)
    assert_answers_as_before(db, old, OF_TENANTS)
    assert not db.value("SELECT has_schema_privilege('old_other', 'tagging', 'CREATE')")


def test_an_old_export_imports(old, database):
    database.psql(old.filled.run("pg_dump", "--table=exported", "--table=saved_cursor"))
    db = connect(database)
    db.call("configure", None, max_tag_length=40)
    for tenant in "tu":
        db.execute(f"CREATE OR REPLACE VIEW pages AS SELECT * FROM exported WHERE tenant = '{tenant}'")
        assert db.call("import_tenant", "pages") == [(tenant,)]
    assert_answers_as_before(db, old, OF_TENANTS)


def test_an_update_takes_back_default_privileges_and_keeps_grants_for_later_dumps(old, db, make_database):
    db.execute(OWN_GRANTS)
    tainted = copy_of(old.tainted)
    updated = tainted.connect()
    before = catalog_of(updated)

    def as_updated(name):
        name = re.sub(r"(tagging\.(search|count_items|facets)\(.*)\)", r"\1,jsonb,text[])", name)
        return re.sub(r"(tagging\.tags_of\(text,text\[\].*)\)", r"\1,boolean)", name)

    # The release's script left its public functions and types alone, so nothing tells a default privilege on those
    # from a user's choice.
    kept = {(as_updated(name), aspect): acl for (name, aspect), acl in before.items()
            if aspect == "acl" and "old_other" in acl and "old_other" not in before[name, "initial acl"]}
    assert [name for name, _ in kept if not name.startswith(("function", "type")) or "internal." in name] == []

    updated.execute(UPDATE)
    assert differences(catalog_of(updated), catalog_of(db) | kept) == {}

    restored = make_database(extension=False)
    restored.psql(tainted.run("pg_dump"))
    assert differences(catalog_of(restored.connect()), catalog_of(updated)) == {}
    assert restored.connect().call("list_access") == db.call("list_access") != []


@pytest.mark.parametrize("change, message", [
    ("ALTER SCHEMA tagging OWNER TO old_reader", "must be owned by a superuser"),
    ("GRANT CREATE ON SCHEMA tagging TO old_reader", "REVOKE CREATE ON SCHEMA tagging FROM old_reader"),
    ("SET LOCAL ROLE old_other; CREATE TABLE tagging_internal.theirs (); RESET ROLE", "table tagging_internal.theirs")])
def test_an_update_refuses_a_schema_that_others_may_have_filled(old, change, message):
    with old.tainted.connect() as db, db.transaction(force_rollback=True):
        db.execute(change)
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=message):
            db.execute(UPDATE)
