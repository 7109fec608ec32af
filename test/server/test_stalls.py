"""A call that needs its tenant alone, beside writers that are idle or never stop."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors

from traffic import wait_until

IMPATIENT = {"lock_timeout": "5s"}

WITH_WORK = ["forget_actor('t', 'ann')", "move_scope('t', 'red', 'blue')", "delete_scope('t', 'red')",
             "block_tags('t', '{junk}')", "delete_tag('t', 'a')", "rebuild('t')"]
WITHOUT_WORK = ["forget_actor('t', 'nobody')", "move_scope('t', 'empty', 'red')", "move_scope('t', 'red', 'red')",
                "delete_scope('t', 'empty')", "block_tags('t', '{SPAM}')", "block_tags('t', '{}')",
                "set_allowlist('t', 'ticket', '{B, a}')", "drop_allowlist('t', 'post')", "define_group('t', 'p:')",
                "drop_group('t', 'q:')", "drop_field('t', 'none')", "retag('t', 'unused', '{c}', scopes => '{*}')"]

# Past 32 tenants a transaction holds them by their rows.
WRITE_MANY = "SELECT count(*) FROM generate_series(1, 40) n, tagging.add_tags(n::text, 'post:1', '{a}');"
WRITE = "SELECT tagging.add_tags('t', 'post:idle', '{b}', scope => 'green');"
IDLE = {"open": WRITE, "by row": WRITE_MANY + WRITE, "prepared": WRITE + "PREPARE TRANSACTION 'idle'"}


@pytest.fixture(autouse=True)
def filled(db):
    db.call("add_tags", "t", "post:1", ["a", "b"], actor="ann", scope="red")
    db.call("block_tags", "t", ["spam"])
    db.call("set_allowlist", "t", "ticket", ["a", "b"])
    db.call("define_group", "t", "p:")
    yield
    assert db.call("verify") == []


def is_blocked(db, connection):
    return db.value("SELECT pg_blocking_pids(%s) <> '{}'", [connection.info.backend_pid])


@pytest.mark.parametrize("kind", IDLE)
def test_nobody_queues_behind_a_call_that_waits(database, db, kind):
    idle, sweeper, writer = database.connect(), database.connect(), database.connect(settings=IMPATIENT)
    for call in WITH_WORK:
        idle.execute("BEGIN;" + IDLE[kind])
        with ThreadPoolExecutor(1) as pool:
            sweep = pool.submit(sweeper.execute, f"BEGIN; SELECT tagging.{call}; ROLLBACK")
            try:
                wait_until(lambda: is_blocked(db, sweeper))
                writer.call("add_tags", "t", f"post:{call}", ["b"], scope="red")
                writer.call("upsert_tag", "t", "b", description=call)
                assert not sweep.done()
            finally:
                idle.execute("ROLLBACK PREPARED 'idle'" if kind == "prepared" else "ROLLBACK")
            sweep.result()


def test_a_call_with_nothing_to_do_does_not_wait(database, db):
    idle, caller = database.connect(), database.connect(settings={"lock_timeout": "100ms"})
    events = db.call("latest_seq")
    idle.execute("BEGIN; SELECT tagging.add_tags('new', 'post:1', '{a}');" + WRITE)
    for call in *WITHOUT_WORK, "delete_scope('new', 'red')":
        caller.execute(f"SELECT tagging.{call}")
    for function in "delete_tag", "split_tag":
        with pytest.raises(errors.UndefinedObject):
            caller.call(function, "t", "unused")
    for call in WITH_WORK:
        with pytest.raises(errors.LockNotAvailable):
            caller.execute(f"SELECT tagging.{call}")
    idle.execute("ROLLBACK")
    assert db.call("latest_seq") == events


@pytest.mark.parametrize("trace", ["event", "log", "tag", "flag"])
def test_any_trace_of_an_actor_is_work(database, db, trace):
    if trace == "flag":
        db.call("flag_tag", "t", "a", "bob")
    elif trace == "tag":
        db.call("upsert_tag", "t", "new", actor="bob")
    elif trace == "log":
        db.call("add_tags", "t", "post:1", ["a"], actor="bob")
        db.call("remove_tags", "t", "post:1", ["a"])
    else:
        db.call("remove_tags", "t", "post:1", ["a"], actor="bob")
    if trace != "event":
        db.execute("DELETE FROM tagging_internal.outbox")
    idle, caller = database.connect(), database.connect(settings={"lock_timeout": "20ms"})
    idle.execute("BEGIN;" + WRITE)
    with pytest.raises(errors.LockNotAvailable):
        caller.call("forget_actor", "t", "bob")
    idle.execute("ROLLBACK")
    caller.call("forget_actor", "t", "bob")
    idle.execute("BEGIN;" + WRITE)
    assert caller.call("forget_actor", "t", "bob") == [(0,)]
    idle.execute("ROLLBACK")


def test_an_old_snapshot_does_not_hide_work(database, db):
    late = database.connect()
    late.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.call("add_tags", "t", "post:2", ["a"], scope="new")
    with pytest.raises(errors.SerializationFailure):
        late.call("delete_scope", "t", "new")


def test_writers_that_always_overlap_let_a_sweep_in(database, db):
    stopping = threading.Event()

    def write(number):
        connection = database.connect()
        while not stopping.is_set():
            with connection.transaction():
                connection.call("add_tags", "t", f"post:{number}", ["b"], scope="green")
                time.sleep(0.03 + 0.007 * number)

    with ThreadPoolExecutor(4) as pool:
        writers = pool.map(write, range(2, 6))
        try:
            wait_until(lambda: db.call("count_items", "t", "b", scopes=["green"]) == [(4,)])
            assert database.connect(settings={"lock_timeout": "30s"}).call("delete_scope", "t", "red") == [(1,)]
        finally:
            stopping.set()
        list(writers)
