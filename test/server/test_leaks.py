"""Non-interference: two databases that differ only in what a caller may not see give them the same answers."""

import os
import random
from datetime import datetime, timedelta, timezone

import pytest
from psycopg.types.json import Jsonb

from test_rights import ON_A_TENANT

FIRST_SEED = int(os.environ.get("TAGGING_SEED", 1))
START = datetime(2024, 1, 1, tzinfo=timezone.utc)
MINUTES = 10000

# Secret names start like the others, or are a typo away, so that a leak would change what is offered.
OPEN = ["lake", "lane", "layout", "late-fee", "plan", "plant", "road-plan", "team:a", "team:b", "old", "dated", "rare"]
HIDDEN, PENDING = ["spam", "plain-spam"], ["landing"]
SECRET = ["layoffs", "lakes", "plan-b", "team:x", "merger", "rate", "PlanLa", "läke"]
NAMES = OPEN + HIDDEN + PENDING + SECRET + ["pond", "junk", "unused", "latch", "nosuch", "landscape", "planet", "laser"]
SECRET_SYNONYMS = {"planned-cuts": "layoffs", "lapse": "merger"}
# Tags in a secret scope that are merged into an open one, or renamed to what then becomes one.
FORMER = ["lagoon", "plaza", "oldest", "road-map"]
ACTORS = ["me", "ann", "bob", None]
ITEMS = [f"{type}:{number}" for number in range(40) for type in ("post", "doc")]
SECRET_ITEMS = [f"{type}:{number}x" for number in range(40) for type in ("post", "doc")]
FILTERS = [{}, {}, {}, {"status": ["open", "leaked"]}, {"score": {">": 3}}, {"$not": {"status": None}},
           {"$or": [{"score": 0}, {"words": {"@@": "open <-> closed | lea:*"}}]}]

SCHEMA = """
    CREATE TABLE incoming (tenant text, item text, scope text, restricted boolean, tag text, added_by text,
                           source text, confidence float8, state text, added_at timestamptz);
    CREATE FUNCTION permit(tenant text, viewer text, items text[]) RETURNS text[]
    RETURN ARRAY(SELECT item FROM unnest(items) item WHERE item NOT LIKE '%x')
"""


def tagging(chance, tags, actors):
    """The columns of incoming from tag on."""
    by_model = chance.random() < 0.3
    return (chance.choice(tags), chance.choice(actors), "ml_model" if by_model else "user",
            chance.choice([0.3, 0.6, 0.9, 0.95]) if by_model else None, None,
            START + timedelta(minutes=chance.randrange(1, MINUTES)))


def fields(chance, statuses):
    return Jsonb({"score": chance.choice([None, *range(9)]), "status": chance.choice([None, *statuses]),
                  "words": " ".join(f"{word}:{place}" for place, word in enumerate(chance.choices(statuses, k=2), 1))})


def build(db, seed, secret_seed):
    shared, secret = random.Random(seed), random.Random(secret_seed)
    db.execute(SCHEMA)
    secret_tags = secret.sample(SECRET, 4)
    for tag in secret.sample(OPEN + HIDDEN + secret_tags, len(OPEN + HIDDEN + secret_tags)):
        db.call("upsert_tag", "t", tag, listed=tag == "spam")

    rows = [("t", "seed", None, False, tag, "zed", "user", None, "pending", START) for tag in PENDING]
    for number, item in enumerate(ITEMS):
        place = ("t", item, shared.choice([None, "mine", "ours"]), shared.random() < 0.2)
        rows.append((*place, None, None, "user", None, None, START + timedelta(minutes=number * 10)))
        applied = [tagging(shared, OPEN[:-1], ACTORS) for _ in range(shared.randrange(6))]
        applied += [tagging(shared, HIDDEN + PENDING, ["me"]) for _ in range(shared.randrange(2))]
        applied += [tagging(secret, HIDDEN + PENDING, ACTORS[1:]) for _ in range(secret.randrange(3))]
        # After the item's first write, which sets its order.
        rows += [(*place, *row[:-1], row[-1] + timedelta(days=1)) for row in applied]
    concealed_later = []
    for item in secret.sample(SECRET_ITEMS, 50):
        place = secret.choice([("t", item, "theirs", False), ("t", item, None, True), ("t", item, "mine", True),
                               ("t", item, None, False), ("other", secret.choice(ITEMS), None, False)])
        if place == ("t", item, None, False):
            concealed_later.append(item)
        rows += [(*place, *tagging(secret, OPEN + HIDDEN + PENDING + secret_tags, ACTORS)) for _ in range(6)]

    for tag in HIDDEN:
        db.call("hide_tag", "t", tag)
    with db.cursor().copy("COPY incoming FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    db.call("import", "incoming")
    for field, type in ("score", "bigint"), ("status", "text"), ("words", "tsvector"):
        db.call("define_field", "t", field, type)
    for item in ITEMS:
        db.call("set_fields", "t", item, fields(shared, ["open", "closed"]))
    for item in sorted({item for tenant, item, *_ in rows if item in SECRET_ITEMS}):
        db.call("set_fields", "t", item, fields(secret, ["open", "closed", "leaked"]))
    db.call("upsert_tag", "t", "unused")
    db.call("add_synonym", "t", "pond", "lake")
    db.call("add_synonym", "t", "junk", "spam")
    db.call("merge_tags", "t", "dated", "old")
    db.call("archive_tag", "t", "plant")
    # No item carries "landscape", "planet" or "laser". Only hidden and secret tags imply the last.
    for tag, implies in [("lake", "landscape"), ("plant", "landscape"), ("landscape", "team:a"), ("spam", "lane"),
                         ("plain-spam", "planet"), ("layout", "plain-spam"), ("landing", "plan"), ("spam", "laser")]:
        db.call("add_implication", "t", tag, implies)
    for tag in secret_tags:
        db.call("add_implication", "t", tag, secret.choice(["landscape", "lake", "laser", "rare", "team:b"]))
    for synonym, tag in SECRET_SYNONYMS.items():
        if tag in secret_tags:
            db.call("add_synonym", "t", synonym, tag)

    # A spelling that only secret items have is no more seen once it is a tag.
    spelling = secret.choice(["la_ke", "pla_n"])
    db.call("add_tags", "t", "post:splitx", [spelling], scope="theirs")
    assert db.call("split_tag", "t", spelling) == [(1,)]

    merged, renamed = secret.sample(FORMER, 2)
    db.call("add_tags", "t", "post:formerx", [merged, renamed], scope="theirs")
    db.call("add_synonym", "t", f"{merged} too", merged)
    db.call("merge_tags", "t", merged, "lane")
    db.call("rename_tag", "t", renamed, "latch")
    db.call("upsert_tag", "t", "latch")
    if seed % 2:
        db.call("configure", "t", merge_undo_days=0)
        db.execute("CALL tagging_internal.repoint_merges()")

    # Counts that are cached now must not outlive the moves.
    db.call("suggest", "t")
    for item in concealed_later:
        db.call(*secret.choice([("move_item", "t", item, "theirs"), ("restrict_item", "t", item, True),
                                ("delete_item", "t", item)]))


def name(chance):
    return chance.choice(NAMES + list(SECRET_SYNONYMS))


def query(chance, depth=2):
    if depth == 0 or chance.random() < 0.4:
        return chance.choice([name(chance), name(chance), name(chance)[:3] + "*", "*", "UNTAGGED"])
    return chance.choice(["({} & {})", "({} | {})", "({} & !{})", "!({} | {})"]).format(
        query(chance, depth - 1), query(chance, depth - 1))


def typed(chance):
    text = chance.choice([name(chance), name(chance), chance.choice(FORMER)])
    backwards = [word[:chance.randint(1, 4)] for word in reversed(text.replace(":", "-").split("-"))]
    return chance.choice([text[:chance.randrange(5)], text, text[:2] + "q" + text[3:], backwards[0],
                          " ".join(backwards)])


def search_box(chance):
    """Names cut into two words, which only a tag that is seen may join again."""
    texts = [chance.choice([name(chance), chance.choice(FORMER), f"{chance.choice(FORMER)} too"]) for _ in range(3)]
    return " ".join(chance.choice(["{0} {1}", "{0} {1:.1}*", "{0}{1}", "-{0} {1}", "or [{0} {1}]"]).format(
        text[:2].upper(), text[2:]) for text in texts)


def for_vocabulary(chance):
    return {"scopes": chance.choice([None, ["mine"], ["mine", "ours"]]), "viewer": chance.choice(["me", None])}


def for_items(chance):
    return for_vocabulary(chance) | {"permit": chance.choice([None, "permit"]),
                                     "min_confidence": chance.choice([None, None, 0.5, 0.92])}


def for_search(chance):
    return for_items(chance) | {"query": query(chance), "within": chance.choice([None, None, ["mine", "theirs"]]),
                                "item_types": chance.choice([None, ["post"]]),
                                "filter": Jsonb(chance.choice(FILTERS)),
                                "among": chance.choice([None, None, chance.sample(ITEMS + SECRET_ITEMS, 80)])}


def limit(chance):
    return chance.choice([1, 3, 10, None])


def search(chance):
    sort = chance.choice(["newest", "oldest", "key", "tagged", "score desc", "score asc", "status asc", "best"])
    return for_search(chance) | {"sort": sort, "max_rows": limit(chance)} | (
        {"query": name(chance)} if sort == "tagged" else {})


# The arguments of a random call of each read, after the tenant.
READS = {
    "tags_of": lambda chance: for_items(chance) | {"items": chance.sample(ITEMS + SECRET_ITEMS, 30),
                                                   "implied": chance.random() < 0.5},
    "suggestions_of": lambda chance: for_items(chance) | {"items": chance.sample(ITEMS + SECRET_ITEMS, 30)},
    "list_suggestions": lambda chance: for_items(chance) | {"tag": chance.choice([None, name(chance)]),
                                                            "max_items": limit(chance)},
    "search": search,
    "browse": lambda chance: search(chance) | {"max_facets": limit(chance),
                                               "facet_by": chance.sample(["team:", "road-", "status", "score"], 2)},
    "count_items": for_search,
    "similar_items": lambda chance: for_items(chance) | {
        "item": chance.choice(ITEMS + SECRET_ITEMS), "filter": Jsonb(chance.choice(FILTERS)),
        "max_rows": limit(chance)},
    "facets": lambda chance: for_search(chance) | {"prefix": chance.choice([None, "la", "team:"]),
                                                   "max_rows": limit(chance)},
    "suggest": lambda chance: for_vocabulary(chance) | {"prefix": typed(chance), "max_rows": limit(chance),
                                                        "sort": chance.choice(["popular", "recent"])},
    "websearch_query": lambda chance: for_vocabulary(chance) | {"typed": search_box(chance)},
    "list_tags": for_vocabulary,
    "get_tag": lambda chance: for_vocabulary(chance) | {"tag": name(chance)},
    "trending": lambda chance: for_vocabulary(chance) | {
        "until": START + timedelta(minutes=chance.randrange(MINUTES)), "max_rows": limit(chance)},
    # Whoever gives these two a synonym learns its tag.
    "canonical_tags": lambda chance: {"tags": ",".join(chance.sample(NAMES, 4))},
    "canonical_query": lambda chance: {"query": " | ".join(chance.sample(NAMES, 4)),
                                       "scopes": for_vocabulary(chance)["scopes"]},
}


def answer(db, function, arguments, pages=3):
    """The first pages, without ids, cursors and the time at which this test created a tag."""
    named = ", ".join(f"{argument} => %({argument})s" for argument in arguments)
    result = db.execute(f"SELECT * FROM tagging.{function}('t', {named})", arguments)
    rows = [dict(zip((column.name for column in result.description), row)) for row in result]
    if function == "browse":
        return [rows[0]["browse"] | {"next": rows[0]["browse"]["next"] is None}]
    page = [[row[column] for column in row if column not in ("tag_id", "cursor", "created_at")] for row in rows]
    if rows and "cursor" in rows[-1] and pages > 1:
        return [page, *answer(db, function, arguments | {"after": rows[-1]["cursor"]}, pages - 1)]
    return [page]


def test_every_read_is_covered(db):
    # test_rights.py fails for a function that its table lacks.
    assert READS.keys() | {"list_fields"} == ON_A_TENANT["read"].keys()
    assert READS.keys() | {"retag"} >= set(db.column("""
        SELECT proname::text FROM pg_proc WHERE pronamespace = 'tagging'::regnamespace
          AND proargnames && '{scopes, viewer}' AND proname <> 'permit_all'"""))


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 2 * int(os.environ.get("TAGGING_ROUNDS", 1))))
def test_what_is_not_seen_changes_no_answer(make_database, seed):
    one, other = make_database().connect(), make_database().connect()
    build(one, seed, f"{seed} one")
    build(other, seed, f"{seed} other")
    chance = random.Random(seed)
    for function, make_arguments in READS.items():
        calls = [make_arguments(chance) for _ in range(120)]
        answers = [answer(one, function, arguments) for arguments in calls]
        for arguments, expected in zip(calls, answers):
            assert answer(other, function, arguments) == expected, (function, arguments)

        assert len(set(map(repr, answers))) > 2, f"the answers of {function} show nothing"
        if "scopes" in calls[0]:
            wider = [arguments | {"scopes": ["*"]} for arguments in calls]
            assert any(answer(one, function, call) != answer(other, function, call) for call in wider), \
                f"the secrets are nothing to {function}"

    for _ in range(15):
        arguments = {"query": query(chance), "add": [chance.choice(OPEN[:4])], "remove": [chance.choice(NAMES[4:])],
                     "actor": "me", "scopes": for_vocabulary(chance)["scopes"],
                     "permit": chance.choice([None, "permit"])}
        assert answer(one, "retag", arguments) == answer(other, "retag", arguments), arguments
