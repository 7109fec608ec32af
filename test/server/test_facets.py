"""Facets read blocks where they lie, or a connection's copy of them. Both ways agree with plain SQL."""

import random

QUERIES = ["every-2", "every-300", "every-9000", "heavy", "first", "last", "*"]
ORACLE = """
    SELECT tag, count(*) FROM taggings
    WHERE tag <> %(query)s AND (%(query)s = '*' OR item IN (SELECT item FROM taggings WHERE tag = %(query)s))
    GROUP BY tag"""


def test_counts_hold_over_chunks_gaps_and_items_that_span_blocks(database, db):
    db.call("configure", "t", max_tags_per_item=2000)
    db.execute("""
        CREATE TABLE taggings AS
            SELECT n AS item, 'every-' || step AS tag
            FROM generate_series(1, 70000) n, unnest('{2,300,9000}'::int[]) step
            WHERE n % step = 0 AND n NOT BETWEEN 20000 AND 31000
            UNION SELECT n, 'tag' || (n + k) % 2500 FROM unnest('{9000,9001,65535,65536}'::int[]) n,
                                                         generate_series(1, 1900) k
            UNION SELECT unnest('{9000,9001,65535,65536}'::int[]), 'heavy'
            UNION VALUES (1, 'first'), (1, 'tag1'), (70000, 'last');
        CREATE INDEX ON taggings (item, tag);
        CREATE VIEW incoming AS
            SELECT 't' AS tenant, n AS item, tag FROM generate_series(1, 70000) n LEFT JOIN taggings ON item = n
            ORDER BY n;
        ANALYZE taggings""")
    db.call("import", "incoming", events=False)
    readers = [database.connect(settings={"tagging.cache_size": size}) for size in ("32MB", "128kB", "0")]
    chance = random.Random(1)

    # The second round leaves its changes in the log and moves the blocks, and the third has them folded.
    for edits in 0, 60, 1100:
        edit(db, chance, edits)
        db.execute("VACUUM FULL tagging_internal.postings" if edits == 60 else "VACUUM tagging_internal.postings")
        for query in QUERIES:
            expected = dict(db.rows(ORACLE, {"query": query}))
            for reader in readers:
                assert dict(reader.call("facets", "t", query, max_rows=None, columns="name, items")) == expected
    assert db.call("verify") == []


def test_a_chunk_that_turns_out_too_large_for_the_cache_is_still_counted(db):
    db.execute("""
        CREATE VIEW incoming AS SELECT 't' AS tenant, n AS item, 'tag' || k AS tag
                                FROM generate_series(1, 2000) n, generate_series(1, 40) k;
        SET tagging.cache_size = '128kB'""")
    db.call("import", "incoming", events=False)
    for _ in range(4):
        assert db.call("facets", "t", "tag1", max_rows=None, columns="count(*), sum(items)") == [(39, 39 * 2000)]


def edit(db, chance, count):
    for _ in range(count):
        item = chance.choice([9000, 9001, 65535, 65536, 70000, chance.randrange(300, 70000, 300)])
        tag = chance.choice(["every-2", "every-300", f"tag{chance.randrange(0, 2500, 30)}"])
        if db.execute("DELETE FROM taggings WHERE (item, tag) = (%s, %s)", [item, tag]).rowcount:
            db.call("remove_tags", "t", str(item), [tag])
        else:
            db.execute("INSERT INTO taggings VALUES (%s, %s)", [item, tag])
            db.call("add_tags", "t", str(item), [tag])
