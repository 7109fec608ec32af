from clients import Session
from contest import Bench, Case
from dataset import OURS, SOURCE, Dataset, Store
from results import Timing

FORMS = {"tagging": "tagging.normalize_tag(name)::text",
         "regexp_replace": "regexp_replace(lower(name), '[^a-z0-9]+', '-', 'g')"}


def _fill_typed(session: Session, data: Dataset) -> None:
    session.execute("CREATE EXTENSION tagging; DROP TABLE source")
    session.rows("CREATE TABLE typed AS SELECT initcap(replace(unnest(%s::text[]), '-', ' ')) AS name",
                 data.source.names)


TYPED = Store(f"{OURS}_typed", SOURCE, _fill_typed)


def ascii_names(bench: Bench) -> None:
    """Normalizing names such as `Kabo Lemi`"""
    session = bench.data.session(TYPED)
    ours, theirs = (session.time([(f"SELECT sum(hashtext({form})) FROM typed",)], 0.5) for form in FORMS.values())
    case = Case(f"normalize_tag: {bench.shape.tags:,} names", [("normalize_tag",)])
    case.check(ours, "regexp_replace", theirs)
    timing = bench.results.timing(Timing(case.label, ours.ms, session.round_trip_ms(), {"regexp_replace": theirs.ms}))
    bench.results.at_least(3, "times `lower` with `regexp_replace`", timing.speedup)


PARTS = [ascii_names]
