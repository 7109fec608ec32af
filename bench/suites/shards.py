"""A router and two shards, which are databases of one server here."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psycopg
from clients import Failure, Session
from contest import Bench
from dataset import EMPTY, durably
from queries import TENANT

WRITERS = 2
WRITES_A_SECOND = 250  # of each


def _write(session: Session, seed: int, stopping: Event) -> list[float]:
    """Returns how long each write took, with any repeats."""
    chooser, seconds = random.Random(seed), list[float]()
    while not stopping.is_set():
        item, start = f"moving:{seed}:{len(seconds)}", time.monotonic()
        while True:
            try:
                session.rows("SELECT tagging.add_tags(%s, %s, %s, scope => '')",
                             TENANT, item, ["written meanwhile", f"meanwhile {chooser.randrange(1000)}"])
                break
            except psycopg.errors.ObjectInUse:
                pass
        seconds.append(time.monotonic() - start)
        stopping.wait(1 / WRITES_A_SECOND - seconds[-1])
    return seconds


def move(bench: Bench) -> None:
    """`move_tenant` of 1,000,000 items and their events, under 500 writes a second"""
    data = bench.lone_tenant(1_000_000)
    shards = {"old": bench.scratch(data), "new": bench.scratch(data, EMPTY)}
    router_dsn = bench.scratch(data, EMPTY)
    router = bench.connect(router_dsn)
    if not router.rows("SELECT 1 FROM pg_available_extensions WHERE name = 'plproxy'"):
        print("  skipped: this server has no PL/Proxy")
        return
    router.execute("DROP EXTENSION tagging; CREATE EXTENSION tagging_proxy CASCADE")
    for name, dsn in shards.items():
        address = " ".join(pair for pair in dsn.split() if not pair.startswith("user="))
        router.rows("SELECT tagging_proxy.add_shard(%s, %s)", name, address)

    def count(query: str) -> int:
        return int(router.value("SELECT tagging.count_items(%s, %s, scopes => '{*}')", TENANT, query))

    before, stopping = count("*"), Event()
    with durably(bench.cluster), ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(_write, bench.connect(router_dsn), seed, stopping) for seed in range(WRITERS)]
        try:
            took = router.execute(f"CALL tagging_proxy.move_tenant('{TENANT}', 'new')")
        finally:
            stopping.set()
        seconds = sorted(one for writer in writers for one in writer.result())

    if (count("*"), count("written meanwhile")) != (before + len(seconds), len(seconds)):
        raise Failure(f"{before} items and {len(seconds)} writes have become {count('*')} items")
    if problems := bench.connect(shards["new"]).rows("SELECT * FROM tagging.verify()"):
        raise Failure(f"the moved tenant has problems: {problems}")
    bench.results.figure("the whole move", took, "s")
    bench.results.figure("writes meanwhile", len(seconds))
    bench.results.figure("their median time", 1000 * seconds[len(seconds) // 2], "ms")
    bench.results.figure("the longest, which includes the pause", 1000 * seconds[-1], "ms", most=1000)


PARTS = [move]
