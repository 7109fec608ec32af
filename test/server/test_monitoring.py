"""The views for pg_monitor."""

import pytest
from psycopg import errors

from database import Connection, Database
from traffic import wait_until

HELD_BACK = "SELECT open_writes, held_back_by, held_back_pid, held_back_name FROM tagging.stat_tenants"


@pytest.fixture
def monitor(database, db, make_role):
    role = make_role()
    db.execute(f"GRANT pg_monitor TO {role}")
    db.call("add_tags", "t", "secret:0", ["secret"], actor="secret")
    return database.connect(user=role)


def write_until_compacted(db):
    for number in range(20):
        db.call("add_tags", "t", f"secret:{number}", [f"secret {number}"])


def test_sizes_and_backlog_without_names(db, monitor):
    db.call("add_tags", "u", "secret:1", ["a", "b", "c", "d"])
    db.call("merge_tags", "u", "a", "b")
    db.call("delete_tag", "u", "c")
    sizes = "SELECT data_bytes, index_bytes FROM tagging.stat_tenants WHERE tenant = 't'"
    [before] = monitor.rows(sizes)
    assert monitor.rows("SELECT log_entries, compact_after FROM tagging.stat_tenants WHERE tenant = 't'") == [(1, 16)]
    write_until_compacted(db)
    assert monitor.rows("SELECT tenant, presence, items, tags FROM tagging.stat_tenants ORDER BY 1") == [
        ("t", "here", 20, 21), ("u", "here", 1, 2)]
    assert monitor.value("SELECT log_entries FROM tagging.stat_tenants WHERE tenant = 't'") == 5
    assert all(0 < old < new for old, new in zip(before, monitor.rows(sizes)[0]))
    assert "secret" not in str(monitor.rows("TABLE tagging.stat_tenants"))
    assert "SubPlan" not in str(monitor.rows("EXPLAIN SELECT log_entries FROM tagging.stat_tenants"))
    with pytest.raises(errors.InsufficientPrivilege):
        monitor.execute("TABLE tagging.tags")


def test_what_holds_back_compactions(database, db, monitor):
    other = database.connect()
    pid = other.info.backend_pid
    assert monitor.rows(HELD_BACK) == [(0, None, None, None)]
    other.execute("BEGIN; SELECT tagging.add_tags('t', 'open', '{secret}')")
    assert monitor.rows(HELD_BACK) == [(1, "open write", pid, None)]
    other.call("rebuild", "t")
    assert monitor.rows(HELD_BACK) == [(1, "sweep", pid, None)]
    other.execute("PREPARE TRANSACTION 'forgotten'")
    held = monitor.rows(HELD_BACK)
    other.execute("ROLLBACK PREPARED 'forgotten'")
    assert held == [(1, "sweep", None, "forgotten")]
    other.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    assert monitor.rows(HELD_BACK) == [(0, None, None, None)]
    write_until_compacted(db)
    assert monitor.rows(HELD_BACK) == [(0, "old snapshot", pid, None)]
    with db.transaction():
        db.call("add_tags", "t", "later", ["secret"])
        assert monitor.rows(HELD_BACK) == [(1, "old snapshot", pid, None)]
    other.execute("COMMIT")
    assert monitor.rows(HELD_BACK) == [(0, None, None, None)]


def test_a_standbys_feedback_shows(make_cluster):
    primary = make_cluster()
    db = Database(primary).connect()
    db.call("add_tags", "t", "secret:0", ["secret"])
    standby = make_cluster({"hot_standby_feedback": "on", "wal_receiver_status_interval": "1s"}, standby_of=primary)
    reader = Connection.connect(standby.dsn(db.info.dbname), autocommit=True)
    with reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        assert reader.value("SELECT items FROM tagging.stat_tenants") == 1
        write_until_compacted(db)
        wait_until(lambda: db.rows(HELD_BACK)[0][1] == "standby")
    db.close()


def test_the_lag_of_consumers(db, monitor):
    db.call("add_tags", "u", "secret:1", ["a", "b", "c"])
    events = db.call("read_events", consumer="new", columns="seq, at")
    db.call("ack_events", "part way", events[-2][0])
    db.call("ack_events", "done", events[-1][0])
    lag = "SELECT consumer, events_behind, oldest_event_at FROM tagging.stat_consumers ORDER BY 1"
    assert monitor.rows(lag) == [("done", 0, None), ("new", len(events), events[0][1]), ("part way", 1, events[-1][1])]
    db.call("remove_tags", "u", "secret:1", ["a", "b"])
    assert [behind for _, behind, _ in monitor.rows(lag)] == [2, len(events) + 2, 3]


def test_a_connections_cache(database, db, monitor):
    reader = database.connect()
    use = "SELECT tenants, bytes > 0, reads, hits, hit_rate, evictions > 0 FROM tagging.stat_cache"
    assert reader.rows(use) == [(0, False, 0, 0, None, False)]
    for number in range(4):
        reader.call("count_items", "t", "*")
        db.call("add_tags", "t", f"secret:{number // 2}", ["secret"])
    assert reader.rows(use) == [(1, True, 4, 3, 0.75, False)]
    reader.execute("SET tagging.cache_size = 0")
    for _ in range(2):
        reader.call("count_items", "t", "*")
    assert reader.rows(use) == [(0, False, 6, 4, 4 / 6, True)]
    assert monitor.value("SELECT reads FROM tagging.stat_cache") == 0
