"""One connection's part in a simulation, and the registries of the steps that it draws from."""

import random
from collections import deque
from contextlib import contextmanager

import psycopg

WRITES = {}
CHECKS = {}

SETTINGS = {"jit": "off", "work_mem": "64MB", "deadlock_timeout": "20ms", "client_min_messages": "warning"}


def _registering_in(registry):
    def with_weight(weight):
        def register(step):
            registry[step] = weight
            return step
        return register
    return with_weight


# @write(weight) marks step(session, tenant): it locks what it will change, and changes extension and oracle alike.
write = _registering_in(WRITES)
# @check(weight) marks step(session, tenant): it asserts that one random read agrees with the oracle.
check = _registering_in(CHECKS)


class Session:
    def __init__(self, database, tenants, seed, settings=None, cluster=None):
        self.db = database.connect(settings=SETTINGS | (settings or {}), cluster=cluster)
        self.tenants = tenants
        self.seed = seed
        self.random = random.Random(seed)
        self._history = deque(maxlen=25)

    def chance(self, probability):
        return self.random.random() < probability

    def note(self, text):
        self._history.append(text)

    def call(self, function, *positional, columns="*", **named):
        """The rows of tagging.<function>. Named arguments that are None are left out."""
        named = {name: value for name, value in named.items() if value is not None}
        self.note(f"{function}{positional} {named}")
        return self.db.call(function, *positional, columns=columns, **named)

    def ask(self, query, *parameters):
        """The rows of a query on the oracle, planned for these very parameters."""
        return self.db.execute(query, parameters or None, prepare=False).fetchall()

    # The oracle is only right for writes that come one after another, so writers take turns on an item. Races on
    # one item are left to test_races.py.
    def lock_item(self, tenant, item):
        self.db.execute("SELECT pg_advisory_xact_lock_shared(hashtext(%s)), pg_advisory_xact_lock(1, hashtext(%s))",
                        [tenant.name, tenant.name + item])

    def lock_tenant(self, tenant):
        self.db.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [tenant.name])

    @contextmanager
    def explained(self):
        """Adds the seed and the latest calls to a failure."""
        try:
            yield
        except (AssertionError, psycopg.Error) as failure:
            if isinstance(failure, (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected)):
                raise
            raise AssertionError("\n".join([f"seed {self.seed!r}, after:", *self._history])) from failure

    def _take(self, registry, tenant):
        [step] = self.random.choices(list(registry), registry.values())
        with self.explained():
            step(self, tenant or self.random.choice(self.tenants))

    def write(self, tenant=None):
        """One random write. The caller has begun a transaction."""
        self._take(WRITES, tenant)

    def check(self, tenant=None):
        """One random check. While others write, the caller holds a snapshot."""
        self._take(CHECKS, tenant)

    def check_everything(self):
        for tenant in self.tenants:
            for step in CHECKS:
                with self.explained():
                    step(self, tenant)
        assert self.db.call("verify") == []

    def transaction(self, checks=0.0, depth=0):
        """Some writes and nested savepoints, which may be rolled back; between them, checks with that probability."""
        self.note("savepoint" if depth else "begin")
        with self.db.transaction():
            for _ in range(self.random.choice([1, 1, 1, 2, 3, 6])):
                if depth < 2 and self.chance(0.12):
                    self.transaction(checks, depth + 1)
                else:
                    self.write()
                if self.chance(checks):
                    self.check()
            if self.chance(0.4 if depth else 0.15):
                self.note("rollback")
                raise psycopg.Rollback
            self.note("release" if depth else "commit")
