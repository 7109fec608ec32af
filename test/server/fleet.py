"""A router and its shards, each a new database on a cluster of its own, and the fixtures that make them."""

import itertools
from contextlib import ExitStack

import pytest

from conftest import running
from database import Database


class Fleet:
    _role_numbers = itertools.count(1)

    def __init__(self, router_cluster, shard_clusters):
        self.router = Database(router_cluster, "tagging_proxy")
        self.db = self.router.connect()
        self.shards = {name: Database(cluster) for name, cluster in shard_clusters.items()}

    def connection_to(self, name):
        shard = self.shards[name]
        return f"host={shard.cluster.directory} port={shard.cluster.settings['port']} dbname={shard.name}"

    def add_shard(self, name, by_hash=True):
        self.db.execute("SELECT tagging_proxy.add_shard(%s, %s, %s)", [name, self.connection_to(name), by_hash])

    def databases(self):
        return [self.router, *self.shards.values()]

    def make_role(self, name=None):
        """A role that can log in to every server, and has no rights."""
        name = name or f"fleet_role_{next(self._role_numbers)}"
        for cluster in {database.cluster for database in self.databases()}:
            cluster.run("psql", "-c", f'CREATE ROLE "{name}" LOGIN')
        return name

    def shard_of(self, tenant):
        return self.db.value("SELECT tagging_proxy.shard_of(%s)", [tenant])

    def tenant_on(self, shard):
        return next(name for number in itertools.count() if self.shard_of(name := f"tenant {number}") == shard)

    def tenants_on(self, shard):
        return set(self.shards[shard].connect().column("SELECT tenant FROM tagging.tenants"))

    def move(self, tenant, shard):
        self.db.execute("CALL tagging_proxy.move_tenant(%s, %s)", [tenant, shard])

    def begin_move(self, tenant, shard, steps=3):
        """After three steps the copy is indexed, and after four only the hand-over is left."""
        for _ in range(steps):
            self.db.execute("SELECT tagging_proxy.advance_move(%s, %s)", [tenant, shard])

    def drop(self):
        for database in self.databases():
            database.drop()


@pytest.fixture(scope="session")
def plproxy(installation):
    if not any(installation.root.rglob("plproxy.control")):
        pytest.skip("this server has no PL/Proxy")


@pytest.fixture(scope="session")
def shard_clusters(installation, plproxy):
    with ExitStack() as cleanup:
        yield {name: Database.copy_templates_on(cleanup.enter_context(running(installation))) for name in "ab"}


@pytest.fixture
def bare_fleet(cluster, shard_clusters):
    fleet = Fleet(cluster, shard_clusters)
    yield fleet
    fleet.drop()


@pytest.fixture
def fleet(bare_fleet):
    for name in bare_fleet.shards:
        bare_fleet.add_shard(name)
    return bare_fleet
