"""import_vocabulary and split_tag on random and real names that share identities."""

import os
import random
from collections import defaultdict

import psycopg
import pytest

SEED = int(os.environ.get("TAGGING_SEED", 1))
WORDS = [("cat", "tail"), ("m", "f"), ("blue", "sky"), ("json", "net"), ("ね", "こ"), ("k", "on")]
SPELLINGS = [f"{first}{joint}{last}{end}" for first, last in WORDS for joint in ("", "_", "-", " ", ".", "/")
             for end in ("", "!")]
NAMES_ON_ITEMS = "SELECT item, name FROM tagging.taggings WHERE tenant = %s"
STATE = ["SELECT tag_id, tag, name, description FROM tagging.tags WHERE tenant = %s ORDER BY 1",
         "SELECT synonym, tag, pinned FROM tagging.synonyms WHERE tenant = %s ORDER BY 1, 2"]


def load(db, tenant, rows):
    """Takes (tag, synonym_of, uses). Returns the number imported, and the rows that were skipped."""
    db.execute("DROP TABLE IF EXISTS listed; CREATE TABLE listed (tenant text, tag text, synonym_of text, uses text)")
    with db.cursor().copy("COPY listed FROM STDIN") as copy:
        for row in rows:
            copy.write_row((tenant, *row))
    [(imported, skipped, report)] = db.call("import_vocabulary", "listed")
    assert imported + skipped + report["unchanged"] == len(rows) and len(report["skipped"]) == skipped
    return imported, [rows[skipped["row"] - 1] for skipped in report["skipped"]]


def tags_named(db, tenant, names):
    return dict(db.rows("SELECT typed, tag FROM unnest(%s::text[]) typed, tagging.get_tag(%s, typed)",
                        [list(names), tenant]))


def assert_honoured(db, tenant, rows, skipped):
    """Each row that was not reported holds: its tag is no other row's, or its synonym leads to the target."""
    rows = set(rows) - set(skipped)
    found = tags_named(db, tenant, {name for row in rows for name in row[:2] if name})
    tags = {tag for tag, target, _ in rows if not target}
    assert len({found[tag] for tag in tags}) == len(tags)
    assert [row for row in rows if row[1] and found[row[0]] != found[row[1]]] == []
    assert all(slug == tag for slug, tag in tags_named(db, tenant, found.values()).items())
    return found


def random_rows(chance):
    names = chance.sample(SPELLINGS, chance.choice([8, 20, 40]))
    rows = [(name, None, chance.randrange(4)) for name in names if chance.random() < 0.6]
    listed = {row[0] for row in rows}
    return rows + [(name, chance.choice(names), chance.randrange(4)) for name in names * 2
                   if chance.random() < (0.05 if name in listed else 0.6)]


def test_every_row_is_honoured_or_reported_in_any_order(db):
    chance = random.Random(SEED)
    for number in range(40 * int(os.environ.get("TAGGING_ROUNDS", 1))):
        rows, used = random_rows(chance), chance.sample(SPELLINGS, chance.choice([0, 5]))
        results = []
        for tenant in f"{number} a", f"{number} b":
            for name in used:
                db.call("upsert_tag", tenant, name)
            chance.shuffle(rows)
            _, skipped = load(db, tenant, rows)
            assert_honoured(db, tenant, rows, skipped)
            assert used or [row for row in skipped if not row[1]] == []
            results.append([sorted(skipped, key=repr), *(db.rows(query, [tenant]) for query in STATE)])
        assert results[0] == results[1], rows
        assert load(db, tenant, rows)[0] == 0, rows
        assert [db.rows(query, [tenant]) for query in STATE] == results[1][1:], rows
    assert db.call("verify") == []


def test_a_split_moves_taggings_to_where_their_spellings_lead(db):
    chance, moved = random.Random(SEED), 0
    for tenant in map(str, range(30)):
        typed = {str(item): chance.choice(SPELLINGS[:12]) for item in range(15)}
        for item, name in typed.items():
            db.call("add_tags", tenant, item, [name])
        for number, spelling in enumerate(chance.sample(list(typed.values()), 3)):
            before = dict(db.rows(NAMES_ON_ITEMS, [tenant]))
            try:
                [(count,)] = db.call("split_tag", tenant, spelling)
            except psycopg.errors.DuplicateObject as error:
                assert error.diag.message_detail == "It is the slug of that tag."
                continue
            after = dict(db.rows(NAMES_ON_ITEMS, [tenant]))
            leads = dict(db.rows("SELECT typed, name FROM unnest(%s::text[]) typed, tagging.get_tag(%s, typed)",
                                 [list(typed.values()), tenant]))
            changed = [item for item in typed if before[item] != after[item]]
            assert leads[spelling] == spelling and len(changed) == count
            # With a third tag, a spelling can come to follow a pin that the split did not touch.
            assert [item for item in (changed if number else typed) if after[item] != leads[typed[item]]] == []
            moved += count
    assert moved > 100 and db.call("verify") == []


def read(path):
    return [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()[1:]]


@pytest.mark.parametrize("site", ["stackoverflow", "goodbooks"])
def test_a_real_vocabulary(db, shared_data, site):
    if site == "goodbooks":
        rows = [(tag.rstrip("\N{LEFT-TO-RIGHT MARK}"), None, 0) for _, tag in read(shared_data / "goodbooks_tags.tsv")]
    else:
        rows = [(tag, None, int(uses)) for tag, uses in read(shared_data / "stackoverflow_tags.tsv")]
        rows += [(*pair, 0) for pair in read(shared_data / "stackoverflow_synonyms.tsv")]
    _, skipped = load(db, "t", rows)
    found = assert_honoured(db, "t", rows, skipped)
    if site == "stackoverflow":
        uses = {tag: uses for tag, target, uses in rows if not target}
        assert set(skipped) == {row for row in rows if row[1] and row[0] in uses}

        # No listed spelling has a comma between its first two letters, so only the identity can serve that one.
        alike = defaultdict(list)
        for tag in uses:
            if tag.replace("-", "").isalpha() and len(tag) > 2 and tag[1] != "-":
                alike[tag.replace("-", "")].append(tag)
        most_used = {f"{identity[0]},{identity[1:]}": max(tags, key=uses.get) for identity, tags in alike.items()
                     if len({uses[tag] for tag in tags}) > 1 and f"{identity[0]}-{identity[1:]}" not in found}
        assert len(most_used) > 40
        assert tags_named(db, "t", most_used) == {typed: found[tag] for typed, tag in most_used.items()}
    else:
        assert len(skipped) < len(rows) / 100
    assert db.call("verify") == []
