"""Writes, folds, imports, merges and upkeep to run while something befalls the server, and the check to end with."""

import itertools
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg.pq import TransactionStatus

from simulation import install_oracle
from simulation.session import Session
from simulation.tenant import Tenant

SEED = os.environ.get("TAGGING_SEED", "1")
ROUNDS = int(os.environ.get("TAGGING_ROUNDS", "1"))
TENANTS = [Tenant("tiny", range(20), rare_names=10), Tenant("small", range(400))]
CONFLICTS = (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected)
LEAK_WARNING = re.compile(r"WARNING: .*(?:leak|still active|not closed|don't own a lock|non-empty SPI).*")


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def simulate(session):
    with session.db.transaction():
        session.transaction(depth=1)
        return session.db.value("INSERT INTO commits DEFAULT VALUES RETURNING id")


def write_batch(session):
    if session.chance(0.1):
        session.db.execute("CALL tagging.maintain()")
    return session.db.value("SELECT write_batch(%s)", [session.random.choice([10, 30, 30, 60, 400])])


def check_bulk(session):
    """One statement, and so one snapshot."""
    tag = f"rest {session.random.randrange(7)}"
    [(found, expected)] = session.db.rows("""
        SELECT ARRAY(SELECT item FROM tagging.search('bulk', 'batches & ' || %s, sort => 'key', max_rows => NULL)),
               ARRAY(SELECT item FROM bulk_rows WHERE tag = %s ORDER BY item COLLATE "C")""", [tag, tag])
    assert found == expected


def read(session):
    with session.db.transaction():
        session.db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        session.check()
        if session.chance(0.2):
            check_bulk(session)


class Traffic:
    """Its sessions use `database`, which a test may point at a copy."""

    def __init__(self, database):
        self.database = database
        self.acknowledged = []
        self._numbers = itertools.count()
        self._running = []
        with database.connect() as db:
            install_oracle(db)
            db.execute(Path(__file__).with_suffix(".sql").read_text())

    def session(self, settings=None, cluster=None):
        return Session(self.database, TENANTS, f"{SEED} {next(self._numbers)}", settings, cluster)

    def write(self, transactions, session=None):
        session = session or self.session()
        for number in range(transactions):
            self.acknowledged.append(simulate(session) if number % 8 else write_batch(session))

    @contextmanager
    def running(self, tolerated=(), readers=None):
        """Writes and reads in the background. Yields the sessions, and collects in `faults` what they tolerated."""
        jobs = [(step, self.session()) for step in (simulate, simulate, write_batch)]
        jobs += [(read, session) for session in readers or [self.session()]]
        self.faults, finished = [], threading.Event()

        def repeat(step, session):
            def in_transaction():
                return session.db.info.transaction_status != TransactionStatus.IDLE

            # A fault can leave a transaction open, which must not outlast the traffic.
            while not session.db.closed and (in_transaction() or not finished.is_set()):
                try:
                    if in_transaction():
                        session.db.execute("ROLLBACK")
                    elif commit := step(session):
                        self.acknowledged.append(commit)
                except psycopg.Rollback:
                    assert tolerated, "the driver lets this out only when a rollback fails"
                except (AssertionError, psycopg.Error) as failure:
                    fault = failure if isinstance(failure, psycopg.Error) else failure.__cause__
                    if not isinstance(fault, CONFLICTS + tolerated):
                        raise
                    self.faults.append(fault)
                    # If its BEGIN or SAVEPOINT fails, the driver counts that block as open for good.
                    session.db._num_transactions = 0

        with ThreadPoolExecutor(len(jobs)) as pool:
            self._running = [pool.submit(repeat, *job) for job in jobs]
            try:
                yield [session for _, session in jobs]
            finally:
                finished.set()
        for job in self._running:
            job.result()

    def wait_for_commits(self, count):
        wanted = len(self.acknowledged) + count
        wait_until(lambda: any(job.done() and job.result() for job in self._running)
                   or len(self.acknowledged) >= wanted)

    def assert_intact(self, session=None):
        """Every acknowledged commit is there, answers are the oracle's, and verify() finds nothing."""
        session = session or self.session()
        assert self.acknowledged and set(self.acknowledged) <= set(session.db.column("SELECT id FROM commits"))
        for _ in range(2):
            check_bulk(session)
            session.check_everything()
        assert LEAK_WARNING.findall(self.database.cluster.log.read_text(errors="replace")) == []
