"""export_tenant and import_tenant."""

import pytest
from psycopg import errors
from psycopg.types.json import Jsonb

from workload import Workload, everything_of, fill_every_table


def test_a_tenant_comes_back_whole_through_a_file(database, db, make_database, make_role, tmp_path):
    fill_every_table(db, "acme")
    workload = Workload(1)
    for _ in range(100):
        workload.step(db)
    database.psql(r"\copy (SELECT * FROM tagging.export_tenant('acme')) TO 'acme.export'", cwd=tmp_path)

    other, owner = make_database(), make_role()
    db.execute(f"ALTER DATABASE {other.name} OWNER TO {owner}")
    restored = other.connect(user=owner)
    restored.call("add_tags", "first here", "post:1", ["x"])
    other.psql(rf"""SET ROLE {owner};
                    CREATE TEMP TABLE pages (page bigint, part text, rows json);
                    \copy pages FROM 'acme.export'
                    SELECT tagging.import_tenant('pages')""", cwd=tmp_path)
    assert everything_of(restored, "acme") == everything_of(db, "acme")
    assert restored.call("read_events", for_tenant="acme", columns="kind") == [("tenant_imported",)]
    for function, *arguments in ("search", "*"), ("suggest", "t"), ("add_tags", "bulk:1", ["fresh"]), ("verify",):
        assert restored.call(function, "acme", *arguments) == db.call(function, "acme", *arguments)


@pytest.fixture
def pages(db):
    db.call("add_tags", "acme", "post:1", ["x"])
    db.execute("CREATE TABLE pages AS SELECT * FROM tagging.export_tenant('acme')")


def test_an_import_never_overwrites(db, pages):
    with pytest.raises(errors.DuplicateObject):
        db.call("import_tenant", "pages")
    assert db.call("import_tenant", "pages", as_tenant="copy") == [("copy",)]
    assert db.call("count_items", "copy", "x") == db.call("count_items", "acme", "x") == [(1,)]


@pytest.mark.parametrize("damage", [
    "DELETE FROM pages", "DELETE FROM pages WHERE page = 1", "DELETE FROM pages WHERE part = 'items'",
    "DELETE FROM pages WHERE part = 'end'", "INSERT INTO pages SELECT * FROM pages WHERE page = 1",
    "UPDATE pages SET rows = replace(rows::text, 'post', 'pest')::json",
    "UPDATE pages SET part = 'outbox' WHERE page = 2"])
def test_a_damaged_export_is_refused(db, pages, damage):
    db.execute(damage)
    with pytest.raises(errors.InvalidParameterValue):
        db.call("import_tenant", "pages", as_tenant="copy")
    assert db.column("SELECT name FROM tagging_internal.tenants") == ["acme"]


def test_a_missing_tenant_is_not_exported_as_an_empty_one(db):
    with pytest.raises(errors.UndefinedObject):
        db.call("export_tenant", "acme")


def forge(db, part, change):
    """Changes the first row of a part, and gives the pages the fingerprint that fits."""
    db.execute("UPDATE pages SET rows = jsonb_set(rows::jsonb, '{0}', (rows::jsonb -> 0) || %s)::json WHERE part = %s",
               [Jsonb(change), part])
    fingerprint = ""
    for name, rows in db.rows("SELECT part, rows::text FROM pages WHERE part <> 'end' ORDER BY page"):
        fingerprint = db.value("SELECT tagging_internal.fingerprint_after(%s, %s, %s::json)", [fingerprint, name, rows])
    db.execute("UPDATE pages SET rows = %s WHERE part = 'end'", [Jsonb({"fingerprint": fingerprint})])


@pytest.fixture
def merged_pages(db):
    db.call("add_tags", "acme", "post:1", ["a", "b", "c"])
    db.call("merge_tags", "acme", "b", "a")
    db.call("configure", "acme", rate_limit=100)
    db.execute("CREATE TABLE pages AS SELECT * FROM tagging.export_tenant('acme')")


@pytest.mark.parametrize("format", [3, 0, "two", None])
def test_an_unknown_format_is_refused(db, pages, format):
    assert db.value("SELECT rows -> 0 -> 'format' FROM pages WHERE page = 1") == 2
    forge(db, "", {"format": format})
    with pytest.raises(errors.FeatureNotSupported, match="reads formats up to 2"):
        db.call("import_tenant", "pages", as_tenant="copy")


def test_a_column_that_an_export_lacks_gets_its_default(db, pages):
    db.execute("""ALTER TABLE tagging_internal.tags ADD later integer NOT NULL DEFAULT 7;
                  SELECT tagging_internal.import_page('copy', part, rows)
                  FROM tagging_internal.set_presence('copy', '{missing}', 'away'), pages WHERE part = 'tags'""")
    assert db.column("SELECT later FROM tagging_internal.tags") == [7, 7]


IMPOSSIBLE = {
    "tags": [{"id": -1}, {"id": 0}, {"id": 2**31 - 1}, {"state": 4}, {"state": -1}, {"merged_into": 1},
             {"merged_into": 2}, {"merged_into": -5}, {"slug": ""}, {"slug": "x" * 300}, {"name": ""}],
    "names": [{"tag_id": 0}, {"tag_id": -1}, {"spelling": "\x01"}],
    "items": [{"number": -1}, {"number": 2**31 - 1}, {"key": ""}, {"scope": "s" * 5000}, {"created_at": "infinity"},
              {"applications": r"\x"}, {"applications": r"\x0180ffffffff07"},
              {"applications": r"\x0192017ff8000000000000"}],
    "merges": [{"state": -1}, {"state": 9}, {"from_id": 3}, {"into_id": 2}, {"into_id": 9}, {"merged_at": "-infinity"}],
    "settings": [{"rate_period_seconds": 0}, {"max_tags_per_item": -1}, {"auto_apply_confidence": "NaN"}]}


def test_made_up_rows_are_refused(db, merged_pages):
    for part, changes in IMPOSSIBLE.items():
        for change in changes:
            with db.transaction(force_rollback=True):
                forge(db, part, change)
                with pytest.raises(errors.InvalidParameterValue, match="is damaged|must be between"):
                    db.call("import_tenant", "pages", as_tenant="copy")
    forge(db, "items", {"number": 2_000_000_000})
    db.call("import_tenant", "pages", as_tenant="copy")
    assert db.call("facets", "copy", "!nosuch", columns="tag, items") == [("a", 1), ("c", 1)]


def test_made_up_rows_cannot_come_into_use_by_the_steps_of_a_move(db, merged_pages):
    forge(db, "tags", {"merged_into": 2})
    db.execute("""SELECT tagging_internal.clear_tenant('copy', '{missing}');
                  SELECT tagging_internal.import_page('copy', part, rows) FROM pages WHERE part <> 'end'""")
    with pytest.raises(errors.InvalidParameterValue, match="merged into itself"):
        db.execute("SELECT tagging_internal.set_presence('copy', '{away}', 'here')")
    db.execute("SELECT tagging_internal.clear_tenant('copy', '{away}')")
