"""A call that needs its tenant alone, beside writers that are idle or never stop."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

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


@pytest.mark.parametrize("kind", IDLE)
def test_nobody_queues_behind_a_call_that_waits(database, db, kind):
    idle, sweeper, writer = database.connect(), database.connect(), database.connect(settings=IMPATIENT)
    for call in WITH_WORK:
        idle.execute("BEGIN;" + IDLE[kind])
        with ThreadPoolExecutor(1) as pool:
            sweep = pool.submit(sweeper.execute, f"BEGIN; SELECT tagging.{call}; ROLLBACK")
            try:
                wait_until(lambda: db.blockers_of(sweeper))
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


@contextmanager
def overlapping_writes(database, db, seconds):
    """Until the block ends, some write is always open for more than half of that time yet."""
    stopping = threading.Event()

    def write(number):
        connection = database.connect()
        stopping.wait(seconds * number / 4)
        while not stopping.is_set():
            with connection.transaction():
                connection.call("add_tags", "t", f"busy:{number}", ["b"], scope="green")
                stopping.wait(seconds)

    with ThreadPoolExecutor(4) as pool:
        writers = pool.map(write, range(4))
        try:
            wait_until(lambda: db.value("SELECT open_writes FROM tagging.stat_tenants") == 4)
            yield
        finally:
            stopping.set()
        list(writers)


@pytest.mark.parametrize("seconds", [0.05, 0.6])
def test_writers_that_always_overlap_let_a_sweep_in(database, db, seconds):
    with overlapping_writes(database, db, seconds):
        assert database.connect(settings={"lock_timeout": "30s"}).call("delete_scope", "t", "red") == [(1,)]


def test_a_sweep_gives_up_on_writes_that_outlast_the_pause(database, db):
    caller, relay = database.connect(settings={"tagging.max_pause": "20ms"}), [database.connect() for _ in "ab"]
    relay[0].execute("BEGIN;" + WRITE)
    with ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(caller.call, "delete_scope", "t", "red")
        for number in range(10):
            wait_until(lambda: sweep.done() or relay[0].info.backend_pid in db.blockers_of(caller))
            relay[1].execute(f"BEGIN; SELECT tagging.add_tags('t', 'busy:{number}', '{{b}}', scope => '')")
            relay[0].execute("COMMIT")
            relay.reverse()
        relay[0].execute("COMMIT")
        with pytest.raises(errors.LockNotAvailable, match="raise tagging.max_pause"):
            sweep.result()


@pytest.mark.parametrize("call", ["import_vocabulary('words')", "drop_field(NULL, 'score')"])
def test_a_call_on_many_tenants_holds_none_while_it_waits(database, db, call):
    db.execute("CREATE TABLE words AS SELECT unnest('{s,t}'::text[]) AS tenant, 'word' AS tag")
    for tenant in "st":
        db.call("define_field", tenant, "score", "bigint")
    idle, sweeper = database.connect(), database.connect()
    idle.execute("BEGIN;" + WRITE)
    with ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(sweeper.execute, f"SELECT tagging.{call}")
        try:
            wait_until(lambda: db.blockers_of(sweeper))
            database.connect(settings=IMPATIENT).call("add_tags", "s", "post:1", ["a"])
        finally:
            idle.execute("ROLLBACK")
        sweep.result()
