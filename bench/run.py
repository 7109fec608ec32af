"""Runs benchmark suites on a cluster of their own, for "make bench". docs/reference/performance.md has the method."""

import argparse
import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
from clients import Failure, Session
from cluster import ROOT, Cluster, Installation
from contest import Bench
from dataset import OURS, drop_databases, set_durable
from parts import OPTIONAL, PARTS
from results import Results

MEMORY_GB = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
SETTINGS = {
    "shared_buffers": f"{min(6144, int(MEMORY_GB * 256))}MB", "work_mem": "64MB", "maintenance_work_mem": "512MB",
    "max_wal_size": "16GB", "checkpoint_timeout": "1h", "random_page_cost": "1.1", "jit": "off",
    "autovacuum": "off", "synchronize_seqscans": "off", "max_prepared_transactions": "1",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="parts: " + " ".join(PARTS))
    parser.add_argument("suites", nargs="*", metavar="SUITE[.PART]",
                        help=f"all but {' and '.join(OPTIONAL)} if none is given")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size; try 0.002 for a quick check")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true", help="time only the extension; saves nothing")
    parser.add_argument("--only", metavar="REGEX", default="", help="time only kinds with such a label; saves nothing")
    parser.add_argument("--loop", action="store_true",
                        help="repeat the extension's reads until interrupted, for a profiler; saves nothing")
    parser.add_argument("--keep", metavar="DIRECTORY", type=Path, help="keep the loaded data here for the next run")
    parser.add_argument("--reload", action="store_true",
                        help="load the extension's kept data again, as happens anyway when its SQL changes")
    arguments = parser.parse_args()
    if not arguments.scale >= 0.001:
        parser.error("--scale must be at least 0.001")
    for wanted in arguments.suites:
        if not any(wanted in (part, part.split(".")[0]) for part in PARTS):
            parser.error(f'there is no suite or part "{wanted}"; the parts are {" ".join(PARTS)}')
    return arguments


def is_wanted(part: str, suites: list[str]) -> bool:
    suite = part.split(".")[0]
    return part in suites or suite in suites if suites else suite not in OPTIONAL


@contextmanager
def running_cluster(keep: Path | None, reload: bool) -> Iterator[Cluster]:
    with ExitStack() as cleanup:
        installation = Installation()
        cleanup.callback(installation.remove)
        cluster = Cluster(installation, SETTINGS)
        cleanup.callback(cluster.remove)
        if keep:
            kept = keep.resolve() / "data"
            if not kept.exists():
                keep.mkdir(parents=True, exist_ok=True)
                subprocess.run(["mv", cluster.data, kept], check=True)  # unlike shutil.move, it keeps the owner
            cluster.data = kept
            cleanup.callback(cluster.stop)
        cluster.start()
        set_durable(cluster, False)
        if keep:
            drop_databases(cluster, "^scratch")
            stamp = keep / "install-script.sha256"
            script = hashlib.sha256(b"".join(map(Path.read_bytes, ROOT.glob("tagging--*.sql")))).hexdigest()
            if reload or not stamp.exists() or stamp.read_text() != script:
                drop_databases(cluster, rf"\.{OURS.name}")
            stamp.write_text(script)
        yield cluster


def describe(cluster: Cluster, scale: float, seed: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    with Session(cluster.dsn()) as session:
        version = session.value("SHOW server_version").split()[0]
    return (f"{'full sizes' if scale == 1 else f'every size times {scale}'}, seed {seed}; PostgreSQL {version} "
            f"with {SETTINGS['shared_buffers']} of shared buffers; {os.cpu_count()} cores of "
            f"{model[1] if model else platform.machine()}, {MEMORY_GB:.0f} GB of memory")


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    failed, missed, began = [], [], time.monotonic()
    with_peers = not (arguments.no_peers or arguments.loop)
    saving = with_peers and not arguments.only
    with running_cluster(arguments.keep, arguments.reload) as cluster:
        conditions = describe(cluster, arguments.scale, arguments.seed)
        for name, part in PARTS.items():
            if not is_wanted(name, arguments.suites):
                continue
            results, start = Results(name, str(part.__doc__), conditions), time.monotonic()
            print(f"\n{name}: {results.title}", flush=True)
            if saving:
                results.path.unlink(missing_ok=True)
            try:
                with ExitStack() as cleanup:
                    part(Bench(cluster, arguments.scale, arguments.seed, with_peers, arguments.only, arguments.loop,
                               results, cleanup))
            except (Failure, psycopg.Error) as error:
                print(f"  FAILED: {error}", *cluster.crashes(), sep="\n", flush=True)
                failed.append(name)
                continue
            print(f"  ({time.monotonic() - start:.0f} s)")
            missed += results.missed
            if saving:
                results.save()
    print(f"\nThe run took {time.monotonic() - began:.0f} s.", *missed, *(f"{name}: FAILED" for name in failed),
          sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
