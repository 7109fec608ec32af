"""One large tenant."""

from contest import LONE, Bench
from peers import INTARRAY, JUNCTION, TEXT_ARRAY
from results import leads
from traffic import Traffic

TARGETS = {"page": 5, "count": 40, "facets": 25}
LEAST_LEAD = 0.9


def reads(bench: Bench) -> None:
    """One tenant of 2,000,000 items"""
    data = bench.lone_tenant()
    traffic = Traffic(data.shape)
    with bench.entrants(data, [JUNCTION, TEXT_ARRAY, INTARRAY], LONE) as entrants:
        timings = bench.race(entrants, traffic, traffic.lone_kinds(), LONE)
    for operation, least in TARGETS.items():
        bench.results.lead(operation, leads(timings, operation), least)
    bench.results.least_lead(timings, LEAST_LEAD)


PARTS = [reads]
