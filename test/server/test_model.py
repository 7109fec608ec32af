"""Random writes and reads agree with a plain SQL oracle. The package simulation holds the steps.

TAGGING_SEED chooses another run, and TAGGING_ROUNDS multiplies its length.
"""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from simulation import install_oracle
from simulation.session import Session
from simulation.steps.imports import import_rows
from simulation.steps.reads import Search
from simulation.tenant import ITEM_TYPES, SCOPES, Tenant

SEED = os.environ.get("TAGGING_SEED", "1")
ROUNDS = int(os.environ.get("TAGGING_ROUNDS", "1"))
CHUNK = 65536
CACHE_SIZES = [{}, {"tagging.cache_size": "0"}, {"tagging.cache_size": "64kB"}]


@pytest.fixture
def make_session(database, db, request):
    install_oracle(db)
    numbers = itertools.count()

    def make(tenants, settings=None):
        return Session(database, tenants, f"{SEED} {request.node.name} {next(numbers)}", settings)

    return make


def fill(session, tenant, size):
    """Imports items whose tags are dense, sparse, clustered, and just at the density that makes a bitmap."""
    session.db.execute("SELECT setseed(%s)", [session.random.random()])
    import_rows(session, """
        SELECT row_number() OVER (ORDER BY n), %s::text, (%s::text[])[n %% %s + 1] || ':' || n, tag,
               (%s::text[])[abs(hashint4(n)) %% 8], n %% 23 = 0, NULL::text
        FROM (SELECT n, array_remove(ARRAY[
                  CASE WHEN random() < 0.3 THEN 'java' END,
                  CASE WHEN n %% 128 = 0 THEN 'python' END,
                  CASE WHEN random() < 0.1 THEN 'machine learning' END,
                  CASE WHEN n BETWEEN 64000 AND 67000 OR n < 1200 THEN 'react' END,
                  CASE WHEN n > 131000 AND random() < 0.5 THEN 'skill:go' END,
                  CASE WHEN random() < 0.1 THEN 'topic ' || floor(random() ^ 3 * %s) END], NULL) AS tags
              FROM generate_series(0, %s - 1) n) items
        LEFT JOIN unnest(tags) tag ON true""",
                tenant.name, ITEM_TYPES, len(ITEM_TYPES), SCOPES, tenant.rare_names, size)
    session.db.execute("ANALYZE oracle.items, oracle.applications, oracle.names, oracle.tags")


def run_with_readers(writer, readers, transactions, checks):
    """Each reader keeps its connection, and so its cache, and comes back after few writes or after many."""
    for _ in range(transactions * ROUNDS):
        writer.transaction(checks=checks / 2)
        if writer.chance(checks):
            readers[int(len(readers) * writer.random.random() ** 2)].check()
    writer.check_everything()
    assert writer.db.value("SELECT min(folded_through) FROM tagging_internal.folds") > 0, "no log was ever folded"


def test_small_tenants_from_nothing(make_session):
    tenants = [Tenant("tiny", range(8), rare_names=5), Tenant("small", range(300))]
    run_with_readers(make_session(tenants), [make_session(tenants, size) for size in CACHE_SIZES], 600, checks=0.6)


def test_a_tenant_whose_lists_span_blocks(make_session):
    tenant = Tenant("medium", range(5000), rare_names=400)
    writer = make_session([tenant])
    fill(writer, tenant, 4000)
    run_with_readers(writer, [make_session([tenant], size) for size in CACHE_SIZES], 700, checks=0.15)


def test_a_tenant_whose_lists_span_chunks(make_session):
    size = 141000
    edges = [number for edge in (40, CHUNK, 2 * CHUNK, size) for number in range(edge - 40, edge + 40)]
    tenant = Tenant("large", edges + list(range(0, size, 128 * 7)), rare_names=1000)
    writer = make_session([tenant])
    fill(writer, tenant, size)
    run_with_readers(writer, [make_session([tenant], size) for size in CACHE_SIZES], 1000, checks=0.025)


@pytest.mark.parametrize("cache", CACHE_SIZES[:2], ids=["cached", "uncached"])
def test_an_old_snapshot_keeps_its_answers(make_session, cache):
    tenant = Tenant("acme", range(1500))
    writer, readers = make_session([tenant]), [make_session([tenant], cache) for _ in range(2)]
    fill(writer, tenant, 1000)
    for reader in readers * 2 * ROUNDS:
        reader.db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        reader.db.execute("SELECT 1")
        for _ in range(8):
            for _ in range(8):
                writer.transaction()
            for each in readers * 2:
                each.check()
        reader.db.execute("COMMIT")
    writer.check_everything()


@pytest.mark.parametrize("own_writes", [False, True], ids=["others write", "its own transaction writes"])
def test_an_open_cursor_keeps_its_answer(make_session, own_writes):
    """The search runs at the first fetch, under a snapshot older than what the same backend has since read."""
    tenant = Tenant("acme", range(300))
    reader = make_session([tenant])
    writer = reader if own_writes else make_session([tenant])
    fill(writer, tenant, 200)
    for _ in range(3 * ROUNDS):
        with reader.db.transaction():
            cursors = []
            for number in range(10):
                search, cursor = Search(reader, tenant), reader.db.cursor(f"search_{number}")
                named = "".join(f", {name} => %s" for name in search.named)
                cursor.execute(f"SELECT item FROM tagging.search(%s, %s, max_rows => NULL{named})",
                               [*search.positional, *search.named.values()])
                cursors.append((search, cursor))
                for _ in range(3):
                    writer.transaction()
                reader.check()
            reader.random.shuffle(cursors)
            for search, cursor in cursors:
                with cursor, reader.explained():
                    search.assert_found([item for item, in cursor.fetchall()])
                reader.check()
    writer.check_everything()


@pytest.mark.parametrize("isolation", ["read committed", "repeatable read", "serializable"])
def test_eight_writers(make_session, isolation):
    tenants = [Tenant("crowded", range(40)), Tenant("roomy", range(3000), rare_names=400)]
    writers = [make_session(tenants, {"default_transaction_isolation": isolation}) for _ in range(8)]
    readers = [make_session(tenants, size | {"default_transaction_isolation": "repeatable read"})
               for size in CACHE_SIZES[:2]]
    fill(writers[0], tenants[1], 1500)
    finished = threading.Event()

    def keep_writing(writer):
        wanted, completed = 50 * ROUNDS, 0
        for _ in range(wanted * 30):
            try:
                writer.transaction(checks=0 if isolation == "read committed" else 0.02)
                completed += 1
            except (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected):
                writer.note("conflict")
            if completed == wanted:
                return
        pytest.fail(f"only {completed} transactions got through")

    def keep_reading(reader):
        while not finished.wait(0.02):
            with reader.db.transaction():
                reader.check()

    with ThreadPoolExecutor(len(writers) + len(readers)) as pool:
        reading = pool.map(keep_reading, readers)
        try:
            list(pool.map(keep_writing, writers))
        finally:
            finished.set()
        list(reading)
    for session in writers[0], *readers:
        with session.db.transaction():
            session.check_everything()
