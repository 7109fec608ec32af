"""A copy built only from events, by the consumer in examples/, ends equal to the views taggings and implications."""

import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg

from cluster import ROOT
from copy_taggings import copy_batch, open_copy
from database import Database
from workload import TAGGINGS, Workload

SEED = os.environ.get("TAGGING_SEED", "1")
CUT_OFF = psycopg.OperationalError, psycopg.Rollback  # a rollback that cannot be sent is raised


def assert_copy_catches_up(db, path):
    copy = open_copy(path)
    while copy_batch(db, copy):
        pass
    expected = Counter(db.rows(TAGGINGS))
    assert Counter(copy.execute("SELECT * FROM taggings")) == expected
    assert sorted(copy.execute("SELECT * FROM implications")) == sorted(db.rows("TABLE tagging.implications"))
    return expected


def write_transactions(db, workload, count):
    for _ in range(count):
        with db.transaction():
            refused = any(isinstance(workload.step(db), str) for _ in range(workload.random.choice([1, 1, 1, 3])))
            if workload.random.random() < 0.05:
                time.sleep(0.03)
            if refused or workload.random.random() < 0.15:
                raise psycopg.Rollback


def test_every_kind_of_change(db, tmp_path):
    workload = Workload(SEED)
    # These succeed too seldom to be left to chance.
    for function, *arguments in [("set_tags", "post:1", ["Tag 2", "Tag 3"]), ("set_tags", "post:1", ["Tag 3", "Tag 2"]),
                                 ("merge_tags", "Tag 2", "Tag 3"), ("undo_merge", 1), ("hide_tag", "Tag 2"),
                                 ("merge_tags", "Tag 2", "Tag 3")]:
        db.call(function, "globex", *arguments)
    db.call("configure", "globex", merge_undo_days=0)
    db.execute("CALL tagging.maintain()")
    db.call("configure", "globex", merge_undo_days=30)
    for round in range(40):
        for _ in range(40):
            workload.step(db)
        if round == 20:
            db.call("delete_tenant", "acme")
        db.execute("CALL tagging.maintain()")
        assert_copy_catches_up(db, tmp_path / "copy")
    assert {
        "tag_added", "tag_removed", "tag_suggested", "item_moved", "item_deleted", "item_reset", "tag_renamed",
        "tags_merged", "merge_undone", "merge_sealed", "tag_deleted", "tag_hidden", "tenant_deleted", "group_defined",
        "item_reordered", "implication_added", "implication_removed",
    } - set(db.column("SELECT kind FROM tagging.read_events(max_rows => NULL)")) == set()
    assert_copy_catches_up(db, tmp_path / "late copy")


def test_two_tags_of_one_call_that_are_merged_for_good(db, tmp_path):
    for confidences in [0.99, 0.92], [0.92, 0.99]:
        db.call("add_tags", "acme", str(confidences), ["old", "new"], source="ml_model", confidences=confidences)
    db.call("configure", "acme", merge_undo_days=0)
    db.call("merge_tags", "acme", "old", "new")
    before = assert_copy_catches_up(db, tmp_path / "copy")
    db.execute("CALL tagging.maintain()")
    assert assert_copy_catches_up(db, tmp_path / "copy") == before
    for item, *_ in db.call("search", "acme", "new"):
        db.call("set_tags", "acme", item, ["new"], source="ml_model", confidences=[0.5])
    assert_copy_catches_up(db, tmp_path / "copy")


def test_of_two_merged_tags_the_earlier_stays_whatever_their_order(db, tmp_path):
    db.call("add_tags", "acme", "post:1", ["old"])
    earlier = db.column("SELECT added_at FROM tagging.taggings")
    db.call("set_tags", "acme", "post:1", ["new", "old"])
    db.call("merge_tags", "acme", "old", "new")
    assert_copy_catches_up(db, tmp_path / "copy")
    assert db.column("SELECT added_at FROM tagging.taggings") == earlier


def test_a_final_merge_keeps_what_a_split_needs(db, tmp_path):
    db.call("add_tags", "acme", "post:1", ["old", "r-df"])
    db.call("add_tags", "acme", "post:2", ["rdf", "old"])
    db.call("configure", "acme", merge_undo_days=0)
    db.call("merge_tags", "acme", "old", "r-df")
    before = assert_copy_catches_up(db, tmp_path / "copy")
    db.execute("CALL tagging.maintain()")
    assert assert_copy_catches_up(db, tmp_path / "copy") == before
    db.call("split_tag", "acme", "rdf")
    assert db.call("tags_of", "acme", ["post:2"], columns="name") == [("rdf",), ("r-df",)]
    assert_copy_catches_up(db, tmp_path / "copy")


def test_eight_writers_a_consumer_that_rolls_back_and_a_crash(make_cluster, tmp_path):
    # What a crash loses of asynchronous commits must never have reached the consumer.
    cluster = make_cluster({"synchronous_commit": "off", "wal_writer_delay": "10s", "deadlock_timeout": "20ms"})
    database, path = Database(cluster), tmp_path / "copy"
    database.psql("SELECT tagging.configure_events(retention => '0'), tagging.ack_events('copy_taggings', 0)")
    cluster.run("psql", "-c", "CHECKPOINT")
    batches, stopping = threading.Semaphore(0), threading.Event()

    def consume(db):
        copy, random = open_copy(path), Workload(SEED).random
        while not stopping.is_set():
            with db.transaction(force_rollback=random.random() < 0.4):
                if copy_batch(db, copy, random.choice([3, 100, 1000])):
                    batches.release()

    def maintain(db):
        while not stopping.wait(0.2):
            db.execute("CALL tagging.maintain()")

    def connect():
        return database.connect(settings={"deadlock_timeout": "20ms"})

    for crash in True, True, False:
        with ThreadPoolExecutor(10) as pool:
            stopping.clear()
            others = [pool.submit(work, connect()) for work in (consume, maintain)]
            writers = [pool.submit(write_transactions, connect(), Workload(f"{SEED} {crash} {n} {path.exists()}"),
                                   10 ** 6 if crash else 80) for n in range(8)]
            try:
                if crash:
                    assert all(batches.acquire(timeout=100) for _ in range(25)), others[0].exception(0)
                else:
                    for writer in writers:
                        writer.result()
            finally:
                if crash:
                    cluster.kill()
                stopping.set()
        for ended in writers + others:
            assert ended.exception() is None or (crash and isinstance(ended.exception(), CUT_OFF))
        if crash:
            cluster.start()
        assert len(assert_copy_catches_up(connect(), path)) > 10


def test_a_consumer_resumes_across_dump_and_restore(database, db, make_database, tmp_path):
    workload, path = Workload(SEED), tmp_path / "copy"
    write_transactions(db, workload, 100)
    db.call("add_tags", "initech", "first", ["x"])
    with database.connect().transaction(force_rollback=True) as running:
        running.connection.call("add_tags", "initech", "never committed", ["x"])
        write_transactions(db, workload, 50)
        copy_batch(db, open_copy(path), max_rows=60)
        write_transactions(db, workload, 50)
        unread = db.value("SELECT sum(count) - 60 FROM tagging_internal.outbox")
        database.run("pg_dump", "--format=custom", f"--file={tmp_path / 'dump'}")

    restored = make_database(extension=False)
    restored.run("pg_restore", "--jobs=2", "--exit-on-error", f"--dbname={restored.name}", str(tmp_path / "dump"))
    db = restored.connect()
    assert len(db.call("read_events", consumer="copy_taggings", max_rows=None)) == unread
    write_transactions(db, workload, 50)
    restored.run(str(ROOT / "examples/copy_taggings.py"), restored.cluster.dsn(restored.name), str(path))
    assert db.call("read_events", consumer="copy_taggings") == []
    assert_copy_catches_up(db, path)
