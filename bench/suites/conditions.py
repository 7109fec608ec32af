"""The conditions that benchmarks usually leave out. Each is allowed a factor of 2."""

import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from statistics import mean
from threading import Event

from clients import Session, array
from contest import GENERIC, Bench, Case, cache_of, time_ours
from dataset import IMPORTED, OURS, SOURCE, Dataset, Store
from generator import Shape, scope_name, tenant_name
from peers import INTARRAY, JUNCTION
from queries import CHOICES, TENANT, Query, kinds_of, varied
from results import Timing, geometric_mean
from suites import search, suggest, tags_of

SLACK = 2
BUSY_SECONDS = 1  # a mean needs several folds, and several turns of the scheduler
BASELINE = "after import"
PAGED_KINDS = ("common tag", "AND, overlapping", "OR of three", "NOT two others")


def reads(bench: Bench) -> list[Case]:
    return [*search.cases(bench.data, search.usual_kinds(bench)), tags_of.case(bench),
            *suggest.cases(bench, scoped=False), *suggest.cases(bench, scoped=True)]


def _judge(bench: Bench, timings: list[Timing]) -> None:
    slowdowns = [1 / timing.speedup for timing in timings]
    bench.results.at_most(SLACK, f"time over that {BASELINE}, geometric mean", geometric_mean(slowdowns))
    bench.results.at_most(SLACK, f"time over that {BASELINE}, worst kind", max(slowdowns, default=None))


def _compare_with_import(bench: Bench, session: Session) -> None:
    _judge(bench, bench.against(BASELINE, bench.data.session(IMPORTED), session, reads(bench)))


def _edit(session: Session, shape: Shape, edits: int) -> None:
    """Single edits of random items, each committed. Every one is undone later, so the answers stay known."""
    session.rows("""CREATE TEMPORARY TABLE names AS
                    SELECT * FROM unnest(%s::text[]) WITH ORDINALITY AS names (tag, rank)""", shape.names)
    session.execute(f"""
        SET synchronous_commit = off;
        SELECT setseed(0);
        CREATE TEMPORARY TABLE picks AS
            SELECT 'post:' || ceil(random() * {shape.items}) AS item, random() < 0.5 AS removes,
                   floor(random() ^ 5 * {shape.tags})::bigint + 1 AS rank
            FROM generate_series(1, {edits // 2});
        CREATE TEMPORARY TABLE flips AS
            SELECT item, random() AS first, random() AS second, CASE WHEN removes
                THEN (SELECT tag FROM tagging.tags_of('{TENANT}', ARRAY[item], scopes => '{{*}}')
                      ORDER BY random() LIMIT 1) ELSE tag END AS tag
            FROM picks JOIN names USING (rank)""")
    session.execute(f"""
        DO $$
        DECLARE
            flip record;
        BEGIN
            FOR flip IN SELECT item, ARRAY[tag] AS tags FROM flips, unnest(ARRAY[first, second]) AS turn
                        ORDER BY turn LOOP
                IF (SELECT outcome FROM tagging.add_tags('{TENANT}', flip.item, flip.tags)) = 'present' THEN
                    PERFORM tagging.remove_tags('{TENANT}', flip.item, flip.tags);
                END IF;
                COMMIT;
            END LOOP;
        END $$""")


@cache
def _edited_store(shape: Shape, edits: int) -> Store:
    return Store(f"{OURS}_edited_{edits}", IMPORTED, lambda session, _: _edit(session, shape, edits), vacuum=False)


@cache
def _written_store(imported_items: int) -> Store:
    """Imports the oldest items, and gives each of the rest to add_tags in a transaction of its own."""
    def fill(session: Session, _: Dataset) -> None:
        is_older = f"split_part(item, ':', 2)::int <= {imported_items}"
        session.execute(f"""
            CREATE EXTENSION tagging;
            CREATE VIEW older AS SELECT * FROM source WHERE {is_older};
            SELECT tagging.import('older');
            SET synchronous_commit = off""")
        session.execute(f"""
            DO $$
            DECLARE
                new record;
            BEGIN
                FOR new IN SELECT tenant, item, scope, array_agg(tag) AS tags FROM source WHERE NOT {is_older}
                           GROUP BY added_at, tenant, item, scope ORDER BY added_at LOOP
                    PERFORM tagging.add_tags(new.tenant, new.item, new.tags, scope => new.scope);
                    COMMIT;
                END LOOP;
            END $$""")
        session.execute("DROP TABLE source CASCADE")

    return Store(f"{OURS}_written_after_{imported_items}", SOURCE, fill)


def _writes(bench: Bench, what: str, wanted: int) -> int:
    count = min(wanted, bench.most_writes)
    bench.results.figure(what, count)
    return count


def written(bench: Bench) -> None:
    """Data written by `add_tags`"""
    count = _writes(bench, "newest items written singly, the rest being imported", bench.shape.items)
    _compare_with_import(bench, bench.data.session(_written_store(bench.shape.items - count)))


def edited(bench: Bench) -> None:
    """After random edits, with no `VACUUM`"""
    edits = _writes(bench, "edits", bench.shape.items // 2)
    _compare_with_import(bench, bench.data.session(_edited_store(bench.shape, edits)))


def old_snapshot(bench: Bench) -> None:
    """With an old snapshot open"""
    with bench.data.scratch(IMPORTED) as dsn, Session(dsn) as old, Session(dsn) as session:
        old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        _edit(session, bench.shape, _writes(bench, "edits since the snapshot", bench.shape.items // 20))
        _compare_with_import(bench, session)


@contextmanager
def _writing(bench: Bench, dsn: str) -> Iterator[None]:
    """A client that, as fast as it can commit, tags a new item with popular tags and deletes an earlier one."""
    chance, stop = random.Random(bench.shape.seed), Event()
    add, delete = "SELECT FROM tagging.add_tags($1, $2, $3, scope => $4)", "SELECT tagging.delete_item($1, $2)"
    keys = [f"busy:{number}" for number in range(200)]
    calls = [*((add, TENANT, key, array(chance.sample(bench.shape.names[:40], 3)), scope_name(0)) for key in keys),
             *((delete, TENANT, key) for key in keys)]

    def write() -> float:
        latencies: list[float] = []
        with Session(dsn) as session:
            job = session.job(calls, float("inf"), once=True)
            while not (latencies and stop.is_set()):
                latencies += session.run(job).seconds
        return len(latencies) / sum(latencies)

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            yield
        finally:
            stop.set()
        bench.results.figure("the writer", writer.result(), "calls a second")


def writer(bench: Bench) -> None:
    """While a writer changes the same tags"""
    cases = bench.chosen(reads(bench))
    with bench.data.scratch(IMPORTED) as dsn, Session(dsn) as session:
        before = [time_ours(session, case, BUSY_SECONDS) for case in cases]
        with _writing(bench, dsn):
            during = [time_ours(session, case, BUSY_SECONDS) for case in cases]
        # Answers move while the writer runs, and are back where they were when it stops.
        for case, (_, quiet), (timing, busy) in zip(cases, before, during):
            case.check(session.time(case.ours, 0), BASELINE, quiet)
            # Means, because a median would hide the reads that follow a commit.
            bench.results.timing(replace(timing, ours=1000 * mean(busy.seconds),
                                         others={BASELINE: 1000 * mean(quiet.seconds)}))
    _judge(bench, bench.results.timings)


def _small_tenants(bench: Bench) -> tuple[Dataset, list[Case]]:
    count = bench.shape.items // 100
    bench.results.figure("tenants", count)
    items = _writes(bench, "items in all", bench.shape.items)
    small = replace(bench, shape=replace(bench.shape, items=items, tenants=count, tags=100, scopes=5))
    asked = [tenant_name(number) for number in random.Random(bench.shape.seed).sample(range(count), min(count, 50))]
    kinds = {label: [replace(queries[turn % CHOICES], tenant=tenant) for turn, tenant in enumerate(asked)]
             for label, queries in search.usual_kinds(small).items()}
    return small.data, search.cases(small.data, kinds, bench.peers(JUNCTION, INTARRAY))


def tenants(bench: Bench) -> None:
    """Small tenants with interleaved writes"""
    data, cases = _small_tenants(bench)
    search.judge(bench, bench.race(data, _written_store(0), cases), SLACK)


def uncached_tenants(bench: Bench) -> None:
    """The same tenants with no cache, as when each call is for another"""
    data, cases = _small_tenants(bench)
    with cache_of(data.session(_written_store(0)), 0):
        search.judge(bench, bench.race(data, _written_store(0), cases), SLACK)


def _halfway(session: Session, query: Query) -> Query:
    matches = int(session.time([query.call("count")], 0).answers[0])
    cursor, item = session.rows("SELECT cursor, item FROM tagging.search(%s, %s, scopes => '{*}', max_rows => %s)",
                                query.tenant, str(query), matches // 2 + 1)[-1]
    return replace(query, after=(cursor, int(item.partition(":")[2])))


def paging(bench: Bench) -> None:
    """Deep pages, and every sort"""
    usual, session = search.usual_kinds(bench), bench.data.session(IMPORTED)
    kinds = {f"halfway down, {label}": [_halfway(session, query) for query in usual[label]] for label in PAGED_KINDS}
    for sort, labels in (("oldest", PAGED_KINDS), ("key", (*PAGED_KINDS, "rare tag")),
                         ("tagged", ("common tag", "rare tag"))):
        kinds |= {f"{sort}, {label}": queries for label, queries in varied(usual, *labels, sort=sort).items()}
    timings = bench.race(bench.data, IMPORTED,
                         search.cases(bench.data, kinds, bench.peers(JUNCTION, INTARRAY), ["page"]))
    bench.results.at_most(1.25 * SLACK, "times slower than a peer, worst kind",
                          max((1 / timing.speedup for timing in timings if timing.others), default=None))
    for way in "halfway", "oldest", "key", "tagged":
        bench.results.at_most(2.5 * SLACK, f"round trips, {way}, geometric mean", geometric_mean(
            timing.round_trips for timing in timings if timing.label.startswith(f"page: {way}")))


def many_scopes(bench: Bench) -> None:
    """1,000 of 2,000 scopes in a call, on a quarter as many items"""
    side = bench.side
    scopes = tuple(scope_name(rank) for rank in range(0, side.shape.scopes, 2))
    kinds = varied(kinds_of(side.shape.names), *PAGED_KINDS, "rare tag", scopes=scopes)
    with side.data.connect(IMPORTED) as session:
        session.execute(GENERIC)
        only_parsed, _ = time_ours(session, Case("", [("SELECT cardinality($1::text[])", array(scopes))]))
    bench.results.figure("a statement that only takes the array", only_parsed.round_trips, "round trips")
    search.judge(bench, bench.race(side.data, IMPORTED,
                                   search.cases(side.data, kinds, bench.peers(JUNCTION, INTARRAY))), SLACK)


PARTS = [written, edited, old_snapshot, writer, tenants, uncached_tenants, paging, many_scopes]
