"""Rows can leave our tables, and come back, without the extension being told."""

import psycopg
import pytest

TABLES = "SELECT 'tagging_internal.' || tablename FROM pg_tables WHERE schemaname = 'tagging_internal'"


def items(db, scope):
    return [item for item, in db.call("search", "t", "x", scopes=[scope], columns="item")]


@pytest.mark.parametrize("later_writes", [0, 100])
@pytest.mark.parametrize("empty", ["TRUNCATE", "DELETE FROM"])
def test_a_connection_outlasts_a_restore_of_the_data(database, db, empty, later_writes):
    def restore(dump):
        with db.transaction():
            for table in db.column(TABLES):
                db.execute(f"{empty} {table}")
        database.psql(dump)

    def dump():
        return database.run("pg_dump", "--data-only", "--extension=tagging")

    db.call("add_tags", "t", "first", ["x"], scope="mine")
    start = dump()
    db.call("add_tags", "t", "secret", ["x"], scope="theirs")
    for number in range(later_writes):
        db.call("add_tags", "t", f"filler:{number}", ["y"], scope="other")
    theirs = dump()
    # In this other history, the same item number and log position stand for something else.
    restore(start)
    db.call("add_tags", "t", "second", ["x"], scope="mine")
    reader = database.connect()
    assert items(reader, "mine") == ["second", "first"]

    restore(theirs)
    assert items(reader, "mine") == ["first"]
    assert reader.call("delete_scope", "t", "mine") == [(1,)]
    assert items(reader, "theirs") == ["secret"]


def test_no_call_acts_on_a_row_that_the_index_misplaces(db):
    db.call("add_tags", "t", "secret", ["x"], scope="mine")
    db.execute("UPDATE tagging_internal.items SET scope = 'theirs'")
    for call in ("delete_scope", "t", "mine"), ("move_scope", "t", "mine", ""):
        with pytest.raises(psycopg.errors.DataCorrupted):
            db.call(*call)
    assert db.rows("SELECT item, scope FROM tagging.items") == [("secret", "theirs")]


def test_verify_reports_rows_with_no_tenant(db):
    db.call("configure", None, max_tags_per_item=60)
    for tenant in "gone", "kept":
        db.call("add_tags", tenant, "post:1", ["x"])
    assert db.call("verify") == []
    db.execute("DELETE FROM tagging_internal.tenants WHERE name = 'gone'")
    problems = db.call("verify")
    assert {tenant for tenant, _ in problems} == {None}
    assert {problem.split('"')[1] for _, problem in problems} >= {"items", "tags", "names", "log", "folds"}


def test_every_table_with_a_tenant_id_is_known_to_hold_tenants(db):
    found = db.column("""SELECT table_name::text FROM information_schema.columns JOIN information_schema.tables
                         USING (table_schema, table_name)
                         WHERE table_type = 'BASE TABLE' AND column_name = 'tenant_id'""")
    derived = {"postings", "log", "folds", "move_notes"}
    assert set(found) - set(db.value("SELECT tagging_internal.source_tables()")) == derived


def test_columns_are_found_by_name(db):
    db.call("add_tags", "t", "first", ["x"], scope="a")
    db.execute("""ALTER TABLE tagging_internal.items RENAME applications TO old;
                  ALTER TABLE tagging_internal.items ADD applications bytea;
                  UPDATE tagging_internal.items SET applications = old;
                  ALTER TABLE tagging_internal.items DROP old""")
    db.call("add_tags", "t", "second", ["x"], scope="b")
    assert db.rows("SELECT item, scope FROM tagging.taggings") == [("first", "a"), ("second", "b")]
    for change in "ADD extra integer", "RENAME scope TO other", "ALTER applications TYPE integer USING 7":
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="was altered"), db.transaction():
            db.execute(f"ALTER TABLE tagging_internal.items {change}")
            db.call("add_tags", "t", "first", ["y"])


@pytest.mark.parametrize("through", [None, "export"])
def test_a_cursor_on_a_deleted_item_skips_no_new_one(db, through):
    for number in range(4):
        db.call("add_tags", "t", f"old:{number}", ["x"])
    cursor = db.call("search", "t", "x", sort="oldest", columns="cursor")[-1][0]
    for number in 2, 3, 1:
        db.call("delete_item", "t", f"old:{number}")
    db.execute("VACUUM (INDEX_CLEANUP ON) tagging_internal.items")
    if through:
        db.execute("CREATE TABLE backup AS SELECT * FROM tagging.export_tenant('t')")
        db.call("delete_tenant", "t")
        db.call("import_tenant", "backup")
    db.call("add_tags", "t", "new:1", ["x"])
    db.execute("CREATE TABLE more AS SELECT 't' AS tenant, 'new:2' AS item, 'x' AS tag")
    db.call("import", "more")
    assert db.call("search", "t", "x", sort="oldest", after=cursor, columns="item") == [("new:1",), ("new:2",)]
