"""Limits hold under a memory cap, running out of memory is only an error, and calls leave no memory behind."""

import psycopg
import pytest

from backend import MEGABYTE, cap_memory, private_memory

SETUP = """
    CREATE FUNCTION numbered(prefix text, count integer) RETURNS text[]
    RETURN ARRAY(SELECT prefix || generate_series(1, count));
    CREATE FUNCTION nulls(count integer) RETURNS text[] RETURN array_fill(NULL::text, ARRAY[count]);
    SELECT tagging.add_tags('t', 'post:1', '{a1}'), tagging.add_tags('wide', 'post:1', '{a1}'),
           tagging.configure('wide', max_tags_per_item => 2000, max_tag_length => 255)"""
HUGE = 20_000_000

# A query whose answer at the limit is given; the limit; a size far past it; and the SQLSTATE.
LIMITS = [
    ("length(tagging.normalize_tag(repeat('語', {}))::text)", 255, 255, HUGE // 3, "22001"),
    ("tagging.normalize_tag(rpad('a', {}, '!'))::text", "a", 4096, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags(repeat('t', {}), 'i', '{{a}}')", 1, 255, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags('s', 'i', '{{a}}', scope => repeat('s', {}))", 1, 255, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags('t', 'i', '{{a}}', actor => repeat('a', {}))", 1, 255, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags('t', repeat('i', {}), '{{a}}')", 1, 2000, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags('t', 'long', ARRAY[repeat('x', {})])", 1, 50, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags('wide', 'long', ARRAY[repeat('x', {})])", 1, 255, HUGE, "22001"),
    ("count(*) FROM tagging.add_tags('t', 'many', numbered('a', {}))", 50, 50, 500_000, "54000"),
    ("count(*) FROM tagging.set_tags('wide', 'many', numbered('a', {}))", 2000, 2000, 500_000, "54000"),
    ("cardinality(numbered('a', {})::tagging.tagset)", 10000, 10000, 500_000, "54000"),
    ("cardinality(array_to_string(numbered('a', {}), ',')::tagging.tagset)", 10000, 10000, 500_000, "54000"),
    ("cardinality(tagging.tagset_agg(('a' || n)::tagging.tag)) FROM (SELECT generate_series(1, {})) s (n)",
     10000, 10000, 2_000_000_000, "54000"),
    ("tagging.count_items('t', 'a1' || repeat('|b', {} - 1)) > 0", True, 10000, HUGE // 2, "54000"),
    ("'a'::tagging.tagset @@ ('a' || repeat('&a', {} - 1))::tagging.tagquery", True, 10000, HUGE // 2, "54000"),
    ("'a1'::tagging.tagset @@ tagging.query(any_of => numbered('a', {}))", True, 10000, 500_000, "54000"),
    ("tagging.count_items('t', repeat('(', {0}) || 'a1' || repeat(')', {0})) > 0", True, 100, HUGE // 2, "54000"),
    ("count(*) FROM tagging.tags_of('t', numbered('post:', {}))", 1, 10000, 500_000, "54000"),
    ("tagging.count_items('t', 'a1', scopes => numbered('s', {})) > 0", True, 100000, 500_000, "54000"),
    # An array of nulls takes a bit for each, until it is taken apart.
    ("count(*) FROM tagging.tags_of('t', nulls({}))", 0, 10000, HUGE * 5, "54000"),
    ("count(*) FROM tagging.add_tags('t', 'i', nulls({}))", 0, 10000, HUGE * 5, "54000"),
    ("tagging.count_items('t', 'a1', within => nulls({}))", 0, 100000, HUGE * 5, "54000"),
    ("tagging.query(none_of => nulls({}))", "*", 10000, HUGE * 5, "54000"),
]


def test_limits_hold_under_a_memory_cap(cluster, db):
    db.execute(SETUP)
    cap_memory(cluster, db, 128 * MEGABYTE)
    for query, answer, limit, far_past, state in LIMITS:
        for size in far_past, limit + 1:
            with pytest.raises(psycopg.Error) as refusal:
                db.execute(f"SELECT {query.format(size)}")
            assert refusal.value.sqlstate == state, query.format(size)
        assert db.value(f"SELECT {query.format(limit)}") == answer, query
    assert db.call("verify") == []


def test_running_out_of_memory_is_only_an_error(cluster, database, db):
    db.execute("""CREATE TABLE incoming AS SELECT 'acme' AS tenant, 'post:' || n / 3 AS item, 'tag ' || n % 5000 AS tag
                  FROM generate_series(0, 59999) n""")
    victim, failures = database.connect(), 0
    victim.call("add_tags", "other", "post:1", ["a"])
    for statement in ("SELECT tagging.import('incoming')", "SELECT tagging.rebuild('acme')",
                      "SELECT tagging.delete_scope('acme', 'team') FROM tagging.move_scope('acme', '', 'team')"):
        assert db.call("verify") == []
        for megabytes in range(1, 200, 2):
            victim = database.connect()
            victim.call("count_items", "other", "a")
            cap_memory(cluster, victim, megabytes * MEGABYTE)
            try:
                victim.execute(statement)
                break
            except psycopg.errors.OutOfMemory:
                failures += 1
                assert victim.call("count_items", "other", "a") == [(1,)]
                victim.close()
        assert db.call("count_items", "acme", "*") == [(0 if "delete" in statement else 20000,)]
    assert failures >= 3
    assert db.call("verify") == []


CALLS = """
    CREATE PROCEDURE make_calls(first integer, last integer) LANGUAGE plpgsql AS $$
    BEGIN
        FOR n IN first..last LOOP
            -- Ten calls, with names, keys and scopes that keep changing, so that no cache can settle.
            PERFORM FROM tagging.search('acme', 'tag ' || n % 50 || ' | other' || n, max_rows => 2);
            PERFORM tagging.count_items('acme', 'tag 1 & !x' || n, scopes => ARRAY['scope' || n]);
            PERFORM FROM tagging.tags_of('acme', ARRAY['post:' || n % 300, 'none:' || n]);
            PERFORM FROM tagging.get_tag('acme', 'tag ' || n);
            PERFORM tagging.count_items('tenant ' || n, '*');
            PERFORM tagging.normalize_tag('Été ' || n), tagging.is_valid_tag(chr(n % 40 + 1)),
                    ('a, b' || n)::tagging.tagset @@ tagging.query(ARRAY['a' || n]);
            CASE n % 10
                WHEN 0 THEN PERFORM tagging.set_tags('acme', 'post:' || n % 299, ARRAY['tag ' || n % 47]);
                            COMMIT;
                WHEN 1 THEN PERFORM FROM tagging.facets('acme', 'tag ' || n % 50);
                WHEN 2 THEN BEGIN
                                PERFORM tagging.search('acme', 'a & (' || n);
                            EXCEPTION WHEN invalid_text_representation THEN
                            END;
                WHEN 3 THEN PERFORM FROM tagging.search('acme', '*', max_rows => 3, permit => 'tagging.permit_all');
                ELSE PERFORM FROM tagging.suggest('acme', 'tag ' || n % 60, max_rows => 2);
            END CASE;
        END LOOP;
    END $$;
    SELECT tagging.add_tags('acme', 'post:' || n, ARRAY['tag ' || n % 50], restricted => n % 2 = 0)
    FROM generate_series(0, 299) n"""


def test_a_million_calls_do_not_grow_a_connection(database):
    db = database.connect(settings={"tagging.cache_size": "256kB", "statement_timeout": "0"})
    db.execute(CALLS)
    db.execute("CALL make_calls(1, 5000)")
    before = private_memory(db)
    for first in range(5000, 105000, 10000):
        db.execute(f"CALL make_calls({first + 1}, {first + 10000})")
    assert private_memory(db) - before < MEGABYTE
    assert db.call("verify") == []
