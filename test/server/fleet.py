"""A router and its shards, each a new database on a cluster of its own."""

import itertools

from database import Database


class Fleet:
    def __init__(self, router_cluster, shard_clusters):
        self.router = Database(router_cluster, extension=False)
        self.db = self.router.connect()
        self.db.execute("CREATE EXTENSION tagging_proxy CASCADE")
        self.shards = {name: Database(cluster) for name, cluster in shard_clusters.items()}

    def connection_to(self, name):
        shard = self.shards[name]
        return f"host={shard.cluster.directory} port={shard.cluster.settings['port']} dbname={shard.name}"

    def add_shard(self, name, by_hash=True):
        self.db.execute("SELECT tagging_proxy.add_shard(%s, %s, %s)", [name, self.connection_to(name), by_hash])

    def shard_of(self, tenant):
        return self.db.value("SELECT tagging_proxy.shard_of(%s)", [tenant])

    def tenant_on(self, shard):
        return next(name for number in itertools.count() if self.shard_of(name := f"tenant {number}") == shard)

    def tenants_on(self, shard):
        return set(self.shards[shard].connect().column("SELECT tenant FROM tagging.tenants"))

    def move(self, tenant, shard):
        self.db.execute("CALL tagging_proxy.move_tenant(%s, %s)", [tenant, shard])

    def drop(self):
        for database in self.router, *self.shards.values():
            database.drop()
