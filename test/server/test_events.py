"""Delivery of events: order, consumers, retention, and transactions that stay open or roll back."""

import psycopg
import pytest
from psycopg import errors

from database import Database

# The holder never lets go in these tests, so any wait ends in this timeout. It is long enough for a busy machine.
IMPATIENT = {"lock_timeout": "20s"}


def write(db, item, tenant="acme", tags=("x",), **named):
    db.call("add_tags", tenant, item, list(tags), **named)


def items(db, **named):
    return [item for item, in db.call("read_events", columns="item", **named)]


def seqs(db, **named):
    return [seq for seq, in db.call("read_events", columns="seq", **named)]


def prune(db):
    db.execute("SELECT tagging.configure_events(retention => '0')")
    db.execute("CALL tagging.maintain()")


def test_an_event_describes_its_tagging(db):
    write(db, "post:1", tags=['Say "Hi"'], scope="red", actor="ann", source="ml_model", confidences=[0.95])
    [(added_at, created_at)] = db.rows("SELECT to_json(added_at), to_json(item_created_at) FROM tagging.taggings")
    db.execute("SET TimeZone = 'Asia/Tokyo'")
    assert db.call("read_events", columns="tenant, kind, item, tag, actor, detail") == [(
        "acme", "tag_added", "post:1", "say-hi", "ann",
        {"tag_id": 1, "name": 'Say "Hi"', "scope": "red", "restricted": False, "source": "ml_model", "state": "active",
         "added_by": "ann", "added_at": added_at, "confidence": 0.95, "item_created_at": created_at})]


def test_events_give_the_time_of_every_item(db):
    db.execute("""
        SELECT tagging.add_tags('t', 'a', '{x,y}', actor => 'ann'), tagging.add_tags('t', 'a', '{z}'),
               tagging.set_fields('t', 'b', '{}'), tagging.set_fields('t', 'c', '{"created_at": "2001-01-01"}'),
               tagging.set_fields('t', 'b', '{"created_at": "2002-01-01"}');
        CREATE TABLE incoming AS SELECT 't' AS tenant, 'd' AS item, 'x' AS tag, date '2003-01-01' AS item_created_at;
        SELECT tagging.import('incoming');
        CREATE TABLE posts (id integer PRIMARY KEY, made date, labels text[]);
        INSERT INTO posts SELECT n, date '2004-01-01' + n, '{x}' FROM generate_series(1, 20) n;
        SELECT tagging.track('posts', 't', created_column => 'made', tags_column => 'labels');
        INSERT INTO posts VALUES (30, '3000-01-01', '{x}'), (31, '1900-01-01', NULL);
        SELECT tagging.forget_actor('t', 'ann')""")
    times = db.rows("""
        SELECT item, coalesce(detail ->> 'item_created_at', detail #>> '{fields,created_at}')::timestamptz
        FROM tagging.read_events() ORDER BY seq""")
    assert {item: time for item, time in times if time} == dict(db.rows("SELECT item, created_at FROM tagging.items"))


@pytest.mark.parametrize("for_tenant", [None, "b"])
@pytest.mark.parametrize("page", [1, 7, 1000])
def test_pages_split_rows_and_batches(db, page, for_tenant):
    count = 6000 if page == 1000 else 30
    db.execute("""SELECT count(*) FROM generate_series(1, %s) n,
                  tagging.add_tags(chr(97 + n %% 3), n::text, '{x,y,z}')""", [count])
    found, after = [], 0
    while rows := db.call("read_events", after=after, max_rows=page, for_tenant=for_tenant, columns="seq, item, tag"):
        assert len(rows) <= page
        found += [row[1:] for row in rows]
        after = rows[-1][0]
    assert found == [(str(n), tag) for n in range(1, count + 1) if not for_tenant or n % 3 == 1 for tag in "xyz"]


def test_a_slow_commit_is_neither_waited_for_nor_skipped(database, db):
    write(db, "first")
    slow, reader = database.connect(), database.connect(settings=IMPATIENT)
    with slow.transaction():
        write(slow, "slow")
        for item in "second", "third":
            write(db, item)
            assert items(reader)[-1] == item
        after = seqs(reader)[-1]
    assert items(reader, after=after) == ["slow"]


def test_a_prepared_transaction_is_delivered_once_committed(database, db):
    write(db, "first")
    db.execute("BEGIN; SELECT tagging.add_tags('acme', 'prepared', '{x}'); PREPARE TRANSACTION 'events'")
    write(db, "second")
    assert items(db) == ["first", "second"]
    db.execute("COMMIT PREPARED 'events'")
    assert items(db) == ["first", "second", "prepared"]


def test_the_gaps_of_rollbacks_are_forgotten(db):
    for number in range(20):
        with db.transaction(force_rollback=number % 2 == 0):
            write(db, str(number))
    for item in "later", "last":
        write(db, item)
        assert len(items(db)) > 10
    assert db.value("SELECT length(unnumbered) FROM tagging_internal.event_numbering") <= 12, "one endless range"


@pytest.mark.parametrize("mode", ["", "ISOLATION LEVEL REPEATABLE READ", "READ ONLY"])
def test_an_open_reader_holds_up_nobody_and_its_numbers_last(database, db, mode):
    write(db, "first")
    lingering, other = database.connect(), database.connect(settings=IMPATIENT)
    lingering.execute(f"BEGIN {mode}")
    [seq] = seqs(lingering, consumer="lingering")
    write(db, "second")
    assert items(other, consumer="other") == items(other, consumer="lingering") == ["first", "second"]
    assert items(lingering, after=seq) == ["second"]
    lingering.execute("ROLLBACK")
    assert seqs(other)[0] == seq


def test_a_transaction_reads_its_own_events_and_holds_up_nobody(database, db):
    other = database.connect(settings=IMPATIENT)
    write(other, "before")
    with db.transaction():
        write(db, "own")
        assert items(db) == ["before", "own"]
        after = seqs(db)[-1]
        write(other, "meanwhile")
        assert items(other) == ["before", "meanwhile"]
        assert items(db, after=after) == ["meanwhile"]
    assert items(other) == ["before", "meanwhile", "own"]


def test_a_server_with_no_workers_still_delivers(make_cluster):
    db = Database(make_cluster({"max_worker_processes": "0"})).connect()
    write(db, "first")
    with db.transaction(force_rollback=True):
        [after] = seqs(db)
    write(db, "second")
    assert items(db, after=after) == ["first", "second"]


def test_a_standby_shows_the_events_that_are_numbered(make_cluster):
    database = Database(make_cluster())
    db = database.connect()
    write(db, "numbered")
    db.execute("CALL tagging.maintain()")
    write(db, "unnumbered")
    standby = database.connect(cluster=make_cluster(standby_of=database.cluster))
    assert items(standby, consumer="new") == ["numbered"]


def test_a_consumer_gets_events_until_it_acknowledges_them(db):
    for item in "abc":
        write(db, item)
    first, second, _ = seqs(db, consumer="index")
    assert db.rows("SELECT consumer, acked_seq FROM tagging.consumers") == [("index", None)]
    db.call("ack_events", "index", second)
    db.call("ack_events", "index", first)
    assert items(db, consumer="index") == items(db, consumer="index") == ["c"]
    assert items(db, consumer="index", after=first) == ["b", "c"]
    assert items(db, consumer="cache") == ["a", "b", "c"]
    assert [db.call("drop_consumer", "index") for _ in range(2)] == [[(True,)], [(False,)]]
    assert db.column("SELECT consumer FROM tagging.consumers") == ["cache"]


def test_latest_seq_skips_the_past(db):
    write(db, "past")
    after = db.value("SELECT tagging.latest_seq()")
    write(db, "future")
    assert items(db, after=after) == ["future"]


def test_pruning_waits_for_retention_and_for_every_consumer(db):
    for item in "abc":
        write(db, item)
    db.execute("CALL tagging.maintain()")
    first, second, third = seqs(db, consumer="idle")
    db.call("ack_events", "quick", second)
    prune(db)
    assert items(db) == ["a", "b", "c"]

    db.call("drop_consumer", "idle")
    prune(db)
    assert items(db) == items(db, after=second) == items(db, consumer="quick") == ["c"]
    for after in 0, first:
        with pytest.raises(errors.InvalidParameterValue, match="pruned"):
            items(db, after=after)

    db.call("ack_events", "quick", third)
    prune(db)
    assert db.value("SELECT (SELECT count(*) FROM tagging_internal.outbox) + count(*) "
                    "FROM tagging_internal.event_numbers") == 0
    write(db, "d")
    assert items(db, after=third) == ["d"]


def test_pruning_goes_on_past_one_batch_with_no_reader(db):
    db.execute("SELECT count(*) FROM generate_series(1, 11000) n, tagging.add_tags('acme', n::text, '{x}')")
    prune(db)
    assert db.value("SELECT count(*) FROM tagging_internal.outbox") == 0


def test_maintain_folds_a_log_that_writers_left(database, db):
    write(db, "first")
    with database.connect().transaction() as folding:
        folding.connection.execute("SELECT FROM tagging_internal.folds FOR UPDATE")
        for number in range(100):
            write(db, str(number))
    assert db.value("SELECT tagging_internal.tenants_with_long_logs()") == ["acme"]
    db.execute("CALL tagging.maintain()")
    assert db.value("SELECT tagging_internal.tenants_with_long_logs()") == []
    assert db.call("count_items", "acme", "x") == [(101,)] and db.call("verify") == []


def test_maintain_drops_the_tallies_of_idle_actors(db):
    db.call("configure", "acme", rate_limit=10)
    write(db, "old", actor="idle")
    db.execute("UPDATE tagging_internal.tallies SET opened_at = opened_at - interval '25 hours'")
    write(db, "new", actor="busy")
    db.execute("CALL tagging.maintain()")
    assert db.column("SELECT actor FROM tagging_internal.tallies") == ["busy"]


@pytest.mark.parametrize("statement, state", [
    ("read_events(after => 2)", "22023"), ("read_events(after => -1)", "22023"), ("ack_events('c', 2)", "22023"),
    ("read_events(max_rows => -1)", "22023"), ("ack_events('c', NULL)", "22004"), ("drop_consumer(NULL)", "22004"),
    ("read_events(consumer => repeat('c', 256))", "22001"), ("configure_events('-1 day')", "22023")])
def test_bad_arguments(db, statement, state):
    write(db, "only")
    assert seqs(db) == [1]
    with pytest.raises(psycopg.Error) as refusal:
        db.execute(f"SELECT tagging.{statement}")
    assert refusal.value.sqlstate == state


def test_an_inspector_of_one_tenant_reaches_only_its_events_and_its_own_consumers(database, db, make_role):
    role = make_role()
    db.call("grant_access", role, "inspect", ["acme"])
    for tenant in "globex", "acme", "globex":
        write(db, tenant, tenant=tenant)
    last = seqs(db, consumer="central")[-1]

    inspector = database.connect(user=role)
    assert items(inspector, consumer="own", max_rows=1) == items(inspector) == ["acme"]
    assert inspector.column("SELECT consumer FROM tagging.consumers") == ["own"]
    for statement in ("SELECT tagging.read_events(for_tenant => 'globex')", "SELECT tagging.drop_consumer('central')",
                      f"SELECT tagging.ack_events('central', {last})", "CALL tagging.maintain()",
                      "SELECT tagging.configure_events('0')"):
        with pytest.raises(errors.InsufficientPrivilege):
            inspector.execute(statement)


def test_a_consumer_follows_its_role_and_not_the_name(database, db, make_role):
    role, successor = make_role(), make_role()
    db.call("grant_access", role, "inspect", ["acme"])
    write(db, "only")
    [seq] = seqs(database.connect(user=role), consumer="own")

    db.execute(f"ALTER ROLE {role} RENAME TO renamed_{role}")
    renamed = database.connect(user=f"renamed_{role}")
    assert renamed.rows("SELECT consumer, owner FROM tagging.consumers") == [("own", f"renamed_{role}")]
    db.execute(f"DROP OWNED BY renamed_{role}; DROP ROLE renamed_{role}; ALTER ROLE {successor} RENAME TO {role}")
    db.call("grant_access", role, "inspect", ["globex"])
    namesake = database.connect(user=role)
    assert namesake.rows("TABLE tagging.consumers") == []
    for call in ("ack_events", "own", seq), ("drop_consumer", "own"), ("read_events", None, "own"):
        with pytest.raises(errors.InsufficientPrivilege):
            namesake.call(*call)


def test_the_owner_of_the_database_can_maintain_it(database, db, make_role):
    role = make_role()
    db.execute(f"ALTER DATABASE {database.name} OWNER TO {role}")
    owner = database.connect(user=role)
    write(owner, "only")
    prune(owner)
    assert items(owner) == []


def test_erasure_reaches_numbered_and_unnumbered_events(db):
    for tenant in "acme", "globex":
        write(db, "read", tenant=tenant, actor="mallory")
    before = seqs(db)
    write(db, "unread", actor="mallory")
    db.call("forget_actor", "acme", "mallory")
    assert db.column("SELECT tenant FROM tagging_internal.outbox WHERE position('mallory' IN events) > 0") == ["globex"]
    assert seqs(db)[:2] == before

    write(db, "unread too")
    db.call("delete_tenant", "acme")
    db.execute("CALL tagging.maintain()")
    assert db.call("read_events", 0, columns="tenant, kind") == [("globex", "tag_added"), ("acme", "tenant_deleted")]


def test_the_same_add_twice_writes_one_event(db):
    for actor in None, None, "":
        db.call("add_tags", "acme", "post:1", ["a"], actor=actor)
    assert db.call("read_events", columns="kind, tag") == [("tag_added", "a")]


def test_set_tags_writes_events_for_the_difference_alone(db):
    db.call("add_tags", "acme", "post:1", ["a", "b", "c"])
    [(before,)] = db.call("latest_seq")
    db.call("set_tags", "acme", "post:1", ["a", "b", "c", "d"])
    assert db.call("read_events", before, columns="kind, tag") == [("tag_added", "d")]
