"""Rules on the large tenant."""

from dataclasses import asdict, dataclass

from clients import Sample
from contest import AGED, Bench, compare
from dataset import import_rows
from entrants import Entrant
from implied import WITH_CLOSURE, WITH_IMPLICATIONS, ClosurePeer, add_implications
from peer_queries import CUSTOM
from queries import TENANT, Query
from results import Cost, leads
from traffic import Kinds, Traffic, fresh

SEARCHES = "common tag", "rare tag", "AND of two", "OR of three", "NOT two others", "AND in three small scopes"
SUGGESTIONS = "suggest", "suggest in 5 scopes"
CHANGE_ROUNDS = 200


def _kinds(traffic: Traffic, *operations: str) -> Kinds:
    kinds = traffic.lone_kinds()
    return {label: kinds[label] for operation in operations for label in (
        SUGGESTIONS if operation == "suggest" else [f"{operation}: {search}" for search in SEARCHES])}


@dataclass(frozen=True)
class _Unchecked(Query):
    """For entrants that rightly answer differently."""

    def essence(self, answer: str) -> object:
        return None


def changes(bench: Bench) -> None:
    """Adding and removing an implication, for a tag with ten items and one with a million"""
    data = bench.lone_tenant()
    ours, sizes = bench.enter(Entrant("tagging", bench.scratch(data, WITH_IMPLICATIONS))), {}
    for tag, items in ("few", 10), ("many", data.shape.items // 2):
        sizes[tag] = items
        import_rows(ours.writer, f"""SELECT '{TENANT}' AS tenant, 'post:' || 2 * n AS item, '{tag}' AS tag
                                     FROM generate_series(0, {items - 1}) n""")
    totals = {(verb, tag): Sample() for tag in sizes for verb in ("add", "remove")}
    for turn in range(bench.scaled(CHANGE_ROUNDS, least=5)):
        for (verb, tag), total in totals.items():
            total.add(ours.writer.time([(f"SELECT tagging.{verb}_implication($1, $2, 'broad')", TENANT, tag)]))
            if turn == 0:
                query, expected = Query("count", ("broad",)), Sample(answers=[f"{sizes[tag] * (verb == 'add')}\n"])
                compare([query], {"expected": expected, ours.name: ours.serve([query])})
    for verb in "add", "remove":
        few, many = (Cost.of(totals[verb, tag]).cpu for tag in sizes)
        bench.results.figure(f"`{verb}_implication`, ten items", few, "µs")
        bench.results.figure(f"`{verb}_implication`, a million items", many, "µs")
        bench.results.figure(f"`{verb}_implication`, the second time over the first", many / few, most=1.2)


def overhead(bench: Bench) -> None:
    """The same queries with no rules, and with 20,000 implications up to five deep, which give them more matches"""
    data, bench.results.from_baseline = bench.lone_tenant(), True
    entrants = [bench.enter(Entrant("no rules", bench.scratch(data))),
                bench.enter(Entrant("implications", bench.scratch(data, WITH_IMPLICATIONS)))]
    traffic = Traffic(data.shape)
    kinds = _kinds(traffic, "page", "count", "facets", "suggest")
    timings = bench.race(entrants, traffic, {label: lambda draw=draw: _Unchecked(**asdict(draw()))  # type: ignore[misc]
                                             for label, draw in kinds.items()}, AGED)
    for operation in "page", "count", "facets", "suggest":
        if ratios := leads(timings, operation):
            bench.results.figure(f"time over that with no rules, worst {operation}", max(ratios), most=2)


def closure(bench: Bench) -> None:
    """Pages and counts with those implications, against a junction table with a closure table"""
    data = bench.lone_tenant()
    data.load([WITH_IMPLICATIONS, *[WITH_CLOSURE] * bench.with_peers])
    entrants = [bench.enter(Entrant("tagging", bench.scratch(data, WITH_IMPLICATIONS)))]
    entrants += [bench.enter(ClosurePeer(bench.scratch(data, WITH_CLOSURE)))] if bench.with_peers else []
    traffic = Traffic(data.shape)
    timings = bench.race(entrants, traffic, _kinds(traffic, "page", "count"), AGED)
    for operation in "page", "count":
        bench.results.lead(operation, leads(timings, operation), 10)
    queries = [next(fresh(draw)) for draw in _kinds(traffic, "facets", "suggest").values()]
    compare(queries, {entrant.name: entrant.serve(queries, CUSTOM) for entrant in entrants})


def unused(bench: Bench) -> None:
    """A tenant with no rules, beside one that has 20,000"""
    data, bench.results.from_baseline = bench.lone_tenant(), True
    entrants = [bench.enter(Entrant(name, bench.scratch(data))) for name in ("alone", "beside rules")]
    add_implications(entrants[1].writer, data.shape, "neighbour")
    traffic = Traffic(data.shape)
    bench.race(entrants, traffic, traffic.few_kinds(), AGED)
    bench.results.worst_over_baseline(1.15)


PARTS = [changes, overhead, closure, unused]
