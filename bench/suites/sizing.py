from clients import Call, Session
from contest import Bench
from dataset import IMPORTED, SOURCE, model_size
from suites import search, suggest, tags_of, writes

SECONDS = 0.5
WRITES = 5_000


def _calls_per_core(session: Session, calls: list[Call], once: bool = False) -> float:
    """Calls for each second that the backend spends on a processor, so waits for the disk and client drop out."""
    def busy_seconds() -> float:
        return int(session.process_file("schedstat").split()[0]) / 1e9

    if not once:
        session.time(calls, 0)
    job, before = session.job(calls, float("inf") if once else SECONDS, once), busy_seconds()
    return len(session.run(job).seconds) / (busy_seconds() - before)


def capacity(bench: Bench) -> None:
    """Figures for sizing a server"""
    results, kinds = bench.results, search.usual_kinds(bench)
    taggings = bench.data.session(SOURCE).value("SELECT count(*) FROM source")
    with bench.data.scratch(IMPORTED) as dsn, Session(dsn) as session:
        size = model_size(session)
        results.figure("space for a tagging, with items and indexes", size["bytes"] / taggings, "bytes")
        results.figure("space for an imported tagging's events", size["event_bytes"] / taggings, "bytes")

        groups = {f"{operation}, all kinds": search.cases(bench.data, kinds, operations=[operation])
                  for operation in ("page", "count", "facets")}
        groups |= {"`tags_of`, 50 items, not cached": [tags_of.case(bench, choices=tags_of.MORE_THAN_ARE_CACHED)],
                   "`suggest`": suggest.cases(bench, scoped=False),
                   "`suggest` in 5 scopes": suggest.cases(bench, scoped=True)}
        for label, cases in groups.items():
            calls = [call for case in cases for call in case.ours]
            results.figure(label, _calls_per_core(session, calls), "calls a second on a core")

        # New events would otherwise fill the room left on the import's pages, and seem to take none.
        session.execute("TRUNCATE tagging_internal.outbox")
        size = model_size(session)
        position = session.value("SELECT pg_current_wal_lsn()::text")
        calls = writes.new_items(bench, writes.OURS, "sizing", WRITES)
        results.figure("`add_tags`, three tags", _calls_per_core(session, calls, once=True), "calls a second on a core")
        results.figure("WAL for such a write",
                       session.value("SELECT (pg_current_wal_lsn() - %s::pg_lsn)::float8", position) / WRITES, "bytes")
        results.figure("space for its events", (model_size(session)["event_bytes"] - size["event_bytes"]) / WRITES,
                       "bytes")


PARTS = [capacity]
