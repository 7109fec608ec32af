"""Our sequences and locks do not disturb the application's."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors

from database import Database
from traffic import wait_until

# Between them they make tenants, write events, and number committed events and their own.
CALLS = ["SELECT tagging.add_tags('acme', 'post:1', '{a}')", "SELECT tagging.import('incoming')",
         "SELECT tagging.read_events()", "SELECT tagging.add_tags('acme', 'post:2', '{a}'), tagging.latest_seq()",
         "SELECT tagging.rename_tag('acme', 'a', 'b')", "SELECT tagging.delete_tenant('globex')"]


@pytest.fixture
def writer(database, db, make_role):
    role = make_role()
    db.execute(f"""CREATE VIEW incoming AS SELECT 'globex' AS tenant, 'post:1' AS item, 'a' AS tag;
                   CREATE TABLE posts (id integer GENERATED ALWAYS AS IDENTITY (START 700));
                   GRANT ALL ON incoming, posts, posts_id_seq TO {role}""")
    for level in "curate", "inspect":
        db.call("grant_access", role, level)
    return database.connect(role)


def test_lastval_stays_the_applications(writer):
    for statement in CALLS:
        post = writer.value("INSERT INTO posts DEFAULT VALUES RETURNING id")
        writer.execute(statement)
        assert writer.rows("SELECT lastval(), currval('posts_id_seq')") == [(post, post)], statement


def test_lastval_stays_undefined(writer, db):
    for connection, statement in [(writer, call) for call in CALLS] + [(db, "CALL tagging.maintain()")]:
        connection.execute(statement)
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="not yet defined"):
            connection.execute("SELECT lastval()")


def test_a_sequence_stops_at_its_maximum(db):
    db.execute("SELECT setval('tagging_internal.tenant_ids', 2147483646)")
    db.call("add_tags", "last", "post:1", ["a"])
    with pytest.raises(errors.NumericValueOutOfRange, match="tenant_ids"):
        db.call("add_tags", "too many", "post:1", ["a"])
    assert db.column("SELECT id FROM tagging_internal.tenants") == [2147483647]


def test_new_tenants_come_after_the_old_ones_when_the_sequence_is_reset(db):
    for tenant in "first", "second", "third":
        db.call("add_tags", tenant, "post:1", ["a"])
        db.execute("ALTER SEQUENCE tagging_internal.tenant_ids RESTART")
    assert db.column("SELECT id FROM tagging_internal.tenants ORDER BY id") == [1, 2, 3]


def test_no_id_is_drawn_twice_across_crashes(make_cluster):
    """The server's own nextval is the witness."""
    database, item = Database(make_cluster()), 0
    for count, checkpoint in (3, False), (5, True):
        db = database.connect()
        for number in range(count):
            db.call("add_tags", "acme", str(item := item + 1), ["a"])
            if checkpoint and number == count - 3:
                db.execute("CHECKPOINT")
        database.cluster.kill()
        database.cluster.start()
        assert database.connect().rows("""SELECT count(*), nextval('tagging_internal.outbox_ids') > max(id)
                                          FROM tagging_internal.outbox""") == [(item, True)]


def test_every_lock_can_be_described(database, db):
    """The trigger stops a writer at the moment when it holds the short locks too."""
    db.execute("""
        CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END $$;
        SELECT tagging.add_tags('acme', 'post:0', '{a}')""")
    described = """SELECT objsubid, pg_describe_object(classid, objid, objsubid) FROM pg_locks
                   WHERE pid = %s AND locktype <> 'advisory' AND classid IS NOT NULL"""
    writer, seen = database.connect(), set()
    for table, statement in [("items", "SELECT tagging.add_tags('acme', 'post:1', '{a}')"),
                             ("outbox", "SELECT tagging.delete_tag('acme', 'a')"),
                             ("event_numbers", "CALL tagging.maintain()")]:
        db.execute(f"CREATE TRIGGER pause BEFORE INSERT ON tagging_internal.{table} "
                   "FOR EACH ROW EXECUTE FUNCTION pause()")
        with ThreadPoolExecutor(1) as pool, db.transaction():
            db.execute("SELECT pg_advisory_xact_lock(1)")
            writing = pool.submit(writer.execute, statement)
            wait_until(lambda: db.blockers_of(writer))
            seen |= set(db.rows(described, [writer.info.backend_pid]))
            assert db.value("SELECT count(*) FROM pg_locks WHERE pid = %s AND locktype = 'advisory'",
                            [writer.info.backend_pid]) == 1, "only the trigger's"
        writing.result()
    assert seen == {(2001, None), (2002, None), (0, "table tagging_internal.outbox"),
                    (0, "table tagging_internal.event_numbering")}
