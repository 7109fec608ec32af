"""Other tests rely on the throwaway clusters to crash and to replicate for real."""

from database import Database


def test_a_killed_cluster_recovers(make_cluster):
    cluster = make_cluster()
    database = Database(cluster)
    database.connect().execute("CREATE TABLE t AS SELECT 7 AS n")
    cluster.kill()
    cluster.start()
    assert database.connect().value("SELECT n FROM t") == 7
    assert "automatic recovery in progress" in cluster.log.read_text()


def test_a_standby_has_the_primarys_data(make_cluster):
    primary = make_cluster()
    database = Database(primary)
    database.connect().execute("CREATE TABLE t AS SELECT 7 AS n")
    standby = make_cluster(standby_of=primary)
    assert database.connect(cluster=standby).rows("SELECT n, pg_is_in_recovery() FROM t") == [(7, True)]
