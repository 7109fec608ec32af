"""Imports through a router, and on the wrong shard."""

import pytest
from psycopg import errors

from workload import TAGGINGS

pytest_plugins = ["fleet"]

ROWS = """
    CREATE TYPE state AS ENUM ('active');
    CREATE TABLE incoming AS
    SELECT 'tenant ' || n % 5 AS "Tenant", 'post:' || n / 7 AS item,
           CASE WHEN n % 9000 = 0 THEN repeat('long', 20 + n / 9000) ELSE (ARRAY['Node.js', 'node js', 'b'])[n % 3 + 1]
           END AS tag, to_char(date '2024-01-01' + n % 40, 'DD/MM/YYYY') AS "Added At", 'active'::state AS state,
           'ml_model' AS source, 0.9::real AS confidence, point(n, 1) AS "odd ""column"
    FROM generate_series(1, 22000) n;
    SET DateStyle = 'ISO, DMY'; SET TimeZone = 'Asia/Tokyo'"""


def on_every_shard(fleet, query):
    return sorted(row for shard in fleet.shards.values() for row in shard.connect().rows(query))


def test_a_routed_import_is_the_same_as_on_one_server(fleet, database, db):
    messages, results = [], []
    for each in fleet.db, db:
        each.execute(ROWS)
        with pytest.raises(errors.StringDataRightTruncation) as refusal:
            each.execute("""CREATE TEMP VIEW bad AS SELECT * FROM incoming WHERE item <> 'post:2571';
                            SELECT tagging.import('bad')""")
        messages.append(refusal.value.diag.message_primary)
        for tenant in range(5):
            each.call("delete_tenant", f"tenant {tenant}")
        [(*counts, report)] = each.call("import", "incoming", skip_errors=True)
        results.append((counts, report | {"folded": sorted(report["folded"], key=lambda fold: fold["tenant"])}))
    assert messages[0].endswith(messages[1]) and messages[1].startswith("row 9000 ")
    assert results[0] == results[1] and [row["row"] for row in report["skipped"]] == [9000, 18000]
    assert on_every_shard(fleet, TAGGINGS) == sorted(database.connect().rows(TAGGINGS))
    assert all(fleet.tenants_on(name) and {fleet.shard_of(tenant) for tenant in fleet.tenants_on(name)} == {name}
               for name in "ab")


def test_an_import_that_fails_part_way_says_so_and_can_be_repeated(fleet):
    first, second = (fleet.tenant_on(name) for name in "ab")
    fleet.db.execute(f"""CREATE TABLE site AS SELECT tenant, 'post:' || n AS item, 'x' AS tag
                         FROM unnest(ARRAY['{first}', '{second}']) tenant, generate_series(1, 3) n""")
    fleet.db.call("block_tags", second, ["x"])
    with pytest.raises(errors.CheckViolation) as refusal:
        fleet.db.call("import", "site")
    assert refusal.value.diag.constraint_name == "blocked"
    assert 'have committed their part: "a" (3 rows)' in refusal.value.diag.message_hint
    fleet.db.call("unblock_tags", second, ["x"])

    holder = fleet.shards["b"].connect()
    holder.execute(f"BEGIN; SELECT tagging.rebuild('{second}')")
    with pytest.raises(errors.LockNotAvailable, match=r'have committed their part: "a" \(0 rows\)'):
        fleet.router.connect(settings={"lock_timeout": "100ms"}).call("import", "site")
    holder.execute("COMMIT")

    assert fleet.db.call("import", "site", columns="imported") == [(3,)]
    added = "SELECT tenant, item FROM tagging.read_events() WHERE kind = 'tag_added'"
    assert on_every_shard(fleet, added) == sorted(fleet.db.rows("SELECT tenant, item FROM site"))


@pytest.mark.parametrize("heading", ["Tenant\t", "\u00a0tenant", "\ufefftenant"])
def test_no_heading_sends_a_tenant_to_the_wrong_shard(fleet, heading):
    tenants = {name: fleet.tenant_on(name) for name in "ab"}
    fleet.db.execute(f"""CREATE TABLE site AS
                         SELECT unnest(ARRAY{[*tenants.values()]}) AS "{heading}", 'post:1' AS item, 'x' AS tag""")
    if heading.isascii():
        fleet.db.call("import", "site")
    else:
        with pytest.raises(errors.InvalidParameterValue, match='no column "tenant"'):
            fleet.db.call("import", "site")
    for name, tenant in tenants.items():
        assert fleet.tenants_on(name) == ({tenant} if heading.isascii() else set())


def test_a_routed_import_checks_rights_and_columns(fleet):
    role, tenants = fleet.make_role(), [fleet.tenant_on(name) for name in "ab"]
    fleet.db.execute(f"""CREATE TABLE site AS SELECT unnest(ARRAY{tenants}) AS tenant, 'post:1' AS item, 'x' AS tag;
                         CREATE VIEW no_tenant AS SELECT item, tag FROM site;
                         CREATE VIEW no_rows AS SELECT *, 's' AS scpoe FROM site WHERE false;
                         GRANT SELECT ON site TO PUBLIC""")
    for view in "no_tenant", "no_rows":
        with pytest.raises(errors.InvalidParameterValue):
            fleet.db.call("import", view)
    app = fleet.router.connect(user=role)
    with pytest.raises(errors.InsufficientPrivilege):
        app.call("import", "site")
    fleet.db.call("grant_access", role, "curate")
    for function in "import_vocabulary", "import":
        assert app.call(function, "site", columns="imported, skipped") == [(2, 0)]


def test_no_shard_makes_a_second_copy_of_a_tenant(bare_fleet):
    fleet, tenants = bare_fleet, [f"tenant {number}" for number in range(8)]
    fleet.add_shard("a")
    for tenant in tenants:
        fleet.db.call("add_tags", tenant, "post:1", ["x"])
    fleet.add_shard("b")
    fleet.move("deleted", "b" if fleet.shard_of("deleted") == "a" else "a")
    fleet.db.call("delete_tenant", "deleted")
    exported = fleet.shards["a"].connect().rows("SELECT page, part, rows::text FROM tagging.export_tenant('tenant 0')")
    for name, shard in fleet.shards.items():
        db = shard.connect()
        db.execute("CREATE TABLE pages (page bigint, part text, rows json)")
        db.cursor().executemany("INSERT INTO pages VALUES (%s, %s, %s)", exported)
        for tenant in *tenants, "deleted", *(f"new {number}" for number in range(8)):
            db.execute(f"CREATE OR REPLACE VIEW one AS SELECT '{tenant}' AS tenant, 'post:2' AS item, 'x' AS tag")
            if fleet.shard_of(tenant) == name:
                db.call("import", "one")
                continue
            for call in ("import", "one"), ("import_tenant", "pages", tenant), ("add_tags", tenant, "post:2", ["x"]):
                with pytest.raises(errors.ObjectNotInPrerequisiteState, match="belongs on another shard"):
                    db.call(*call)
    assert len(fleet.tenants_on("a") ^ fleet.tenants_on("b")) == 17
    db.call("forget_routes")
    db.call("add_tags", "tenant 0", "post:2", ["x"])
