"""Merges and deletes beside writers, the re-pointing of old merges, and merge_candidates."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

LEVELS = ["read committed", "repeatable read", "serializable"]
CONFLICTS = (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected)


def load(db, rows):
    db.execute(f"CREATE VIEW incoming AS SELECT 't' AS tenant, * FROM ({rows}) r (item, tag)")
    db.call("import", "incoming", events=False)
    db.execute("DROP VIEW incoming")


def counts(db):
    return dict(db.call("list_tags", "t", columns="tag, items"))


def repoint(db):
    db.execute("CALL tagging_internal.repoint_merges()")


def merges_in_force(db):
    return db.value("SELECT count(*) FROM tagging_internal.tags WHERE merged_into IS NOT NULL")


def test_no_step_of_repointing_changes_an_answer(db):
    def answers():
        return [counts(db), db.call("search", "t", "a", sort="tagged", max_rows=None, columns="item"),
                db.call("facets", "t", "x"), db.call("suggest", "t", "a"), db.call("tags_of", "t", ["6", "9"]),
                db.rows("TABLE tagging.taggings"), sorted(db.rows("TABLE tagging.synonyms")), db.call("verify")]

    load(db, """SELECT n::text, tag FROM generate_series(1, 4500) n, unnest('{a,b,c,x}'::text[], '{2,3,1000,7}'::int[])
                AS every (tag, step) WHERE n % step = 0""")
    db.call("add_synonym", "t", "alias", "a")
    db.call("merge_tags", "t", "a", "b")
    db.call("merge_tags", "t", "b", "c")
    before = answers()
    assert before[0] == {"c": 3000, "x": 642}
    repoint(db)
    assert merges_in_force(db) == 2, "young merges stay"

    db.call("configure", "t", merge_undo_days=0)
    [(seq,)], steps = db.call("latest_seq"), 0
    while db.value("SELECT tagging_internal.repoint_batch('t')"):
        steps += 1
        assert answers() == before
    assert steps > 6 and merges_in_force(db) == 0
    kinds = [kind for kind, in db.call("read_events", seq, max_rows=None, columns="kind")]
    # An item that got both tags from one call is restated.
    assert [kind for kind in kinds if kind not in ("item_reset", "tagging_restated")] == ["merge_sealed"] * 2


def test_repointing_keeps_allowlists(db):
    db.call("set_allowlist", "t", "post", ["a"])
    db.call("upsert_tag", "t", "b")
    db.call("merge_tags", "t", "a", "b")
    db.call("configure", "t", merge_undo_days=0)
    repoint(db)
    assert merges_in_force(db) == 0
    assert db.call("add_tags", "t", "post:1", ["a"], columns="tag") == [("b",)]


def test_repointing_can_be_stopped_and_run_again(db):
    load(db, "SELECT n::text, 'a' FROM generate_series(1, 5000) n UNION ALL VALUES ('1', 'b')")
    [(merge,)] = db.call("merge_tags", "t", "a", "b")
    db.call("configure", "t", merge_undo_days=0)
    for _ in range(2):
        db.execute("SELECT tagging_internal.repoint_batch('t')")
    with db.transaction(force_rollback=True):
        db.execute("SELECT tagging_internal.repoint_batch('t')")
    db.call("configure", "t", merge_undo_days=30)
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState):
        db.call("undo_merge", "t", merge)
    repoint(db)
    assert (merges_in_force(db), counts(db), db.call("verify")) == (0, {"b": 5000}, [])


@pytest.mark.parametrize("level", LEVELS)
def test_a_writer_that_began_before_a_merge(database, db, level):
    """Neither waits for the other, and re-pointing gives way until the writer is done."""
    load(db, "VALUES ('1', 'a'), ('2', 'b')")
    db.call("configure", "t", merge_undo_days=0)
    writer = database.connect(settings={"default_transaction_isolation": level})
    with writer.transaction():
        writer.call("add_tags", "t", "3", ["a"])
        db.call("merge_tags", "t", "a", "b")
        repoint(db)
        assert merges_in_force(db) == 1
    assert counts(db) == {"b": 3}
    repoint(db)
    assert (merges_in_force(db), counts(db), db.call("verify")) == (0, {"b": 3}, [])


@pytest.mark.parametrize("level", LEVELS[1:])
@pytest.mark.parametrize("sweep", ["SELECT tagging.delete_tag('t', 'a')", "CALL tagging_internal.repoint_merges()",
                                   "SELECT tagging.delete_tenant('t')"])
def test_a_snapshot_from_before_a_sweep_cannot_write(database, db, level, sweep):
    load(db, "VALUES ('1', 'a'), ('2', 'b')")
    db.call("configure", "t", merge_undo_days=0)
    writer = database.connect(settings={"default_transaction_isolation": level})
    with pytest.raises(psycopg.errors.SerializationFailure), writer.transaction():
        assert counts(writer) == {"a": 1, "b": 1}
        db.call("merge_tags", "t", "a", "b")
        db.execute(sweep)
        assert counts(writer) == {"a": 1, "b": 1}
        writer.call("add_tags", "t", "3", ["a"])


@pytest.mark.parametrize("level", LEVELS[1:])
def test_a_sweep_cannot_miss_what_its_snapshot_hides(database, db, level):
    load(db, "VALUES ('1', 'a')")
    curator = database.connect(settings={"default_transaction_isolation": level})
    with pytest.raises(psycopg.errors.SerializationFailure), curator.transaction():
        counts(curator)
        db.call("add_tags", "t", "2", ["a"])
        curator.call("delete_tag", "t", "a")


@pytest.mark.parametrize("level", LEVELS)
def test_curators_race_with_writers(database, db, level):
    """Whatever is merged, renamed or deleted, no item loses its tag of the family, and the index stays right."""
    family, stop = [f"kin {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], threading.Event()
    db.call("add_tags", "t", "seed", family)
    conflicts = CONFLICTS if level != "read committed" else ()

    def write(number):
        connection, chance = database.connect(settings={"default_transaction_isolation": level}), random.Random(number)
        written = []
        for item in (f"{number}:{count}" for count in itertools.count()):
            try:
                connection.call("add_tags", "t", item, [chance.choice(family), "doomed", f"new {chance.randrange(9)}"])
                written.append(item)
            except conflicts:
                pass
            if stop.wait(0.002):
                return written

    def curate(number):
        connection, chance = database.connect(settings={"default_transaction_isolation": level}), random.Random(number)
        for _ in range(60):
            one, other = chance.sample(family, 2)
            try:
                match chance.randrange(6):
                    case 0 | 1:
                        [(merge,)] = connection.call("merge_tags", "t", one, other)
                        if chance.random() < 0.5:
                            connection.call("undo_merge", "t", merge)
                    case 2:
                        connection.call("delete_tag", "t", chance.choice(["doomed", f"new {chance.randrange(9)}"]))
                    case 3:
                        connection.call("rename_tag", "t", "doomed", f"new {chance.randrange(9)}")
                    case 4:
                        connection.call("rename_tag", "t", one, one.upper())
                    case 5:
                        connection.call("configure", "t", merge_undo_days=chance.randrange(2))
                        repoint(connection)
            except (*conflicts, psycopg.errors.UndefinedObject, psycopg.errors.DuplicateObject,
                    psycopg.errors.InvalidParameterValue, psycopg.errors.ObjectNotInPrerequisiteState):
                pass

    with ThreadPoolExecutor(5) as pool:
        writing = pool.map(write, range(3))
        try:
            list(pool.map(curate, range(2)))
        finally:
            stop.set()
        written = {"seed", *itertools.chain(*writing)}
    assert len(written) > 1 and db.value("SELECT count(*) FROM tagging_internal.merges") > 0
    assert {item for item, in db.call("search", "t", "kin*", max_rows=None, columns="item")} == written
    assert counts(db) == dict(db.rows(
        "SELECT tag, count(DISTINCT item) FROM tagging.taggings WHERE tag IS NOT NULL GROUP BY tag"))
    assert db.call("verify") == []


def test_a_sweep_can_be_cancelled(db):
    load(db, "SELECT n::text, 'a' FROM generate_series(1, 60000) n")
    with pytest.raises(psycopg.errors.QueryCanceled), db.transaction():
        db.execute("SET LOCAL statement_timeout = '20ms'")
        db.call("delete_tag", "t", "a")
    assert (counts(db), db.call("verify")) == ({"a": 60000}, [])


@pytest.mark.parametrize("overlap, shared", [(0.8, 2), (0.3, 1), (0.55, 5), (1.0, 1)])
def test_overlaps_are_those_of_all_pairs(db, overlap, shared):
    db.execute("SELECT setseed(0.5)")
    load(db, """SELECT n::text, format('t%s-%s', family, twin)
                FROM generate_series(1, 40) family, generate_series(1, 1500) n, generate_series(0, 3) twin
                WHERE hashint4(n * 41 + family) % (family * family / 3 + 2) = 0
                  AND random() > twin * family % 7 * 0.06""")
    db.call("merge_tags", "t", "t1-0", "t1-3")
    expected = db.rows("""
        WITH pairs AS (SELECT DISTINCT item, tag FROM tagging.taggings),
             sizes AS (SELECT tag, count(*) FROM pairs GROUP BY 1)
        SELECT one.tag, other.tag, shared, shared::float8 / greatest(one.count, other.count)
        FROM (SELECT a.tag, b.tag, count(*) FROM pairs a JOIN pairs b USING (item) GROUP BY 1, 2) counted (a, b, shared)
        JOIN sizes one ON one.tag = a JOIN sizes other ON other.tag = b WHERE a < b""")
    expected = {(frozenset(tags), count, part) for *tags, count, part in expected
                if part >= overlap and count >= shared}
    found = db.call("merge_candidates", "t", overlap, shared, columns="from_tag, into_tag, shared_items, overlap")
    assert len(found) == len(expected) > 5
    assert {(frozenset(tags), count, part) for *tags, count, part in found} == expected


def test_alike_names_are_those_of_all_pairs(db):
    def typos(word):
        for at, letter in itertools.product(range(len(word) + 1), "abжs"):
            head, tail = word[:at], word[at:]
            yield from (head + tail[1:], head + letter + tail, head + letter + tail[1:],
                        head + tail[1:2] + tail[:1] + tail[2:])

    def likeness(short, long):
        if len(short) >= 3 and long in (short + "s", short + "es" * short.endswith("s")):
            return "plural"
        return "typo" if len(short) >= 4 and long in typos(short) else None

    chance = random.Random(1)
    words = sorted({"".join(chance.choices("abжs", k=chance.randint(2, 6))) for _ in range(300)}, key=len)
    db.execute("SELECT tagging.upsert_tag('t', word) FROM unnest(%s::text[]) word", [words])
    expected = {frozenset(pair): [reason] for pair in itertools.combinations(words, 2) if (reason := likeness(*pair))}
    found = db.call("merge_candidates", "t", columns="from_tag, into_tag, reasons")
    assert len(found) > 100 and {frozenset(tags): reasons for *tags, reasons in found} == expected
