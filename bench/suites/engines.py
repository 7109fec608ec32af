"""The tracked table's whole page, against search engines."""

import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from contest import Bench, Pace
from dataset import Dataset
from posts.engines import Engine, Lucene, Meilisearch
from posts.stores import BARE
from queries import Query
from results import leads
from suites.tracked import ROWS, after_some_changes, tracked_entrant

ENGINES: list[type[Lucene | Meilisearch]] = [Lucene, Meilisearch]
# Meilisearch needs far longer for a change than for a read, so changes are fewer than elsewhere.
PACE = Pace(connections=1, reads_per_edit=24, warm_up=6, batch=24, most_reads=120, seconds=1.5, ageing=2000)


def built_index(data: Dataset, engine: type[Lucene | Meilisearch]) -> Path:
    """It is kept beside the cluster's data."""
    directory = data.cluster.data.with_name(f"{data.shape}.{engine.__name__}")
    if not directory.exists():
        unfinished, start = directory.with_name("unfinished-index"), time.monotonic()
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        with data.scratch(BARE) as dsn, closing(engine(dsn, unfinished)) as builder:
            builder.build()
        unfinished.rename(directory)
        print(f"  (loaded {directory.name} in {time.monotonic() - start:.0f} s)", flush=True)
    return directory


def _on_a_copy(bench: Bench, data: Dataset, engine: type[Lucene | Meilisearch]) -> Engine:
    bench.results.conditions += f"; {engine.install()}"
    index = built_index(data, engine)
    copy = Path(bench.cleanup.enter_context(TemporaryDirectory(prefix="tagging-index-")))
    subprocess.run(["cp", "--recursive", "--no-target-directory", index, copy], check=True)
    return bench.enter(engine(bench.scratch(data, BARE), copy))


def _with_any_last_facet(draw: Callable[[], Query]) -> Callable[[], Query]:
    return lambda: replace(draw(), any_last_facet=True)


def whole_page(bench: Bench) -> None:
    """The whole page of the tracked table of 1,000,000 rows, against Lucene and Meilisearch"""
    data = bench.lone_tenant(ROWS)
    entrants = [tracked_entrant(bench, data),
                *(_on_a_copy(bench, data, engine) for engine in ENGINES if bench.with_peers)]
    traffic = after_some_changes(bench, data, entrants)
    kinds = {label: _with_any_last_facet(draw) for label, draw in traffic.lone_lists("browse").items()
             if "tick boxes" not in label}
    timings = bench.race(entrants, traffic, kinds, PACE)
    bench.results.lead("all kinds", leads(timings), 2)
    bench.results.least_lead(timings)


PARTS = [whole_page]
