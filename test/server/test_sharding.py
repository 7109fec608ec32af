"""tagging_proxy, on a router and two shards. `make test-cluster` runs every test_sharding*.py."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg import errors

from cluster import ROOT
from workload import Workload

pytest_plugins = ["fleet"]

# The others make permit functions, touch the internal tables or roll back, all of which belong on a shard.
BEHAVIOUR = ["writes", "scopes", "search", "names_and_synonyms", "limits", "bad_input", "review", "trends",
             "filters", "forms", "websearch"]

SIGNATURES = """
    SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid), obj_description(oid, 'pg_proc')
    FROM pg_proc WHERE pronamespace = 'tagging'::regnamespace AND (proargnames[1] = 'tenant' OR provolatile = 'i')
      AND proname <> 'erase_moved_tenant'
    ORDER BY 1, 2"""


def test_the_router_has_the_real_signatures_and_no_service_of_its_own(fleet):
    signatures = fleet.db.rows(SIGNATURES)
    assert signatures == fleet.shards["a"].connect().rows(SIGNATURES)
    assert {"add_tags", "search", "get_tag", "query"} <= {name for name, *_ in signatures}
    assert fleet.db.column("SELECT relname FROM pg_class WHERE relkind <> 'c' AND "
                           "relnamespace::regnamespace::text IN ('tagging', 'tagging_internal')") == []
    assert fleet.db.column("""SELECT proname FROM pg_proc WHERE obj_description(oid, 'pg_proc') IS NULL
                              AND pronamespace = 'tagging_proxy'::regnamespace""") == []


def test_fields_reach_every_shard_and_move_with_their_tenant(bare_fleet):
    fleet = bare_fleet
    fleet.add_shard("a")
    fleet.db.call("define_field", None, "score", "bigint")
    fleet.add_shard("b")
    fleet.db.call("define_field", None, "due", "timestamptz")
    for tenant in fleet.tenant_on("a"), fleet.tenant_on("b"):
        for number in 1, 3, 2:
            fleet.db.call("set_fields", tenant, f"post:{number}", f'{{"score": {number}, "due": "2024-01-0{number}"}}')
    fleet.move(tenant, "a")
    [(page,)] = fleet.db.call("browse", tenant, "*", "score desc", filter='{"due": {">": "2024-01-01"}}',
                              facet_by=["due"], max_facets=1)
    assert [row["item"] for row in page["items"]] == ["post:3", "post:2"]
    assert page["groups"] == {"due": [{"value": "2024-01-01T00:00:00+00:00", "items": 1}]}
    fleet.db.call("drop_field", None, "due")
    assert [shard.connect().call("list_fields", None) for shard in fleet.shards.values()] == [[("score", "bigint")]] * 2


def test_the_rows_of_a_tracked_table_follow_their_tenant(fleet):
    tenant, old, new = fleet.tenant_on("a"), fleet.shards["a"].connect(), fleet.shards["b"].connect()
    for shard in old, new:
        shard.execute("""CREATE TABLE posts (id integer PRIMARY KEY, org text, labels text[], score integer);
                         SELECT tagging.track('posts', tenant_column => 'org', tags_column => 'labels',
                                              field_columns => '{score}')""")
    insert = "INSERT INTO posts VALUES (1, %(org)s, '{a}', 5), (2, %(org)s, '{a}', 1)", {"org": tenant}
    old.execute(*insert)
    fleet.db.call("add_tags", tenant, "posts:1", ["kept"], source="admin")
    with pytest.raises(errors.CheckViolation, match='column "labels"'):
        fleet.db.call("add_tags", tenant, "posts:1", ["b"])

    fleet.move(tenant, "b")
    with pytest.raises(errors.ObjectInUse):
        old.execute("UPDATE posts SET score = 0")
    new.execute(*insert)
    old.execute("DELETE FROM posts")
    new.execute("UPDATE posts SET score = 9 WHERE id = 2")
    assert fleet.db.call("search", tenant, "a", "score desc", columns="item") == [("posts:2",), ("posts:1",)]
    assert fleet.db.call("count_items", tenant, "kept") == [(1,)]
    assert old.call("verify") == new.call("verify") == []


@pytest.mark.parametrize("name", BEHAVIOUR)
def test_behaviour_through_the_router(fleet, name):
    fleet.router.psql((ROOT / "test/server/per_shard.sql").read_text())
    fleet.router.run("pg_prove", str(ROOT / f"test/pgtap/{name}.sql"))


def test_random_calls_answer_as_one_server_does(fleet, db):
    tenants = [fleet.tenant_on("a"), fleet.tenant_on("b"), "o'neil\"; --"]
    routed, direct = Workload(1, tenants), Workload(1, tenants)
    for _ in range(400):
        assert routed.step(fleet.db) == direct.step(db)
    fleet.move(tenants[0], "b")
    for tenant, (function, *arguments) in itertools.product(tenants, [
            ("search", "tag* & !tag 3"), ("count_items", "*"), ("facets", "!tag 1"), ("suggest", "t"),
            ("websearch_query", "tag 1 -tag 3"), ("search", "tag 1 | tag 2 | UNTAGGED", "best")]):
        answer = db.call(function, tenant, *arguments, scopes=["*"])
        assert answer and fleet.db.call(function, tenant, *arguments, scopes=["*"]) == answer


def test_every_routed_function_reaches_its_shard(fleet, db):
    samples = {"text": "'x'", "text[]": "'{x}'", "bigint": "1", "tagging.tagset": "'{x}'", "regtype": "'bigint'",
               "jsonb": "'{}'"}
    functions = db.rows("""SELECT proname, (proargtypes::regtype[]::text[])[0:pronargs - pronargdefaults - 1]
                           FROM pg_proc WHERE pronamespace = 'tagging'::regnamespace AND proargnames[1] = 'tenant'
                             AND proname <> 'erase_moved_tenant'""")

    def outcome(connection, query):
        connection.call("add_tags", "x", "x", ["x"], scope="")
        try:
            return connection.value(query)
        except psycopg.Error as error:
            return error.sqlstate

    for name, types in functions:
        query = f"SELECT count(*) FROM tagging.{name}({', '.join(f'{samples[type]}::{type}' for type in types)})"
        assert outcome(fleet.db, query) == outcome(db, query), name
        for connection in db, fleet.db:
            connection.call("delete_tenant", "x")


def test_two_calls_in_one_select_list_keep_their_rows(fleet):
    for item in "12":
        fleet.db.call("add_tags", "acme", item, ["x"])
    assert fleet.db.rows("SELECT (tagging.search('acme', 'x')).item, (tagging.search('acme', 'x', 'oldest')).item") == [
        ("2", "1"), ("1", "2")]


def test_rights_and_defaults_hold_on_every_shard(bare_fleet):
    fleet, db = bare_fleet, bare_fleet.db
    fleet.make_role("app user")
    fleet.add_shard("a")
    db.call("grant_access", "app user", "read")
    db.call("configure", None, max_tags_per_item=1)
    fleet.add_shard("b")
    db.call("configure", None, max_tag_length=3)
    app = fleet.router.connect(user="'app user'")
    tenants = [fleet.tenant_on(shard) for shard in "ab"]

    for tenant in tenants:
        assert db.call("configure", tenant, columns="max_tags_per_item, max_tag_length") == [(1, 3)]
        assert app.call("count_items", tenant, "*") == [(0,)]
        with pytest.raises(errors.InsufficientPrivilege):
            app.call("add_tags", tenant, "post:1", ["x"])
    db.call("grant_access", "app user", "write", tenants[1:])
    app.call("add_tags", tenants[1], "post:1", ["x"])
    for statement in ("SELECT tagging.add_tags('tenant', 'post:1', '{x}')", "CALL tagging_proxy.move_tenant('t', 'b')",
                      "SELECT tagging.grant_access('app user', 'curate')", "SELECT tagging_proxy.clear_on('a', 't')",
                      "SELECT tagging_proxy.add_shard('c', '')", "SELECT tagging.export_tenant('t')",
                      "SELECT tagging_proxy.tenants_on('a')", "SELECT tagging_proxy.drop_events_on('a', 't')"):
        with pytest.raises(errors.InsufficientPrivilege):
            app.execute(statement)
    db.call("revoke_access", "app user")
    for tenant in tenants:
        with pytest.raises(errors.InsufficientPrivilege):
            app.call("count_items", tenant, "*")


def test_adding_a_shard_strands_no_tenant(bare_fleet):
    fleet, db = bare_fleet, bare_fleet.db
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="no shard"):
        db.call("count_items", "acme", "*")
    fleet.add_shard("a")
    brought = {f"brought {number}" for number in range(10)}
    for tenant in brought:
        fleet.shards["b"].connect().call("add_tags", tenant, "post:1", ["x"])
    old_snapshot = fleet.router.connect()
    old_snapshot.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    added = threading.Event()

    def make_tenants(prefix):
        writer, made, since = fleet.router.connect(), [], 0
        while since < 20:
            made.append(f"{prefix} {len(made)}")
            writer.call("add_tags", made[-1], "post:1", ["x"])
            since += added.is_set()
        return made

    with ThreadPoolExecutor(3) as pool:
        makers = pool.map(make_tenants, "pqr")
        try:
            while len(fleet.tenants_on("a")) < 20:
                time.sleep(0.05)
            fleet.add_shard("b")
        finally:
            added.set()
        tenants = brought.union(*makers)
    assert [tenant for tenant in tenants if db.call("count_items", tenant, "x") != [(1,)]] == []
    assert len(fleet.tenants_on("b") - brought) > 10
    assert db.column("SELECT count(*) FROM tagging_proxy.slots GROUP BY shard") == [128, 128]
    with pytest.raises(errors.SerializationFailure):
        old_snapshot.call("add_tags", "late", "post:1", ["x"])


def test_a_shard_that_would_break_rights_or_double_a_tenant_is_refused(bare_fleet):
    bare_fleet.add_shard("a")
    bare_fleet.db.call("add_tags", "acme", "post:1", ["x"])
    for connection, refusal in [(bare_fleet.connection_to("b") + " user = postgres", errors.InvalidParameterValue),
                                (bare_fleet.connection_to("a"), errors.DuplicateObject)]:
        with pytest.raises(refusal):
            bare_fleet.db.execute("SELECT tagging_proxy.add_shard('b', %s)", [connection])


def test_a_tenant_can_have_a_shard_to_itself(bare_fleet):
    bare_fleet.add_shard("a")
    bare_fleet.add_shard("b", by_hash=False)
    bare_fleet.move("giant", "b")
    for tenant in "giant", *"stuvwxyz":
        bare_fleet.db.call("add_tags", tenant, "post:1", ["x"])
    assert bare_fleet.tenants_on("b") == {"giant"}


def test_a_stopped_shard_takes_down_only_its_own_tenants(fleet):
    up, down = fleet.tenant_on("a"), fleet.tenant_on("b")
    for tenant in up, down:
        fleet.db.call("add_tags", tenant, "post:1", ["x"])
    fleet.shards["b"].cluster.stop()
    try:
        for attempt in lambda: fleet.db.call("count_items", down, "x"), lambda: fleet.move(up, "b"):
            with pytest.raises((errors.AdminShutdown, errors.InternalError_)):
                attempt()
        fleet.db.call("add_tags", up, "post:2", ["x"])
        assert fleet.db.call("count_items", up, "x") == [(2,)]
    finally:
        fleet.shards["b"].cluster.start()
    assert fleet.db.call("count_items", down, "x") == [(1,)]


def test_the_databases_owner_can_move_a_tenant(fleet):
    for database in fleet.router, *fleet.shards.values():
        database.psql(f"CREATE ROLE keeper LOGIN; ALTER DATABASE {database.name} OWNER TO keeper")
    owner, tenant = fleet.router.connect(user="keeper"), fleet.tenant_on("a")
    owner.call("add_tags", tenant, "post:1", ["x"])
    owner.execute("CALL tagging_proxy.move_tenant(%s, 'b')", [tenant])
    assert fleet.tenants_on("b") == {tenant} and owner.call("count_items", tenant, "x") == [(1,)]


def test_a_standby_of_the_router_routes_only_reads(fleet, make_cluster):
    standby = fleet.router.connect(cluster=make_cluster(standby_of=fleet.router.cluster))
    fleet.db.call("add_tags", "acme", "post:1", ["x"])
    assert standby.call("count_items", "acme", "x") == [(1,)]
    for call in ("add_tags", "new", "post:1", ["x"]), ("configure", "new", 5), ("upsert_tag", "new", "x"):
        with pytest.raises(errors.ReadOnlySqlTransaction):
            standby.call(*call)
    assert fleet.tenants_on("a") | fleet.tenants_on("b") == {"acme"}
    assert standby.value("SELECT pg_promote()")
    standby.call("add_tags", "acme", "post:2", ["x"])
    assert fleet.db.call("count_items", "acme", "x") == [(2,)]


def test_a_router_survives_dump_and_restore(fleet, make_database):
    tenant = fleet.tenant_on("a")
    fleet.db.call("add_tags", tenant, "post:1", ["x"])
    fleet.move(tenant, "b")
    restored = make_database(extension=False)
    restored.psql(fleet.router.run("pg_dump"))
    assert restored.connect().call("count_items", tenant, "x") == [(1,)]
