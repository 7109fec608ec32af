"""Gives several entrants the same fresh reads and the same edits, times the reads, and compares the answers."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice, product
from typing import TypeVar

from clients import Failure, Sample, Session
from cluster import Cluster
from dataset import OURS, Dataset, Store
from entrants import SLOW_CALL, Entrant, Peer
from generator import Shape
from peer_queries import Plan
from queries import Change, Query
from results import Cost, Results, Timing
from traffic import Kinds, Traffic, fresh

AnEntrant = TypeVar("AnEntrant", bound=Entrant)

FULL_ITEMS = 2_000_000
QUICK_SCALE = 0.01  # a smaller run only checks the benchmark, with one batch of each kind
SLOWEST_CALL = 2.0  # seconds; a plan that takes longer is given up
FAR_BEHIND = 3


@dataclass(frozen=True)
class Pace:
    connections: int
    reads_per_edit: int
    warm_up: int  # reads of each kind, on which peers also choose their plans
    batch: int  # reads of one kind in a round
    most_reads: int  # of each kind
    seconds: float  # for each kind, all entrants together; each may spend half as much again on ageing
    ageing: int = 0  # further untimed reads of each kind: a pool's connections are seldom new


POOLED = Pace(connections=4, reads_per_edit=10, warm_up=400, batch=200, most_reads=6000, seconds=4, ageing=12000)
LONE = Pace(connections=1, reads_per_edit=1, warm_up=6, batch=6, most_reads=120, seconds=1.5)
AGED = replace(LONE, ageing=2000)


def compare(queries: Sequence[Query], samples: dict[str, Sample]) -> None:
    (first, expected), *others = samples.items()
    for name, sample in others:
        for query, mine, theirs in zip(queries, expected.answers, sample.answers, strict=True):
            if mine != theirs and query.essence(mine) != query.essence(theirs):
                raise Failure(f"answers differ for {query!r:.500}\n{first}: {query.essence(mine)!r:.2000}\n"
                              f"{name}: {query.essence(theirs)!r:.2000}")


@dataclass
class _Heat:
    """One kind of read, and what each entrant has spent on it."""
    label: str
    queries: Iterator[Query]
    plans: dict[Entrant, Plan] = field(default_factory=dict)
    totals: dict[Entrant, Sample] = field(default_factory=dict)
    seconds: float = 0
    batch: list[Query] = field(default_factory=list)
    requests: list[Query | Change] = field(default_factory=list)  # the batch, with edits between its reads
    samples: dict[Entrant, Sample] = field(default_factory=dict)

    def warm_up(self, entrants: Sequence[Entrant], reads: int) -> None:
        queries = list(islice(self.queries, reads))
        limit = SLOWEST_CALL * len(queries)
        # The likely winner goes first, since it sets the limit for the rest. Pages are the junction table's.
        for entrant in entrants if queries[0].operation == "page" else reversed(entrants):
            if best := entrant.warm_up(queries, limit):
                self.plans[entrant] = best[0]
                limit = min(limit, max(FAR_BEHIND * best[1], SLOW_CALL * len(queries)))
        self.totals = {entrant: Sample() for entrant in entrants if entrant in self.plans}

    def age(self, pace: Pace) -> None:
        """Of a kind with few queries, only those that timing will not need."""
        timed = list(islice(self.queries, pace.most_reads))
        queries = list(islice(self.queries, pace.ageing))
        self.queries = chain(timed, self.queries)
        for entrant, plan in self.plans.items():
            entrant.serve(queries, plan, pace.seconds / 2)

    def draw_batch(self, edits: Iterator[Change], pace: Pace) -> None:
        self.batch, self.requests, self.samples = list(islice(self.queries, pace.batch)), [], {}
        for place in range(0, len(self.batch), pace.reads_per_edit):
            self.requests += [next(edits), *self.batch[place:place + pace.reads_per_edit]]

    def serve_batch(self, entrant: Entrant) -> None:
        start = time.monotonic()
        self.samples[entrant] = entrant.serve(self.requests, self.plans.get(entrant))
        self.seconds += time.monotonic() - start

    def end_batch(self, pace: Pace) -> bool:
        """Returns whether there are to be more."""
        compare(self.batch, {entrant.name: self.samples[entrant] for entrant in self.totals})
        for entrant, total in self.totals.items():
            total.add(self.samples[entrant])
        reads = len(next(iter(self.totals.values())).seconds)
        return bool(self.batch) and self.seconds < pace.seconds and reads < pace.most_reads


@cache
def _dataset(cluster: Cluster, shape: Shape) -> Dataset:
    return Dataset(cluster, shape)


@dataclass
class Bench:
    """What a part is given."""
    cluster: Cluster
    scale: float
    seed: int
    with_peers: bool
    only: str
    loop: bool
    results: Results
    cleanup: ExitStack  # unwound when the part ends

    def scaled(self, full_size: int, least: int = 1) -> int:
        return max(least, round(full_size * self.scale))

    def dataset(self, shape: Shape) -> Dataset:
        return _dataset(self.cluster, shape)

    def lone_tenant(self, items: int = FULL_ITEMS) -> Dataset:
        return self.dataset(Shape(self.scaled(items, least=100), self.seed))

    def many_tenants(self, tenants: int = 3_000, items: int = 3_000_000, size_exponent: float = 0.7) -> Dataset:
        return self.dataset(Shape(self.scaled(items), self.seed, tags=500, tag_exponent=1, scopes=10,
                                  tenants=self.scaled(tenants, least=2), size_exponent=size_exponent))

    def chosen(self, kinds: Kinds) -> Kinds:
        return {label: draw for label, draw in kinds.items() if re.search(self.only, label)}

    def scratch(self, data: Dataset, store: Store = OURS) -> str:
        return self.cleanup.enter_context(data.scratch(store))

    def connect(self, dsn: str) -> Session:
        return self.cleanup.enter_context(Session(dsn))

    def enter(self, entrant: AnEntrant) -> AnEntrant:
        self.cleanup.callback(entrant.close)
        return entrant

    def entrants(self, data: Dataset, peers: Sequence[Store], pace: Pace) -> list[Entrant]:
        """The extension and its peers, each on a copy of its store."""
        peers = peers if self.with_peers else ()
        data.load([*peers, OURS])
        return [self.enter(Entrant(OURS.name, self.scratch(data), pace.connections)), *(
            self.enter(Peer(peer, data.shape.tenants == 1, self.scratch(data, peer), pace.connections))
            for peer in peers)]

    def measure(self, entrants: Sequence[Entrant], traffic: Traffic, kinds: Kinds, pace: Pace) -> list[Timing]:
        """The kinds take turns, so that all meet the same machine and share the connections' caches."""
        if self.scale < QUICK_SCALE:
            pace = replace(pace, warm_up=min(pace.warm_up, 20), batch=min(pace.batch, 50), seconds=0, ageing=0)
        heats = [_Heat(label, fresh(draw)) for label, draw in self.chosen(kinds).items()]
        for heat in heats:
            heat.warm_up(entrants, pace.warm_up)
            if pace.ageing:
                heat.age(pace)
        running, changes = heats, traffic.changes()
        while running:
            for heat in running:
                heat.draw_batch(changes, pace)
            # A whole round each, or a quick call would mostly pay for the processor cache that a rival had emptied.
            for entrant, heat in product(entrants, running):
                heat.serve_batch(entrant)
            running = [heat for heat in running if heat.end_batch(pace)]
        return [Timing(heat.label, len(heat.totals[entrants[0]].seconds),
                       {entrant.name: Cost.of(total) for entrant, total in heat.totals.items()}) for heat in heats]

    def race(self, entrants: Sequence[Entrant], traffic: Traffic, kinds: Kinds, pace: Pace = LONE) -> list[Timing]:
        while True:
            if self.loop:
                print("  backends:", ",".join(str(reader.pid) for reader in entrants[0].readers), flush=True)
            timings = list(map(self.results.timing, self.measure(entrants, traffic, kinds, pace)))
            if not (self.loop and timings):
                return timings
