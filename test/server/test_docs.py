"""The manual is true: its SQL gives the results that it shows, and its links lead somewhere."""

import re

import pytest

from cluster import ROOT
from manual import assert_examples_hold, blocks_of

PAGES = {str(page.relative_to(ROOT)): page.read_text(encoding="utf-8")
         for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md") for page in sorted(ROOT.glob(pattern))}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if blocks_of(text)])
def test_the_examples_give_their_results(make_database, page):
    creates_extension = any("CREATE EXTENSION tagging;" in block for block in blocks_of(PAGES[page]))
    assert_examples_hold(make_database(extension=False if creates_extension else "tagging"), PAGES[page])


def test_a_wrong_or_unreadable_result_fails(make_database):
    database = make_database(extension=False)
    for example, complaint in [("SELECT 1;  -- → 2", "it gives: 1"),
                               ("VALUES (1), (2);\n-- → 1", "it gives: 1, 2"),
                               ("SELECT '';  -- → no rows", "it gives: $"),
                               ("SELECT 1 / 0;  -- → error 22023", "it gives: error 22012"),
                               ("SELECT 1;  -- → error 22012", "it gives: 1, error 00000"),
                               ("SELECT 1;  -- 1", "cannot read"),
                               ("SELECT 1;\n-- 1", "cannot read"),
                               ("SELECT 1;\n\n-- → 1", "cannot read"),
                               ("SELECT 1  -- → 1\n;", "cannot read"),
                               ("SELECT 1", "has no end")]:
        with pytest.raises(AssertionError, match=complaint):
            assert_examples_hold(database, f"```sql\n{example}\n```")


def test_no_result_is_in_a_block_that_does_not_run():
    assert [block for text in PAGES.values() for block in blocks_of(text, "sql norun")
            if re.search(r"; *\n? *--|→", block)] == []


def prose_of(text):
    return re.sub(r"^ *```.*?^ *```$", "", text, flags=re.MULTILINE | re.DOTALL)


def anchors_of(path):
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(path.read_text(encoding="utf-8")), re.MULTILINE)}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = (ROOT / page).parent / name if name else ROOT / page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def test_every_relative_link_resolves():
    links = [(page, link) for page, text in PAGES.items()
             for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose_of(text))]
    assert links and [link for link in links if not resolves(*link)] == []


def test_the_reference_is_current(database):
    generated = database.psql((ROOT / "scripts/reference.sql").read_text(encoding="utf-8"))
    assert PAGES["docs/reference/functions.md"] == generated, 'run "make reference"'


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[[^]]*\]\((docs/[^)]*)\) \|", PAGES["README.md"], re.MULTILINE)
    assert sorted(listed) == sorted(page for page in PAGES if page.startswith("docs/"))
