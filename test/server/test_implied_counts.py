"""A connection that keeps asking for implied tags changes how it counts them. Each way agrees with plain SQL."""

import math
import random

import pytest

ITEMS = 70000
RULES = [("t1", "t0"), ("t2", "t0"), ("t3", "t1"), ("t3", "t2"), ("t4", "t40"), ("t5", "top"), ("t0", "top")]
MANY_SCOPES = [f"s{number}" for number in range(1, 20)]
MATCHED = """
    CREATE TABLE matched AS
    WITH RECURSIVE reached AS (SELECT item, tag FROM taggings WHERE tag <> %s
                               UNION SELECT item, implies FROM reached JOIN rules USING (tag))
    SELECT item, tag, 's' || item %% 3 AS scope FROM reached"""


@pytest.fixture
def tenant(db):
    db.execute(f"""
        CREATE TABLE rules (tag text, implies text);
        CREATE TABLE taggings AS
            SELECT n AS item, 't' || n % 47 AS tag FROM generate_series(1, {ITEMS}) n
            UNION SELECT n, 't' || n % 11 FROM generate_series(1, {ITEMS}, 2) n;
        CREATE INDEX ON taggings (item);
        CREATE VIEW incoming AS
            SELECT 't' AS tenant, item, tag, 's' || item % 3 AS scope FROM taggings ORDER BY item""")
    db.call("import", "incoming", events=False)


def edit(db, chance):
    item, tag = chance.choice([1, 3, 65535, 65536, ITEMS + chance.randrange(9)]), f"t{chance.randrange(7)}"
    if db.execute("DELETE FROM taggings WHERE (item, tag) = (%s, %s)", [item, tag]).rowcount:
        db.call("remove_tags", "t", str(item), [tag])
    else:
        db.execute("INSERT INTO taggings VALUES (%s, %s)", [item, tag])
        db.call("add_tags", "t", str(item), [tag], scope=f"s{item % 3}")


def test_facets_and_suggestions_stay_exact_as_a_connection_learns(database, db, tenant):
    for rule in RULES:
        db.call("add_implication", "t", *rule)
        db.execute("INSERT INTO rules VALUES (%s, %s)", rule)
    reader, chance = database.connect(), random.Random(1)
    for hidden in "", "", "t3", "t3":
        if hidden:
            db.call("hide_tag", "t", hidden)
        for _ in range(40):
            edit(db, chance)
        db.execute("DROP TABLE IF EXISTS matched")
        db.execute(MATCHED, [hidden])
        for scopes in ["s0", "s1", "s2"], ["s1"], ["*"], *[MANY_SCOPES] * bool(hidden):
            expected = dict(db.rows("SELECT tag, count(*) FROM matched WHERE %s = '*' OR scope = ANY (%s) GROUP BY tag",
                                    [scopes[0], scopes]))
            for _ in range(6):
                for function, text in ("facets", "*"), ("suggest", "t"):
                    assert dict(reader.call(function, "t", text, scopes=scopes, max_rows=None,
                                            columns="tag, items")) == expected


def test_an_item_can_imply_more_tags_than_a_score_has_room_for(db, tenant):
    carried, implied = 52, 1000
    db.execute(f"""
        SELECT tagging.configure('t', max_tags_per_item => {carried});
        SELECT tagging.add_tags('t', item, ARRAY(SELECT 'hub' || n FROM generate_series(0, {carried - 1}) n),
                                scope => '')
        FROM unnest('{{one,other}}'::text[]) item;
        -- So many calls of add_implication would take long.
        INSERT INTO tagging_internal.tags (tenant_id, id, slug, name, state, archived, listed, created_at)
        SELECT id, 1000 + n, 'far' || n, 'far' || n, 0, false, false, now()
        FROM tagging_internal.tenants, generate_series(1, {carried * implied}) n;
        INSERT INTO tagging_internal.implications (tenant_id, id, tag_id, implied_id)
        SELECT tenant_id, n, id, 1000 + n
        FROM generate_series(1, {carried * implied}) n JOIN tagging_internal.tags ON slug = 'hub' || n % {carried};
        SELECT tagging.rebuild('t')""")
    assert db.call("similar_items", "t", "one", scopes=["*"], columns="item, score") == [
        ("other", pytest.approx(carried * (implied + 1) * math.log(1 + (ITEMS + 2) / 2)))]
