"""Rows are found through b-trees of any depth and state, whether a probe reads the leaf or a scan does."""

import random

import psycopg
import pytest

TENANTS = ["a", "b", "c"]


def draw_key(chance):
    """Long keys make a deep tree. The server compresses those that repeat themselves."""
    start = "".join(chance.choices("ab~é", k=chance.randint(1, 6)))
    return start + chance.choice(["", "z" * 1500 + start, chance.randbytes(300).hex()])


def check(db, known, keys):
    for tenant in TENANTS:
        expected = [(key, known[tenant, key]) for key in keys if (tenant, key) in known]
        assert db.call("tags_of", tenant, [*keys, None, *keys[:50]], columns="item, tag") == expected
        assert sorted(db.call("search", tenant, "*", max_rows=None, columns="item")) == sorted(
            (key,) for owner, key in known if owner == tenant)


def test_items_are_found_as_the_tree_grows_and_shrinks(database, db):
    chance, known, old_reader = random.Random(1), {}, database.connect()
    keys = list(dict.fromkeys(draw_key(chance) for _ in range(600)))
    check(db, known, keys)
    for turn, share_deleted in enumerate([0, 0.3, 0.95, 0]):
        before = dict(known)
        with old_reader.transaction():
            old_reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            with db.transaction():
                for tenant, key in chance.sample([(tenant, key) for tenant in TENANTS for key in keys], 1200):
                    if chance.random() < share_deleted:
                        db.call("delete_item", tenant, key)
                        known.pop((tenant, key), None)
                    else:
                        known[tenant, key] = f"turn{turn}"
                        db.call("set_tags", tenant, key, [known[tenant, key]])
            with db.transaction(force_rollback=True):
                for key in keys[:200]:
                    db.call("set_tags", "b", key, ["undone"])
            check(old_reader, before, keys)
            check(db, known, keys)
        check(db, known, keys)
        db.execute("VACUUM")
        check(db, known, keys)


def test_a_serializable_reader_conflicts_with_the_writer_of_a_key_that_it_missed(database, db):
    db.call("add_tags", "a", "other", ["x"])
    db.call("add_tags", "b", "other", ["x"])
    first, second = database.connect(), database.connect()
    for session, tenant in (first, "a"), (second, "b"):
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
        assert session.call("tags_of", tenant, ["new"]) == []
    with pytest.raises(psycopg.errors.SerializationFailure):
        first.call("add_tags", "b", "new", ["x"])
        first.execute("COMMIT")
        second.call("add_tags", "a", "new", ["x"])
        second.execute("COMMIT")
