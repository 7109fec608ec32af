import random
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import product

from clients import Call, Failure, Session, array
from contest import Bench
from dataset import IMPORTED, Dataset, Store
from generator import scope_name
from peers import JUNCTION
from queries import TENANT

POPULAR_TAGS = 20
CLIENTS = (1, 16)
ROUNDS = 3
ROUND_SECONDS = 1.5
ROUND_CALLS = 32_000  # at most

OURS = "SELECT tag, outcome FROM tagging.add_tags($1, $2, $3, scope => $4)"
OUR_COUNT = "SELECT tagging.count_items(%s, %s, scopes => '{*}')"
THEIRS = "SELECT name, outcome FROM add_tags($1, $2, $3, $4)"
THEIR_COUNT = "SELECT uses FROM tags WHERE tenant = %s AND name = %s"


def _add_write_function(session: Session, _: Dataset) -> None:
    session.execute("""
        DROP INDEX items_by_scope, taggings_by_date;
        ALTER TABLE items ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
        ALTER TABLE tags SET (fillfactor = 50), ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
        CLUSTER tags USING tags_pkey;
        CREATE TABLE outbox (seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at timestamptz DEFAULT now(),
                             tenant text, kind text, item text, tag_id int);

        CREATE FUNCTION add_tags(for_tenant text, item text, names text[], in_scope text)
        RETURNS TABLE (name text, outcome text) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
        #variable_conflict use_column
        DECLARE
            this_item int;
            this_tag int;
            added int[] = '{}';
        BEGIN
            INSERT INTO items (tenant, key, scope) VALUES (for_tenant, item, in_scope)
                ON CONFLICT (tenant, key) DO UPDATE SET scope = items.scope RETURNING id INTO this_item;
            -- In order of name, so that writers cannot deadlock on the counters.
            FOREACH name IN ARRAY ARRAY(SELECT n FROM unnest(names) AS n ORDER BY n COLLATE "C") LOOP
                SELECT id INTO this_tag FROM tags WHERE tenant = for_tenant AND tags.name = add_tags.name;
                IF NOT FOUND THEN
                    INSERT INTO tags (uses, tenant, name) VALUES (0, for_tenant, add_tags.name)
                        ON CONFLICT (tenant, name) DO UPDATE SET uses = tags.uses RETURNING id INTO this_tag;
                END IF;
                INSERT INTO taggings VALUES (this_tag, this_item, now()) ON CONFLICT DO NOTHING;
                outcome = CASE WHEN FOUND THEN 'added' ELSE 'present' END;
                added = CASE WHEN FOUND THEN added || this_tag ELSE added END;
                RETURN NEXT;
            END LOOP;
            INSERT INTO outbox (tenant, kind, item, tag_id) SELECT for_tenant, 'tag_added', item, unnest(added);
            -- Last, so that the counters stay locked for the shortest time.
            FOREACH this_tag IN ARRAY added LOOP
                UPDATE tags SET uses = uses + 1 WHERE id = this_tag;
            END LOOP;
        END $$""")


PLPGSQL = Store("PL/pgSQL", JUNCTION, _add_write_function)


def new_items(bench: Bench, sql: str, batch: str, count: int) -> list[Call]:
    """Calls that each give three popular tags to a new item."""
    chance, popular = random.Random(batch), bench.shape.names[:POPULAR_TAGS]
    return [(sql, TENANT, f"new:{batch}-{number}", array(chance.sample(popular, 3)), scope_name(number % 20))
            for number in range(count)]


@dataclass
class Side:
    """A contestant, and what it has done with the present number of clients."""
    name: str
    dsn: str
    write: str
    count: str
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def uses(self, bench: Bench) -> Counter[str]:
        with Session(self.dsn) as session:
            return Counter({name: session.value(self.count, TENANT, name) for name in bench.shape.names[:POPULAR_TAGS]})

    def run_round(self, bench: Bench, clients: int, turn: int) -> None:
        calls, expected = new_items(bench, self.write, f"{clients}-{turn}", ROUND_CALLS), self.uses(bench)
        shares = [calls[client::clients] for client in range(clients)]
        with ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
            sessions = [stack.enter_context(Session(self.dsn)) for _ in shares]
            for session, share in zip(sessions, shares):
                session.time(share[:1], 0)
            jobs = [session.job(share[1:], ROUND_SECONDS, once=True) for session, share in zip(sessions, shares)]
            start = time.perf_counter()
            samples = list(pool.map(Session.run, sessions, jobs))
            self.seconds += time.perf_counter() - start
        for share, sample in zip(shares, samples):
            self.latencies += sample.seconds
            expected.update(name for call in share[:1 + len(sample.seconds)] for name in re.findall('"(.*?)"', call[3]))
        if (counted := self.uses(bench)) != expected:
            raise Failure(f"{self.name} counts {counted} after the writes, and not {expected}")


def add_tags(bench: Bench) -> None:
    """Durable writes of three popular tags"""
    results = bench.results
    with ExitStack() as stack:
        contestants = [("tagging", stack.enter_context(bench.data.scratch(IMPORTED)), OURS, OUR_COUNT)]
        for peer in bench.peers(PLPGSQL):
            contestants.append((peer.name, stack.enter_context(bench.data.scratch(peer)), THEIRS, THEIR_COUNT))
        for clients in CLIENTS:
            who = "1 client" if clients == 1 else f"{clients} clients"
            ours, *peers = sides = [Side(*contestant) for contestant in contestants]
            # In turns, so that both meet the same disk.
            for turn, side in product(range(ROUNDS), sides):
                side.run_round(bench, clients, turn)
            for side in sides:
                median, p99 = statistics.median(side.latencies), statistics.quantiles(side.latencies, n=100)[-1]
                results.figure(f"{side.name}, {who}", side.rate, "calls a second")
                results.figure(f"{side.name}, {who}, median", 1000 * median, "ms")
                results.figure(f"{side.name}, {who}, p99", 1000 * p99, "ms")
                if side is ours:
                    results.at_most(10, f"{who}, p99 over the median", p99 / median)
            for side in peers:
                results.at_least(1 if clients == 1 else 2, f"{who}, times the peer", ours.rate / side.rate)


PARTS = [add_tags]
