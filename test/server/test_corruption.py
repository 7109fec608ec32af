"""Damage to the posting index gives an error, verify() reports it, and rebuild() mends it."""

import psycopg
import pytest

from traffic import Traffic, check_bulk

FLIP_A_BIT = """block = set_bit(block, abs(checksum % (8 * length(block))),
                                1 - get_bit(block, abs(checksum % (8 * length(block)))))"""
DAMAGE = [
    f"UPDATE tagging_internal.postings SET {FLIP_A_BIT} WHERE true",
    "UPDATE tagging_internal.postings SET block = substr(block, 1, length(block) / 2) WHERE true",
    "UPDATE tagging_internal.postings SET block = '' WHERE true",
    "UPDATE tagging_internal.postings SET checksum = ~checksum WHERE true",
    # With the right checksum, which leaves it to the decoder.
    r"UPDATE tagging_internal.postings SET block = '123456789', checksum = x'E3069283'::integer WHERE true",
    f"UPDATE tagging_internal.log SET {FLIP_A_BIT} WHERE block <> ''",
    r"UPDATE tagging_internal.log SET block = '123456789', checksum = x'E3069283'::integer WHERE true",
    r"UPDATE tagging_internal.folds SET gaps = '\x80' WHERE true",
    "DELETE FROM tagging_internal.folds WHERE true",
    "DELETE FROM tagging_internal.postings WHERE true",
    r"DELETE FROM tagging_internal.postings WHERE bound < '\xff'",
]


@pytest.mark.parametrize("isolation", ["read committed", "repeatable read"])
def test_damage_is_reported_and_mended(database, db, isolation):
    traffic = Traffic(database)
    traffic.write(10)
    db.execute("SELECT write_batch(2000)")
    bulk = db.value("SELECT id FROM tagging_internal.tenants WHERE name = 'bulk'")
    for number, damage in enumerate(DAMAGE):
        db.call("add_tags", "bulk", f"logged:{number}", ["logged"])
        assert db.execute(f"{damage} AND tenant_id = {bulk}").rowcount > 0
        session = traffic.session({"default_transaction_isolation": isolation})
        for call in ("search", "bulk", "rest 1"), ("facets", "bulk", "*"), ("suggest", "bulk", "re"):
            with pytest.raises(psycopg.errors.DataCorrupted, match="rebuild"):
                session.call(*call)
        assert set(session.call("verify", columns="tenant")) == {("bulk",)}, damage
        session.check()
        session.call("rebuild", "bulk")
        check_bulk(session)
        assert session.call("count_items", "bulk", "logged") == [(number + 1,)]
    traffic.assert_intact()


def test_a_compaction_does_not_hide_damage(db):
    fill = "SELECT tagging.add_tags('acme', %s || n, '{a}') FROM generate_series(1, 100) n"
    db.execute(fill, ["old:"])
    db.execute("UPDATE tagging_internal.postings SET checksum = ~checksum")
    with pytest.raises(psycopg.errors.DataCorrupted):
        db.execute(fill, ["new:"])
    db.call("rebuild", "acme")
    assert db.call("count_items", "acme", "a") == [(100,)]
    assert db.call("verify") == []


def test_a_missing_log_entry_is_noticed(database, db):
    for number in range(5):
        db.call("add_tags", "acme", f"post:{number}", ["a"])
    db.execute("DELETE FROM tagging_internal.log WHERE position = 3")
    with pytest.raises(psycopg.errors.DataCorrupted):
        database.connect().call("count_items", "acme", "a")
    with pytest.raises(psycopg.errors.DataCorrupted):
        db.execute("SELECT tagging.add_tags('acme', 'new:' || n, '{a}') FROM generate_series(1, 100) n")
    assert db.call("verify", columns="problem") == [("entry 3 of the posting log is missing",)]
    db.call("rebuild", "acme")
    assert db.call("count_items", "acme", "a") == [(5,)]


def test_no_missing_block_gives_a_wrong_count(database, db):
    db.execute("""CREATE TABLE posts AS SELECT 'acme' AS tenant, 'post:' || n AS item, 'tag ' || n % 3 AS tag
                  FROM generate_series(1, 6000) n""")
    db.call("import", "posts")
    noticed = 0
    for bound in db.column("SELECT bound FROM tagging_internal.postings"):
        with db.transaction(force_rollback=True):
            db.execute("DELETE FROM tagging_internal.postings WHERE bound = %s", [bound])
            assert db.call("verify") != []
            try:
                assert db.call("count_items", "acme", "tag 0 | tag 1") == [(4000,)]
            except psycopg.errors.DataCorrupted:
                noticed += 1
    assert noticed >= 4


@pytest.mark.parametrize("damage", ["DELETE FROM tagging_internal.log",
                                    "UPDATE tagging_internal.folds SET highest_item = 1"])
def test_verify_finds_what_no_checksum_can(db, damage):
    db.execute("SELECT tagging.add_tags('acme', 'post:' || n, '{a}') FROM generate_series(1, 100) n")
    db.call("add_tags", "acme", "post:0", ["a"])
    db.execute(damage)
    assert db.call("verify") != []
    db.call("rebuild", "acme")
    assert db.call("count_items", "acme", "a") == [(101,)]
    assert db.call("verify") == []
