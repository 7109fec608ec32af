"""The last release, built from this checkout's history."""

import fcntl
import shutil
import subprocess

from cluster import ROOT, run_outside_make

VERSION = "0.1.0"
COMMIT = "1386523"
SOURCE = ROOT / "build" / f"released-{COMMIT}"


def is_in_history():
    return (ROOT / ".git").exists() and subprocess.run(
        ["git", "cat-file", "-e", f"{COMMIT}^{{commit}}"], cwd=ROOT, capture_output=True).returncode == 0


def _unpack():
    partial = SOURCE.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    subprocess.run(["tar", "--extract"], cwd=partial, input=archive, check=True)
    partial.rename(SOURCE)


def install(root):
    """For Installation. The build is kept, and is not optimized, since it has little work to do."""
    SOURCE.parent.mkdir(exist_ok=True)
    with SOURCE.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # suites run side by side
        if not SOURCE.exists():
            _unpack()
        run_outside_make("make", "--silent", "install", f"DESTDIR={root}", "WERROR=-O0 -g0", cwd=SOURCE)
