"""A connection's cache notices what happens to the rows and arguments that it knows by place or by bytes."""

import psycopg
import pytest


def items(db, tenant, **named):
    return [item for item, in db.call("search", tenant, "x", columns="item", **named)]


@pytest.mark.parametrize("vacuum", ["VACUUM", "VACUUM FULL"])
def test_rows_may_move_and_tables_shrink(database, db, vacuum):
    tenants = [f"t{number}" for number in range(300)]
    for tenant in tenants:
        db.call("add_tags", tenant, tenant, ["x"])
    reader = database.connect()
    assert [items(reader, tenant) for tenant in tenants] == [[tenant] for tenant in tenants]

    for tenant in tenants[1:-1] if vacuum == "VACUUM FULL" else tenants[1:]:
        db.call("delete_tenant", tenant)
    db.execute(f"{vacuum} tagging_internal.tenants, tagging_internal.folds")
    for tenant in "other", "t3":
        db.call("add_tags", tenant, "new", ["x"])

    left = dict(db.rows("SELECT tenant, item FROM tagging.items"))
    assert [items(reader, tenant) for tenant in tenants] == [[left[t]] if t in left else [] for t in tenants]


def test_the_same_scopes_see_less_once_a_tenant_uses_scopes(db):
    db.call("add_tags", "t", "open", ["x"])
    for expected in ["open"], ["open"]:
        assert items(db, "t") == items(db, "t", scopes=["a"]) == expected
        assert items(db, "t", within=["a"]) == []
        db.call("add_tags", "t", "closed", ["x"], scope="b")
    assert items(db, "t", scopes=["b"]) == ["closed", "open"]
    assert items(db, "t", within=["b"]) == []


@pytest.mark.parametrize("tenant", ["missing", "plain", "scoped"])
def test_a_bad_scope_is_refused_each_time(db, tenant):
    db.call("add_tags", "plain", "one", ["x"])
    db.call("add_tags", "scoped", "one", ["x"], scope="a")
    for _ in range(2):
        with pytest.raises(psycopg.errors.StringDataRightTruncation):
            items(db, tenant, scopes=["s" * 256])
