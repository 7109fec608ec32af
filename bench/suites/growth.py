"""20,000,000 items beside 2,000,000. There are no peers, so answers are not compared."""

from contextlib import closing

from contest import FULL_ITEMS, LONE, Bench
from dataset import OURS
from entrants import Entrant
from results import MB, Timing, leads
from suites.cliffs import peak_against_allowance
from traffic import Traffic

FACTOR = 10


def import_(bench: Bench) -> None:
    """Import of ten times the items"""
    before, after = (bench.lone_tenant(items).figures(OURS) for items in (FULL_ITEMS, FACTOR * FULL_ITEMS))
    bench.results.figure("`import`", after["seconds"], "s")
    bench.results.figure("size, events aside", after["bytes"] / MB, "MB")
    for what, figure in ("time", "seconds"), ("size", "bytes"):
        bench.results.figure(f"growth of {what}", after[figure] / before[figure], most=FACTOR)
    peak_against_allowance(bench, bench.connect(bench.cluster.dsn()), "import", after["peak"])


def _reads_of(bench: Bench, items: int, more_cache: bool = False) -> list[Timing]:
    data = bench.lone_tenant(items)
    name = f"{data.shape.items:,} items" + ", ten times the cache" * more_cache
    with data.scratch(OURS) as dsn, closing(Entrant(name, dsn)) as entrant:
        if more_cache:
            usual = entrant.writer.value("SELECT setting::int FROM tagging.version(), pg_settings "
                                         "WHERE name = 'tagging.cache_size'")
            entrant.set(f"SET tagging.cache_size = {FACTOR * usual}")
        traffic = Traffic(data.shape)
        return bench.measure([entrant], traffic, traffic.lone_kinds(), LONE)


def reads(bench: Bench) -> None:
    """Reads of ten times the items"""
    bench.results.from_baseline, with_cache = True, []
    for small, large, cached in zip(_reads_of(bench, FULL_ITEMS), _reads_of(bench, FACTOR * FULL_ITEMS),
                                    _reads_of(bench, FACTOR * FULL_ITEMS, more_cache=True)):
        bench.results.timing(Timing(small.label, min(small.calls, large.calls, cached.calls),
                                    small.costs | large.costs | cached.costs))
        with_cache.append(Timing(small.label, cached.calls, small.costs | cached.costs))
    bench.results.worst_over_baseline(FACTOR)
    bench.results.figure("the same with ten times the cache", max(leads(with_cache)), most=FACTOR)


PARTS = [import_, reads]
