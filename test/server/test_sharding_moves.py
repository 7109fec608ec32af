"""move_tenant and remove_shard, under writers and with failures."""

import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors

from copy_taggings import copy_batch, open_copy
from traffic import wait_until
from workload import TAGGINGS, Workload, everything_of, fill_every_table, rows_by_table

pytest_plugins = ["fleet"]

HISTORY = "SELECT at, kind, item, tag, actor, detail FROM tagging.read_events(max_rows => NULL)"


def test_a_move_takes_everything_and_leaves_only_a_name(fleet):
    tenant = fleet.tenant_on("a")
    source, target = (fleet.shards[name].connect() for name in "ab")
    fill_every_table(source, tenant)
    source.execute("SELECT count(*) FROM generate_series(1, 1100) n, tagging.add_tags(%s, n::text, '{x}')", [tenant])
    stored, events = everything_of(source, tenant), source.rows(HISTORY)

    for name, new, old in ("b", target, source), ("a", source, target):
        fleet.move(tenant, name)
        assert everything_of(new, tenant) == stored and new.rows(HISTORY) == events
        assert not any(rows_by_table(old, tenant).values()) and old.rows(HISTORY) == []
        assert new.call("verify") == old.call("verify") == old.rows("TABLE tagging.tenants") == []
        for function, *arguments in ("add_tags", "post:1", ["x"]), ("count_items", "*"):
            with pytest.raises(errors.ObjectInUse):
                old.call(function, tenant, *arguments)
    fleet.db.call("undo_merge", tenant, 1)


def test_a_move_under_load_loses_no_acknowledged_write(fleet, tmp_path):
    acknowledged, stopping = [], threading.Event()

    def write(prefix):
        db = fleet.router.connect()
        for number in itertools.takewhile(lambda _: not stopping.is_set(), itertools.count()):
            try:
                db.call("add_tags", "acme", f"{prefix}:{number}", ["x", f"tag {number % 20}"])
                acknowledged.append(f"{prefix}:{number}")
            except errors.ObjectInUse:
                time.sleep(0.005)

    def read(_):
        db = fleet.router.connect()
        while not stopping.is_set():
            least = len(acknowledged)
            assert db.call("count_items", "acme", "x")[0][0] >= least

    with ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(work, name) for work, name in zip([write] * 4 + [read] * 2, "pqrstu")]
        try:
            for shard in "ababb":
                enough = len(acknowledged) + 50
                while len(acknowledged) < enough and not any(client.done() for client in clients):
                    time.sleep(0.01)
                fleet.move("acme", shard)
        finally:
            stopping.set()
    for client in clients:
        client.result()
    assert [shard.connect().call("verify") for shard in fleet.shards.values()] == [[], []]
    assert sorted(fleet.db.call("search", "acme", "x", max_rows=None, columns="item")) == sorted(zip(acknowledged))

    home, copy = fleet.shards["b"].connect(), open_copy(tmp_path / "copy")
    while copy_batch(home, copy):
        pass
    assert Counter(copy.execute("SELECT * FROM taggings")) == Counter(home.rows(TAGGINGS))


# Each remote step is made to fail just after it has committed, which also stands for failing before the next.
FAIL_AFTER_STEP = """
    CREATE SEQUENCE steps;
    DO $do$
    DECLARE
        step record;
    BEGIN
        FOR step IN SELECT oid, proname, pg_get_function_arguments(oid) AS arguments,
                           pg_get_function_result(oid) AS result,
                           (SELECT string_agg('$' || n, ', ') FROM generate_series(1, pronargs) n) AS passed
                    FROM pg_proc WHERE pronamespace = 'tagging_proxy'::regnamespace AND proname ~ '_on$'
                      AND NOT proretset
        LOOP
            EXECUTE format('ALTER FUNCTION %s RENAME TO %I', step.oid::regprocedure, 'real_' || step.proname);
            EXECUTE format($$CREATE FUNCTION tagging_proxy.%I(%s) RETURNS %s LANGUAGE sql AS $body$
                             SELECT r.* FROM tagging_proxy.%I(%s) r
                             WHERE 1 / nextval('public.steps') IS NOT NULL $body$ $$,
                           step.proname, step.arguments, step.result, 'real_' || step.proname, step.passed);
        END LOOP;
    END
    $do$;
    ALTER SEQUENCE steps MINVALUE -1000"""


@pytest.mark.parametrize("then", ["go on", "go back"])
def test_a_move_can_be_run_again_after_a_failure_at_any_step(fleet, then):
    db, shards = fleet.db, {name: shard.connect() for name, shard in fleet.shards.items()}
    db.execute(FAIL_AFTER_STEP)
    db.call("add_tags", "acme", "post:0", ["x"])
    for step in itertools.count(1):
        source = fleet.shard_of("acme")
        target = "b" if source == "a" else "a"
        db.execute("SELECT setval('steps', %s)", [-step])
        try:
            fleet.move("acme", target)
            break
        except errors.DivisionByZero:
            assert db.call("count_items", "acme", "x") == [(step,)]
        # Only a failure within the hand-over itself leaves writes refused.
        writes = db.value("SELECT moved_from IS NULL FROM tagging_proxy.directory")
        if writes:
            db.call("add_tags", "acme", f"post:{step}", ["x"])
        stored = rows_by_table(shards[fleet.shard_of("acme")], "acme")
        home, other = (target, source) if then == "go on" else (source, target)
        fleet.move("acme", home)
        assert rows_by_table(shards[home], "acme") == stored and shards[home].call("verify") == []
        assert not any(rows_by_table(shards[other], "acme").values())
        db.call("add_tags", "acme", f"post:{step}", ["x"])
        assert [len(shards[name].call("read_events")) for name in (home, other)] == [step + 1, 0]
    assert step > 30


def test_a_move_never_overwrites_a_tenant(fleet):
    tenant = fleet.tenant_on("a")
    fleet.shards["b"].connect(settings={"tagging_proxy.routed": "on"}).call("add_tags", tenant, "stray", ["x"])
    with pytest.raises(errors.DuplicateObject):
        fleet.move(tenant, "b")
    fleet.db.call("add_tags", tenant, "post:1", ["x"])
    fleet.move(tenant, "a")
    assert fleet.tenants_on("b") == {tenant}


def test_every_kind_of_write_between_the_steps_arrives(fleet):
    tenant = fleet.tenant_on("a")
    source, target = (fleet.shards[name].connect() for name in "ab")
    workload = Workload(3, [tenant])

    def write(count):
        for _ in range(count):
            workload.step(source)

    def step(function):
        fleet.db.execute(f"SELECT tagging_proxy.{function}(%s, 'a', 'b')", [tenant])

    write(100)
    fleet.begin_move(tenant, "b")
    assert source.value("SELECT presence FROM tagging.stat_tenants") == "copying"
    assert target.rows("TABLE tagging.tenants") == []
    for _ in range(10):
        write(25)
        step("send_changes")
        assert rows_by_table(target, tenant) == rows_by_table(source, tenant)

    # More than one batch, with a key that passes from one item to another.
    source.call("configure", tenant, max_tags_per_item=100)
    for name in "tag 1", "name":
        source.call("drop_group", tenant, name)
    source.call("add_tags", tenant, "bulk:1", [], scope="")
    step("send_changes")
    source.call("delete_item", tenant, "bulk:1")
    source.execute("""CREATE TEMP TABLE many AS SELECT '%s' AS tenant, 'bulk:' || n AS item, 'Bulk ' || n %% 7 AS tag,
                      NULL AS scope FROM generate_series(1, 4500) n; SELECT tagging.import('many')""" % tenant)
    source.call("define_field", tenant, "score", "bigint")
    source.call("set_fields", tenant, "bulk:7", '{"score": 5}')
    stored, events = everything_of(source, tenant), source.rows(HISTORY)
    fleet.move(tenant, "b")
    stored["tenant"]["presence"] = 0
    assert everything_of(target, tenant) == stored and target.rows(HISTORY) == events
    assert target.call("verify") == source.call("verify") == []
    assert [shard.rows("TABLE tagging_internal.move_notes") for shard in (source, target)] == [[], []]


def test_every_table_catches_up(fleet):
    tenant = fleet.tenant_on("a")
    source, target = (fleet.shards[name].connect() for name in "ab")
    fleet.begin_move(tenant, "b")
    fill_every_table(source, tenant)
    stored = rows_by_table(source, tenant)
    fleet.move(tenant, "b")
    assert rows_by_table(target, tenant) == stored and target.call("verify") == []


def test_an_open_write_delays_only_the_move(fleet):
    tenant, notices = fleet.tenant_on("a"), []
    source, idle, mover = fleet.shards["a"].connect(), fleet.shards["a"].connect(), fleet.router.connect()
    mover.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    source.call("add_tags", tenant, "post:1", ["x"], actor="Ann Secret")
    for _ in range(3):
        mover.execute("SELECT tagging_proxy.advance_move(%s, 'b')", [tenant])
    idle.execute("BEGIN")
    idle.call("add_tags", tenant, "post:2", ["x"])
    with ThreadPoolExecutor(1) as pool:
        move = pool.submit(mover.execute, "CALL tagging_proxy.move_tenant(%s, 'b')", [tenant])
        try:
            wait_until(lambda: source.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
            fleet.router.connect(settings={"lock_timeout": "1s"}).call("add_tags", tenant, "post:3", ["x"])
            # The new shard already has her events.
            assert "Ann Secret" in str(fleet.shards["b"].connect().rows(HISTORY))
            idle.call("forget_actor", tenant, "Ann Secret")
        finally:
            idle.execute("COMMIT")
        move.result()
    assert fleet.db.call("count_items", tenant, "x") == [(3,)]
    assert "Ann Secret" not in str(fleet.shards["b"].connect().rows(HISTORY))
    assert all(words in str(notices) for words in ("copying from", "indexing", "events", "takes the writes"))


def test_removing_a_shard_drains_it(fleet):
    tenants = [f"tenant {number}" for number in range(8)]
    for tenant in tenants:
        fleet.db.call("add_tags", tenant, "post:1", ["x"])
    assert fleet.tenants_on("a") and fleet.tenants_on("b")
    fleet.begin_move(min(fleet.tenants_on("a")), "b")
    written, stopping = [], threading.Event()

    def write():
        db = fleet.router.connect()
        for number in itertools.takewhile(lambda _: not stopping.is_set(), itertools.count()):
            db.call("add_tags", tenants[number % 8], f"more:{number}", ["x"])
            written.append(number)
            time.sleep(0.01)

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            fleet.db.execute("CALL tagging_proxy.remove_shard('b')")
        finally:
            stopping.set()
        writer.result()
    assert fleet.tenants_on("a") == set(tenants) and fleet.tenants_on("b") == set()
    assert sum(fleet.db.call("count_items", tenant, "x")[0][0] for tenant in tenants) == len(tenants) + len(written)
    assert fleet.db.column("SELECT shard FROM tagging_proxy.slots UNION SELECT shard FROM tagging_proxy.directory "
                           "UNION SELECT shard FROM tagging_proxy.shards") == ["a"]
    for name, refusal in ("a", errors.ObjectNotInPrerequisiteState), ("b", errors.UndefinedObject):
        with pytest.raises(refusal):
            fleet.db.execute("CALL tagging_proxy.remove_shard(%s)", [name])
    fleet.add_shard("b")
    fleet.move(tenants[0], "b")
