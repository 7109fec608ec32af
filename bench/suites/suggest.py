from collections import defaultdict
from dataclasses import replace

from clients import Redis, Session, array, redis_server
from contest import OUR_SECONDS, Bench, Case, contest
from dataset import IMPORTED, Dataset, Store
from generator import scope_name
from peers import JUNCTION
from queries import TENANT
from results import geometric_mean

ROWS = 10
PREFIX_LENGTHS = (1, 2, 3)
CHOICES = 6

OURS = f"SELECT tag, items FROM tagging.suggest($1, $2, scopes => $3, max_rows => {ROWS})"
UNSCOPED = f"""SELECT name, uses FROM tags WHERE tenant = $1 AND name >= $2 AND name < $2 || '~'
               ORDER BY uses DESC LIMIT {ROWS}"""
SCOPED = f"""SELECT name, count(*) FROM tags JOIN taggings ON tag_id = tags.id JOIN items ON items.id = item_id
             WHERE tags.tenant = $1 AND name >= $2 AND name < $2 || '~' AND scope = ANY ($3::text[])
             GROUP BY name ORDER BY 2 DESC LIMIT {ROWS}"""


def _add_suggest_indexes(session: Session, _: Dataset) -> None:
    session.execute("CREATE INDEX ON tags (tenant, name) INCLUDE (uses, id); CREATE INDEX ON tags (tenant, uses)")


SQL = Store("SQL", JUNCTION, _add_suggest_indexes)


def _case(bench: Bench, length: int, scoped: bool, with_peers: bool) -> Case:
    prefixes = [name[:length] for name in bench.shape.names[:CHOICES]]
    scopes = [array(scope_name(rank) for rank in range(choice, 100, 20)) if scoped else "{*}"
              for choice in range(CHOICES)]

    def essence(answer: str) -> object:
        """Peers match only the first word, and may break a tie for the last place in another way."""
        rows = [row.split("\t") for row in answer.splitlines()]
        rows = [row for row in rows if row[0][:length] == rows[0][0][:length]]
        return [count for _, count in rows], {name for name, count in rows if count != rows[-1][1]}

    theirs = [(SCOPED, TENANT, prefix, within) if scoped else (UNSCOPED, TENANT, prefix)
              for prefix, within in zip(prefixes, scopes)]
    return Case(f"suggest{' in 5 scopes' if scoped else ''}: prefix of {length}",
                [(OURS, TENANT, prefix, within) for prefix, within in zip(prefixes, scopes)],
                {SQL: theirs} if with_peers else {}, essence)


def cases(bench: Bench, scoped: bool, with_peers: bool = False) -> list[Case]:
    return [_case(bench, length, scoped, with_peers) for length in PREFIX_LENGTHS]


def _fill_redis(redis: Redis, session: Session) -> None:
    """A sorted set for each prefix, scored by use."""
    members: dict[str, list[str]] = defaultdict(list)
    for name, uses in session.rows("SELECT name, uses FROM tags"):
        for length in PREFIX_LENGTHS:
            members[name[:length]] += [str(uses), name]
    redis.time([("ZADD", prefix, *scored) for prefix, scored in members.items()], 0)


def unscoped(bench: Bench) -> None:
    """Autocomplete"""
    with redis_server() as redis:
        if bench.with_peers:
            _fill_redis(redis, bench.data.session(SQL))
        for case in bench.chosen(cases(bench, False, bench.with_peers)):
            timing, ours = contest(bench.data, IMPORTED, case)
            if bench.with_peers:
                sample = redis.time([("ZREVRANGE", call[2], "0", str(ROWS - 1), "WITHSCORES") for call in case.ours],
                                    OUR_SECONDS)
                case.check(ours, "Redis", sample)
                timing = replace(timing, others=timing.others | {"Redis": sample.ms})
            bench.results.timing(timing)
    bench.results.at_most(2.5, "round trips, worst prefix length",
                          max((timing.round_trips for timing in bench.results.timings), default=None))


def scoped(bench: Bench) -> None:
    """Autocomplete within scopes"""
    timings = bench.race(bench.data, IMPORTED, cases(bench, True, bench.with_peers))
    bench.results.at_least(50, "times SQL, geometric mean", geometric_mean(t.speedup for t in timings if t.others))


PARTS = [unscoped, scoped]
