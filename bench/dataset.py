"""One body of data, held in several ways. Each way is a store: a database, made when first wanted."""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from clients import Session
from cluster import Cluster

OURS = "ours"  # in the name of every database that holds the extension


class Source(Protocol):
    @property
    def names(self) -> list[str]: ...

    def rows(self) -> Iterator[str]: ...


@dataclass(frozen=True)
class Store:
    """A copy of its parent's database, changed by fill, which may return figures about its work."""
    name: str
    parent: "Store | None"
    fill: Callable[[Session, "Dataset"], dict[str, float] | None]
    vacuum: bool = True


class Dataset:
    def __init__(self, cluster: Cluster, name: str, source: Source) -> None:
        self.cluster, self.name, self.source = cluster, name, source
        self.figures: dict[Store, dict[str, float]] = {}
        self._sessions: dict[Store, Session] = {}

    def session(self, store: Store) -> Session:
        """The store's shared connection, with its tables in the buffer cache. Copying the store closes it."""
        if store not in self._sessions:
            self._sessions[store] = self.connect(store)
            _prewarm(self._sessions[store])
        return self._sessions[store]

    def connect(self, store: Store) -> Session:
        return Session(self.cluster.dsn(self._ensure(store)))

    def fresh_figures(self, store: Store) -> dict[str, float]:
        """What filling the store measured in this run: one kept from an earlier run is made again."""
        if store not in self.figures:
            self._make(store)
        return self.figures[store]

    @contextmanager
    def scratch(self, store: Store) -> Iterator[str]:
        """The connection string of a copy to spoil."""
        database = f"{self._database(store)}.scratch"
        self._copy(store, database)
        with Session(self.cluster.dsn(database)) as session:
            _prewarm(session)
        yield self.cluster.dsn(database)
        self._administer(f'DROP DATABASE "{database}" (FORCE)')

    def _database(self, store: Store) -> str:
        return f"{self.name}.{store.name}"

    def _administer(self, *statements: str) -> None:
        with Session(self.cluster.dsn()) as session:
            for statement in statements:
                session.execute(statement)

    def _disconnect(self, store: Store) -> None:
        if session := self._sessions.pop(store, None):
            session.connection.close()

    def _ensure(self, store: Store) -> str:
        with Session(self.cluster.dsn()) as session:
            if not session.rows("SELECT 1 FROM pg_database WHERE datname = %s", self._database(store)):
                self._make(store)
        return self._database(store)

    def _copy(self, store: Store | None, database: str) -> None:
        template = "template0"
        if store:
            template = self._ensure(store)
            self._disconnect(store)
        self._administer(f'DROP DATABASE IF EXISTS "{database}" (FORCE)',
                         f'CREATE DATABASE "{database}" TEMPLATE "{template}" STRATEGY file_copy')

    def _make(self, store: Store) -> None:
        # Under another name until it is whole, so that an interrupted run keeps nothing half made.
        self._copy(store.parent, "unfinished")
        start = time.monotonic()
        with Session(self.cluster.dsn("unfinished")) as session:
            self.figures[store] = store.fill(session, self) or {}
            if store.vacuum:
                session.execute("VACUUM (ANALYZE)")
        self._disconnect(store)
        self._administer(f'DROP DATABASE IF EXISTS "{self._database(store)}"',
                         f'ALTER DATABASE unfinished RENAME TO "{self._database(store)}"', "CHECKPOINT")
        print(f"  (loaded {self._database(store)} in {time.monotonic() - start:.0f} s)", flush=True)


def _prewarm(session: Session) -> None:
    session.execute("""SELECT pg_prewarm(oid) FROM pg_class
                       WHERE relkind IN ('r', 'i', 't') AND oid >= 16384 AND relname <> 'source'""")


def forget_ours(cluster: Cluster) -> None:
    """Drops every database that holds the extension, and keeps the peers'."""
    with Session(cluster.dsn()) as session:
        for (database,) in session.rows("SELECT datname FROM pg_database WHERE strpos(datname, %s) > 0", f".{OURS}"):
            session.execute(f'DROP DATABASE "{database}"')


def _fill_source(session: Session, data: Dataset) -> None:
    session.execute("""
        CREATE EXTENSION pg_prewarm;
        CREATE TABLE source (tenant text COLLATE "C", item text COLLATE "C", tag text COLLATE "C",
                             scope text COLLATE "C", added_at timestamptz)""")
    with session.connection.cursor().copy("COPY source FROM STDIN") as copy:
        for batch in data.source.rows():
            copy.write(batch)


def model_size(session: Session) -> dict[str, float]:
    events, rest = session.rows("""
        SELECT sum(size) FILTER (WHERE is_events), sum(size) FILTER (WHERE NOT is_events)
        FROM (SELECT pg_total_relation_size(oid) AS size, relname = 'outbox' AS is_events FROM pg_class
              WHERE relkind = 'r' AND relnamespace = 'tagging_internal'::regnamespace) AS tables""")[0]
    return {"bytes": float(rest), "event_bytes": float(events)}


def run_import(session: Session, events: bool) -> dict[str, float]:
    """Imports the source, and watches the backend's private memory meanwhile."""
    session.execute("CREATE EXTENSION tagging; SELECT pg_prewarm('source')")
    peak_kb = 0
    with ThreadPoolExecutor() as pool:
        work = pool.submit(session.execute, f"SELECT tagging.import('source', events => {events})")
        while not work.done():
            peak_kb = max(peak_kb, *map(int, re.findall(r"RssAnon:\s*(\d+)", session.process_file("status"))))
            time.sleep(0.02)
    return {"seconds": work.result(), "peak_bytes": 1024 * peak_kb,
            "taggings": session.value("SELECT count(*) FROM source"), **model_size(session)}


def _fill_imported(session: Session, _: Dataset) -> dict[str, float]:
    figures = run_import(session, events=True)
    session.execute("DROP TABLE source")
    return figures


SOURCE = Store("source", None, _fill_source)
IMPORTED = Store(f"{OURS}_imported", SOURCE, _fill_imported)
