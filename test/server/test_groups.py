"""Exclusive groups under concurrent writers, and beside tags that the writer cannot see."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from test_races import race
from traffic import ROUNDS, SEED, wait_until
from workload import Workload, outcome_of

WITH_TWO = """SELECT t.tenant, item FROM tagging.groups g JOIN tagging.taggings t USING (tenant)
              WHERE starts_with(replace(tag, '-', ''), replace(prefix, ' ', ''))
                AND state IN ('active', 'hidden', 'pending')
              GROUP BY t.tenant, item, prefix HAVING count(DISTINCT tag) > 1"""


@pytest.mark.parametrize("on_conflict, winners", [("replace", 6), ("reject", 1)])
def test_writers_race_for_one_item(database, db, on_conflict, winners):
    db.call("define_group", "t", "p:", on_conflict)
    connections = [database.connect() for _ in range(6)]
    for item in "abcdef":
        results = race(connections, lambda number, connection: outcome_of(
            lambda: connection.call("add_tags", "t", item, [f"p:{number}"])))
        assert (6 - results.count("23514"), len(db.call("tags_of", "t", [item]))) == (winners, 1)


# A setup, a curator's change, and a tag that the change makes a rival of p:1.
CHANGES = {
    "define": ("", "define_group('t', 'p:')", "p:2"),
    "rename": ("define_group('t', 'p:')", "rename_tag('t', 'x', 'p:x')", "x"),
    "merge": ("define_group('t', 'p:')", "merge_tags('t', 'x', 'p:2')", "x"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_curator_and_a_writer_cannot_pass_each_other(database, db, change):
    setup, curation, tag = CHANGES[change]
    db.execute("SELECT tagging.add_tags('t', 'a', '{p:1}'), tagging.add_tags('t', 'b', '{x,p:2}')")
    db.execute("SELECT tagging.remove_tags('t', 'b', '{p:2}')" + (f", tagging.{setup}" if setup else ""))
    writer, curator, stale = database.connect(), database.connect(), database.connect()
    stale.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    with ThreadPoolExecutor(1) as pool:
        with writer.transaction():
            writer.call("add_tags", "t", "a", [tag])
            curating = pool.submit(curator.execute, f"SELECT tagging.{curation}")
            wait_until(lambda: db.blockers_of(curator))
        assert isinstance(curating.exception(), psycopg.errors.CheckViolation)

        writer.call("remove_tags", "t", "a", [tag])
        with curator.transaction():
            curator.execute(f"SELECT tagging.{curation}")
            writing = pool.submit(writer.call, "add_tags", "t", "a", [tag], columns="outcome")
            wait_until(lambda: db.blockers_of(writer))
        assert writing.result() == [("added",), ("removed",)]
    with pytest.raises(psycopg.errors.SerializationFailure):
        stale.call("add_tags", "t", "b", ["p:1"])


def test_a_rename_outside_every_group_waits_for_no_writer(database, db):
    db.execute("SELECT tagging.define_group('t', 'p:'), tagging.add_tags('t', 'a', '{x}')")
    with db.transaction():
        db.call("add_tags", "t", "b", ["x"])
        database.connect(settings={"lock_timeout": "5s"}).call("rename_tag", "t", "x", "y")
    assert db.call("tags_of", "t", ["b"], columns="tag") == [("y",)]


def test_no_mix_of_concurrent_changes_leaves_two_members(database, db):
    def work(number, connection):
        workload = Workload(f"{SEED} {number}", tenants=["t"], items=12)
        for step in range(150 * ROUNDS):
            workload.step(connection)
            if step % 10 == 0:
                assert connection.rows(WITH_TWO) == []

    db.call("define_group", "t", "tag 1")
    race([database.connect(settings={"deadlock_timeout": "20ms"}) for _ in range(4)], work)
    assert db.rows(WITH_TWO) == db.call("verify") == []


def test_a_hidden_member_changes_nothing_that_a_person_is_told(db):
    chance, names = random.Random(SEED), ["p:1", "p:2", "q:1", "q:2", "x"]
    for tenant in "plain", "spammed":
        db.call("define_group", tenant, "p:")
        db.call("define_group", tenant, "q:", "reject")
        for tag in *names, "p:spam", "q:spam":
            db.call("upsert_tag", tenant, tag)
        db.execute("SELECT tagging.hide_tag(%s, tag) FROM unnest('{p:spam,q:spam}'::text[]) tag", [tenant])
        for item in range(30):
            db.call("add_tags", tenant, str(item), ["p:spam", "q:spam"] * (tenant == "spammed"), actor="eve")

    def told(function, tenant, *arguments):
        try:
            return db.call(function, tenant, *arguments, actor="me")
        except psycopg.errors.CheckViolation as error:
            return str(error)

    for _ in range(150):
        item, tags = str(chance.randrange(30)), chance.sample(names, 2)
        function, *arguments = chance.choice([("add_tags", item, tags), ("set_tags", item, tags),
                                              ("remove_tags", item, tags), ("retag", "x & p:1", tags[:1]),
                                              ("retag", "UNTAGGED & (p:spam | q:*)", tags)])
        assert told(function, "plain", *arguments) == told(function, "spammed", *arguments)
    assert db.rows(WITH_TWO) == []
