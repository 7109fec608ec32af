from clients import Session
from contest import Bench
from dataset import IMPORTED, SOURCE, run_import
from peers import JUNCTION
from results import MB


def time_and_space(bench: Bench) -> None:
    """Import, and the space that the result takes"""
    results = bench.results
    ours = bench.data.fresh_figures(IMPORTED)
    with bench.data.scratch(SOURCE) as dsn, Session(dsn) as session:
        without_events = run_import(session, events=False)
    results.figure("taggings", ours["taggings"])
    results.figure("`import`", ours["seconds"], "s")
    results.figure("`import` without events", without_events["seconds"], "s")
    results.figure("size, events aside", ours["bytes"] / MB, "MB")
    results.figure("size of the events", ours["event_bytes"] / MB, "MB")
    results.at_most(1024, "peak backend memory, MB", max(ours["peak_bytes"], without_events["peak_bytes"]) / MB)
    if bench.with_peers:
        plain = bench.data.fresh_figures(JUNCTION)
        results.figure("plain SQL, which writes no events", plain["seconds"], "s")
        results.figure("size of the junction table, items, tags and indexes", plain["bytes"] / MB, "MB")
        results.at_least(2, "times plain SQL", plain["seconds"] / ours["seconds"])
        results.at_least(2, "times plain SQL, without events", plain["seconds"] / without_events["seconds"])
        results.at_most(1, "size over that of the junction table", ours["bytes"] / plain["bytes"])


PARTS = [time_and_space]
