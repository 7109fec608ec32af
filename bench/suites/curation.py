import statistics

from clients import Failure, Session
from contest import Bench
from dataset import IMPORTED
from generator import TWINNED
from queries import TENANT

ROUNDS = 9


def _median_merge_ms(session: Session, tag: str, into: str) -> float:
    def count(query: str) -> int:
        return int(session.value("SELECT tagging.count_items(%s, %s, scopes => '{*}')", TENANT, query))

    either, times = count(f"{tag} | {into}"), []
    for _ in range(ROUNDS):
        merge = session.time([("SELECT tagging.merge_tags($1, $2, $3)", TENANT, tag, into)], 0)
        if count(into) != either:
            raise Failure(f"after merging {tag}, {into} is on {count(into)} items and not on {either}")
        session.rows("SELECT tagging.undo_merge(%s, %s)", TENANT, int(merge.answers[0]))
        times.append(merge.ms)
    return statistics.median(times)


def merge(bench: Bench) -> None:
    """Merging a tag"""
    sizes = {"few": 10, "many": bench.shape.items // 2}
    with bench.data.scratch(IMPORTED) as dsn, Session(dsn) as session:
        session.execute("SET synchronous_commit = off")
        ms = {}
        for tag, items in sizes.items():
            session.execute(f"""CREATE VIEW {tag} AS SELECT '{TENANT}' AS tenant, 'merged:' || number AS item,
                                    '{tag}' AS tag, '' AS scope FROM generate_series(1, {items}) AS number;
                                SELECT tagging.import('{tag}', events => false)""")
        for tag, items in sizes.items():
            ms[tag] = _median_merge_ms(session, tag, bench.shape.names[0])
            bench.results.figure(f"`merge_tags`, {items:,} items", ms[tag], "ms")
    bench.results.at_most(2, "time for many items over that for ten", ms["many"] / ms["few"])


def candidates(bench: Bench) -> None:
    """Finding tags to merge"""
    sample = bench.data.session(IMPORTED).time([("SELECT * FROM tagging.merge_candidates($1)", TENANT)], 0)
    found = [set(row.split("\t")) for row in sample.answers[0].splitlines()]
    names = bench.shape.names
    for rank, twin in zip(TWINNED, names[-len(TWINNED):]):
        if not any({names[rank], twin} <= row for row in found):
            raise Failure(f"merge_candidates missed {names[rank]} and {twin}, which are on the same items")
    bench.results.figure("pairs found", len(found))
    bench.results.at_most(10, "`merge_candidates`, seconds", sample.ms / 1000)


PARTS = [merge, candidates]
