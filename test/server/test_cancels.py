"""A cancel or a timeout at any moment leaves no lock, no memory and no half of a change behind."""

import random
import time
from contextlib import suppress

import psycopg

from backend import MEGABYTE, private_memory
from traffic import ROUNDS, SEED, Traffic, check_bulk

LONG_STATEMENTS = [
    "SELECT write_batch(8000)",
    "SELECT count(*) FROM generate_series(1, 300) n, tagging.add_tags('bulk', 'new:' || n, ARRAY['a', 'b' || n])",
    "SELECT tagging.rebuild('bulk')",
    "SELECT tagging.delete_tag('bulk', 'rest 1')",
    "SELECT tagging.verify('bulk')",
    "SELECT count(*) FROM tagging.search('bulk', 'rest*', sort => 'key', max_rows => NULL)",
    "SELECT count(*) FROM tagging.search('bulk', 'batches', sort => 'tagged', max_rows => NULL)",
    "SELECT count(*) FROM tagging.taggings",
    "SELECT cardinality(string_agg('tag ' || n % 9000, ',')::tagging.tagset) FROM generate_series(1, 40000) n",
]


def locks_of(observer, pids):
    """Without those that the server itself keeps past a savepoint: on the transaction, and on sequences."""
    return observer.rows("""
        SELECT locktype, mode, relname FROM pg_locks LEFT JOIN pg_class ON oid = relation
        WHERE pid = ANY (%s) AND locktype NOT IN ('virtualxid', 'transactionid') AND relkind IS DISTINCT FROM 'S'
        """, [pids])


def test_cancels_at_random_moments(database, db):
    traffic, moments = Traffic(database), random.Random(SEED)
    # A cancel can also hit the driver's ROLLBACK TO SAVEPOINT, or its SAVEPOINT, after which it miscounts them.
    cancelled = (psycopg.errors.QueryCanceled, psycopg.errors.InFailedSqlTransaction,
                 psycopg.transaction.OutOfOrderTransactionNesting)
    with traffic.running(tolerated=cancelled) as sessions:
        pids = [session.db.info.backend_pid for session in sessions]
        traffic.wait_for_commits(10)
        while sum(isinstance(fault, cancelled) for fault in traffic.faults) < 80 * ROUNDS:
            for _ in range(20):
                time.sleep(moments.random() / 100)
                db.execute("SELECT pg_cancel_backend(%s)", [moments.choice(pids)])
            traffic.wait_for_commits(5)
    assert locks_of(db, pids) == []
    for session in sessions:
        traffic.assert_intact(session)


def test_timeouts_at_random_moments(database, db):
    traffic = Traffic(database)
    session = traffic.session({"tagging.cache_size": "256kB"})
    victim, pids = session.db, [session.db.info.backend_pid]
    victim.prepare_threshold = None
    traffic.acknowledged.append(victim.value("SELECT write_batch(15000)"))

    def run(statement, timeout):
        """Returns whether it timed out. The transaction lives on past a savepoint."""
        victim.execute("BEGIN; SAVEPOINT before")
        started, timed_out = time.monotonic(), True
        with suppress(psycopg.errors.QueryCanceled):
            victim.execute(f"SET statement_timeout = {timeout}; {statement}; RESET statement_timeout")
            durations[statement], timed_out = time.monotonic() - started, False
        while True:
            # A timeout that fires as its statement ends can hit the next one.
            with suppress(psycopg.errors.QueryCanceled):
                victim.execute("ROLLBACK TO before")
                break
        assert locks_of(db, pids) == []
        victim.execute("COMMIT")
        return timed_out

    def time_out_each(rounds):
        return sum(run(statement, 1 + int(session.random.random() * durations[statement] * 1000))
                   for _ in range(rounds) for statement in LONG_STATEMENTS)

    durations = {}
    assert not any(run(statement, 0) for statement in LONG_STATEMENTS)
    time_out_each(2)
    # What the allocator keeps for reuse comes and goes, so the lowest of several readings counts.
    before, readings = private_memory(victim), []
    for _ in range(12 * ROUNDS):
        readings.append((time_out_each(1), private_memory(victim)))
    assert sum(timeouts for timeouts, _ in readings) >= 30
    assert min(memory for _, memory in readings[-4:]) - before < 4 * MEGABYTE
    check_bulk(session)
    traffic.write(10, session)
    traffic.assert_intact(session)
