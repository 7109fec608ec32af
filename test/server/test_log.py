"""The log of changes to the index: open and prepared transactions hold up no compaction, and lose no change."""

import pytest

WRITE = "SELECT count(*) FROM generate_series(1, %s) n, tagging.add_tags('t', %s || n, ARRAY[%s])"
UNCOMPACTED = """SELECT count(*) FROM tagging_internal.log, tagging_internal.folds WHERE position > folded_through"""


def counts(db):
    return [db.call("count_items", "t", tag)[0][0] for tag in ("bulk", "small")]


def write_singly(db, count, start=0):
    for number in range(start, start + count):
        db.call("add_tags", "t", f"small:{number}", ["small"])


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("how", ["add_tags", "import"])
def test_others_compact_beside_an_open_bulk_write(database, db, how, commits, prepared):
    db.call("add_tags", "t", "first", ["bulk", "small"])
    db.call("delete_item", "t", "first")
    db.execute("CREATE TABLE bulk AS SELECT 't' AS tenant, 'bulk:' || n AS item, 'bulk' AS tag "
               "FROM generate_series(1, 3000) n")
    bulk, reader = database.connect(), database.connect()
    bulk.execute("BEGIN")
    bulk.call("import", "bulk") if how == "import" else bulk.execute(WRITE, [3000, "bulk:", "bulk"])
    assert counts(bulk) == [3000, 0]
    if prepared:
        bulk.execute("PREPARE TRANSACTION 'bulk'")
    write_singly(db, 400)
    assert db.value(UNCOMPACTED) < 200
    assert counts(reader) == counts(database.connect()) == [0, 400]

    bulk.execute(("COMMIT" if commits else "ROLLBACK") + (" PREPARED 'bulk'" if prepared else ""))
    for written in 400, 700:
        assert counts(reader) == counts(bulk) == counts(database.connect()) == [3000 * commits, written]
        assert db.call("verify") == []
        write_singly(db, 300, written)
    assert db.value("SELECT gaps FROM tagging_internal.folds") == b""


def test_reserved_positions_outlast_savepoints_and_compactions(database, db):
    db.call("add_tags", "t", "first", ["bulk", "small"])
    db.call("delete_item", "t", "first")
    bulk, reader = database.connect(), database.connect()
    bulk.execute("BEGIN")
    for step in range(12):
        bulk.execute("SAVEPOINT step")
        bulk.execute(WRITE, [30, f"bulk:{step}:", "bulk"])
        write_singly(db, 20, 20 * step)
        if step % 3 == 0:
            bulk.execute("ROLLBACK TO step")
        assert counts(bulk) == [30 * (step - step // 3), 20 * (step + 1)]
        assert counts(reader) == [0, 20 * (step + 1)]
    bulk.execute("COMMIT")
    assert counts(reader) == counts(bulk) == [240, 240]
    assert db.call("verify") == []


def test_a_log_that_only_prepared_transactions_write_is_compacted(db):
    for number in range(150):
        db.execute(f"BEGIN; SELECT tagging.add_tags('t', 'post:{number}', '{{small}}'); PREPARE TRANSACTION 'one'")
        db.execute("COMMIT PREPARED 'one'")
    assert db.value(UNCOMPACTED) < 100
    assert counts(db) == [0, 150]


def test_blocks_are_joined_when_most_items_go(db):
    blocks = "SELECT count(*) FROM tagging_internal.postings"
    db.execute("""CREATE TABLE posts AS
                  SELECT 't' AS tenant, 'post:' || n AS item, 'tag ' || n % 7 AS tag,
                         CASE WHEN n % 10 = 0 THEN 'kept' ELSE 'gone' END AS scope,
                         timestamptz '2020-01-01' + n * interval '1 hour' AS added_at
                  FROM generate_series(1, 30000) n""")
    db.call("import", "posts")
    db.call("delete_scope", "t", "gone")
    assert db.call("verify") == []
    left = db.value(blocks)
    db.call("rebuild", "t")
    assert left < 2.5 * db.value(blocks)


def test_sorts_of_changes_may_spill(database, db):
    small = database.connect(settings={"maintenance_work_mem": "1MB"})
    db.execute("""CREATE TABLE posts AS
                  SELECT 't' AS tenant, 'post:' || n AS item, 'tag ' || n % 500 AS tag,
                         timestamptz '2020-01-01' + n * 7919 % 150000 * interval '1 minute' AS added_at,
                         timestamptz '2019-01-01' AS item_created_at
                  FROM generate_series(1, 150000) n""")
    small.call("import", "posts")
    assert db.call("verify") == []
    small.call("rebuild", "t")
    assert db.call("verify") == small.call("verify") == []
    assert db.call("count_items", "t", "tag 7") == [(300,)]


def test_a_tenant_does_not_inherit_reserved_positions(db):
    with db.transaction():
        db.execute(WRITE, [20, "bulk:", "bulk"])
        db.execute("DROP EXTENSION tagging; CREATE EXTENSION tagging")
        write_singly(db, 1)
    assert counts(db) == [0, 1]
    assert db.call("verify") == []
