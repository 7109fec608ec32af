import os
import random
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product, repeat

from clients import Failure, Sample, Script, Session
from contest import LONE, Bench
from dataset import durably, service_size
from entrants import Entrant, Peer
from generator import scope_name
from peers import DROP_READ_AIDS, JUNCTION
from queries import TENANT, Edit
from results import Cost

POPULAR_TAGS = 20
TARGETS = {1: 1.2, 16: 2.2}  # the lead, by the number of clients
ROUNDS = 3
ROUND_SECONDS = 1
ROUND_CALLS = 16_000  # at most


def _new_items(popular: list[str], batch: str, count: int) -> list[Edit]:
    chance = random.Random(batch)
    return [Edit(TENANT, f"new:{batch}-{number}", scope_name(number % 20), tuple(chance.sample(popular, 3)))
            for number in range(count)]


def _uses(entrant: Entrant, names: list[str]) -> Counter[str]:
    sql = ("SELECT uses FROM tags WHERE tenant = %s AND name = %s" if isinstance(entrant, Peer) else
           "SELECT tagging.count_items(%s, %s, scopes => '{*}')")
    return Counter({name: entrant.writer.value(sql, TENANT, name) for name in names})


def _round(entrant: Entrant, clients: int, popular: list[str], edits: list[Edit], total: Sample) -> float:
    """Adds the calls that the clients make in the time to the total, and returns the seconds that they took."""
    expected, shares = _uses(entrant, popular), [edits[client::clients] for client in range(clients)]
    with ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
        sessions = [stack.enter_context(Session(entrant.dsn)) for _ in shares]
        scripts = []
        for session, (first, *rest) in zip(sessions, shares):
            session.time([entrant.edit_call(first)])
            scripts.append(Script([(session, entrant.edit_call(edit)) for edit in rest]))
        start = time.perf_counter()
        samples = list(pool.map(Script.run, scripts, ([session] for session in sessions), repeat(ROUND_SECONDS)))
        seconds = time.perf_counter() - start
    for share, sample in zip(shares, samples):
        total.add(sample)
        expected.update(name for edit in share[:1 + len(sample.seconds)] for name in edit.tags)
    if (counted := _uses(entrant, popular)) != expected:
        raise Failure(f"{entrant.name} counts {counted} after the writes, and not {expected}")
    return seconds


def add_tags(bench: Bench) -> None:
    """Durable writes of three popular tags to a new item"""
    results, data = bench.results, bench.lone_tenant()
    ours, *peers = entrants = bench.entrants(data, [JUNCTION], LONE)
    popular, calls = data.shape.names[:POPULAR_TAGS], bench.scaled(ROUND_CALLS, least=100)
    for peer in peers:
        peer.writer.execute(f"{DROP_READ_AIDS}; ALTER TABLE tags SET (fillfactor = 50); CLUSTER tags USING tags_pkey")
    bench.cleanup.enter_context(durably(bench.cluster))
    os.sync()  # so that no commit waits for what the loading left unwritten
    for clients, least in TARGETS.items():
        who = "1 client" if clients == 1 else f"{clients} clients"
        totals, seconds = {entrant: Sample() for entrant in entrants}, dict.fromkeys(entrants, 0.0)
        for turn, entrant in product(range(ROUNDS), entrants):  # in turns, so that both meet the same disk
            edits = _new_items(popular, f"{clients}-{turn}", calls)
            seconds[entrant] += _round(entrant, clients, popular, edits, totals[entrant])
        rates = {entrant: len(total.seconds) / seconds[entrant] for entrant, total in totals.items()}
        for entrant, total in totals.items():
            results.figure(f"{entrant.name}, {who}", rates[entrant], "calls a second")
            results.figure(f"{entrant.name}, {who}, median", 1000 * statistics.median(total.seconds), "ms")
            results.figure(f"{entrant.name}, {who}, p99", 1000 * statistics.quantiles(total.seconds, n=100)[-1], "ms")
        for peer in peers:
            results.figure(f"lead, {who}", rates[ours] / rates[peer], least=least)

    # New events would otherwise fill the room left on earlier pages, and seem to take none.
    ours.writer.execute("TRUNCATE tagging_internal.outbox")
    size, position = service_size(ours.writer), ours.writer.value("SELECT pg_current_wal_lsn()::text")
    sample = ours.writer.time(map(ours.edit_call, _new_items(popular, "sizing", calls // 4)))
    wal = ours.writer.value("SELECT (pg_current_wal_lsn() - %s::pg_lsn)::float8", position)
    events = service_size(ours.writer)["event_bytes"] - size["event_bytes"]
    results.figure("processor time for such a write", Cost.of(sample).cpu, "µs")
    results.figure("its WAL", wal / len(sample.seconds), "bytes")
    results.figure("space for its events", events / len(sample.seconds), "bytes")


PARTS = [add_tags]
