"""Moves and changes of shards that meet a failover, an open transaction or damaged rows."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors
from psycopg.types.json import Json, Jsonb

from database import Database
from traffic import wait_until

pytest_plugins = ["fleet"]

UNFINISHED = "SELECT tenant FROM tagging_proxy.directory WHERE num_nonnulls(moving_to, moved_from) > 0"


def make_tenant(fleet):
    tenant = fleet.tenant_on("a")
    fleet.db.call("add_tags", tenant, "post:1", ["x", "y", "z"])
    return tenant


def items_of(fleet, tenant):
    assert fleet.db.rows(UNFINISHED) == []
    assert [problem for shard in fleet.shards.values() for problem in shard.connect().call("verify")] == []
    return [item for item, in fleet.db.call("search", tenant, "x", "oldest", columns="item")]


def replace_shard(fleet, name, database):
    fleet.shards[name] = database
    fleet.db.execute(f"ALTER SERVER tagging_{name} OPTIONS (SET p0 '{fleet.connection_to(name)}')")


@pytest.fixture
def copy_of(fleet):
    """Gives a shard's database as it is now, to stand for a standby that gets no later commits."""
    made = []

    def copy(name):
        shard = fleet.shards[name]
        with shard.connect() as db:
            db.execute("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
                       "WHERE datname = current_database() AND pid <> pg_backend_pid()")
        fleet.db = fleet.router.connect()
        made.append(shard)
        return Database(shard.cluster, extension=False, options=f"TEMPLATE {shard.name}")

    yield copy
    for shard in made:
        shard.drop()


@pytest.mark.parametrize("failed, lost, items", [
    ("b", "a batch", ["post:1", "post:2"]), ("b", "the pause", ["post:1", "post:2"]),
    ("b", "the hand-over", ["post:1", "post:2"]), ("a", "a batch", ["post:1"]), ("a", "the pause", ["post:1"])])
def test_a_failover_that_loses_steps_of_a_move(fleet, copy_of, failed, lost, items):
    tenant = make_tenant(fleet)
    fleet.begin_move(tenant, "b")
    standby = copy_of(failed)
    fleet.db.call("add_tags", tenant, "post:2", ["x"])
    fleet.db.execute("SELECT tagging_proxy.send_changes(%s, 'a', 'b')", [tenant])
    if lost != "a batch":
        fleet.begin_move(tenant, "b", steps=1)
    if lost == "the hand-over":
        fleet.db.execute("SELECT tagging_proxy.set_presence_on('a', %s, '{leaving}', 'away')", [tenant])
    replace_shard(fleet, failed, standby)
    fleet.move(tenant, "b")
    assert fleet.shard_of(tenant) == "b" and items_of(fleet, tenant) == items
    events = fleet.shards["b"].connect().call("read_events", columns="item, tag")
    assert [item for item, tag in events if tag == "x"] == items


def test_a_failover_while_a_copy_catches_up(fleet, copy_of):
    tenant = make_tenant(fleet)
    fleet.begin_move(tenant, "b")
    replace_shard(fleet, "b", copy_of("b"))
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="restarted or replaced"):
        fleet.db.execute("SELECT tagging_proxy.catch_up(%s, 'a', 'b')", [tenant])
    fleet.db.call("add_tags", tenant, "post:2", ["x"])


@pytest.mark.parametrize("steps", [3, 4])
def test_erasing_a_copy_before_going_back_loses_nothing(fleet, steps):
    tenant, target = make_tenant(fleet), fleet.shards["b"].connect()
    fleet.begin_move(tenant, "b", steps)
    if steps == 3:
        assert target.call("erase_moved_tenant", tenant) == [(True,)]
    else:
        fleet.db.execute("SELECT tagging_proxy.set_presence_on('a', %s, '{leaving}', 'away')", [tenant])
        with pytest.raises(errors.ObjectInUse):
            target.call("erase_moved_tenant", tenant)
    fleet.move(tenant, "a")
    assert fleet.shard_of(tenant) == "a" and items_of(fleet, tenant) == ["post:1"]


@pytest.mark.parametrize("damage, problem", [
    ("implications", [{"id": 2, "tag_id": 2, "implied_id": 1}]),
    ("tags", [{"id": 2, "merged_into": 1}]),
    ("tags", [{"id": 2, "merged_into": 3}, {"id": 3, "merged_into": 2}])])
def test_a_cycle_that_comes_after_the_index_is_refused(fleet, damage, problem):
    tenant, target = make_tenant(fleet), fleet.shards["b"].connect()
    fleet.db.call("add_implication", tenant, "x", "y")
    fleet.begin_move(tenant, "b")
    for row in problem:
        target.execute(f"""
            SELECT tagging_internal.import_rows(%(tenant)s, '{damage}', jsonb_build_array(%(row)s),
                                                json_build_array(to_jsonb(t) || %(row)s))
            FROM tagging_internal.{damage} t WHERE id <= (%(row)s ->> 'id')::integer ORDER BY id DESC LIMIT 1""",
                       {"tenant": tenant, "row": Jsonb(row)})
    with pytest.raises(errors.InvalidParameterValue, match="cycle|merged into itself"):
        target.execute("SELECT tagging_internal.hold_copy(%s, 'arriving')", [tenant])
    with pytest.raises(errors.InvalidParameterValue, match="cycle|merged into itself"):
        fleet.move(tenant, "b")
    fleet.db.call("add_tags", tenant, "post:2", ["x"])


def test_a_cycle_between_two_batches_is_no_damage(fleet):
    tenant, target = make_tenant(fleet), fleet.shards["b"].connect()
    fleet.db.call("add_implication", tenant, "x", "y")
    fleet.begin_move(tenant, "b")
    for rows in Json([{"id": 2, "tag_id": 2, "implied_id": 1}]), None:
        target.execute("SELECT tagging_internal.import_rows(%s, 'implications', %s, %s)",
                       [tenant, Jsonb([{"id": 2}]), rows])
    fleet.move(tenant, "b")
    assert items_of(fleet, tenant) == ["post:1"]


@pytest.mark.parametrize("steps", [0, 3])
def test_a_move_waits_no_longer_than_lock_timeout(fleet, steps):
    tenant, idle = make_tenant(fleet), fleet.shards["a"].connect()
    fleet.begin_move(tenant, "b", steps)
    idle.execute("BEGIN")
    idle.call("add_tags", tenant, "post:2", ["x"])
    with pytest.raises(errors.LockNotAvailable):
        fleet.router.connect(settings={"lock_timeout": "200ms"}).execute(
            "CALL tagging_proxy.move_tenant(%s, 'b')", [tenant])
    fleet.db.call("add_tags", tenant, "post:3", ["x"])
    idle.execute("COMMIT")
    fleet.move(tenant, "b")
    assert items_of(fleet, tenant) == ["post:1", "post:2", "post:3"]


def test_upkeep_prunes_no_events_that_a_move_has_yet_to_send(fleet):
    tenant, shards = make_tenant(fleet), [fleet.shards[name].connect() for name in "ab"]
    shards[0].call("configure_events", "0")
    fleet.begin_move(tenant, "b")
    for shard in shards:
        shard.execute("CALL tagging.maintain()")
    fleet.move(tenant, "b")
    assert shards[1].call("read_events", columns="tag") == [("x",), ("y",), ("z",)]


def test_a_name_that_no_shard_takes_starts_no_move(fleet):
    with pytest.raises(errors.StringDataRightTruncation):
        fleet.move("x" * 256, "b")
    assert fleet.db.rows("TABLE tagging_proxy.directory") == []


def test_no_call_queues_behind_a_change_of_shards(bare_fleet):
    fleet = bare_fleet
    fleet.add_shard("a")
    idle, writer = fleet.router.connect(), fleet.router.connect(settings={"lock_timeout": "300ms"})
    sleeps = f"SELECT wait_event = 'PgSleep' FROM pg_stat_activity WHERE pid = {fleet.db.info.backend_pid}"
    fleet.db.execute("SET lock_timeout = '60s'")
    for change in lambda: fleet.add_shard("b"), lambda: fleet.db.execute("CALL tagging_proxy.remove_shard('b')"):
        idle.execute("BEGIN; SELECT tagging.count_items('acme', '*')")
        with ThreadPoolExecutor(1) as pool:
            changing = pool.submit(change)
            try:
                wait_until(lambda: writer.value(sleeps))
                writer.call("add_tags", "acme", "post:1", ["x"])
            finally:
                idle.execute("COMMIT")
            changing.result()
    idle.execute("BEGIN; SELECT tagging.count_items('acme', '*')")
    fleet.db.execute("SET lock_timeout = '50ms'")
    with pytest.raises(errors.LockNotAvailable):
        fleet.add_shard("b")
