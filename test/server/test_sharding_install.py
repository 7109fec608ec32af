"""Installing tagging_proxy, and bringing a router and its shards from the last release."""

import contextlib

import psycopg
import pytest
from psycopg import errors

from catalog import catalog_of, differences
from database import Database
from fleet import Fleet
from workload import TAGGINGS

pytest_plugins = ["fleet"]
pytestmark = pytest.mark.usefixtures("plproxy")

INSTALL = "CREATE EXTENSION tagging_proxy CASCADE"


def router_catalog(database):
    return catalog_of(database.connect(), "tagging_proxy")


def fresh_catalog(cluster):
    database = Database(cluster, extension=False)
    database.psql(INSTALL)
    return router_catalog(database)


def update(database, extension):
    database.cluster.installation.install_checkout()
    database.psql(f"ALTER EXTENSION {extension} UPDATE")
    if extension == "tagging":
        database.psql("CALL tagging.maintain()")


@pytest.mark.parametrize("schema", ["tagging", "tagging_internal", "tagging_proxy"])
def test_installing_drops_nothing(make_database, schema):
    db = make_database(extension=False).connect()
    db.execute(f"""CREATE SCHEMA {schema}; CREATE TABLE {schema}.mine AS SELECT 1 AS n;
                   CREATE FUNCTION {schema}.own(tenant text) RETURNS integer RETURN (TABLE {schema}.mine)""")
    with contextlib.suppress(psycopg.DatabaseError):
        db.execute(INSTALL)
    assert db.value(f"SELECT {schema}.own('acme')") == 1


def test_default_privileges_change_nothing(cluster, make_database, make_role):
    database, role = make_database(extension=False), make_role()
    for kind in "SCHEMAS", "TABLES", "FUNCTIONS", "TYPES":
        database.psql(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {role};"
                      f"ALTER DEFAULT PRIVILEGES REVOKE ALL ON {kind} FROM PUBLIC")
    database.psql(INSTALL)
    assert differences(router_catalog(database), fresh_catalog(cluster)) == {}


@pytest.mark.parametrize("way", ["update", "dump"])
def test_a_released_router_comes_whole_and_safe(make_released_cluster, cluster, shard_clusters, make_database, way):
    old = make_released_cluster()
    fleet = Fleet(old, {"a": old, "b": old})
    for name in fleet.shards:
        fleet.add_shard(name)
    app, intruder = fleet.make_role(), fleet.make_role()
    cluster.run("psql", "-c", f"CREATE ROLE {app} LOGIN; CREATE ROLE {intruder} LOGIN")
    kept, deleted = fleet.tenant_on("a"), "deleted"
    fleet.db.call("grant_access", app, "write")
    for tenant in kept, deleted:
        fleet.db.call("add_tags", tenant, "post:1", ["x"])
        fleet.move(tenant, "b" if fleet.shard_of(tenant) == "a" else "a")
    fleet.db.call("delete_tenant", deleted)
    fleet.db.execute(f"""
        CREATE USER MAPPING FOR {app} SERVER tagging_b OPTIONS (user '{app}', password 'secret');
        CREATE VIEW found AS SELECT item FROM tagging.search('{kept}', 'x', 'oldest');
        GRANT SELECT ON found TO PUBLIC""")
    db = fleet.router.connect(user=intruder)
    db.execute("CREATE USER MAPPING FOR CURRENT_USER SERVER tagging_b OPTIONS (user 'postgres')")
    assert db.column("TABLE found") == ["post:1"]
    dump = fleet.router.run("pg_dump")

    if way == "update":
        fleet.router.psql("CREATE TABLE tagging.mine (); CREATE FUNCTION tagging.own(tenant text) RETURNS int RETURN 1")
        update(fleet.router, "tagging_proxy")
        assert fleet.router.connect().value("SELECT tagging.own('acme') + count(*) FROM tagging.mine") == 1
    else:
        fleet.router = make_database(extension=False)
        fleet.router.psql(dump)
    for shard in fleet.shards.values():
        update(shard, "tagging")
    fleet.db = fleet.router.connect()

    assert fleet.db.call("version") == fleet.shards["a"].connect().call("version")
    assert differences(router_catalog(fleet.router), fresh_catalog(cluster)) == {}
    with pytest.raises(errors.InsufficientPrivilege):
        fleet.router.connect(user=intruder).execute("TABLE found")
    db = fleet.router.connect(user=app)
    db.call("add_tags", kept, "post:2", ["x"])
    fleet.move(kept, "a")
    assert db.column("TABLE found") == ["post:1", "post:2"]
    fleet.db.call("delete_tenant", deleted)
    assert fleet.db.column("SELECT tenant FROM tagging_proxy.directory") == [kept]
    assert {name for shard in fleet.shards.values()
            for name in shard.connect().column("SELECT name FROM tagging_internal.tenants")} == {kept}


def test_an_update_tells_the_shards_their_tenants(make_released_cluster, shard_clusters):
    old, new = make_released_cluster(), shard_clusters["a"]
    fleets = {None: Fleet(old, {"a": new, "b": new}), "has tagging 0.1.0": Fleet(old, {"a": new, "b": old}),
              "could not tell": Fleet(old, {"a": new, "b": new})}
    for fleet in fleets.values():
        for name in fleet.shards:
            fleet.add_shard(name)
    fleet.db.execute(f"ALTER SERVER tagging_b OPTIONS (SET p0 '{fleet.connection_to('b')}_missing')")
    old.installation.install_checkout()
    for warning, fleet in fleets.items():
        db, warnings = fleet.router.connect(), []
        db.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
        db.execute("ALTER EXTENSION tagging_proxy UPDATE")
        assert [warning in one for one in warnings] == [True] * bool(warning)
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="belongs on another shard"):
            fleet.shards["a"].connect().call("add_tags", fleet.tenant_on("b"), "post:1", ["x"])
        fleet.drop()


def test_no_tenant_moves_between_versions(make_released_cluster, cluster, shard_clusters):
    fleet = Fleet(cluster, {"new": shard_clusters["a"], "old": make_released_cluster()})
    for name in fleet.shards:
        fleet.add_shard(name)
    tenants = {name: fleet.tenant_on(name) for name in fleet.shards}
    for home, other in ("old", "new"), ("new", "old"):
        fleet.db.call("add_tags", tenants[home], "post:1", ["x"])
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="different versions"):
            fleet.move(tenants[home], other)
        fleet.db.call("add_tags", tenants[home], "post:2", ["x"])
    assert fleet.db.rows("SELECT FROM tagging_proxy.directory WHERE moving_to IS NOT NULL") == []

    stored = fleet.shards["old"].connect().rows(TAGGINGS)
    update(fleet.shards["old"], "tagging")
    fleet.db = fleet.router.connect()
    fleet.move(tenants["old"], "new")
    assert len(stored) == 2 and set(stored) < set(fleet.shards["new"].connect().rows(TAGGINGS))
    fleet.drop()


def test_a_released_router_loses_nothing_between_versions(make_released_cluster, shard_clusters):
    old = make_released_cluster()
    fleet = Fleet(old, {"old": old, "new": shard_clusters["a"]})
    for name in fleet.shards:
        fleet.add_shard(name)
    tenant = fleet.tenant_on("old")
    for item in "post:1", "post:2":
        fleet.db.call("add_tags", tenant, item, ["x"])
    stored = fleet.shards["old"].connect().rows(TAGGINGS)
    for name in "new", "old", "new":
        fleet.move(tenant, name)
        shard = fleet.shards[name].connect()
        assert shard.rows(TAGGINGS) == stored and shard.call("verify") == []

    # The number of a deleted item is state that the old shard has no table for.
    fleet.db.call("delete_item", tenant, "post:2")
    with pytest.raises(errors.InvalidParameterValue, match="no part"):
        fleet.move(tenant, "old")
    fleet.move(tenant, "new")
    fleet.db.call("add_tags", tenant, "post:3", ["x"])
    assert fleet.db.call("count_items", tenant, "x") == [(2,)]
    assert fleet.db.call("search", tenant, "x", columns="item") == [("post:3",), ("post:1",)]
    fleet.drop()
