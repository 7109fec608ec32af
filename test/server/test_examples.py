"""The demo and the examples do what they say."""

import os
import pty
import re
import shutil
import subprocess
from collections import Counter, defaultdict

import pytest

from cluster import ROOT


def test_the_demo_shows_a_list_page(make_database):
    output = make_database(extension=False).run("scripts/demo", cwd=ROOT)
    statements = (ROOT / "examples/demo/walk.sql").read_text("utf-8").splitlines()
    answers = "\n".join(line for line in output.splitlines() if line.startswith("--") or line not in statements)
    steps = re.split(r"^-- \d\. ", answers, flags=re.MULTILINE)[1:]
    cells = [re.findall(r"^ +([^|\n]*[^|\s])", step, flags=re.MULTILINE) for step in steps]
    assert cells[1:] == [
        ["name", "Java", "Spring", "Machine Learning", "priority:high", "Node.js", "Kubernetes"],
        ["title", "Pool runs dry", "Rolling deploys"],
        ["total", "3", "name", "Kubernetes", "Latency", "Machine Learning", "value", "open", "closed"],
        ["name", "Latency", "name", "Latency", "Layoffs"]]
    assert "Your turn" not in output


def test_on_a_terminal_the_demo_leaves_a_prompt(make_database, tmp_path):
    database = make_database(extension=False)
    keyboard, terminal = pty.openpty()
    environment = database.cluster.environment(database.name) | {"HOME": str(tmp_path), "PSQL_PAGER": "cat"}
    with subprocess.Popen([ROOT / "scripts/demo"], stdin=terminal, stdout=terminal, env=environment) as demo:
        os.close(terminal)
        with open(keyboard, "r+b", buffering=0) as screen:
            def wait_for(text):
                shown = b""
                while text not in shown:
                    shown += screen.read(4096)

            wait_for(f"{database.name}=#".encode())
            screen.write(b"SELECT 'found ' || tagging.count_items('acme', 'python');\n")
            wait_for(b"found 2")
            screen.write(b"\\q\n")
            assert demo.wait(timeout=60) == 0


@pytest.mark.skipif(not shutil.which("apt-cache"), reason="this is not Debian")
def test_debians_package_tags(database, db):
    available = subprocess.check_output(["apt-cache", "dumpavail"], encoding="utf-8")
    packages = defaultdict(set)
    for paragraph in available.split("\n\n"):
        if field := re.search(r"^Tag:(.*(?:\n .*)*)", paragraph, flags=re.MULTILINE):
            packages[paragraph.split()[1]] |= {tag.strip() for tag in field[1].split(",")}
    if not packages:
        pytest.skip("APT's package lists are absent or have no tags")

    database.run("examples/debian/import-packages", stdin=available, cwd=ROOT)
    assert dict(db.call("list_tags", "debian", columns="name, items")) == Counter(
        tag for tags in packages.values() for tag in tags)
    assert db.call("verify") == []

    shown = database.psql((ROOT / "examples/debian/search.sql").read_text()).split("\n-- ")
    mailers = [name for name, tags in packages.items()
               if {"mail::user-agent", "interface::text-mode"} <= tags and "implemented-in::perl" not in tags]
    games = [name for name, tags in packages.items()
             if tags & {"implemented-in::c", "implemented-in::c++"} and any(tag.startswith("game::") for tag in tags)]
    assert re.findall(r"^ (\S+)$", shown[0].split("--\n")[1], flags=re.MULTILINE) == sorted(mailers)[:20] != []
    assert f" {len(games)}\n" in shown[1]
