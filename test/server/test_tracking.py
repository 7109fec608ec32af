"""Tracked tables under random SQL, concurrent writers, dumps, other roles and logical replication."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg import errors

import tracked_posts
from database import Database
from manual import recipes_under
from tracked_posts import Writer, check
from traffic import LEAK_WARNING, ROUNDS, SEED, wait_until

BOTH_SHAPES = pytest.mark.parametrize("partitioned", [False, True])
POSTS = """CREATE TABLE posts (id integer PRIMARY KEY, labels text[], score integer);
           SELECT tagging.track('posts', 't', tags_column => 'labels', field_columns => '{score}')"""


def found(db, query="*", tenant="t"):
    return [item for (item,) in db.call("search", tenant, query, "key", columns="item")]


@BOTH_SHAPES
def test_random_sql_and_list_pages(db, partitioned):
    warnings = []
    db.add_notice_handler(lambda notice: warnings.extend([notice.message_primary] * (notice.severity == "WARNING")))
    tracked_posts.create(db, partitioned, SEED)
    writer, matched, committed = Writer(db, SEED, partitioned), 0, 0
    for _ in range(12 * ROUNDS):
        committed += sum(writer.transaction() for _ in range(10))
        with db.transaction():
            writer.step()
            matched += check(db, writer.chance, 5)
    assert (committed, warnings) == (120 * ROUNDS, []) and matched > 1000


@BOTH_SHAPES
def test_concurrent_writers(database, db, partitioned):
    tracked_posts.create(db, partitioned, SEED)

    def write(number, isolation):
        connection = database.connect(settings={"default_transaction_isolation": isolation, "deadlock_timeout": "20ms"})
        writer = Writer(connection, f"{SEED} {number}", partitioned, alone=False)
        return sum(writer.transaction() for _ in range(40 * ROUNDS))

    with ThreadPoolExecutor() as pool:
        committed = list(pool.map(write, range(4), ["read committed"] * 2 + ["repeatable read", "serializable"]))
    assert min(committed) > 0
    check(db, random.Random(SEED), 10)
    assert not LEAK_WARNING.findall(database.cluster.log.read_text(errors="replace"))


@BOTH_SHAPES
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_restored_table_is_followed(database, db, make_database, tmp_path, partitioned, jobs):
    tracked_posts.create(db, partitioned, SEED)
    writer = Writer(db, SEED, partitioned)
    for _ in range(10):
        writer.transaction()
    events = db.value("SELECT tagging.latest_seq()")
    database.run("pg_dump", "--format=custom", f"--file={tmp_path}/dump")
    copy = make_database(extension=False)
    # The server cannot clean a partitioned table's primary key away.
    for clean in [[]] if partitioned else [[], ["--clean"]]:
        copy.run("pg_restore", "--exit-on-error", f"--jobs={jobs}", *clean, "--dbname", copy.name, f"{tmp_path}/dump")
    restored = copy.connect()
    assert restored.rows("TABLE tagging.tracked_tables") == db.rows("TABLE tagging.tracked_tables")
    assert restored.value("SELECT tagging.latest_seq()") == events
    check(restored, writer.chance, 2)
    writer = Writer(restored, f"{SEED} restored", partitioned)
    assert all([writer.transaction() for _ in range(15)])
    check(restored, writer.chance, 2)


def test_the_schema_alone_carries_the_mapping(database, db, make_database, make_role):
    db.execute(POSTS)
    owner, copy = make_role(), make_database()
    db.execute(f"ALTER DATABASE {copy.name} OWNER TO {owner}")
    connection = copy.connect(user=owner)
    copy.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "--username", owner,
             stdin=database.run("pg_dump", "--schema-only", "--no-owner", "--no-privileges", "--table=posts"))
    for _ in "before the tenant exists", "after":
        assert connection.call("list_fields", "t", columns="field") == [("score",)]
        assert connection.call("search", "t", "*", "score desc", filter='{"score": 5}') == []
        assert connection.value("SELECT tagging.browse('t', '*', facet_by => '{score}')")["groups"] == {"score": []}
        assert connection.call("retag", "t", "*", ["b"], filter='{"score": 5}') == [(0,)]
        connection.call("upsert_tag", "t", "a")
    with pytest.raises(errors.InvalidParameterValue):
        connection.call("count_items", "u", "*", filter='{"score": 5}')
    connection.execute("INSERT INTO posts VALUES (1, '{a}', 5)")
    assert connection.call("count_items", "t", "a", filter='{"score": 5}') == [(1,)]


def test_large_statements_spill_to_disk(db):
    db.execute(f"SET maintenance_work_mem = '1MB'; {POSTS}; SET log_temp_files = 0; SET client_min_messages = log")
    files = []
    db.add_notice_handler(lambda notice: files.append(notice.message_primary))
    with db.transaction():
        with pytest.raises(errors.StringDataRightTruncation), db.transaction():
            db.execute("INSERT INTO posts SELECT n, ARRAY[repeat('x', n / 8000 * 300)] FROM generate_series(1, 8000) n")
        db.execute("INSERT INTO posts SELECT n, ARRAY['t' || n % 7], n FROM generate_series(1, 8000) n")
        db.execute("UPDATE posts SET id = -id, labels = labels || '{moved}' WHERE id > 1000")
    assert files and all(message.startswith("temporary file:") for message in files)
    assert db.call("count_items", "t", "moved & t0") == [(1000,)]
    assert db.call("verify") == []


@pytest.mark.parametrize("parity", [0, 1])
def test_a_text_is_found_after_its_oldest_rows_have_gone(db, parity):
    """Its list in the index then starts in a later block than it did."""
    db.execute("""CREATE TABLE posts (id integer PRIMARY KEY, status text);
                  INSERT INTO posts SELECT n, n % 10 FROM generate_series(1, 6000) n;
                  SELECT tagging.track('posts', 't', field_columns => '{status}')""")
    db.execute("DELETE FROM posts WHERE id %% 2 = %s AND id < 5900", [parity])
    assert db.call("count_items", "t", "*", filter='{"status": {">=": "0"}}') == db.rows("SELECT count(*) FROM posts")
    for order in "status asc", "status desc":
        assert db.call("search", "t", "*", order, None, columns="item_id::integer") == db.rows(
            f"SELECT id FROM posts ORDER BY {order}, id DESC")


def test_rights(database, db, make_role):
    owner, writer = make_role(), make_role()
    db.execute(f"GRANT CREATE ON SCHEMA public TO {owner}; GRANT pg_read_all_data TO {owner}")
    as_owner = database.connect(user=owner)
    as_owner.execute(f"""CREATE TABLE posts (id integer PRIMARY KEY, org text, labels text[]) PARTITION BY RANGE (id);
                         GRANT INSERT ON posts TO {writer}""")
    db.execute("CREATE TABLE theirs (id integer PRIMARY KEY)")
    db.call("grant_access", owner, "write")
    refused = ["SELECT tagging.track('posts', 'u')", "SELECT tagging.track('posts', tenant_column => 'org')",
               "SELECT tagging.track('theirs', 't')",
               """CREATE TRIGGER forged AFTER UPDATE OF id ON posts
                  EXECUTE FUNCTION tagging_internal.tracked_columns('item_type=x', 'tenant=u', 'key_column=1')"""]
    with pytest.raises(errors.InsufficientPrivilege):
        as_owner.call("track", "posts", "t")
    db.call("grant_access", owner, "curate", ["t"])
    for statement in refused:
        with pytest.raises(errors.InsufficientPrivilege):
            as_owner.execute(statement)
    as_owner.call("track", "posts", "t", tags_column="labels")
    as_owner.execute("CREATE TABLE rest PARTITION OF posts DEFAULT")

    as_writer = database.connect(user=writer)
    as_writer.execute("INSERT INTO posts VALUES (1, 'u', '{a}')")
    assert found(db, "a") == ["posts:1"]
    listed = "SELECT relation::text FROM tagging.tracked_tables"
    assert (as_owner.column(listed), as_writer.column(listed)) == (["posts"], [])
    db.call("grant_access", writer, "inspect", ["u"])
    db.execute("SET session_replication_role = replica; DELETE FROM posts")
    assert (as_writer.column(listed), as_writer.call("verify"), len(db.call("verify"))) == ([], [], 1)

    db.call("track", "posts", "u")
    for call in ("untrack", "posts"), ("track", "posts", "t"):
        with pytest.raises(errors.InsufficientPrivilege):
            as_owner.call(*call)


def test_an_old_snapshot_misses_no_row(database, db):
    db.execute("CREATE TABLE posts (id integer PRIMARY KEY)")
    old = database.connect(settings={"default_transaction_isolation": "repeatable read"})
    with old.transaction():
        old.execute("SELECT 1")
        db.execute("INSERT INTO posts VALUES (1)")
        old.call("track", "posts", "t")
    assert found(db) == ["posts:1"]
    with pytest.raises(errors.SerializationFailure), old.transaction():
        old.execute("SELECT 1")
        db.execute("INSERT INTO posts VALUES (2)")
        old.execute("TRUNCATE posts")


def test_statements_create_their_tags_in_one_order(database, db):
    db.execute(POSTS + "; INSERT INTO posts VALUES (0)")
    first, second, third = (database.connect() for _ in range(3))
    with ThreadPoolExecutor() as pool, first.transaction():
        first.execute("INSERT INTO posts VALUES (1, '{m}')")
        writes = []
        for connection, rows in (second, "(2, '{a}'), (3, '{m}'), (4, '{z}')"), (third, "(5, '{z}'), (6, '{a}')"):
            writes.append(pool.submit(connection.execute, f"INSERT INTO posts VALUES {rows}"))
            wait_until(lambda: db.blockers_of(connection))
        first.execute("ROLLBACK; BEGIN")
        assert [write.result().rowcount for write in writes] == [3, 2]


@pytest.mark.parametrize("change, tag", [("remove_synonym('t', 'b')", "b"), ("add_synonym('t', 'x-y', 'a')", "a")])
def test_a_change_of_names_reaches_an_open_write(database, db, change, tag):
    db.execute(POSTS + "; INSERT INTO posts VALUES (1, '{a,xy}'); SELECT tagging.add_synonym('t', 'b', 'a')")
    writer, curator = database.connect(), database.connect()
    with ThreadPoolExecutor() as pool:
        with writer.transaction():
            writer.execute("INSERT INTO posts VALUES (2, %s)", [["b" if tag == "b" else "x-y"]])
            changed = pool.submit(curator.execute, f"SELECT tagging.{change}")
            wait_until(lambda: db.blockers_of(curator))
        changed.result()
    assert (db.call("tags_of", "t", ["posts:2"], columns="tag"), db.call("verify")) == ([(tag,)], [])


def test_random_curation(db):
    """A row has the tags that add_tags gives a new item for the same names."""
    chance = random.Random(SEED)
    names = ["ab", "a-b", "a b", "A.B", "a_b", "cd", "c-d", "c/d", "e", "f"]
    db.execute(POSTS)
    merges, done = [0], 0
    for step in range(150 * ROUNDS):
        db.execute("INSERT INTO posts VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET labels = excluded.labels",
                   [chance.randrange(12), chance.sample(names, chance.randint(1, 3))])
        one, other = chance.sample(names, 2)
        function, *arguments = chance.choice([
            ("add_synonym", one, other), ("remove_synonym", one), ("remove_synonym", one), ("merge_tags", one, other),
            ("undo_merge", merges[-1]), ("split_tag", one), ("rename_tag", one, other),
            ("rename_tag", one, other, f"slug{step}")])
        try:
            [(result, *_)] = db.call(function, "t", *arguments)
        except (errors.DuplicateObject, errors.UndefinedObject, errors.InvalidParameterValue):
            continue
        done += 1
        merges += [result] * (function == "merge_tags")
        assert db.call("verify") == [], (function, arguments)
        with db.transaction(force_rollback=True):
            db.execute("SELECT tagging.add_tags('t', 'copy:' || id, labels) FROM posts")
            tags = "SELECT split_part(item, ':', 2), tag FROM tagging.item_tags WHERE item ^@ %s ORDER BY 1, 2"
            assert db.rows(tags, ["posts:"]) == db.rows(tags, ["copy:"])
    assert done > 25


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_an_age_is_compared_with_open_writes(database, db, ending):
    db.execute("""CREATE TABLE posts (id integer PRIMARY KEY, made date); INSERT INTO posts VALUES (1, '2020-01-01');
                  SELECT tagging.track('posts', 't', created_column => 'made')""")
    other = database.connect()
    other.execute("BEGIN; INSERT INTO posts VALUES (2, '2022-01-01')")
    db.execute("INSERT INTO posts VALUES (3, '2021-01-01'); INSERT INTO posts VALUES (4, '2023-01-01')")
    other.execute(ending)
    assert db.column("SELECT key FROM tagging_internal.items WHERE backdated") == ["posts:3"]
    assert db.call("search", "t", "*", columns="item_id::integer") == db.rows("SELECT id FROM posts ORDER BY made DESC")


def test_a_key_is_unique_across_partitions_that_come_and_go(db):
    db.execute("""CREATE TABLE posts (id integer, year integer, PRIMARY KEY (year, id)) PARTITION BY LIST (year);
                  CREATE TABLE old PARTITION OF posts FOR VALUES IN (1);
                  CREATE TABLE new PARTITION OF posts FOR VALUES IN (2);
                  INSERT INTO posts VALUES (1, 1), (2, 2); SELECT tagging.track('posts', 't')""")
    for rows in "VALUES (1, 2)", "SELECT n / 2, 1 + n % 2 FROM generate_series(10, 40) n":
        with pytest.raises(errors.UniqueViolation):
            db.execute(f"INSERT INTO posts {rows}")
    db.execute("ALTER TABLE posts DETACH PARTITION old CONCURRENTLY")
    assert found(db) == ["posts:2"]


def test_a_deleted_tenant_comes_back_row_by_row(db):
    warnings = []
    db.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    db.execute(POSTS + "; SELECT tagging.delete_tenant('t'); INSERT INTO posts VALUES (1, '{a}', 1), (2, '{a}', 2)")
    db.call("delete_tenant", "t")
    assert warnings == ['tenant "t" still has rows in table "posts"']
    db.execute("DELETE FROM posts WHERE id = 2")
    assert db.rows("TABLE tagging.tenants") == []
    db.execute("UPDATE posts SET score = 3")
    assert (found(db, "a"), db.call("verify")) == (["posts:1"], [])


def test_an_exported_tenant_meets_its_rows_again(db, make_database):
    db.execute(POSTS + "; INSERT INTO posts VALUES (1, '{a}', 1), (2, '{b}', 2)")
    db.call("add_tags", "t", "posts:1", ["kept"], source="admin")
    other = make_database().connect()
    other.execute("CREATE TABLE pages (page bigint, part text, rows json)")
    other.cursor().executemany("INSERT INTO pages VALUES (%s, %s, %s)",
                               db.rows("SELECT page, part, rows::text FROM tagging.export_tenant('t')"))
    other.call("import_tenant", "pages")
    other.execute(POSTS.replace(";", "; INSERT INTO posts VALUES (1, '{a}', 1), (3, '{b}', 3);"))
    assert (found(other, "kept & a"), found(other, "b"), other.call("verify")) == (["posts:1"], ["posts:3"], [])


def test_a_sidecar(make_cluster):
    publish, subscribe = recipes_under("On a managed service", "guides/tracking.md")
    source = Database(make_cluster({"wal_level": "logical"}), extension=False)
    sidecar = Database(make_cluster({"wal_retrieve_retry_interval": "50ms"}), extension=False)
    source.psql("""CREATE TABLE posts (id bigint PRIMARY KEY, labels text[], status text, score integer, body text);
                   INSERT INTO posts SELECT n, ARRAY['a', 't' || n % 3], 'open', n FROM generate_series(1, 100) n;
                   INSERT INTO posts VALUES (0, ARRAY['a', repeat('x', 300)]);""" + publish)
    sidecar.psql(subscribe.replace("host=primary dbname=app", source.cluster.dsn(source.name)))
    main, side = source.connect(), sidecar.connect()

    def arrives(statements):
        main.execute(statements)
        rows = "SELECT id, labels, status, score FROM posts ORDER BY id"
        wait_until(lambda: side.rows(rows) == main.rows(rows))
        assert side.call("verify") == []
        assert side.call("count_items", "acme", "a", filter='{"status": "open"}') == main.rows(
            "SELECT count(*) FROM posts WHERE 'a' = ANY (labels) AND status = 'open'")

    arrives("SELECT")
    side.execute("SELECT tagging.block_tags('acme', '{spam}'), tagging.add_tags('acme', 'posts:7', '{kept}', "
                 "source => 'admin')")
    arrives("""UPDATE posts SET labels = '{b}' WHERE id < 5; UPDATE posts SET status = 'closed' WHERE id > 90;
               DELETE FROM posts WHERE id = 50; UPDATE posts SET id = 107 WHERE id = 7;
               INSERT INTO posts VALUES (200, '{spam,a,fine}', 'open'), (201, '{fine}', repeat('x', 3000))""")
    assert found(side, "kept | fine | spam", "acme") == ["posts:107", "posts:200", "posts:201"]
    assert found(side, "spam", "acme") == []
    assert 'WARNING:  skipping a value of a tracked table: tag "spam" is blocked' in sidecar.cluster.log.read_text()
    arrives("TRUNCATE posts; INSERT INTO posts VALUES (107, '{a}', 'open')")
    assert (found(side, "*", "acme"), found(side, "kept", "acme")) == (["posts:107"], [])
    assert side.value("SELECT apply_error_count + sync_error_count FROM pg_stat_subscription_stats") == 0
    with pytest.raises(psycopg.errors.InvalidSchemaName):
        main.call("version")


@pytest.mark.parametrize("sent, received", [("parts", "parts"), ("parts", "plain"), ("plain", "parts")])
def test_a_replicated_row_keeps_its_item_between_partitions(make_cluster, sent, received):
    table = "CREATE TABLE posts (id int, status text, labels text[], PRIMARY KEY (id, status))"
    tables = {"plain": f"{table}; CREATE UNIQUE INDEX ON posts (id)",
              "parts": f"""{table} PARTITION BY LIST (status);
                           CREATE TABLE open_posts PARTITION OF posts FOR VALUES IN ('open');
                           CREATE TABLE other_posts PARTITION OF posts DEFAULT"""}
    source = Database(make_cluster({"wal_level": "logical"}), extension=False)
    sidecar = Database(make_cluster({"wal_retrieve_retry_interval": "50ms"}))
    source.psql(f"""{tables[sent]}; INSERT INTO posts SELECT n, 'open', '{{a}}' FROM generate_series(1, 6) n;
                    CREATE PUBLICATION posts FOR TABLE posts WITH (publish_via_partition_root)""")
    sidecar.psql(f"""
        {tables[received]};
        SELECT tagging.track('posts', 't', key_column => 'id', tags_column => 'labels', replica => true,
                             unscoped => true);
        CREATE SUBSCRIPTION posts CONNECTION '{source.cluster.dsn(source.name)}' PUBLICATION posts""")
    main, side = source.connect(), sidecar.connect()

    def arrives(*transactions):
        for statements in transactions:
            main.execute(statements)
        rows = "SELECT * FROM posts ORDER BY id"
        wait_until(lambda: side.rows(rows) == main.rows(rows))
        assert side.call("verify") == []
        return side.rows("""SELECT item, items.scope, items.restricted, array_agg(tag ORDER BY tag)
                            FROM tagging.items JOIN tagging.item_tags USING (tenant, item)
                            GROUP BY 1, 2, 3 ORDER BY 1""")

    def kept(number, tag):
        return f"posts:{number}", "staff", True, [tag, "kept"]

    def new(number):
        return f"posts:{number}", None, False, ["new"]

    arrives()
    side.execute("""SELECT tagging.move_item('t', item, 'staff'), tagging.restrict_item('t', item),
                           tagging.add_tags('t', item, '{kept}', source => 'admin')
                    FROM posts, concat('posts:', id) item""")
    assert arrives("UPDATE posts SET status = 'closed', labels = '{b}' WHERE id <= 2") == [
        kept(1, "b"), kept(2, "b"), *(kept(number, "a") for number in range(3, 7))]

    insert = "INSERT INTO posts VALUES ({}, 'closed', '{{new}}')".format
    assert arrives("DELETE FROM posts WHERE id = 3", insert(3),
                   f"DELETE FROM posts WHERE id = 4; {insert(7)}; {insert(4)}",
                   "DELETE FROM posts WHERE id IN (1, 2, 5)") == [new(3), new(4), kept(6, "a"), new(7)]
    assert arrives(f"DELETE FROM posts WHERE id = 6; TRUNCATE posts; {insert(6)}") == [new(6)]
