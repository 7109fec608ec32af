"""Moderation among several connections, its events, and what it leaves behind."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from traffic import wait_until


def test_the_rate_limit_makes_no_writer_wait(database, db):
    db.call("configure", "t", rate_limit=6, rate_period_seconds=3600)
    db.call("add_tags", "t", "i:0", ["a"], actor="eve")
    writers = [database.connect(settings={"lock_timeout": "1s"}) for _ in range(4)]
    for number, writer in enumerate(writers, 1):
        writer.execute("BEGIN")
        writer.call("add_tags", "t", f"i:{number}", ["a"], actor="eve")
    for writer, ending in zip(writers, ["COMMIT", "COMMIT", "COMMIT", "ROLLBACK"]):
        writer.execute(ending)

    # Four are spent: none was lost, and the one rolled back does not count.
    db.call("add_tags", "t", "i:5", ["a", "b"], actor="eve")
    with pytest.raises(psycopg.errors.ConfigurationLimitExceeded):
        db.call("add_tags", "t", "i:6", ["a"], actor="eve")


def test_the_rate_limit_fails_no_old_snapshot(database, db):
    db.call("configure", "t", rate_limit=100, rate_period_seconds=3600)
    db.call("add_tags", "t", "i:0", ["a"], actor="eve")
    old = database.connect()
    old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.call("add_tags", "t", "i:1", ["a"], actor="eve")
    old.call("add_tags", "t", "i:2", ["a"], actor="eve")
    old.execute("COMMIT")
    assert db.value("SELECT sum(taggings) FROM tagging_internal.tallies") == 3


def test_flags_at_one_moment_hide_a_tag_once(database, db):
    db.call("add_tags", "t", "i:1", ["rude"])
    flaggers = [database.connect() for _ in range(8)]
    with ThreadPoolExecutor(len(flaggers)) as pool:
        list(pool.map(lambda n: flaggers[n].call("flag_tag", "t", "rude", f"user{n}"), range(len(flaggers))))
    assert db.call("review_queue", "t", columns="tag, flags") == [("rude", 5)]
    assert db.call("read_events", columns="kind").count(("tag_hidden",)) == 1


def test_a_block_catches_a_tag_that_is_being_created(database, db):
    db.call("add_tags", "t", "i:0", ["a"])
    writer, curator = database.connect(), database.connect()
    writer.execute("BEGIN")
    writer.call("add_tags", "t", "i:1", ["spam"])
    with ThreadPoolExecutor(1) as pool:
        blocking = pool.submit(curator.call, "block_tags", "t", ["spam"])
        wait_until(lambda: blocking.done() or db.blockers_of(curator))
        writer.execute("COMMIT")
        assert blocking.result() == [("spam", "spam")]


def test_an_old_snapshot_does_not_get_past_a_block(database, db):
    db.call("add_tags", "t", "i:0", ["a"])
    old = database.connect()
    old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.call("block_tags", "t", ["spam"])
    with pytest.raises(psycopg.errors.SerializationFailure):
        old.call("add_tags", "t", "i:1", ["spam"])


def test_each_decision_is_an_event_and_a_repeat_is_none(db):
    db.call("configure", "t", trust_after=1, flags_to_hide=1)
    decisions = [
        (("add_tags", "i:1", ["a"]), ["tag_queued", "tag_added"]),
        (("approve_tag", "a"), ["tag_approved"]),
        (("flag_tag", "a"), ["tag_flagged", "tag_hidden", "tag_queued"]),
        (("reject_tag", "a"), ["tag_rejected"]),
        (("unhide_tag", "a"), ["tag_unhidden"]),
        (("hide_tag", "a"), ["tag_hidden"]),
        (("set_allowlist", "i", ["b"]), ["tag_created", "allowlist_set"]),
        (("drop_allowlist", "i"), ["allowlist_dropped"]),
        (("block_tags", ["b"]), ["name_blocked", "tag_hidden"]),
        (("unblock_tags", ["b"]), ["name_unblocked"]),
    ]
    for (function, *arguments), kinds in decisions:
        before = db.value("SELECT tagging.latest_seq()")
        for _ in range(2):
            db.call(function, "t", *arguments, actor="ann")
        events = db.call("read_events", after=before, columns="kind, actor")
        assert [kind for kind, _ in events] == kinds
        assert events[0][1] == "ann"


def test_a_forgotten_actor_and_a_deleted_tenant_leave_no_trace(database, db):
    db.call("configure", "tenant-x", trust_after=1, flags_to_hide=1, rate_limit=9)
    db.call("add_tags", "tenant-x", "i:1", ["new-tag"], actor="actor-x")
    db.call("flag_tag", "tenant-x", "new-tag", "actor-x", "their own words")
    db.call("block_tags", "tenant-x", ["blocked-name"], actor="actor-x")
    db.call("set_allowlist", "tenant-x", "listed-type", ["new-tag"], actor="actor-x")

    def traces(*texts):
        dump = database.run("pg_dump", "--data-only")
        return [text for text in texts if text in dump or text.encode().hex() in dump]

    assert traces("actor-x", "their own words") == ["actor-x", "their own words"]
    db.call("forget_actor", "tenant-x", "actor-x")
    assert traces("actor-x", "their own words") == []
    assert db.call("review_queue", "tenant-x", columns="tag, flags") == [("new-tag", 0)]
    db.call("delete_tenant", "tenant-x")
    assert traces("new-tag", "blocked-name", "listed-type") == []
    assert db.rows("TABLE tagging_internal.flagged_tags") == []
