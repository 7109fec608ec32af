"""Each way of installing the latest commit gives an extension that runs the README's example."""

import re
import subprocess
from contextlib import ExitStack

import pytest

from cluster import ROOT, Cluster, Installation, run_outside_make
from database import Database
from manual import assert_examples_hold

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a Git checkout")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    directory = tmp_path_factory.mktemp("clone")
    run_outside_make("git", "clone", "--quiet", ROOT, directory)
    return directory


def assert_example_runs(clone, install):
    with ExitStack() as cleanup:
        installation = Installation(install=install)
        cleanup.callback(installation.remove)
        # The image links to whatever else the server has, which might include an older install.
        assert [path.is_symlink() for path in installation.root.rglob("tagging.so")] == [False]
        cluster = Cluster(installation, {"fsync": "off"})
        cleanup.callback(cluster.remove)
        cluster.start()
        compared = assert_examples_hold(Database(cluster, extension=False), (clone / "README.md").read_text("utf-8"))
    assert compared > 0


def test_make_install(clone):
    assert_example_runs(clone, lambda root: run_outside_make("make", "install", f"DESTDIR={root}", cwd=clone))
    assert subprocess.check_output(["git", "status", "--short"], cwd=clone) == b""


def test_make_uninstall(clone, tmp_path):
    for target, leaves_files in ("install", True), ("uninstall", False):
        run_outside_make("make", target, f"DESTDIR={tmp_path}", cwd=clone)
        assert any(path.is_file() for path in tmp_path.rglob("*")) == leaves_files


def test_pgxn_install(clone, installation):
    run_outside_make("make", "dist", cwd=clone)
    [archive] = clone.glob("build/*.zip")
    # DESTDIR needs no privilege, so env stands in for sudo.
    assert_example_runs(clone, lambda root: run_outside_make(
        "pgxn", "install", "--pg_config", installation.pg_config, "--sudo=env", archive,
        cwd=archive.parent, DESTDIR=str(root)))


def test_debian_package(clone):
    run_outside_make("make", "deb", cwd=clone)
    [package] = clone.glob("build/*.deb")
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert re.search(r"\bpostgresql-\d+, .*\blibicu\d+.*\blibstdc\+\+6", depends)
    run_outside_make("apt-get", "install", "--simulate", package)
    assert_example_runs(clone, lambda root: run_outside_make("dpkg-deb", "--extract", package, root))
