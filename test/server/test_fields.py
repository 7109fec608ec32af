"""Filters, sorts, cursors and groups agree with plain SQL, on tenants large enough for every way to find them."""

import os
import random
from datetime import datetime, timedelta, timezone

import psycopg
import pytest
from psycopg.types.json import Jsonb

from list_pages import WORDS, ListPages

SEED = int(os.environ.get("TAGGING_SEED", 1))
START = datetime(2020, 1, 1, tzinfo=timezone.utc)
TAGS = ["half", "tenth", "early", "sparse", "size:s", "size:m", "size:l"]
TYPES = {"score": "bigint", "author": "bigint", "weight": "float8", "due": "timestamptz", "done": "boolean",
         "status": "text", "title": "text", "words": "tsvector"}
VALUES = {
    "score": lambda chance: chance.choice([0, 0, 1, -3, chance.randrange(300), chance.randrange(40000), -2 ** 40]),
    "author": lambda chance: chance.randrange(500),
    "weight": lambda chance: chance.randrange(-2000, 2000) / 8,
    "due": lambda chance: START + timedelta(days=chance.randrange(400)),
    "done": lambda chance: chance.random() < 0.5,
    "status": lambda chance: chance.choice(["open", "closed", "", "Open", "op", "é"]),
    "title": lambda chance: f"t{chance.randrange(20000)}",
    "created_at": lambda chance: START + timedelta(minutes=chance.randrange(25000)),
    "item_type": lambda chance: chance.choice(["post", "doc", "post:draft"]),
}
ROWS = """
    CREATE TABLE rows AS
    SELECT concat(item_type || ':', n) COLLATE "C" AS item, item_type COLLATE "C", n AS arrival,
           %(start)s + n / 3 * interval '1 minute' AS created_at,
           array_remove(ARRAY[CASE WHEN random() < 0.5 THEN 'half' END, CASE WHEN random() < 0.1 THEN 'tenth' END,
                              CASE WHEN n < 900 THEN 'early' END, CASE WHEN random() < 0.002 THEN 'sparse' END,
                              ('{size:s,size:m,size:l}'::text[])[n %% 7]], NULL) AS tags,
           CASE WHEN random() < 0.9 THEN floor(random() ^ 8 * n)::bigint END AS score,
           floor(random() * 500)::bigint AS author,
           CASE WHEN n %% 3 = 0 THEN round(random() * 4000 - 2000) / 8 END AS weight,
           CASE WHEN n %% 50 = 0 THEN %(start)s + n %% 401 * interval '24 hours' END AS due,
           CASE WHEN random() < 0.7 THEN random() < 0.2 END AS done,
           ('{open,open,open,closed,""}'::text[])[floor(random() * 6)] COLLATE "C" AS status,
           CASE WHEN n %% 2 = 0 THEN 't' || floor(random() * 20000) END COLLATE "C" AS title,
           CASE WHEN n %% 9 = 0 THEN setweight(to_tsvector('simple', words[floor(random() * 7)]), 'A')
                || to_tsvector('simple', concat_ws(' ', words[floor(random() * 7)], words[floor(random() * 7)]))
           END AS words
    FROM generate_series(1, %(count)s) n, CAST(%(words)s AS text[]) words,
         LATERAL (SELECT ('{post,post,doc,post:draft}'::text[])[n %% 5]) t (item_type)"""
FIELDS = f"jsonb_build_object({', '.join(f'{name!r}, {name}' for name in TYPES)})"


def load(db, count):
    db.execute("SET TimeZone = UTC; SET jit = off")
    db.execute("SELECT setseed(1.0 / %s)", [SEED])
    db.execute(ROWS, {"start": START, "count": count, "words": WORDS})
    db.execute(f"""CREATE UNIQUE INDEX ON rows (item);
                   CREATE VIEW incoming AS SELECT 't' AS tenant, item, tag, created_at AS item_created_at,
                                                  {FIELDS} AS fields
                   FROM rows LEFT JOIN unnest(tags) tag ON true ORDER BY arrival""")
    for name, type in TYPES.items():
        db.call("define_field", "t", name, type)
    db.call("import", "incoming", events=False)


def edit(db, chance, items, count, backdates):
    for _ in range(count):
        item, name = chance.choice(items), chance.choice([name for name in TYPES if name != "words"] + ["score"] * 3)
        if chance.random() < 0.1:
            items.remove(item)
            db.execute("DELETE FROM rows WHERE item = %s", [item])
            db.call("delete_item", "t", item)
            continue
        if chance.random() < 0.1:
            item = f"doc:new{chance.getrandbits(40)}"
            items.append(item)
            db.call("set_fields", "t", item, Jsonb({}))
            db.execute("""INSERT INTO rows (item, item_type, created_at, arrival, tags)
                          SELECT item, item_type, created_at, (SELECT max(arrival) + 1 FROM rows), '{}'
                          FROM tagging.items WHERE tenant = 't' AND item = %s""", [item])
        name = "created_at" if backdates and chance.random() < 0.2 else name
        value = VALUES[name](chance) if name == "created_at" or chance.random() < 0.9 else None
        db.execute(f"""WITH changed AS (UPDATE rows SET {name} = %s WHERE item = %s RETURNING *)
                       SELECT tagging.set_fields('t', item, jsonb_build_object('{name}', {name})) FROM changed""",
                   [value, item])


@pytest.mark.parametrize("count, requests", [(300, 60), (68000, 14)])
def test_list_pages_agree_with_plain_sql(database, db, count, requests):
    chance = random.Random(SEED)
    load(db, count)
    db.execute("CREATE INDEX ON rows (arrival)")
    readers = [db, database.connect(settings={"tagging.cache_size": "0"})]
    pages = ListPages(db, chance, "rows", TAGS, VALUES)
    items = db.column("SELECT item FROM rows ORDER BY arrival DESC LIMIT 3000")
    totals = set()
    # Some rounds leave their changes in the log, and some have them compacted.
    for edits, backdates in (0, False), (150, False), (min(count, 1100), False), (40, True), (100, True):
        edit(db, chance, items, edits, backdates)
        totals |= {pages.check("t", readers) for _ in range(requests * int(os.environ.get("TAGGING_ROUNDS", 1)))}
    assert len(totals) > 20
    assert db.call("verify") == []


KEYS = [*TYPES, "created_at", "item_type", "$and", "$or", "$not", "<", "<=", ">", ">=", "@@"]
SCALARS = [None, True, 0, -1, 0.5, 2 ** 63 - 1, -2 ** 63, 2 ** 63, 1e308, 5e-324,
           "", " ", "open", "é" * 700, "17", "NaN", "!a", "a:*B <2> !(b | c)", "'", "$or",
           "-infinity", "2020-01-02", "2020-01-02T03:04:05.678+14:00", "294277-01-01"]


def any_json(chance, depth):
    shape = chance.random() * depth
    if shape < 0.6:
        return chance.choice(SCALARS)
    if shape < 0.9:
        return [any_json(chance, depth - 1) for _ in range(chance.randrange(3))]
    return any_object(chance, depth - 1)


def any_object(chance, depth):
    odd = {chance.choice(KEYS): any_json(chance, depth) for _ in range(chance.choice([0, 1, 1, 1, 2]))}
    name = chance.choice(["author", "weight", "title"])
    return odd | {name: {chance.choice("<>"): VALUES[name](chance)}} if depth > 1 and chance.random() < 0.3 else odd


def test_any_json_is_refused_or_is_a_filter_with_a_complement(db):
    def unless_refused(function, *arguments, **named):
        try:
            return db.call(function, "t", *arguments, **named)
        except psycopg.Error as error:
            assert error.sqlstate[:2] in ("22", "54"), (arguments, named)

    chance = random.Random(SEED)
    load(db, 100)
    items, totals = db.column("SELECT item FROM rows"), set()
    for _ in range(1500 * int(os.environ.get("TAGGING_ROUNDS", 1))):
        unless_refused("set_fields", chance.choice(items), Jsonb(any_object(chance, 1)))
        given = any_object(chance, chance.randrange(4))
        if page := unless_refused("browse", "*", filter=Jsonb(given), sort=f"{chance.choice(list(VALUES))} desc",
                                  facet_by=[chance.choice(["status", "due", "size:"])]):
            [(others,)] = db.call("count_items", "t", "*", filter=Jsonb({"$not": given}))
            assert page[0][0]["total"] + others == len(items), given
            totals.add(others)
    assert len(totals) > 20
    assert db.call("verify") == []


def newest(db, **named):
    return db.call("search", "t", "*", columns="item, cursor", **named)


def test_items_that_are_imported_later_take_their_place_by_age_and_cursors_carry_on(db):
    db.execute("""CREATE TABLE incoming AS SELECT 't' AS tenant, 'y' || year AS item, NULL AS tag,
                                                  make_date(year, 1, 1) AS item_created_at
                  FROM unnest('{2001,2003,2005,2007}'::int[]) year""")
    db.call("import", "incoming")
    cursors = dict(newest(db))
    db.execute("UPDATE incoming SET item = item || '+', item_created_at = item_created_at + 400")
    db.call("import", "incoming")
    db.call("add_tags", "t", "today", ["java"])
    db.call("delete_item", "t", "y2005")
    assert [item for item, _ in newest(db)] == "today y2007+ y2007 y2005+ y2003+ y2003 y2001+ y2001".split()
    assert [item for item, _ in newest(db, after=cursors["y2007"])] == "y2005+ y2003+ y2003 y2001+ y2001".split()
    assert [item for item, _ in newest(db, after=cursors["y2005"])][-3:] == "y2003 y2001+ y2001".split()


def test_the_planner_is_told_how_many_rows_a_search_returns(database, db, make_role):
    load(db, 3000)
    db.execute("SELECT tagging.restrict_item('t', item) FROM rows WHERE arrival <= 100")

    def estimate(connection, arguments):
        [plan] = connection.value(f"EXPLAIN (FORMAT JSON) SELECT * FROM tagging.search({arguments})")
        return plan["Plan"]["Plan Rows"]

    assert estimate(db, "'t', 'early'") == 20
    assert estimate(db, "'t', 'early', max_rows => 500") == 500
    assert estimate(db, "'t', 'early', max_rows => NULL, permit => 'tagging.permit_all'") == 799
    assert estimate(db, """'t', '*', max_rows => NULL, filter => '{"item_type": "doc"}'""") == 580
    # It tells nothing that the call would not, and leaves errors to the call.
    stranger = database.connect(make_role())
    assert estimate(stranger, "'t', 'early', max_rows => NULL") == estimate(db, "'t', '((', max_rows => NULL") == 1000
