import re
from dataclasses import replace

from contest import Bench, cache_of, time_ours
from dataset import IMPORTED
from results import MB
from suites.conditions import reads

FACTOR = 10
DEFAULT_CACHE_MB = 32
SECONDS = 1  # enough calls for a median, of the slowest too
COMMON_PAGES = "page: (common tag|AND, overlapping)"


def ten_times(bench: Bench) -> None:
    """Ten times the items"""
    results, large = bench.results, replace(bench, shape=replace(bench.shape, items=FACTOR * bench.shape.items))
    before, after = bench.data.fresh_figures(IMPORTED), large.data.fresh_figures(IMPORTED)
    results.figure("`import`", after["seconds"], "s")
    results.figure("size, events aside", after["bytes"] / MB, "MB")
    results.figure("peak backend memory of `import`", after["peak_bytes"] / MB, "MB")
    for what, figure in ("`import`", "seconds"), ("its memory", "peak_bytes"), ("size", "bytes"):
        results.at_most(FACTOR, f"growth of {what}", after[figure] / before[figure])

    def growth_of(kinds: str, condition: str = "") -> float | None:
        timings = []
        for small_case, large_case in zip(bench.chosen(reads(bench)), bench.chosen(reads(large))):
            if re.match(kinds, small_case.label):
                baseline, _ = time_ours(bench.data.session(IMPORTED), small_case)
                timing, _ = time_ours(large.data.session(IMPORTED), large_case, SECONDS)
                timings.append(results.timing(replace(timing, label=timing.label + condition,
                                                      others={"a tenth of the items": baseline.ours})))
        return max((1 / timing.speedup for timing in timings), default=None)

    results.at_most(1.25, "growth of a page of common tags", growth_of(COMMON_PAGES))
    results.at_most(FACTOR, "growth of the worst other kind, facets aside", growth_of(f"(?!{COMMON_PAGES}|facets)"))
    results.at_most(FACTOR, "growth of facets, worst kind", growth_of("facets"))
    with cache_of(large.data.session(IMPORTED), FACTOR * DEFAULT_CACHE_MB):
        results.at_most(FACTOR, "the same with ten times the cache", growth_of("facets", ", ten times the cache"))


PARTS = [ten_times]
