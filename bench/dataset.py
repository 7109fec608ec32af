"""One body of data, held in several ways. Each way is a store: a database, made when first wanted."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from clients import Session
from cluster import Cluster
from generator import Shape

_scratch_numbers = count()


@dataclass(frozen=True)
class Store:
    """A copy of its parent's database, changed by fill, which may return figures about its work."""
    name: str
    parent: "Store | None"
    fill: Callable[[Session, Shape], dict[str, float] | None]


def administer(cluster: Cluster, *statements: str) -> None:
    with Session(cluster.dsn()) as session:
        for statement in statements:
            session.execute(statement)


def set_durable(cluster: Cluster, durable: bool) -> None:
    administer(cluster, f"ALTER SYSTEM SET fsync = {durable}", "SELECT pg_reload_conf(), pg_sleep(0.1)")


@contextmanager
def durably(cluster: Cluster) -> Iterator[None]:
    """The cluster waits for its disk only while a write is timed."""
    set_durable(cluster, True)
    try:
        yield
    finally:
        set_durable(cluster, False)


def _drop(cluster: Cluster, database: str) -> None:
    with Session(cluster.dsn(database)) as session:
        for (name,) in session.rows("SELECT gid FROM pg_prepared_xacts WHERE database = current_database()"):
            session.execute(f"ROLLBACK PREPARED '{name}'")
    administer(cluster, f'DROP DATABASE "{database}" (FORCE)')


def drop_databases(cluster: Cluster, pattern: str) -> None:
    with Session(cluster.dsn()) as session:
        for (database,) in session.rows("SELECT datname FROM pg_database WHERE datname ~ %s", pattern):
            _drop(cluster, database)


class Dataset:
    def __init__(self, cluster: Cluster, shape: Shape) -> None:
        self.cluster, self.shape = cluster, shape
        self._figures: dict[Store, dict[str, float]] = {}

    def load(self, stores: Iterable[Store]) -> None:
        """Makes those that are missing, two at a time. Their parents come first."""
        if missing := [store for store in dict.fromkeys(stores) if not self._exists(store)]:
            self.load(store.parent for store in missing if store.parent)
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(self._make, [store for store in missing if not self._exists(store)]))

    def figures(self, store: Store) -> dict[str, float]:
        """What filling the store measures with nothing else running. One that was made otherwise is made again."""
        if store not in self._figures:
            self.load([store.parent] if store.parent else [])
            self._figures[store] = self._make(store, timed=True)
        return self._figures[store]

    @contextmanager
    def scratch(self, store: Store) -> Iterator[str]:
        """The connection string of a copy to change, with its tables in the buffer cache."""
        self.load([store])
        database = f"scratch.{next(_scratch_numbers)}"
        self._copy(store, database)
        try:
            with Session(self.cluster.dsn(database)) as session:
                prewarm(session)
            yield self.cluster.dsn(database)
        finally:
            _drop(self.cluster, database)

    def _database(self, store: Store) -> str:
        return f"{self.shape}.{store.name}"

    def _exists(self, store: Store) -> bool:
        with Session(self.cluster.dsn()) as session:
            return bool(session.rows("SELECT 1 FROM pg_database WHERE datname = %s", self._database(store)))

    def _copy(self, store: Store | None, database: str) -> None:
        template = self._database(store) if store else "template0"
        administer(self.cluster, f'CREATE DATABASE "{database}" TEMPLATE "{template}" STRATEGY file_copy')

    def _make(self, store: Store, timed: bool = False) -> dict[str, float]:
        # Under another name until it is whole, so that an interrupted run keeps nothing half made.
        unfinished, start = f"scratch.{next(_scratch_numbers)}", time.monotonic()
        self._copy(store.parent, unfinished)
        with Session(self.cluster.dsn(unfinished)) as session:
            if timed:
                with durably(self.cluster):
                    figures = store.fill(session, self.shape)
            else:
                figures = store.fill(session, self.shape)
            session.execute("VACUUM (ANALYZE)")
        administer(self.cluster, f'DROP DATABASE IF EXISTS "{self._database(store)}"',
                   f'ALTER DATABASE "{unfinished}" RENAME TO "{self._database(store)}"')
        print(f"  (loaded {self._database(store)} in {time.monotonic() - start:.0f} s)", flush=True)
        return figures or {}


def prewarm(session: Session) -> None:
    session.execute("""SELECT pg_prewarm(oid) FROM pg_class
                       WHERE relkind IN ('r', 'i', 't') AND oid >= 16384 AND relname !~ 'outbox'""")


def _fill_source(session: Session, shape: Shape) -> None:
    session.execute("""
        CREATE EXTENSION pg_prewarm;
        CREATE UNLOGGED TABLE source (tenant text COLLATE "C", item text COLLATE "C", tag text COLLATE "C",
                                      scope text COLLATE "C", added_at timestamptz)""")
    with session.connection.cursor().copy("COPY source FROM STDIN") as copy:
        for batch in shape.rows():
            copy.write(batch)


def service_size(session: Session) -> dict[str, float]:
    events, rest = session.rows("""
        SELECT sum(size) FILTER (WHERE is_events), sum(size) FILTER (WHERE NOT is_events)
        FROM (SELECT pg_total_relation_size(oid) AS size, relname = 'outbox' AS is_events FROM pg_class
              WHERE relkind = 'r' AND relnamespace = 'tagging_internal'::regnamespace) AS tables""")[0]
    return {"bytes": float(rest), "event_bytes": float(events)}


def _fill_imported(session: Session, _: Shape) -> dict[str, float]:
    session.execute("CREATE EXTENSION tagging; SELECT pg_prewarm('source')")
    figures = session.watch("SELECT tagging.import('source')")[1] | service_size(session)
    figures["taggings"] = session.value("SELECT count(*) FROM source")
    session.execute("DROP TABLE source")
    return figures


def import_rows(session: Session, select: str) -> float:
    """Imports the rows of a query, and returns the seconds that the import alone took."""
    session.execute(f"DROP TABLE IF EXISTS pg_temp.rows; CREATE TEMPORARY TABLE rows AS {select}")
    return session.execute("SELECT tagging.import('pg_temp.rows')")


def _fill_empty(session: Session, _: Shape) -> None:
    session.execute("CREATE EXTENSION pg_prewarm; CREATE EXTENSION tagging")


SOURCE = Store("source", None, _fill_source)
OURS = Store("tagging", SOURCE, _fill_imported)  # the name of each store that holds the extension starts so
EMPTY = Store(f"{OURS.name}_empty", None, _fill_empty)
