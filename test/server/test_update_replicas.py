"""Replicas come through an update from the last release, in the order that the manual gives."""

from contextlib import ExitStack

import pytest
from psycopg import errors

from cluster import Cluster
from database import Database
from manual import recipes_under
from traffic import wait_until

UPDATE = "ALTER EXTENSION tagging UPDATE"


def finds(db, items):
    try:
        return db.call("search", "acme", "x", columns="item") == [(item,) for item in items]
    except errors.ObjectNotInPrerequisiteState:
        return False


def test_a_streaming_standby(make_released_cluster):
    primary = make_released_cluster()
    database = Database(primary)
    database.psql("SELECT tagging.add_tags('acme', 'old', '{x}')")
    with ExitStack() as cleanup:
        standby = Cluster(primary.installation, primary.settings, primary)
        cleanup.callback(standby.remove)
        standby.start()
        primary.installation.install_checkout()
        reader = database.connect(cluster=standby)
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match=UPDATE):
            reader.call("search", "acme", "x")

        database.psql(f"{UPDATE}; CALL tagging.maintain(); SELECT tagging.add_tags('acme', 'new', '{{x}}')")
        wait_until(lambda: finds(reader, ["new", "old"]))
        assert reader.call("verify") == []


def test_a_logical_subscriber(make_released_cluster):
    publish, subscribe, is_synchronized, *_ = recipes_under("Logical replication", "operating/operations.md")
    source = Database(make_released_cluster({"wal_level": "logical"}))
    target = Database(make_released_cluster({"wal_retrieve_retry_interval": "50ms"}), extension=False)
    source.psql(publish + "SELECT tagging.add_tags('acme', 'old', '{x}')")
    target.psql(subscribe.replace("host=old dbname=app", source.cluster.dsn(source.name)))
    with target.connect() as copy:
        wait_until(lambda: copy.value(is_synchronized))

    target.cluster.installation.install_checkout()
    target.psql(UPDATE)
    source.psql("SELECT tagging.add_tags('acme', 'between', '{x}')")
    source.cluster.installation.install_checkout()
    source.psql(UPDATE)
    target.psql("ALTER SUBSCRIPTION tagging REFRESH PUBLICATION")
    source.psql("CALL tagging.maintain(); SELECT tagging.add_tags('acme', 'new', '{x}')")

    copy = target.connect()
    wait_until(lambda: copy.value(is_synchronized) and finds(copy, ["new", "between", "old"]))
    assert copy.call("verify") == []
