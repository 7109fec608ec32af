"""pg_upgrade, from the server of PG_CONFIG to that of NEW_PG_CONFIG, loses nothing and needs no rebuild."""

import os

import psycopg
import pytest

from cluster import SUPERUSER, Cluster, Installation
from database import Database
from simulation import install_oracle
from simulation.session import Session
from simulation.tenant import Tenant
from test_model import SEED, fill

TENANTS = [Tenant("tiny", range(20), rare_names=10), Tenant("medium", range(5000), rare_names=400)]

POSTS = """
    CREATE TABLE posts AS
    SELECT n, format('Node.js, Straße, 機械学習, topic %s', n % 50)::tagging.tagset AS tags,
           format('Café %s', n)::tagging.tag AS tag, '"r&b" & !topic 1*'::tagging.tagquery AS query
    FROM generate_series(1, 2000) n;
    CREATE INDEX ON posts USING gin (tags tagging.tagset_ops (pairs = true));
    CREATE INDEX ON posts USING gin (tags tagging.tagset_ops (common = 'Node.js, Straße'));
    CREATE INDEX ON posts (tag);
    CREATE TABLE notes (gone integer, id integer PRIMARY KEY, labels text[]);
    ALTER TABLE notes DROP gone;
    INSERT INTO notes VALUES (1, '{a}');
    SELECT tagging.track('notes', 'elsewhere', tags_column => 'labels')"""

UNCHANGED = [
    "SELECT p::text FROM posts p ORDER BY n",
    "SELECT * FROM tagging.list_access()",
    "SELECT * FROM tagging.consumers",
    "SELECT t::text FROM tagging.tracked_tables t",
    """SELECT t::text COLLATE "C" FROM tagging.taggings t WHERE tenant <> 'elsewhere' ORDER BY 1""",
    "SELECT e::text FROM tagging.read_events(0, max_rows => NULL) e WHERE tenant <> 'elsewhere'",
    "SELECT e::text FROM tagging.read_events(consumer => 'indexer', max_rows => 20) e",
]


@pytest.fixture
def new_cluster():
    installation = Installation(os.environ["NEW_PG_CONFIG"])
    cluster = Cluster(installation, {"fsync": "off"})
    yield cluster
    cluster.remove()
    installation.remove()


def upgrade(database, new):
    old = database.cluster
    # 15.20 marks every column with an option that earlier releases of 18 refuse, with or without the extension.
    if b"pg_attver" not in (new.installation.bindir / "pg_dump").read_bytes():
        database.connect().execute("UPDATE pg_attribute SET attoptions = NULL WHERE attoptions::text ~ 'pg_attver'")
    old.stop()
    # From 18 initdb turns checksums on, and pg_upgrade wants both sides alike.
    for cluster in old, new:
        control = cluster.run_as_server("pg_controldata", str(cluster.data)).splitlines()
        if any(line.split() == "Data page checksum version: 0".split() for line in control):
            cluster.run_as_server("pg_checksums", "--enable", "--no-sync", str(cluster.data))
    try:
        new.run_as_server("pg_upgrade", "--no-sync", "--username", SUPERUSER,
                          "--old-bindir", str(old.installation.bindir), "--old-datadir", str(old.data),
                          "--new-bindir", str(new.installation.bindir), "--new-datadir", str(new.data))
    finally:
        for log in new.data.glob("pg_upgrade_output.d/*/log/*.log"):  # kept only after a failure
            print(log.name, log.read_text(errors="replace")[-3000:], sep="\n")
    new.start()
    database.cluster = new


def assert_rights_hold(database):
    assert database.connect("reader").call("count_items", "medium", "java") > [(0,)]
    database.connect("writer").call("add_tags", "elsewhere", "post:1", ["a"])
    for role, *call in [("reader", "count_items", "tiny", "*"), ("reader", "add_tags", "medium", "post:1", ["a"]),
                        ("writer", "read_events"), ("stranger", "count_items", "medium", "*")]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            database.connect(role).call(*call)


def test_pg_upgrade(make_cluster, new_cluster):
    database = Database(make_cluster())
    db = database.connect()
    install_oracle(db)
    db.execute(f"{POSTS}; CREATE ROLE reader LOGIN; CREATE ROLE writer LOGIN; CREATE ROLE stranger LOGIN")
    db.call("grant_access", "reader", "read", ["medium"])
    db.call("grant_access", "writer", "write")

    session = Session(database, TENANTS, f"{SEED} before")
    fill(session, TENANTS[1], 4000)
    for _ in range(300):
        session.transaction()
    assert_rights_hold(database)
    db.call("ack_events", "indexer", db.call("read_events", 0, max_rows=50, columns="seq")[-1][0])
    before, old_version = [db.rows(query) for query in UNCHANGED], db.info.server_version
    latest = db.value("SELECT tagging.latest_seq()")
    # Nobody reads this event, so it crosses without a number.
    db.call("add_tags", "elsewhere", "post:2", ["a"])

    upgrade(database, new_cluster)

    db = database.connect(settings={"enable_seqscan": "off"})
    assert db.info.server_version // 10000 > old_version // 10000
    for query, rows in zip(UNCHANGED, before):
        assert db.rows(query) == rows != [], query
    assert db.column("SELECT n FROM posts WHERE tags @> 'STRASSE, 機械学習, topic 7' ORDER BY n") == [*range(7, 2001, 50)]
    assert db.column("SELECT n FROM posts WHERE tag = 'CAFÉ 7'") == [7]
    assert db.call("read_events", latest, columns="kind, item") == [("tag_added", "post:2")]
    db.execute("UPDATE notes SET labels = '{b}'")
    assert db.call("search", "elsewhere", "b", columns="item") == [("notes:1",)]
    assert_rights_hold(database)

    session = Session(database, TENANTS, f"{SEED} after")
    for _ in range(3):
        session.check_everything()
        for _ in range(70):
            session.transaction()
    session.check_everything()
    assert new_cluster.crashes() == []
