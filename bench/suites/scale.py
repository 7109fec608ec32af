from dataclasses import replace

from contest import Bench, time_ours
from dataset import IMPORTED
from results import MB
from suites.conditions import reads

FACTOR = 10


def ten_times(bench: Bench) -> None:
    """Ten times the items"""
    results, large = bench.results, replace(bench, shape=replace(bench.shape, items=FACTOR * bench.shape.items))
    before, after = bench.data.fresh_figures(IMPORTED), large.data.fresh_figures(IMPORTED)
    results.figure("`import`", after["seconds"], "s")
    results.figure("size, events aside", after["bytes"] / MB, "MB")
    results.at_most(1024, "peak backend memory of `import`, MB", after["peak_bytes"] / MB)
    for what, figure in ("`import`", "seconds"), ("size", "bytes"):
        results.at_most(FACTOR, f"growth of {what}", after[figure] / before[figure])

    for small_case, large_case in zip(bench.chosen(reads(bench)), bench.chosen(reads(large))):
        baseline, _ = time_ours(bench.data.session(IMPORTED), small_case)
        timing, _ = time_ours(large.data.session(IMPORTED), large_case)
        results.timing(replace(timing, others={"a tenth of the items": baseline.ours}))
    growth = {timing.label: 1 / timing.speedup for timing in results.timings}
    results.at_most(1.25, "growth of a page of common tags",
                    max((growth[label] for label in ("page: common tag", "page: AND, overlapping") if label in growth),
                        default=None))
    results.at_most(FACTOR, "growth of the worst kind", max(growth.values(), default=None))


PARTS = [ten_times]
