"""A connection's cache notices what happens to the rows and arguments that it knows by place or by bytes."""

import random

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


def test_a_full_cache_keeps_the_tenant_that_is_read_often(database, db):
    chance, tenants = random.Random(1), [f"t{number}" for number in range(200)]
    known = {tenant: [tenant] for tenant in ["busy", *tenants]}
    for tenant in known:
        db.call("add_tags", tenant, tenant, ["x"])
    reader = database.connect(settings={"tagging.cache_size": "64kB"})

    def is_hit(tenant):
        hits = reader.value("SELECT hits FROM tagging.stat_cache")
        assert items(reader, tenant, sort="oldest") == known[tenant]
        assert reader.value("SELECT bytes FROM tagging.stat_cache") <= 64 * 1024
        return reader.value("SELECT hits FROM tagging.stat_cache") > hits

    # When the cache first fills, every tenant in it looks as busy as the others.
    for tenant in [*tenants, "busy"]:
        is_hit(tenant)
    for turn in range(300):
        tenant = chance.choice(tenants)
        known[tenant].append(f"new{turn}")
        db.call("add_tags", tenant, known[tenant][-1], ["x"])
        is_hit(tenant)
        assert is_hit("busy")
    assert 5 < reader.value("SELECT tenants FROM tagging.stat_cache") < len(tenants) / 2


def test_a_cache_that_is_made_much_smaller_still_works(database, db):
    tenants = [f"t{number}" for number in range(500)]
    for tenant in tenants:
        db.call("add_tags", tenant, tenant, ["x"])
    reader = database.connect()
    for size, kept in ("32MB", [500]), ("32kB", range(2, 30)), ("32MB", [500]):
        reader.execute(f"SET tagging.cache_size = '{size}'")
        assert [items(reader, tenant) for tenant in tenants] == [[tenant] for tenant in tenants]
        assert reader.value("SELECT tenants FROM tagging.stat_cache") in kept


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


def test_a_name_that_was_unknown_is_found_once_it_exists(database, db):
    db.call("add_tags", "t", "one", ["old"])
    reader = database.connect()
    steps = [("new", "add_tags", "one", ["new"]), ("alias", "add_synonym", "alias", "old"),
             ("renamed", "rename_tag", "old", "renamed")]
    for name, function, *arguments in steps:
        for _ in range(2):
            assert reader.call("count_items", "t", name) == [(0,)]
            assert reader.call("count_items", "t", f"!{name}") == [(1,)]
            assert reader.call("facets", "t", "*") != []
        db.call(function, "t", *arguments)
        assert reader.call("count_items", "t", name) == [(1,)]
        assert reader.call("count_items", "t", f"!{name}") == [(0,)]
    assert reader.call("facets", "t", "*", columns="tag") == [("new",), ("renamed",)]


def test_a_page_by_key_shows_a_known_item_once_however_many_versions_it_has(database, db):
    keys = [f"item:{number:02}" for number in range(30)]
    for key in keys:
        db.call("add_tags", "t", key, ["x"])
    old = database.connect()
    old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    # The versions fill page after page, and each page has its own entries in the indexes.
    for actor in range(30):
        db.call("add_tags", "t", keys[1], ["x"], actor=f"{actor:0200}")
    db.call("delete_item", "t", keys[2])
    db.call("add_tags", "t", keys[2], ["x"])
    for _ in range(4):
        assert items(db, "t", sort="key", max_rows=10) == keys[:10]


@pytest.mark.parametrize("tags, scopes", [(16, 16), (200, 20), (390, 59)])
def test_a_page_that_tests_its_candidates_agrees_with_sql(database, db, tags, scopes):
    """Against many tags or scopes a page first looks at items one by one, and then gives that up."""
    db.execute("""CREATE TABLE given AS SELECT 't' AS tenant, 'i' || n AS item, tag, 's' || n * 7 % 60 AS scope, n
                  FROM generate_series(1, 9000) n, unnest(ARRAY['x', 'tag' || n * 13 % 400]) tag ORDER BY n;
                  SELECT tagging.import('given', events => false)""")
    unwanted, seen = [f"tag{number}" for number in range(tags)], [f"s{number}" for number in range(scopes)]
    for n in [*range(1, 30), *range(8970, 9001)]:
        tag, scope = f"tag{n * 31 % 400}", f"s{n * 11 % 60}"
        db.call("set_tags", "t", f"i{n}", ["x", tag])
        db.call("move_item", "t", f"i{n}", scope)
        db.execute("UPDATE given SET scope = %s, tag = CASE tag WHEN 'x' THEN tag ELSE %s END WHERE n = %s",
                   [scope, tag, n])
    expected = db.column("SELECT item FROM given WHERE tag <> 'x' AND tag <> ALL (%s) AND scope = ANY (%s) ORDER BY n",
                         [unwanted, seen])
    for size in 5, 5000:
        for sort, ordered in ("oldest", expected), ("newest", expected[::-1]):
            page = database.connect().call("search", "t", f"x & !({' | '.join(unwanted)})", sort=sort, max_rows=size,
                                           scopes=seen, columns="item")
            assert [item for item, in page] == ordered[:size]
