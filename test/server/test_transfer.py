"""export_tenant and import_tenant."""

import pytest
from psycopg import errors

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
