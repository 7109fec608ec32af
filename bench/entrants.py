"""Those who take part in a race: the extension, and the peers, which also choose their plans."""

import math
from collections.abc import Sequence

from clients import Call, Sample, Script, Session, TimedOut
from dataset import Store
from peer_queries import GENERIC, PLANS, Plan, can_answer, read_call
from peers import edit_call
from queries import Change, Edit, Query, our_call

SLOW_CALL = 0.003  # seconds; past this, parallel plans are tried, and a peer far behind the best is left out


class Entrant:
    """The connections to one database. Edits have their own, so that their work is no part of a read's."""

    def __init__(self, name: str, dsn: str, connections: int = 1) -> None:
        self.name, self.dsn = name, dsn
        self.writer, *self.readers = (Session(dsn) for _ in range(1 + connections))
        self.writer.execute("SET lock_timeout = '10s'")  # for one that a part leaves open on purpose
        self._turn = 0

    def close(self) -> None:
        for session in self.writer, *self.readers:
            session.connection.close()

    def call(self, query: Query, plan: Plan) -> Call:
        return our_call(query)

    def edit_call(self, edit: Edit) -> Call:
        return our_call(edit)

    def set(self, settings: str) -> None:
        for reader in self.readers:
            reader.execute(settings)

    def serve(self, requests: Sequence[Query | Change], plan: Plan | None = GENERIC,
              seconds: float = math.inf) -> Sample:
        """Times the reads. With no plan, it makes only the edits."""
        steps = []
        for request in requests:
            if not isinstance(request, Query):
                steps.append((self.writer, self.edit_call(request) if isinstance(request, Edit) else request))
            elif plan:
                self._turn += 1
                steps.append((self.readers[self._turn % len(self.readers)], self.call(request, plan)))
        self.set((plan or GENERIC).settings)
        sample = Script(steps).run(self.readers, seconds)
        if plan and plan.parallel:  # the workers' time is not in the backend's
            sample.cpu_seconds = sum(sample.seconds)
        return sample

    def warm_up(self, queries: list[Query], limit: float) -> tuple[Plan, float] | None:
        """The plan to race with and the seconds that other peers have to beat, or None to stay out."""
        self.serve(queries)
        return GENERIC, math.inf


class Peer(Entrant):
    def __init__(self, store: Store, lone_tenant: bool, dsn: str, connections: int) -> None:
        super().__init__(store.name, dsn, connections)
        self.store, self.lone_tenant = store, lone_tenant

    def call(self, query: Query, plan: Plan) -> Call:
        return read_call(self.store, query, plan, self.lone_tenant)

    def edit_call(self, edit: Edit) -> Call:
        return edit_call(self.store, edit)

    def plans(self, query: Query) -> Sequence[Plan]:
        return PLANS if can_answer(self.store, query) else ()

    def warm_up(self, queries: list[Query], limit: float) -> tuple[Plan, float] | None:
        best = None
        for plan in self.plans(queries[0]):
            if plan.parallel and best and best[1] < SLOW_CALL * len(queries):
                continue
            # In wall time, with room for a busy machine.
            allowed = 1.5 * limit + 0.1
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
