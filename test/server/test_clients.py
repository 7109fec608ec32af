"""Real drivers, with bound parameters."""

import secrets
import socket
import subprocess
from pathlib import Path

import pytest

from cluster import SUPERUSER
from database import Database

POSTS = "CREATE TABLE posts (id int, tags tagging.tagset); CREATE INDEX by_tags ON posts USING gin (tags)"


# In text format psycopg leaves a string's type open; in binary it says text.
@pytest.mark.parametrize("mark", ["%s", "%t", "%b"])
def test_psycopg(db, mark):
    db.execute(POSTS)
    db.execute("SET enable_seqscan = off")
    db.cursor().executemany(f"INSERT INTO posts VALUES (%s, {mark})", [
        (1, "Node.js, Machine Learning"), (2, ["node js", "C++"]), (3, ["R&B", "null", '"', "a, b"]), (4, [])])
    assert db.value("SELECT tags::text[] FROM posts WHERE id = 3") == ['"', "a-b", "null", "r&b"]
    assert db.value(f"SELECT (tags | {mark}) - {mark} FROM posts WHERE id = 2", ["Go", ["c++"]]) == "{go,node-js}"

    for condition, parameter, expected in [
        ("tags @> {}", "NodeJS", [1, 2]), ("tags && {}", ["c++", "a b"], [2, 3]), ("tags = {}", [], [4]),
        ("tags @@ {}", "node* & !c++", [1]), ("tags @@ tagging.query({})", ["r&b"], [3]),
    ]:
        query = f"SELECT id FROM posts WHERE {condition.format(mark)} ORDER BY id"
        assert db.column(query, [parameter]) == expected
        assert "by_tags" in str(db.rows(f"EXPLAIN {query}", [parameter]))

    added = db.rows(f"SELECT tag, outcome FROM tagging.add_tags({mark}, {mark}, {mark}, scope => {mark})",
                    ["acme", "post:1", ["Node.js"], "team-a"])
    assert added == [("nodejs", "added")]
    found = db.column(f"SELECT item FROM tagging.search({mark}, {mark}, scopes => {mark}, max_rows => {mark})",
                      ["acme", "node js & !php", ["team-a"], 10])
    assert found == ["post:1"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def test_jdbc(make_cluster):
    # The driver cannot use a Unix socket. On TCP the cluster's trust would be open to the whole machine.
    port, password = free_port(), secrets.token_hex()
    cluster = make_cluster()
    database = Database(cluster)
    with database.connect() as db:
        db.execute(f"{POSTS}; ALTER ROLE {SUPERUSER} PASSWORD '{password}'")
    (cluster.data / "pg_hba.conf").write_text("local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n")
    cluster.settings |= {"listen_addresses": "127.0.0.1", "port": port}
    cluster.restart()

    printed = subprocess.check_output(
        ["java", "-cp", "/usr/share/java/postgresql.jar", Path(__file__).with_name("TagClient.java"),
         f"jdbc:postgresql://127.0.0.1:{port}/{database.name}?user={SUPERUSER}&password={password}"], text=True)
    assert printed.splitlines() == [
        '{"null",r&b,soul} [null, r&b, soul]', "1 2", "2 3", "1", "3", "nodejs added", "post:1"]
