from clients import Failure, Session
from contest import Bench
from dataset import OURS, SOURCE, Dataset, Store
from results import Timing

NORMALIZE = "tagging.normalize_tag(name)"
REGEXP = "regexp_replace(lower(name), '[^a-z0-9]+', '-', 'g')"


def _fill_typed(session: Session, data: Dataset) -> None:
    session.execute("CREATE EXTENSION tagging; DROP TABLE source")
    session.rows("CREATE TABLE typed AS SELECT initcap(replace(unnest(%s::text[]), '-', ' ')) AS name",
                 data.source.names)


TYPED = Store(f"{OURS}_typed", SOURCE, _fill_typed)


def ascii_names(bench: Bench) -> None:
    """Normalizing names such as `Kabo Lemi`"""
    session = bench.data.session(TYPED)
    if differing := session.rows(f"SELECT name FROM typed WHERE {NORMALIZE}::text <> {REGEXP} LIMIT 5"):
        raise Failure(f"the slugs differ for {differing}")
    ours, theirs = (session.time([(f"SELECT count({form}) FROM typed",)], 0.5).ms for form in (NORMALIZE, REGEXP))
    timing = bench.results.timing(Timing(f"normalize_tag: {bench.shape.tags:,} names", ours, session.round_trip_ms(),
                                         {"regexp_replace": theirs}))
    bench.results.at_least(3, "times `lower` with `regexp_replace`", timing.speedup)


PARTS = [ascii_names]
