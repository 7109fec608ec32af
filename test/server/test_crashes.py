"""Nothing is lost when the server is killed, and a prepared transaction is whole whatever becomes of it."""

import random
import time

import psycopg
import pytest

from database import Database
from traffic import ROUNDS, SEED, Traffic, simulate, write_batch


def test_kill_9_loses_no_acknowledged_commit(make_cluster):
    cluster, moments = make_cluster(), random.Random(SEED)
    traffic = Traffic(Database(cluster))
    events = set()
    for number in range(6 * ROUNDS):
        db = traffic.database.connect()
        with traffic.running(tolerated=(psycopg.OperationalError,)):
            traffic.wait_for_commits(15)
            events |= set(db.rows("SELECT seq, at, kind, item FROM tagging.read_events(for_tenant => 'tiny')"))
            if number % 2:
                db.execute("CHECKPOINT")
            time.sleep(moments.random() / 5)
            cluster.kill()
        cluster.start()
        traffic.assert_intact()
    assert cluster.log.read_text().count("automatic recovery in progress") == 6 * ROUNDS
    assert events and events <= set(traffic.database.connect().call(
        "read_events", for_tenant="tiny", max_rows=None, columns="seq, at, kind, item"))


def prepare(session, name, step):
    session.db.execute("BEGIN")
    commit = step(session)
    session.check()
    session.db.execute(f"PREPARE TRANSACTION '{name}'")
    return commit


def prepare_batch(session, name):
    return prepare(session, name, lambda _: session.db.value("SELECT write_batch(60)"))


def test_prepared_transactions_commit_and_roll_back(database):
    traffic = Traffic(database)
    session, other = traffic.session(), traffic.session()
    for number in range(60 * ROUNDS):
        try:
            commit = prepare(session, "work", simulate) if number % 6 else prepare_batch(session, "work")
        except psycopg.errors.FeatureNotSupported as refusal:
            assert "temporary objects" in str(refusal), "only the oracle's imports may prevent it"
            continue
        session.check()
        other.check()
        if session.chance(0.7):
            other.db.execute("COMMIT PREPARED 'work'")
            traffic.acknowledged.append(commit)
        else:
            other.db.execute("ROLLBACK PREPARED 'work'")
        session.check()
    traffic.assert_intact(session)
    traffic.assert_intact(other)


def test_writers_that_always_prepare_still_fold(db):
    for number in range(100):
        db.execute(f"BEGIN; SELECT tagging.add_tags('acme', 'post:{number}', '{{a}}'); PREPARE TRANSACTION 'one'")
        db.execute("COMMIT PREPARED 'one'")
    assert db.value("SELECT count(*) FROM tagging_internal.log") < 50
    assert db.call("count_items", "acme", "a") == [(100,)]
    assert db.call("verify") == []


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_a_prepared_transaction_outlives_a_crash(make_cluster, ending):
    cluster = make_cluster()
    traffic = Traffic(Database(cluster))
    traffic.write(10)
    commit = prepare_batch(traffic.session(), "batch")
    cluster.kill()
    cluster.start()

    session = traffic.session()
    with pytest.raises(psycopg.errors.LockNotAvailable):
        traffic.database.connect(settings={"lock_timeout": "20ms"}).call("rebuild", "bulk")
    for number in range(100):
        session.call("add_tags", "bulk", f"meanwhile:{number}", ["meanwhile"])
    traffic.assert_intact(session)
    session.db.execute(f"{ending} PREPARED 'batch'")
    assert (commit in session.db.column("SELECT id FROM commits")) == (ending == "COMMIT")
    traffic.acknowledged.append(write_batch(session))
    traffic.assert_intact(session)
