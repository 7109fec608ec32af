"""Many tenants behind a pool of connections: the load that the service is designed for."""

from itertools import islice, product

from clients import Sample, Session
from contest import POOLED, Bench, compare
from dataset import Dataset, service_size
from entrants import Entrant, Peer
from generator import Shape
from peer_queries import FENCED, GENERIC, Plan, can_answer
from peers import JUNCTION, TEXT_ARRAY
from queries import Query
from results import Cost, Timing, leads
from traffic import Traffic, fresh

EARLIER_EDITS = 5_000  # so that tenants do not all start as an import leaves them
FIRST_CALLS = 100
TARGETS = {"tags of one": 0.9, "tags of 50": 1.3, "page": 1.5, "count": 2.5, "facets": 8, "suggest": 2}
LEAST_LEAD = 0.8


def _serving(bench: Bench, data: Dataset | None = None) -> tuple[list[Entrant], Traffic]:
    data = data or bench.many_tenants()
    entrants, traffic = bench.entrants(data, [JUNCTION, TEXT_ARRAY], POOLED), Traffic(data.shape)
    edits = list(islice(traffic.edits, bench.scaled(EARLIER_EDITS)))
    for entrant in entrants:
        entrant.serve(edits)
    return entrants, traffic


def _space(bench: Bench, ours: Entrant, shape: Shape) -> None:
    bench.results.figure("space for an item with its three tags, events aside",
                         service_size(ours.writer)["bytes"] / shape.items, "bytes")


def _judge(bench: Bench, timings: list[Timing]) -> None:
    bench.results.lead("all kinds", leads(timings))
    bench.results.least_lead(timings, LEAST_LEAD)


def pooled(bench: Bench) -> None:
    """3,000 tenants with 3,000,000 items"""
    entrants, traffic = _serving(bench)
    timings = bench.race(entrants, traffic, traffic.tenant_kinds(), POOLED)
    bench.results.figure("`SELECT 1`", Cost.of(entrants[0].readers[0].time([("SELECT 1",)] * 2000)).cpu, "µs")
    _space(bench, entrants[0], traffic.shape)
    bench.results.lead("all kinds", leads(timings), 2)
    for label, least in TARGETS.items():
        bench.results.lead(label, leads(timings, label), least)


def uncached(bench: Bench) -> None:
    """The same tenants with `tagging.cache_size = 0`"""
    entrants, traffic = _serving(bench)
    entrants[0].set("SET tagging.cache_size = 0")
    _judge(bench, bench.race(entrants, traffic, traffic.tenant_kinds(), POOLED))


def small(bench: Bench) -> None:
    """20,000 tenants of 100 items"""
    entrants, traffic = _serving(bench, bench.many_tenants(20_000, items=2_000_000, size_exponent=0))
    _space(bench, entrants[0], traffic.shape)
    _judge(bench, bench.race(entrants, traffic, traffic.tenant_kinds(), POOLED))


def _first_call(entrant: Entrant, query: Query, plan: Plan) -> Sample:
    with Session(entrant.dsn) as session:
        session.execute(f"LOAD '{'btree_gin' if isinstance(entrant, Peer) else 'tagging'}'")
        return session.time([entrant.call(query, plan)], prepared=False)


def _best_first_plan(entrant: Entrant, queries: list[Query]) -> Plan:
    plans = [GENERIC, FENCED] if isinstance(entrant, Peer) else [GENERIC]
    return min(plans, key=lambda plan: sum(_first_call(entrant, query, plan).cpu_seconds for query in queries))


def first_call(bench: Bench) -> None:
    """The first call on a new connection that has loaded the library, not prepared"""
    entrants, traffic = _serving(bench)
    calls = bench.scaled(FIRST_CALLS, least=2)
    for label, draw in bench.chosen(traffic.tenant_kinds()).items():
        unasked, edits = fresh(draw), list(islice(traffic.edits, calls))
        trials, queries = list(islice(unasked, max(calls // 5, 1))), list(islice(unasked, calls))
        for entrant in entrants:
            entrant.serve(edits)
        plans = {entrant: _best_first_plan(entrant, trials) for entrant in entrants
                 if not isinstance(entrant, Peer) or can_answer(entrant.store, trials[0])}
        samples = {entrant.name: Sample() for entrant in plans}
        for query, (entrant, plan) in product(queries, plans.items()):
            samples[entrant.name].add(_first_call(entrant, query, plan))
        compare(queries, samples)
        bench.results.timing(Timing(label, len(queries), {name: Cost.of(s) for name, s in samples.items()}))
    _judge(bench, bench.results.timings)


PARTS = [pooled, uncached, first_call, small]
