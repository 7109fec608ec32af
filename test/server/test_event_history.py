"""When a database goes back in time, a reader's position either stays right or is refused for good."""

import pytest
from psycopg import errors

from database import Database
from manual import recipes_under
from traffic import wait_until

*_, PRINT_GRANTS, PRINT_SEQUENCES, _ = recipes_under("Logical replication", "operating/operations.md")
BEHIND = "SELECT consumer, acked_at, events_behind FROM tagging.stat_consumers"


def write(db, prefix, count):
    """Returns the new items."""
    db.execute("SELECT count(*) FROM generate_series(1, %s) n, tagging.add_tags('acme', %s || n, '{x}')",
               [count, prefix])
    return [f"{prefix}{n}" for n in range(1, count + 1)]


def read(db, after):
    return [item for item, in db.call("read_events", after, columns="item")]


def latest(db):
    return db.value("SELECT tagging.latest_seq()")


def lose_events(db):
    """Returns some of their positions: the first, one in the middle and the last."""
    before = latest(db)
    write(db, "lost", 37)
    return [seq for seq, in db.call("read_events", before, columns="seq")][::18]


def assert_refused(db, positions):
    for seq in positions:
        for call in ("read_events", seq), ("ack_events", "returning", seq):
            with pytest.raises(errors.InvalidParameterValue, match="has given no event the number"):
                db.call(*call)


def assert_goes_on(db, kept, lost):
    assert_refused(db, lost)
    new = write(db, "new", 80)
    assert read(db, kept) == new
    assert_refused(db, lost)
    db.call("ack_events", "returning", kept)
    assert read(db, latest(db) - 80) == new


@pytest.mark.parametrize("events_before", [0, 5])
def test_a_failover(make_cluster, events_before):
    database = Database(make_cluster())
    db = database.connect()
    write(db, "kept", events_before)
    kept = latest(db)
    standby = make_cluster({"primary_conninfo": ""}, standby_of=database.cluster)
    lost = lose_events(db)
    promoted = database.connect(cluster=standby)
    with pytest.raises(errors.InvalidParameterValue):
        read(promoted, lost[0])
    assert promoted.value("SELECT pg_promote()")
    assert_goes_on(promoted, kept, lost)


def test_one_physical_backup_restored_twice(make_cluster):
    """A copy of the files that is simply started has the same timeline and system identifier."""
    database = Database(make_cluster())
    cluster, db = database.cluster, database.connect()
    write(db, "kept", 5)
    kept, lost = latest(db), []
    cluster.stop()
    cluster.run_as_server("cp", "-a", "data", "backup")
    for _ in range(2):
        cluster.start()
        lost += lose_events(database.connect())
        cluster.stop()
        cluster.run_as_server("rm", "-r", "data")
        cluster.run_as_server("cp", "-a", "backup", "data")
    cluster.start()
    assert_goes_on(database.connect(), kept, lost)


def test_point_in_time_recovery(make_cluster):
    database = Database(make_cluster())
    db = database.connect()
    copy = make_cluster({"recovery_target_name": "before", "recovery_target_action": "promote"},
                        standby_of=database.cluster)
    write(db, "kept", 5)
    kept = latest(db)
    db.execute("SELECT pg_create_restore_point('before')")
    lost = lose_events(db)
    recovered = database.connect(cluster=copy)
    wait_until(lambda: not recovered.value("SELECT pg_is_in_recovery()"))
    assert_goes_on(recovered, kept, lost)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_restored_dump(database, db, make_database, in_place):
    write(db, "kept", 5)
    kept = latest(db)
    dump = database.run("pg_dump", *(["--data-only"] if in_place else []))
    lost = lose_events(db)
    if in_place:
        for table in db.column("SELECT tablename FROM pg_tables WHERE schemaname = 'tagging_internal'"):
            db.execute(f"DELETE FROM tagging_internal.{table}")
    else:
        database = make_database(extension=False)
    database.psql(dump)
    assert_goes_on(database.connect(), kept, lost)


def test_a_dump_from_before_the_first_read(database, db, make_database):
    unread = write(db, "unread", 5)
    dump = database.run("pg_dump")
    lost = lose_events(db)
    restored = make_database(extension=False)
    restored.psql(dump)
    db = restored.connect()
    new = write(db, "new", 80)
    assert read(db, 0) == unread + new
    assert_refused(db, lost)


def test_a_jump_outlasts_the_reader_that_caused_it(database, db, make_database):
    write(db, "kept", 5)
    kept, dump, lost = latest(db), database.run("pg_dump"), lose_events(db)
    restored = make_database(extension=False)
    restored.psql(dump)
    db = restored.connect()
    with db.transaction(force_rollback=True):
        write(db, "undone", 1)
        provisional = latest(db)
    assert_goes_on(db, kept, lost)
    assert len(read(db, provisional)) == 80


def test_every_position_survives_a_crash_without_synchronous_commit(make_cluster):
    database = Database(make_cluster({"synchronous_commit": "off", "wal_writer_delay": "10s"}))
    db = database.connect()
    write(db, "kept", 5)
    stored = latest(db)
    db.execute("BEGIN")
    write(db, "uncommitted", 40)
    provisional = latest(db)
    assert provisional == stored + 40
    database.cluster.kill()
    database.cluster.start()
    db = database.connect()
    new = write(db, "new", 80)
    assert read(db, stored) == read(db, provisional) == new


def test_the_positions_and_consumers_of_the_last_release_stay_good(make_released_cluster):
    database = Database(make_released_cluster())
    db = database.connect()
    db.execute("CREATE ROLE indexer LOGIN; SELECT tagging.grant_access('indexer', 'inspect', '{acme}')")
    old = write(db, "old", 5)
    database.connect("indexer").call("ack_events", "index", latest(db) - 2)
    with db.transaction():
        own = write(db, "own", 3)
        provisional = latest(db)
    database.cluster.installation.install_checkout()
    db = database.connect()
    db.execute("ALTER EXTENSION tagging UPDATE; ALTER ROLE indexer RENAME TO renamed")
    new = write(db, "new", 3)
    assert read(db, provisional) == own + new
    assert database.connect("renamed").call("read_events", consumer="index", columns="item") == [
        (item,) for item in old[3:] + own + new]


def test_monitoring_counts_events_and_writes_nothing(db):
    db.call("add_tags", "acme", "post:1", ["a", "b", "c"])
    db.call("read_events", consumer="idle")
    db.call("ack_events", "midway", 1)
    write(db, "unnumbered", 4)
    with db.transaction():
        db.execute("SET TRANSACTION READ ONLY")
        assert sorted((name, behind) for name, _, behind in db.rows(BEHIND)) == [("idle", 7), ("midway", 6)]
    assert db.value("SELECT count(*) FROM tagging_internal.event_numbers") == 1


@pytest.mark.parametrize("sets_sequences", [True, False])
def test_a_logical_subscriber(make_cluster, sets_sequences):
    source = Database(make_cluster({"wal_level": "logical"}))
    target = Database(make_cluster({"wal_retrieve_retry_interval": "50ms", "max_sync_workers_per_subscription": "3"}))
    db, copy = source.connect(), target.connect()
    for connection in db, copy:
        connection.execute("CREATE ROLE indexer LOGIN; CREATE ROLE leaver LOGIN")
    db.call("grant_access", "indexer", "inspect", ["acme"])
    db.call("grant_access", "leaver", "read")
    numbered = write(db, "numbered", 3)
    source.connect("indexer").call("ack_events", "index", latest(db))
    db.execute("CREATE PUBLICATION tagging FOR TABLES IN SCHEMA tagging_internal")
    copy.execute(f"CREATE SUBSCRIPTION tagging CONNECTION '{source.cluster.dsn(source.name)}' PUBLICATION tagging")
    wait_until(lambda: copy.value("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel"))
    target.psql("\n".join(db.column(PRINT_GRANTS)))
    assert target.connect("leaver").call("count_items", "acme", "x") == [(3,)]

    later = write(db, "later", 2)
    wait_until(lambda: copy.call("count_items", "acme", "x") == [(5,)])
    indexer = target.connect("indexer")
    assert latest(indexer) == 3 and [behind for *_, behind in copy.rows(BEHIND)] == [2]
    assert [item for item, in indexer.call("read_events", consumer="new", columns="item")] == numbered
    for statement in ("SELECT tagging.ack_events('index', 3)", "SELECT tagging.drop_consumer('index')",
                      "CALL tagging.maintain()", "SELECT tagging.add_tags('acme', 'post:1', '{x}')"):
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="logical subscriber"):
            copy.execute(statement)

    kept = latest(db)
    wait_until(lambda: latest(copy) == kept)
    assert read(copy, 0) == numbered + later
    assert copy.column("SELECT consumer FROM tagging.consumers") == ["index"]
    db.call("revoke_access", "leaver")
    target.psql("\n".join(db.column(PRINT_GRANTS) + (db.column(PRINT_SEQUENCES) if sets_sequences else [])))
    copy.execute("DROP SUBSCRIPTION tagging")
    assert copy.call("list_access") == db.call("list_access")
    assert_goes_on(copy, kept, lose_events(db))
    assert len(indexer.call("read_events", consumer="index")) == 82
