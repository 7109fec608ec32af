import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from clients import Call, Failure, Session, array
from contest import Bench
from dataset import IMPORTED, Dataset, Store
from generator import scope_name
from peers import JUNCTION
from queries import TENANT

POPULAR_TAGS = 20
CALLS = {1: 3_000, 16: 12_000}  # in each round, by the number of clients
ROUNDS = 2

OURS = "SELECT tag, outcome FROM tagging.add_tags($1, $2, $3, scope => $4)"
THEIRS = "SELECT name, outcome FROM add_tags($1, $2, $3, $4)"


def _add_write_function(session: Session, _: Dataset) -> None:
    session.execute("""
        DROP INDEX items_by_scope, taggings_by_date;
        ALTER TABLE items ALTER id SET NOT NULL, ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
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
class Run:
    seconds: float
    latencies: list[float]


def _run(dsn: str, calls: list[Call], clients: int) -> Run:
    with ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
        sessions = [stack.enter_context(Session(dsn)) for _ in range(clients)]
        for session, call in zip(sessions, calls):
            session.time([call], 0)
        jobs = [session.job(calls[clients + client::clients], float("inf"), once=True)
                for client, session in enumerate(sessions)]
        start = time.perf_counter()
        samples = list(pool.map(Session.run, sessions, jobs))
        elapsed = time.perf_counter() - start
    return Run(elapsed, [seconds for sample in samples for seconds in sample.seconds])


def _check_counts(bench: Bench, ours: str, theirs: str) -> None:
    with Session(ours) as model, Session(theirs) as junction:
        for name in bench.shape.names[:POPULAR_TAGS]:
            mine = model.value("SELECT tagging.count_items(%s, %s, scopes => '{*}')", TENANT, name)
            other = junction.value("SELECT uses FROM tags WHERE name = %s", name)
            if mine != other:
                raise Failure(f"after the writes {name} is on {mine} items, and on {other} in the peer")


def add_tags(bench: Bench) -> None:
    """Durable writes of three popular tags"""
    results = bench.results
    with ExitStack() as stack:
        sides = {"tagging": (stack.enter_context(bench.data.scratch(IMPORTED)), OURS)}
        for peer in bench.peers(PLPGSQL):
            sides[peer.name] = stack.enter_context(bench.data.scratch(peer)), THEIRS
        for clients, count in CALLS.items():
            who = "1 client" if clients == 1 else f"{clients} clients"
            # In turns, so that both meet the same disk.
            rounds = [{name: _run(dsn, new_items(bench, sql, f"{clients}-{turn}", count), clients)
                       for name, (dsn, sql) in sides.items()} for turn in range(ROUNDS)]
            rates = {}
            for name in sides:
                latencies = [seconds for runs in rounds for seconds in runs[name].latencies]
                rates[name] = len(latencies) / sum(runs[name].seconds for runs in rounds)
                median, p99 = statistics.median(latencies), statistics.quantiles(latencies, n=100)[-1]
                results.figure(f"{name}, {who}", rates[name], "calls a second")
                results.figure(f"{name}, {who}, median", 1000 * median, "ms")
                results.figure(f"{name}, {who}, p99", 1000 * p99, "ms")
                if name == "tagging":
                    results.at_most(10, f"{who}, p99 over the median", p99 / median)
            if bench.with_peers:
                results.at_least(1 if clients == 1 else 2, f"{who}, times the peer",
                                 rates["tagging"] / rates[PLPGSQL.name])
        if bench.with_peers:
            _check_counts(bench, sides["tagging"][0], sides[PLPGSQL.name][0])


PARTS = [add_tags]
