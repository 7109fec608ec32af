"""An analyst's queries, with the same text on the views and on well-indexed plain tables that hold the same rows."""

import re
import time

from clients import Failure, Session
from contest import Bench
from dataset import EMPTY, import_rows

TIMES_AS_LONG = 3
GRACE_MS = 5
SECONDS_PER_QUERY = 0.5
MOST_RUNS = 7

# An item has three Zipf tags, of which the last is added later by someone else. One item in a hundred has none.
TAGGINGS = """
    SELECT CASE WHEN n % 10 > 0 THEN 'acme' ELSE 'small-' || n / 10 % 20 END AS tenant, 'post:' || n AS item,
           CASE WHEN n % 100 <> 7 THEN 'Tag ' || floor(exp(random() * ln(20000))) END AS tag,
           'team-' || n % 13 AS scope, 'user-' || (n * 31 + k / 3 * 17) % 5003 AS added_by,
           created + k / 3 * (n % 48) * interval '1 hour' AS added_at, created AS item_created_at
    FROM generate_series(1, {items}) n, generate_series(1, CASE WHEN n % 100 <> 7 THEN 3 ELSE 1 END) k,
         LATERAL (SELECT timestamptz '2023-01-01' + n * interval '1000 days' / {items}) AS t (created)"""

INDEXES = {
    "taggings": ["item, tag", "tag, item", "added_at NULLS FIRST", "added_by", "name"],
    "item_tags": ["item, tag", "tag, item", "added_at NULLS FIRST", "name"],
    "items": ["item", "item_type, item_id", "created_at"],
    "tags": ["tag", "name"],
}

ACME = "tenant = 'acme'"
DAY = "{0} >= '2024-03-01' AND {0} < '2024-03-02'"
ON_TAGGED = {
    "join to 20 rows":
        f"SELECT p.id, t.tag FROM chosen p JOIN {{view}} t ON t.item = 'post:' || p.id WHERE {ACME}",
    "join to 20,000 rows":
        f"SELECT count(*) FROM posts p JOIN {{view}} t ON t.item = 'post:' || p.id WHERE {ACME}",
    "IN (subquery)":
        f"SELECT item, tag FROM {{view}} WHERE {ACME} AND item IN (SELECT 'post:' || id FROM chosen)",
    "EXISTS": f"""SELECT count(*) FROM posts p WHERE EXISTS (
        SELECT FROM {{view}} WHERE {ACME} AND item = 'post:' || p.id AND tag = 'tag-30')""",
    "self-join on two tags": f"""SELECT count(*) FROM {{view}} a JOIN {{view}} b USING (tenant, item)
        WHERE {ACME} AND a.tag = 'tag-2' AND b.tag = 'tag-5'""",
    "tags that go with one": f"""SELECT b.tag, count(*) FROM {{view}} a JOIN {{view}} b USING (tenant, item)
        WHERE {ACME} AND a.tag = 'tag-30' AND b.tag <> a.tag GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20""",
    "all pairs": f"""SELECT a.tag, b.tag, count(*) FROM {{view}} a JOIN {{view}} b USING (tenant, item)
        WHERE {ACME} AND a.tag < b.tag GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 20""",
    "a day": f"SELECT * FROM {{view}} WHERE {ACME} AND {DAY.format('added_at')}",
    "a name": f"SELECT * FROM {{view}} WHERE {ACME} AND name = 'Tag 100'",
    "the latest ten": f"SELECT added_at FROM {{view}} WHERE {ACME} ORDER BY added_at DESC NULLS LAST LIMIT 10",
    "preview": "SELECT * FROM {view} LIMIT 100",
    "counts by month": f"SELECT date_trunc('month', added_at), count(*) FROM {{view}} WHERE {ACME} GROUP BY 1",
    "counts by tenant": "SELECT tenant, count(*) FROM {view} GROUP BY 1",
}
QUERIES = {f"{view}: {label}": sql.format(view=view)
           for view in ("taggings", "item_tags") for label, sql in ON_TAGGED.items()} | {
    "taggings: a user": f"SELECT * FROM taggings WHERE {ACME} AND added_by = 'user-77'",
    "taggings: untagged items": f"SELECT item FROM taggings WHERE {ACME} AND tag IS NULL",
    "items: untagged items": f"""SELECT item FROM items i WHERE {ACME} AND NOT EXISTS (
        SELECT FROM item_tags t WHERE t.tenant = i.tenant AND t.item = i.item)""",
    "items: join to 20 rows": f"""SELECT p.id, i.scope FROM chosen p JOIN items i ON i.item_id = p.id::text
        WHERE {ACME} AND item_type = 'post'""",
    "items: a day": f"SELECT * FROM items WHERE {ACME} AND {DAY.format('created_at')}",
    "items: the latest ten": f"SELECT * FROM items WHERE {ACME} ORDER BY created_at DESC LIMIT 10",
    "items: preview": "SELECT * FROM items LIMIT 100",
    "items: counts by month": f"SELECT date_trunc('month', created_at), count(*) FROM items WHERE {ACME} GROUP BY 1",
    "items: counts by tenant": "SELECT tenant, count(*) FROM items GROUP BY 1",
    "tags: join to 20 rows": f"SELECT t.* FROM chosen p JOIN tags t ON t.tag = 'tag-' || p.id % 1000 WHERE {ACME}",
    "tags: a name": f"SELECT * FROM tags WHERE {ACME} AND name = 'Tag 100'",
    "tags: the ten most used": f"SELECT tag, items FROM tags WHERE {ACME} ORDER BY items DESC, tag LIMIT 10",
    "tags: preview": "SELECT * FROM tags LIMIT 100",
    "tags: counts by tenant": "SELECT tenant, count(*) FROM tags GROUP BY 1",
}


def _load(bench: Bench, session: Session) -> None:
    items = bench.scaled(1_030_000, least=1000)
    session.execute(f"SELECT setseed(1.0 / {bench.seed + 1})")
    import_rows(session, TAGGINGS.format(items=items))
    for table, rows in ("chosen", 20), ("posts", bench.scaled(20_000, least=20)):
        session.execute(f"CREATE TABLE {table} AS SELECT n * 7919 % {items} AS id FROM generate_series(1, {rows}) n")
    session.execute("CREATE SCHEMA plain")
    for view, indexes in INDEXES.items() if bench.with_peers else ():
        session.execute(f"CREATE TABLE plain.{view} AS TABLE tagging.{view}")
        for columns in indexes:
            session.execute(f"CREATE INDEX ON plain.{view} (tenant, {columns})")
    session.execute("VACUUM ANALYZE")


def _answer_and_time(session: Session, sql: str) -> tuple[list[str], float]:
    """The least milliseconds of a few runs, planning included. A slow query runs once."""
    began = time.perf_counter()
    cursor = session.connection.execute(sql.encode())
    seconds = [time.perf_counter() - began]
    while sum(seconds) < SECONDS_PER_QUERY and len(seconds) < MOST_RUNS:
        seconds.append(session.execute(sql))
    return sorted(map(repr, cursor)), 1000 * min(seconds)


def queries(bench: Bench) -> None:
    """Analysts' queries on 3,000,000 taggings, beside indexed copies of the views; both may use parallel workers"""
    dsn = bench.scratch(bench.lone_tenant(), EMPTY)
    ours, plain = bench.connect(dsn), bench.connect(dsn)
    _load(bench, bench.connect(dsn))
    ours.execute("SET search_path = tagging, public")
    plain.execute("SET search_path = plain, public")
    for label, sql in QUERIES.items():
        if not re.search(bench.only, label):
            continue
        answer, own_ms = _answer_and_time(ours, sql)
        if not bench.with_peers:
            bench.results.figure(label, own_ms, "ms")
            continue
        expected, plain_ms = _answer_and_time(plain, sql)
        if len(answer) != len(expected) or (answer != expected and "preview" not in label):
            raise Failure(f"answers differ for {label}: {answer!r:.500} and {expected!r:.500}")
        bench.results.figure(f"{label} (plain tables: {plain_ms:,.1f} ms)", own_ms, "ms",
                             most=TIMES_AS_LONG * plain_ms + GRACE_MS)


PARTS = [queries]
