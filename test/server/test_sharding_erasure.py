"""delete_tenant through a router, of a tenant that has been moved."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors

from database import Database
from fleet import Fleet
from traffic import wait_until

pytest_plugins = ["fleet"]

TENANT = "Secret Corp"


def holders_of_the_name(fleet):
    return [name for name, database in {"router": fleet.router, **fleet.shards}.items()
            if TENANT in database.run("pg_dump", "--data-only")]


def assert_only_the_event_is_left(fleet, home):
    assert holders_of_the_name(fleet) == [home]
    shard = fleet.shards[home].connect()
    assert shard.call("read_events", for_tenant=TENANT, columns="kind") == [("tenant_deleted",)]
    assert shard.rows("TABLE tagging_internal.tenants") == []
    assert [problem for each in fleet.shards.values() for problem in each.connect().call("verify")] == []


@pytest.fixture
def fleet(cluster, shard_clusters):
    """Three shards, with the tenant on the first."""
    fleet = Fleet(cluster, shard_clusters | {"c": shard_clusters["a"]})
    for name in fleet.shards:
        fleet.add_shard(name, by_hash=name == "a")
    fleet.db.call("add_tags", TENANT, "post:1", ["x"])
    yield fleet
    fleet.drop()


@pytest.mark.parametrize("moves", ["bc", "ba"])
def test_a_curator_erases_the_name_everywhere(fleet, moves):
    for shard in moves:
        fleet.move(TENANT, shard)
    role = fleet.make_role()
    db = fleet.router.connect(user=role)
    fleet.db.call("grant_access", role, "write")
    for statement in "SELECT tagging.delete_tenant(%s)", "INSERT INTO tagging_proxy.erasures VALUES (%s)":
        with pytest.raises(errors.InsufficientPrivilege):
            db.execute(statement, [TENANT])
    assert holders_of_the_name(fleet) == ["router", *sorted({"a", *moves})]

    fleet.db.call("grant_access", role, "curate", [TENANT])
    assert db.call("delete_tenant", TENANT) == [(True,)]
    assert db.call("delete_tenant", TENANT) == [(False,)]
    fleet.db.call("revoke_access", role)
    assert_only_the_event_is_left(fleet, moves[-1])


def test_a_write_that_has_not_seen_the_deletion_is_not_lost(fleet):
    fleet.move(TENANT, "b")
    late = fleet.router.connect()
    late.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    fleet.db.call("delete_tenant", TENANT)
    late.call("add_tags", TENANT, "post:2", ["x"])
    late.execute("COMMIT")
    assert fleet.db.call("search", TENANT, "x", columns="item") == [("post:2",)]

    fleet.shards["d"] = Database(fleet.shards["a"].cluster)
    fleet.add_shard("d")
    assert fleet.db.rows("TABLE tagging_proxy.vacated") == []
    assert fleet.db.call("search", TENANT, "x", columns="item") == [("post:2",)]


@pytest.mark.parametrize("home", "ba")
def test_the_copy_of_an_unfinished_move_is_erased_too(fleet, home):
    if home == "b":
        # The new shard has taken over, and the old one still has every row.
        fleet.begin_move(TENANT, "b", steps=4)
        fleet.db.execute("SELECT tagging_proxy.set_presence_on('a', %(t)s, '{leaving}', 'away'), "
                         "tagging_proxy.set_presence_on('b', %(t)s, '{arriving}', 'here')", {"t": TENANT})
    else:
        # The move was called off, and the new shard still has its copy.
        fleet.begin_move(TENANT, "b", steps=2)
        for step in "copy_tenant", "catch_up":
            fleet.db.execute(f"SELECT tagging_proxy.{step}(%s, 'a', 'b')", [TENANT])
        with pytest.raises(errors.ObjectInUse):
            fleet.db.call("delete_tenant", TENANT)
        fleet.db.execute("SELECT tagging_proxy.set_presence_on('a', %s, '{leaving}', 'here')", [TENANT])
    assert fleet.db.call("delete_tenant", TENANT) == [(True,)]
    assert_only_the_event_is_left(fleet, home)
    assert [shard.connect().rows("TABLE tagging_internal.items") for shard in fleet.shards.values()] == [[]] * 3


@pytest.mark.parametrize("call", [f"move_tenant('{TENANT}', 'c')", "remove_shard('b')"])
def test_a_running_move_does_not_bring_the_name_back(fleet, call):
    fleet.move(TENANT, "b")
    fleet.move("Earlier", "b")
    idle, mover = fleet.shards["b"].connect(), fleet.router.connect()
    with ThreadPoolExecutor(1) as pool:
        try:
            if call.startswith("remove"):
                idle.execute("BEGIN; SELECT tagging.add_tags('Earlier', 'post:1', '{x}')")
                move = pool.submit(mover.execute, f"CALL tagging_proxy.{call}")
                wait_until(lambda: idle.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
                fleet.db.call("delete_tenant", TENANT)
            else:
                # Stands for a deletion that gets in between two steps.
                fleet.db.execute("""
                    CREATE FUNCTION erase() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN PERFORM tagging.delete_tenant(NEW.tenant); RETURN NULL; END';
                    CREATE TRIGGER erase AFTER UPDATE ON tagging_proxy.directory FOR EACH ROW
                    WHEN (OLD.shard = 'b' AND NEW.moving_to = 'c') EXECUTE FUNCTION erase()""")
                move = pool.submit(mover.execute, f"CALL tagging_proxy.{call}")
        finally:
            idle.execute("ROLLBACK")
        move.result()
    assert holders_of_the_name(fleet) == ["b"]
    assert idle.call("read_events", for_tenant=TENANT, columns="kind") == [("tenant_deleted",)]


def test_a_deletion_that_missed_a_shard_can_be_repeated(fleet):
    fleet.move(TENANT, "b")
    fleet.db.execute("ALTER SERVER tagging_a RENAME TO out_of_reach")
    with pytest.raises(errors.UndefinedObject):
        fleet.db.call("delete_tenant", TENANT)
    fleet.db.execute("ALTER SERVER out_of_reach RENAME TO tagging_a")
    fleet.db.call("delete_tenant", TENANT)
    assert_only_the_event_is_left(fleet, "b")


def test_a_shard_erases_no_tenant_that_lives_there(fleet):
    assert fleet.shards["a"].connect().call("erase_moved_tenant", TENANT) == [(False,)]
    assert fleet.db.call("count_items", TENANT, "x") == [(1,)]
