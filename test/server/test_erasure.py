"""forget_actor and delete_tenant leave no trace, in whatever tables there are."""

import pytest

ACTOR, TENANT = "ann@example.org", "doomed-tenant"


def tables(db):
    return db.rows("""SELECT attrelid::regclass::text, array_agg(attname::text), array_agg(atttypid::regtype::text)
                      FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                      WHERE relnamespace = 'tagging_internal'::regnamespace AND relkind = 'r' AND attnum > 0
                      GROUP BY 1""")


def holders(db, trace):
    """The tables that hold these bytes in any column."""
    found = set()
    for table, names, types in tables(db):
        for name, kind in zip(names, types):
            content = f'"{name}"' if kind == "bytea" else f"""convert_to("{name}"::text, 'UTF8')"""
            if db.value(f"SELECT EXISTS (SELECT FROM {table} WHERE position(%s IN {content}) > 0)", [trace]):
                found.add(table.removeprefix("tagging_internal."))
    return found


def populate(db, tenant):
    db.call("configure", tenant, rate_limit=1000)
    db.call("upsert_tag", tenant, "curated", "described", actor=ACTOR)
    db.call("add_synonym", tenant, "alias", "curated", actor=ACTOR)
    for number in range(40):
        db.call("add_tags", tenant, f"post:{number}", ["shared", "own"], scope="team", actor=ACTOR)
        if number == 20:
            db.call("read_events")
    db.call("add_tags", tenant, "post:0", ["shared"], actor="bob")
    db.call("add_tags", tenant, "post:1", ["shared"])
    db.call("remove_tags", tenant, "post:1", ["shared", "own"], actor=ACTOR, only_own=True)
    db.call("flag_tag", tenant, "shared", ACTOR, "dull")
    db.call("merge_tags", tenant, "own", "curated", actor=ACTOR)


def taggings(db, tenant):
    return db.rows("SELECT item, tag, added_by FROM tagging.taggings WHERE tenant = %s AND tag IS NOT NULL", [tenant])


@pytest.mark.parametrize("delete", [False, True])
def test_forget_actor(db, delete):
    populate(db, TENANT)
    before = taggings(db, TENANT)
    assert holders(db, ACTOR.encode()) >= {"items", "tags", "outbox", "flags", "tallies"}
    assert db.call("forget_actor", TENANT, ACTOR, delete) == [(39,)]

    assert holders(db, ACTOR.encode()) == set()
    assert db.value("SELECT sum(octet_length(block)) FROM tagging_internal.log") == 0, "it would hold the name's hash"
    assert taggings(db, TENANT) == [(item, tag, None if by == ACTOR else by) for item, tag, by in before
                                    if not (delete and by == ACTOR)]
    assert db.call("verify") == []

    events = db.call("read_events", max_rows=10000, columns="kind, item, tag, detail->>'added_by'")
    assert len({item for kind, item, *_ in events if kind == "item_reset"}) == 40
    assert [tuple(rest) for kind, *rest in events if kind == "tagging_restated"] == taggings(db, TENANT)
    assert db.call("forget_actor", TENANT, ACTOR, delete) == [(0,)]
    assert len(db.call("read_events", max_rows=10000)) == len(events)
    db.call("add_tags", TENANT, "post:2", ["later"])
    assert db.call("count_items", TENANT, "later", scopes=["team"]) == [(1,)]


def test_forget_actor_stays_within_its_tenant(db):
    for tenant in TENANT, "other":
        populate(db, tenant)
    before = taggings(db, "other"), db.call("read_events", for_tenant="other")
    db.call("forget_actor", TENANT, ACTOR)
    assert (taggings(db, "other"), db.call("read_events", for_tenant="other")) == before


def test_delete_tenant(database, db, make_role):
    def contents():
        return {table: db.rows(f"SELECT * FROM {table} t ORDER BY t::text")
                for table, names, _ in tables(db) if "tenant_id" in names}

    populate(db, "other")
    before = contents()
    populate(db, TENANT)
    reader, curator = database.connect(), make_role()
    assert reader.call("count_items", TENANT, "shared", scopes=["*"]) == [(40,)]
    db.call("grant_access", curator, "curate")
    assert database.connect(curator).call("delete_tenant", TENANT) == [(True,)]

    assert contents() == before
    assert holders(db, TENANT.encode()) == {"outbox"}
    assert db.value("SELECT count(*) FROM tagging_internal.outbox WHERE tenant = %s", [TENANT]) == 1
    assert db.call("read_events", for_tenant=TENANT, columns="kind") == [("tenant_deleted",)]
    assert reader.call("count_items", TENANT, "shared", scopes=["*"]) == [(0,)]
    assert db.call("delete_tenant", TENANT) == [(False,)]

    with db.transaction():
        for item in "first", "second":
            db.call("delete_tenant", TENANT)
            db.call("add_tags", TENANT, item, ["alias"])
            assert db.call("search", TENANT, "*", columns="item") == [(item,)]
    assert reader.call("list_tags", TENANT, columns="tag, items") == [("alias", 1)]
    assert db.call("verify") == []


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_an_old_snapshot_misses_no_event(database, db, level):
    db.call("add_tags", TENANT, "post:1", ["shared"])
    eraser = database.connect()
    eraser.execute(f"BEGIN ISOLATION LEVEL {level}; SELECT 1")
    db.call("configure", TENANT, rate_limit=10)  # leaves the index alone
    db.call("read_events")
    eraser.call("delete_tenant", TENANT)
    eraser.execute("COMMIT")
    assert db.call("read_events", columns="kind") == [("tenant_deleted",)]
