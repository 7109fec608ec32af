"""Dumps, standbys and logical replicas hold everything, and can be written to afterwards."""

from contextlib import suppress

import psycopg
import pytest

from database import Database
from manual import recipes_under
from traffic import ROUNDS, Traffic, wait_until

COLUMN = """
    CREATE TABLE posts AS SELECT n, format('Node.js, r&b, topic %s', n % 50)::tagging.tagset AS tags,
                                 '"r&b" & !topic 1*'::tagging.tagquery AS query, 'C++'::tagging.tag AS tag
                          FROM generate_series(1, 500) n;
    CREATE INDEX ON posts USING gin (tags tagging.tagset_ops (pairs = true))"""


def events_in(db):
    return db.call("read_events", 0, for_tenant="tiny", max_rows=None, columns="seq, at, kind, item, tag")


def assert_takes_over(traffic, earlier_events):
    """The copy is whole, takes new tenants and writes, and goes on with the events where the original stopped."""
    session = traffic.session()
    traffic.assert_intact(session)
    assert earlier_events and events_in(session.db)[:len(earlier_events)] == earlier_events
    latest = session.db.value("SELECT tagging.latest_seq()")
    session.call("add_tags", "newcomer", "post:1", ["a"])
    assert session.call("read_events", latest, columns="tenant, item") == [("newcomer", "post:1")]
    traffic.write(20, session)
    traffic.assert_intact(session)


@pytest.mark.parametrize("form, by_owner", [("plain", False), ("custom", True)])
def test_a_dump_taken_under_load_restores(database, db, make_database, make_role, tmp_path, form, by_owner):
    owner, reader, dump = make_role(), make_role(), str(tmp_path / "dump")
    db.execute(f"ALTER DATABASE {database.name} OWNER TO {owner}")
    traffic = Traffic(database)
    db.execute(f"{COLUMN}; GRANT USAGE ON SCHEMA oracle TO {owner};"
               f" GRANT SELECT ON ALL TABLES IN SCHEMA oracle, public TO {owner};"
               f" GRANT SELECT ON ALL SEQUENCES IN SCHEMA oracle, public TO {owner}")
    db.call("grant_access", reader, "read", ["bulk"])
    with traffic.running():
        traffic.wait_for_commits(40)
        wait_until(lambda: events_in(db))
        acknowledged, events = list(traffic.acknowledged), events_in(db)
        db.call("ack_events", "indexer", events[0][0])
        database.run("pg_dump", "--format", form, "--file", dump, *(["--username", owner] if by_owner else []))

    copy = make_database(extension=False)
    if form == "plain":
        copy.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "--file", dump)
    else:
        copy.run("pg_restore", "-j4", "--exit-on-error", "--dbname", copy.name, dump)
    for query in ("SELECT p::text FROM posts p WHERE tags @> 'nodejs, topic 7' ORDER BY n",
                  "SELECT * FROM tagging.list_access()", "SELECT * FROM tagging.consumers"):
        assert copy.connect().rows(query) == db.rows(query) != []
    assert copy.connect(reader).call("count_items", "bulk", "batches") > [(0,)]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        copy.connect(reader).call("count_items", "tiny", "*")
    traffic.database, traffic.acknowledged = copy, acknowledged
    assert_takes_over(traffic, events)


# The options of pg_dump, what the target needs first, and whether the grants and the user's table come along.
PARTIAL_DUMPS = [
    ("--schema=tagging --extension=tagging", "", True, False),
    ("--schema=app --schema=tagging --extension=tagging", "", True, True),
    ("--schema=public --schema=tagging --extension=tagging", "DROP SCHEMA public", True, False),
    ("--table=app.posts --extension=tagging", "CREATE SCHEMA app; CREATE SCHEMA tagging", True, True),
    ("--clean --if-exists", "CREATE EXTENSION tagging; SELECT tagging.add_tags('gone', 'i', '{a}')", True, True),
    ("--no-privileges --exclude-table-data=tagging_internal.tenant_lists", "", False, True),
]


def test_partial_dumps_restore(database, db, make_database, make_role):
    db.execute(f"CREATE SCHEMA app; SET search_path = app; {COLUMN}")
    db.call("add_tags", "tiny", "post:1", ["a"])
    db.call("grant_access", make_role(), "read", ["tiny"])
    db.call("grant_access", make_role(), "write")
    events = events_in(db)
    for options, first, has_grants, has_posts in PARTIAL_DUMPS:
        target = make_database(extension=False)
        target.psql(f"{first};\n{database.run('pg_dump', *options.split())}")
        copy = target.connect()
        assert copy.rows("TABLE tagging.taggings") == db.rows("TABLE tagging.taggings"), options
        assert copy.call("list_access") == (db.call("list_access") if has_grants else []), options
        assert copy.value("SELECT to_regclass('app.posts') IS NOT NULL") == has_posts, options
        copy.call("add_tags", "newcomer", "post:1", ["a"])
        assert events_in(copy) == events and copy.call("verify") == [], options


def test_reads_during_a_restore_leave_no_trace(database, db):
    """The tables come one by one, in any order."""
    db.execute("""SELECT tagging.add_tags('acme', 'post:' || n, ARRAY['tag ' || n % 3]) FROM generate_series(1, 90) n;
                  SELECT tagging.merge_tags('acme', 'tag 1', 'tag 2')""")
    db.call("add_tags", "acme", "post:0", ["tag 2"])
    tables = ["tenants", "folds", "postings", "log", "items", "tags", "names"]
    for table in tables:
        db.execute(f"CREATE TABLE {table} AS TABLE tagging_internal.{table}")
    for last in tables:
        db.execute("DROP EXTENSION tagging; CREATE EXTENSION tagging")
        reader = database.connect()
        for table in sorted(tables, key=lambda table: table == last):
            for query in ("*", "tag*", "tag 2") if table == last else ():
                with suppress(psycopg.errors.DataCorrupted):
                    reader.call("count_items", "acme", query)
            db.execute(f"INSERT INTO tagging_internal.{table} TABLE {table}")
        assert [reader.call("count_items", "acme", query) for query in ("*", "tag*", "tag 2")] == [
            [(91,)], [(91,)], [(61,)]], last
        assert reader.call("verify") == []


def test_a_standby_reads_during_writes_and_writes_after_promotion(make_cluster):
    primary = make_cluster()
    traffic = Traffic(Database(primary))
    standby = make_cluster({"hot_standby_feedback": "on", "max_standby_streaming_delay": "-1"}, standby_of=primary)
    db = traffic.database.connect()
    readers = [traffic.session(cache, standby) for cache in ({}, {"tagging.cache_size": "64kB"})]
    with traffic.running(readers=readers):
        traffic.wait_for_commits(100 * ROUNDS)
        wait_until(lambda: events_in(db))
        db.execute("VACUUM")
        # More subtransactions than a snapshot lists, which a standby keeps track of in another way.
        with db.transaction():
            for number in range(80):
                with db.transaction():
                    db.call("add_tags", "nested", f"post:{number}", ["a"])
            traffic.wait_for_commits(50 * ROUNDS)
    events, written = events_in(db), db.value("SELECT pg_current_wal_insert_lsn()")
    db.execute("CHECKPOINT")
    wait_until(lambda: readers[0].db.value("SELECT pg_last_wal_replay_lsn() >= %s", [written]))
    assert events_in(readers[0].db) == events
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        readers[0].call("add_tags", "nested", "post:1", ["b"])

    db.execute("BEGIN; SELECT write_batch(60); CHECKPOINT")
    primary.kill()
    assert readers[0].db.value("SELECT pg_promote()")
    traffic.database.cluster = standby
    assert_takes_over(traffic, events)
    for reader in readers:
        traffic.write(8, reader)
        traffic.assert_intact(reader)


def test_logical_replication_by_the_manual(make_cluster):
    publish, subscribe, is_synchronized, print_grants, print_sequences, finish = recipes_under(
        "Logical replication", "operating/operations.md")
    source = Database(make_cluster({"wal_level": "logical"}))
    traffic, db = Traffic(source), source.connect()
    subscriber = make_cluster({"wal_retrieve_retry_interval": "50ms", "max_sync_workers_per_subscription": "3"})
    target = Database(subscriber, extension=False)
    copy = target.connect()
    copy.execute("CREATE ROLE reader LOGIN")
    db.execute("CREATE ROLE reader LOGIN")
    db.call("grant_access", "reader", "read", ["bulk"])
    with traffic.running():
        traffic.wait_for_commits(30)
        wait_until(lambda: events_in(db))
        source.psql(publish)
        target.psql(subscribe.replace("host=old dbname=app", source.cluster.dsn(source.name)))
        wait_until(lambda: copy.value(is_synchronized))
        traffic.wait_for_commits(30)
        assert copy.call("verify") == []
    events = events_in(db)
    db.call("add_tags", "last", "post:1", ["a"])
    wait_until(lambda: copy.call("count_items", "last", "a") == [(1,)])
    target.psql("\n".join([*db.column(print_grants), *db.column(print_sequences), finish]))

    # The oracle's tables have no keys to replicate by.
    target.psql(source.run("pg_dump", "--schema=oracle"))
    target.psql(source.run("pg_dump", "--table=public.*") + db.value(
        "SELECT pg_get_functiondef('write_batch'::regproc)"))
    assert target.connect("reader").call("count_items", "bulk", "batches") > [(0,)]
    traffic.database = target
    assert_takes_over(traffic, events)
