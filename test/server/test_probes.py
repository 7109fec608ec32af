"""Rows are found through b-trees of any depth and state, whether a probe reads the leaf or a scan does."""

import random
from collections import Counter

import psycopg
import pytest

from database import Database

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


def fill(db, tenant, size, turn):
    """Makes a tenant anew, with keys so long that it has many blocks. Returns the tag of each key."""
    tag_of = {f"{tenant}{number:04}" + "-" * 150: f"{tenant}{turn}x{number % 97}" for number in range(size)}
    db.call("delete_tenant", tenant)
    db.execute("CREATE TABLE given AS SELECT %s::text AS tenant, * FROM unnest(%s::text[], %s::text[]) t (item, tag)",
               [tenant, list(tag_of), list(tag_of.values())])
    db.execute("SELECT tagging.import('given', events => false); DROP TABLE given")
    return tag_of


def check_lists(db, tag_of_by_tenant):
    for tenant, tag_of in tag_of_by_tenant.items():
        some_tags = set(list(tag_of.values())[:40:3])
        found = db.call("search", tenant, " | ".join(sorted(some_tags)), sort="oldest", max_rows=None, columns="item")
        assert found == [(key,) for key, tag in tag_of.items() if tag in some_tags]
        assert db.call("tags_of", tenant, list(tag_of)[::7], columns="item, tag") == list(tag_of.items())[::7]
        assert dict(db.call("facets", tenant, "*", max_rows=100, columns="tag, items")) == Counter(tag_of.values())


def read_as_pages_change_hands(database):
    """A reader's hints come to lead past the end of an index, to deleted pages and to other tenants' entries."""
    db, reader = database.connect(), database.connect()
    tables = [f"tagging_internal.{table}" for table in ("postings", "log", "items", "tenants", "folds")]
    vacuum, rewrite = f"VACUUM {', '.join(tables)}", f"VACUUM FULL {', '.join(tables)}"
    reindex = "; ".join(f"REINDEX TABLE {table}" for table in tables)
    known = {}
    for turn, (sizes, upkeep) in enumerate([({"a": 3000, "b": 1500, "c": 1500}, vacuum), ({"a": 5}, reindex),
                                            ({"b": 1500}, vacuum), ({"a": 1500, "c": 5}, vacuum), ({"b": 5}, rewrite)]):
        known |= {tenant: fill(db, tenant, size, turn) for tenant, size in sizes.items()}
        check_lists(reader, known)
        db.execute(upkeep)
        check_lists(reader, known)


def test_a_connection_outlasts_the_pages_that_it_remembers(database):
    read_as_pages_change_hands(database)


def test_a_connection_outlasts_the_buffers_that_it_remembers(make_cluster):
    read_as_pages_change_hands(Database(make_cluster({"shared_buffers": "512kB"})))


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


def test_reading_ahead_copes_with_replaced_blocks(database, db):
    """While an old snapshot keeps the replaced ones, each block has two index entries. Afterwards a read marks
    the dead ones, unless the server has joined the two."""
    db.execute("""ALTER TABLE tagging_internal.postings SET (autovacuum_enabled = off);
                  CREATE TABLE given AS SELECT 't' AS tenant, md5(n::text) AS item, 'x' AS tag
                  FROM generate_series(1, 10000) n;
                  SELECT tagging.import('given', events => false)""")

    def entries_read():
        reader = database.connect()
        reader.execute("BEGIN")
        assert len(reader.call("search", "t", "x", max_rows=None, sort="oldest")) == 10000
        count = reader.value("SELECT pg_stat_get_xact_tuples_returned('tagging_internal.postings_pkey'::regclass)")
        reader.close()
        return count

    undisturbed, old = entries_read(), database.connect()
    old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.call("rebuild", "t")
    with_replaced = entries_read()
    assert undisturbed < with_replaced < 2.5 * undisturbed
    old.execute("COMMIT")
    entries_read()
    assert entries_read() < 0.8 * with_replaced
