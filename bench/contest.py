"""Times the extension beside its peers on the same calls, and compares their answers."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

from clients import Call, Failure, Sample, Session, TimedOut
from cluster import Cluster
from dataset import IMPORTED, Dataset, Store
from generator import Shape
from peers import FENCE, PEERS
from results import Results, Timing

OUR_SECONDS = 0.1
PEER_SECONDS = 0.04
PEER_BUDGET_MS = 100  # a call's allowance, once another peer has answered within it
FIRST_PEER_BUDGET_MS = 2000
PARALLEL_WORTH_TRYING_MS = 10

CUSTOM = "SET plan_cache_mode = force_custom_plan"
GENERIC = "SET plan_cache_mode = force_generic_plan"
PARALLEL = f"{CUSTOM}; SET max_parallel_workers_per_gather = 2"


def as_given(answer: str) -> object:
    return answer


@dataclass
class Case:
    """One kind of call. Each contestant has a call for each choice of arguments."""
    label: str
    ours: list[Call]
    peers: dict[Store, list[Call]] = field(default_factory=dict)
    essence: Callable[[str], object] = as_given  # the part of an answer on which all must agree

    def check(self, ours: Sample, other_name: str, other: Sample) -> None:
        for call, mine, theirs in zip(self.ours, ours.answers, other.answers, strict=True):
            if self.essence(mine) != self.essence(theirs):
                raise Failure(f"{self.label}: answers differ for {str(call)[:500]}\n"
                              f"tagging: {mine[:500]!r}\n{other_name}: {theirs[:500]!r}")


def best_plan(session: Session, calls: Sequence[Call], budget_ms: float = math.inf) -> Sample | None:
    """The calls in their quickest plan, or None if under each they take longer than the budget."""
    best: Sample | None = None
    fenced = [(sql.replace(FENCE, "OFFSET 0"), *parameters) for sql, *parameters in calls]
    plans = [(CUSTOM, calls), (GENERIC, calls), (PARALLEL, calls)]
    for mode, form in [(GENERIC, fenced), *plans] if FENCE in calls[0][0] else plans:
        if mode is PARALLEL and best and best.ms < PARALLEL_WORTH_TRYING_MS:
            continue
        session.execute(f"RESET ALL; DISCARD PLANS; SET max_parallel_workers_per_gather = 0; {mode}")
        sample = _within(session, form, min(budget_ms, max(best.ms, 10) if best else math.inf))
        if sample and sample.ms < PEER_BUDGET_MS / 10:
            sample = session.time(form, PEER_SECONDS)
        if sample and (not best or sample.ms < best.ms):
            best = sample
    session.execute("RESET ALL")
    return best


def _within(session: Session, calls: Sequence[Call], budget_ms: float) -> Sample | None:
    """One pass over the calls, given up once their mean must exceed the budget."""
    whole = Sample([], [])
    for call in calls:
        left_ms = min(budget_ms * len(calls) - 1000 * sum(whole.seconds), 600_000)
        if left_ms <= 0:
            return None
        job = session.job([call], 0)
        session.execute(f"BEGIN; SET LOCAL statement_timeout = {math.ceil(left_ms) + 50}")
        try:
            sample = session.run(job)
        except TimedOut:
            return None
        finally:
            session.execute("ROLLBACK")
        whole.seconds += sample.seconds
        whole.answers += sample.answers
    return whole


@cache
def _dataset(cluster: Cluster, shape: Shape) -> Dataset:
    return Dataset(cluster, f"{shape.distribution}_{shape.items}_{shape.seed}_{shape.scopes}_{shape.tenants}", shape)


@dataclass
class Bench:
    """What a suite is given."""
    cluster: Cluster
    shape: Shape
    with_peers: bool
    only: str
    most_writes: int
    results: Results

    @property
    def data(self) -> Dataset:
        return _dataset(self.cluster, self.shape)

    @property
    def side(self) -> "Bench":
        """A quarter as many items, with another seed, another distribution and ten times the scopes."""
        other = "clustered" if self.shape.distribution != "clustered" else "zipf"
        return replace(self, shape=Shape(self.shape.items // 4, self.shape.seed + 1, other, scopes=2000))

    def peers(self, *among: Store) -> Sequence[Store]:
        return (among or PEERS) if self.with_peers else ()

    def chosen(self, cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if re.search(self.only, case.label)]

    def race(self, data: Dataset, store: Store, cases: Iterable[Case]) -> list[Timing]:
        return [self.results.timing(contest(data, store, case)[0]) for case in self.chosen(cases)]

    def against(self, name: str, baseline: Session, session: Session, cases: Iterable[Case]) -> list[Timing]:
        """Times the extension in two states that give the same answers. IMPORTED may have calls of its own."""
        timings = []
        for case in self.chosen(cases):
            before, expected = time_ours(baseline, replace(case, ours=case.peers.get(IMPORTED, case.ours)))
            timing, sample = time_ours(session, case)
            case.check(sample, name, expected)
            timings.append(self.results.timing(replace(timing, others={name: before.ours})))
        return timings


def time_ours(session: Session, case: Case, seconds: float = OUR_SECONDS) -> tuple[Timing, Sample]:
    session.time(case.ours, 0)
    before = session.round_trip_ms()
    sample = session.time(case.ours, seconds)
    return Timing(case.label, sample.ms, (before + session.round_trip_ms()) / 2), sample


@contextmanager
def cache_of(session: Session, megabytes: int) -> Iterator[None]:
    session.execute(f"SET tagging.cache_size = '{megabytes}MB'")
    yield
    session.execute("RESET tagging.cache_size")


def contest(data: Dataset, store: Store, case: Case) -> tuple[Timing, Sample]:
    timing, ours = time_ours(data.session(store), case)
    for peer, calls in case.peers.items():
        # The budget is never below the best peer's time, so the best peer is never the one cut short.
        budget_ms = max(PEER_BUDGET_MS, min(timing.others.values(), default=FIRST_PEER_BUDGET_MS))
        if sample := best_plan(data.session(peer), calls, budget_ms):
            case.check(ours, peer.name, sample)
            timing.others[peer.name] = sample.ms
        else:
            timing.others[peer.name] = budget_ms
            timing.cut_short.append(peer.name)
    return timing, ours
