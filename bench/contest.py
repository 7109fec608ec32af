"""Gives several entrants the same fresh reads and the same edits, times the reads, and compares the answers."""

import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice

from clients import Call, Failure, Sample, Script, Session, TimedOut
from cluster import Cluster
from dataset import OURS, Dataset, Store
from generator import Shape
from peer_queries import GENERIC, PLANS, Plan, can_answer, read_call
from peers import edit_call
from queries import Edit, Query, our_call
from results import Cost, Results, Timing
from traffic import Kinds, Traffic, fresh

FULL_ITEMS = 2_000_000
QUICK_SCALE = 0.01  # a smaller run only checks the benchmark, with one batch of each kind
SLOWEST_CALL = 2.0  # seconds; a plan that takes longer is given up
SLOW_CALL = 0.003  # past this, parallel plans are tried, and a peer far behind the best is left out
FAR_BEHIND = 3


@dataclass(frozen=True)
class Pace:
    connections: int
    reads_per_edit: int
    warm_up: int  # reads of each kind, on which peers also choose their plans
    batch: int  # reads of one kind before the next entrant's turn
    most_reads: int  # of each kind
    seconds: float  # for each kind, all entrants together


POOLED = Pace(connections=4, reads_per_edit=10, warm_up=400, batch=200, most_reads=6000, seconds=3)
LONE = Pace(connections=1, reads_per_edit=1, warm_up=6, batch=6, most_reads=120, seconds=1.5)


@dataclass(eq=False)
class Entrant:
    """The connections to one copy of a store. Edits have their own, so that their work is no part of a read's."""
    name: str
    store: Store
    dsn: str
    readers: list[Session]
    writer: Session
    lone_tenant: bool
    turn: int = 0

    def call(self, query: Query, plan: Plan) -> Call:
        return our_call(query) if self.store is OURS else read_call(self.store, query, plan, self.lone_tenant)

    def edit_call(self, edit: Edit) -> Call:
        return our_call(edit) if self.store is OURS else edit_call(self.store, edit)

    def set(self, settings: str) -> None:
        for reader in self.readers:
            reader.execute(settings)

    def serve(self, requests: Sequence[Query | Edit], plan: Plan | None = GENERIC, seconds: float = math.inf) -> Sample:
        """With no plan, it makes only the edits."""
        steps = []
        for request in requests:
            if isinstance(request, Edit):
                steps.append((self.writer, self.edit_call(request)))
            elif plan:
                self.turn += 1
                steps.append((self.readers[self.turn % len(self.readers)], self.call(request, plan)))
        self.set((plan or GENERIC).settings)
        sample = Script(steps).run(self.readers, seconds)
        if plan and plan.parallel:  # the workers' time is not in the backend's
            sample.cpu_seconds = sum(sample.seconds)
        return sample

    def best_plan(self, queries: list[Query], limit: float) -> tuple[Plan, float] | None:
        """The quickest plan and its seconds, if any is within the limit."""
        best = None
        for plan in PLANS:
            if plan.parallel and best and best[1] < SLOW_CALL * len(queries):
                continue
            allowed = 2 * limit + 0.1  # of wall time, which on a busy machine is the longer
            self.set(f"SET statement_timeout = {math.ceil(1000 * allowed)}")
            try:
                self.serve(queries[:len(self.readers)], plan)
                sample = self.serve(queries, plan, allowed)
            except TimedOut:
                continue
            if len(sample.seconds) == len(queries) and sample.cpu_seconds < limit:
                best = plan, (limit := sample.cpu_seconds)
        self.set("RESET statement_timeout")
        return best


def compare(queries: Sequence[Query], samples: dict[str, Sample]) -> None:
    (first, expected), *others = samples.items()
    for name, sample in others:
        for query, mine, theirs in zip(queries, expected.answers, sample.answers, strict=True):
            if mine != theirs and query.essence(mine) != query.essence(theirs):
                raise Failure(f"answers differ for {query!r:.500}\n{first}: {mine!r:.500}\n{name}: {theirs!r:.500}")


@dataclass
class _Heat:
    """One kind of read, and what each entrant has spent on it."""
    label: str
    queries: Iterator[Query]
    plans: dict[Entrant, Plan] = field(default_factory=dict)
    totals: dict[Entrant, Sample] = field(default_factory=dict)
    seconds: float = 0

    def warm_up(self, entrants: Sequence[Entrant], reads: int) -> None:
        queries = list(islice(self.queries, reads))
        limit = SLOWEST_CALL * len(queries)
        # The likely winner goes first, since it sets the limit for the rest. Pages are the junction table's.
        for entrant in entrants if queries[0].operation == "page" else reversed(entrants):
            if entrant.store is OURS:
                self.plans[entrant] = GENERIC
                entrant.serve(queries)
            elif can_answer(entrant.store, queries[0]) and (best := entrant.best_plan(queries, limit)):
                self.plans[entrant] = best[0]
                limit = min(limit, max(FAR_BEHIND * best[1], SLOW_CALL * len(queries)))
        self.totals = {entrant: Sample() for entrant in entrants if entrant in self.plans}

    def run_batch(self, entrants: Sequence[Entrant], edits: Iterator[Edit], pace: Pace) -> bool:
        """Returns whether there are to be more."""
        start, queries = time.monotonic(), list(islice(self.queries, pace.batch))
        requests: list[Query | Edit] = []
        for place in range(0, len(queries), pace.reads_per_edit):
            requests += [next(edits), *queries[place:place + pace.reads_per_edit]]
        samples = {entrant: entrant.serve(requests, self.plans.get(entrant)) for entrant in entrants}
        compare(queries, {entrant.name: samples[entrant] for entrant in self.totals})
        for entrant, total in self.totals.items():
            total.add(samples[entrant])
        self.seconds += time.monotonic() - start
        return bool(queries) and self.seconds < pace.seconds and len(self.totals[entrants[0]].seconds) < pace.most_reads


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

    def scaled(self, full_size: int) -> int:
        return max(1, round(full_size * self.scale))

    def dataset(self, shape: Shape) -> Dataset:
        return _dataset(self.cluster, shape)

    def lone_tenant(self, items: int = FULL_ITEMS) -> Dataset:
        return self.dataset(Shape(self.scaled(items), self.seed))

    def peers(self, *peers: Store) -> Sequence[Store]:
        return peers if self.with_peers else ()

    def chosen(self, kinds: Kinds) -> Kinds:
        return {label: draw for label, draw in kinds.items() if re.search(self.only, label)}

    @contextmanager
    def entrants(self, data: Dataset, peers: Sequence[Store], pace: Pace) -> Iterator[list[Entrant]]:
        """The extension and its peers, each on a copy of its store."""
        stores = [OURS, *self.peers(*peers)]
        data.load(stores)
        with ExitStack() as stack:
            entrants = []
            for store in stores:
                dsn = stack.enter_context(data.scratch(store))
                writer, *readers = (stack.enter_context(Session(dsn)) for _ in range(1 + pace.connections))
                entrants.append(Entrant(store.name, store, dsn, readers, writer, data.shape.tenants == 1))
            yield entrants

    def race(self, entrants: Sequence[Entrant], traffic: Traffic, kinds: Kinds, pace: Pace) -> list[Timing]:
        """The kinds take turns, so that all meet the same machine and share the connections' caches."""
        if self.scale < QUICK_SCALE:
            pace = replace(pace, warm_up=min(pace.warm_up, 20), batch=min(pace.batch, 50), seconds=0)
        if self.loop:
            print("  backends:", ",".join(str(reader.pid) for reader in entrants[0].readers), flush=True)
        while True:
            heats = [_Heat(label, fresh(draw)) for label, draw in self.chosen(kinds).items()]
            for heat in heats:
                heat.warm_up(entrants, pace.warm_up)
            running = heats
            while running:
                running = [heat for heat in running if heat.run_batch(entrants, traffic.edits, pace)]
            timings = [self.results.timing(Timing(heat.label, len(heat.totals[entrants[0]].seconds), {
                entrant.name: Cost.of(total) for entrant, total in heat.totals.items()})) for heat in heats]
            if not (self.loop and heats):
                return timings
