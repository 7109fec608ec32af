"""The SQL in the manual runs: a page at a time, top to bottom, in a fresh database."""

import re

import pytest

from cluster import ROOT

BLOCK = re.compile(r"^ *```sql\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def script_of(page):
    return "".join(BLOCK.findall(page.read_text(encoding="utf-8")))


PAGES = [page for pattern in ("README.md", "docs/**/*.md", "examples/**/*.md")
         for page in sorted(ROOT.glob(pattern)) if script_of(page)]


@pytest.mark.parametrize("page", PAGES, ids=[str(page.relative_to(ROOT)) for page in PAGES])
def test_the_examples_run(make_database, page):
    script = script_of(page)
    make_database(extension="CREATE EXTENSION tagging;" not in script).psql(script, cwd=ROOT)


def test_the_reference_is_current(database):
    generated = database.psql((ROOT / "scripts/reference.sql").read_text(encoding="utf-8"))
    assert (ROOT / "docs/reference/functions.md").read_text(encoding="utf-8") == generated, 'run "make reference"'


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*\]\(docs/(.*)\) \|", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(str(page.relative_to(ROOT / "docs")) for page in ROOT.glob("docs/*/*.md"))
