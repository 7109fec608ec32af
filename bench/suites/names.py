import statistics

from clients import Failure, Sample
from contest import Bench
from dataset import EMPTY
from generator import TWINNED
from queries import TENANT
from results import Cost, Timing

NORMALIZE = "tagging.normalize_tag(name)"
REGEXP = "regexp_replace(lower(name), '[^a-z0-9]+', '-', 'g')"


def normalize(bench: Bench) -> None:
    """Normalizing names such as `Kabo Emil`"""
    data = bench.lone_tenant()
    session = bench.connect(bench.scratch(data, EMPTY))
    session.rows("CREATE TABLE typed AS SELECT initcap(replace(unnest(%s::text[]), '-', ' ')) AS name",
                 data.shape.names)
    if differing := session.rows(f"SELECT name FROM typed WHERE {NORMALIZE}::text <> {REGEXP} LIMIT 5"):
        raise Failure(f"the slugs differ for {differing}")
    bench.results.timing(Timing(f"{data.shape.tags:,} names", 1, {
        label: Cost.of(session.time([(f"SELECT count({form}) FROM typed",)]))
        for label, form in (("`normalize_tag`", NORMALIZE), ("`regexp_replace`", REGEXP))}))


def merge(bench: Bench) -> None:
    """Finding tags to merge among 2,000,000 items, and merging them"""
    data = bench.lone_tenant()
    session, names = bench.connect(bench.scratch(data)), data.shape.names
    sample = session.time([("SELECT * FROM tagging.merge_candidates($1)", TENANT)])
    found = [set(row.split("\t")) for row in sample.answers[0].splitlines()]
    for rank, twin in zip(TWINNED, names[-len(TWINNED):]):
        if not any({names[rank], twin} <= row for row in found):
            raise Failure(f"merge_candidates missed {names[rank]} and {twin}, which are on the same items")
    bench.results.figure("`merge_candidates`", sample.seconds[0], "s")

    def count(query: str) -> int:
        return int(session.value("SELECT tagging.count_items(%s, %s, scopes => '{*}')", TENANT, query))

    by_use = [tag for (tag,) in session.rows(
        "SELECT tag FROM tagging.list_tags(%s, scopes => '{*}') ORDER BY items, tag", TENANT)]
    for label, tags in ("rare", by_use[:30]), ("common", by_use[-30:]):
        total = Sample()
        for tag, into in zip(tags[::2], tags[1::2]):
            either = count(f'"{tag}" | "{into}"')
            total.add(session.time([("SELECT tagging.merge_tags($1, $2, $3)", TENANT, tag, into)]))
            if count(into) != either:
                raise Failure(f"after merging {tag}, {into} is on {count(into)} items and not on {either}")
        bench.results.figure(f"`merge_tags`, two {label} tags", 1000 * statistics.median(total.seconds), "ms")


PARTS = [normalize, merge]
