from collections.abc import Sequence

from contest import Bench, Case
from dataset import IMPORTED, Dataset, Store
from peers import INTARRAY, can_answer, search_call
from queries import OPERATIONS, Kinds, kinds_of
from results import Timing, geometric_mean


def cases(data: Dataset, kinds: Kinds, peers: Sequence[Store] = (),
          operations: Sequence[str] = OPERATIONS) -> list[Case]:
    def likely_winner_first(operation: str) -> Sequence[Store]:
        """It sets the time budget of the rest."""
        return sorted(peers, key=lambda peer: operation != "page" and peer is not INTARRAY)

    return [Case(f"{operation}: {label}", [query.call(operation) for query in queries],
                 {peer: [search_call(data, peer, query, operation) for query in queries]
                  for peer in likely_winner_first(operation) if can_answer(peer, queries[0])})
            for operation in operations for label, queries in kinds.items()]


def usual_kinds(bench: Bench) -> Kinds:
    return kinds_of(bench.shape.names, bench.shape.scopes)


def judge(bench: Bench, timings: list[Timing], slack: int = 1) -> None:
    """The targets for search, loosened by the factor that hard conditions are allowed."""
    raced = [timing for timing in timings if timing.others]
    bench.results.at_least(10 / slack, "times the best peer, geometric mean", geometric_mean(t.speedup for t in raced))
    bench.results.at_most(1.25 * slack, "times slower than a peer, worst kind",
                          max((1 / timing.speedup for timing in raced), default=None))
    bench.results.at_most(2.5 * slack, "round trips for pages and counts, geometric mean",
                          geometric_mean(t.round_trips for t in timings if not t.label.startswith("facets")))


def kinds(bench: Bench) -> None:
    """Pages, counts and facets"""
    timings = bench.race(bench.data, IMPORTED, cases(bench.data, usual_kinds(bench), bench.peers()))
    judge(bench, timings)
    facets = [timing for timing in timings if timing.label.startswith("facets")]
    rest = [timing for timing in timings if timing not in facets]
    bench.results.at_least(5, "pages and counts, times the best peer, geometric mean",
                           geometric_mean(timing.speedup for timing in rest if timing.others))
    bench.results.at_most(10, "round trips for the slowest page or count",
                          max((timing.round_trips for timing in rest), default=None))
    bench.results.at_least(10, "facets, times the best peer, geometric mean",
                           geometric_mean(timing.speedup for timing in facets if timing.others))


PARTS = [kinds]
