"""20,000,000 items beside 2,000,000. There are no peers, so answers are not compared."""

from contest import FULL_ITEMS, LONE, Bench
from dataset import OURS
from entrants import Entrant
from results import MB, Timing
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


def reads(bench: Bench) -> None:
    """Reads of ten times the items"""
    bench.results.from_baseline, runs = True, []
    for items in FULL_ITEMS, FACTOR * FULL_ITEMS:
        data = bench.lone_tenant(items)
        entrant, traffic = bench.enter(Entrant(f"{data.shape.items:,} items", bench.scratch(data))), Traffic(data.shape)
        runs.append(bench.measure([entrant], traffic, traffic.lone_kinds(), LONE))
    for small, large in zip(*runs):
        bench.results.timing(Timing(small.label, min(small.calls, large.calls), small.costs | large.costs))
    bench.results.worst_over_baseline(FACTOR)


PARTS = [import_, reads]
