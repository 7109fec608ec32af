"""A row that an import skips leaves nothing."""

import random
import re

import psycopg
import pytest

COLUMNS = """number integer, tenant text, item text, tag text, name text, scope text, restricted text, source text,
             confidence text, state text, added_by text, added_at text, item_created_at text"""

RULES = """
    SELECT tagging.configure(NULL, max_tags_per_item => 3, max_tag_length => 6, rate_limit => 1000,
                             rate_period_seconds => 86400);
    SELECT tagging.configure('wary', trust_after => 2), tagging.configure('managed', managed => true);
    SELECT tagging.upsert_tag(tenant, 'old'), tagging.add_tags(tenant, 'post:0', '{old}', actor => 'ann')
    FROM unnest('{wary,managed,ruled}'::text[]) tenant;
    SELECT tagging.block_tags('ruled', '{b}', true), tagging.set_allowlist('ruled', 'page', '{old,a1}')"""

# A rollback leaves numbers unused, so only their order is compared.
RANK = "tenant_id, rank() OVER (PARTITION BY tenant_id ORDER BY"
STATE = [
    "SELECT id, name, uses_scopes FROM tagging_internal.tenants",
    f"SELECT {RANK} id), slug, name, state, created_by FROM tagging_internal.tags",
    f"SELECT {RANK} tag_id, pin), identity, pin, spelling FROM tagging_internal.names",
    f"SELECT {RANK} number), key FROM tagging_internal.items",
    "SELECT * FROM tagging.taggings WHERE item <> 'post:0'",
    "SELECT tenant, tag, state, added_by FROM tagging.taggings WHERE item = 'post:0'",
    "SELECT tenant_id, actor, sum(taggings) FROM tagging_internal.tallies GROUP BY 1, 2",
    "SELECT array_agg(ARRAY[tenant, kind, item, tag, actor] ORDER BY seq) FROM tagging.read_events(max_rows => 1000)"]


def random_row(chooser, number):
    def mostly(usual, *others):
        return usual if chooser.random() < 0.93 else chooser.choice(others)

    def time():
        return f"{chooser.choice([2020, 2999])}-01-{chooser.randint(1, 9):02}"

    tag = chooser.choice(["a", "A ", "b", "cd", "c-d", "longer-", "l-ong-", "long"]) + str(chooser.randrange(3))
    source, confidence = mostly(("user", None), ("ml_model", "0.5"), ("admin", None), ("robot", None))
    return (number, mostly(chooser.choice(["wary", "wary", "managed", "ruled", "new"]), f"rare{number}"),
            f"{mostly('post', 'page')}:{chooser.randrange(5)}", mostly(tag, None, "old", "\a"),
            mostly(None, f"Name {number}", "bad", "\a"), mostly(None, "team", "*"), mostly(None, "yes", "perhaps"),
            source, confidence, mostly(None, "hidden", "pending", "active"),
            chooser.choice(["ann", "bob", "cy", None]), mostly(time(), "never"), mostly(None, time()))


@pytest.fixture
def state_after(db):
    def run(statement):
        with db.transaction(force_rollback=True):
            db.execute("SELECT setval('tagging_internal.tenant_ids', 100)")
            result = db.rows(statement)[0]
            return result, [sorted(db.rows(query), key=str) for query in STATE]
    return run


def test_skipping_rows_equals_importing_the_others(db, state_after):
    db.execute(f"{RULES}; CREATE TABLE incoming ({COLUMNS})")
    refusals = set()
    for seed in range(60):
        chooser = random.Random(seed)
        db.execute("TRUNCATE incoming")
        db.cursor().executemany(f"INSERT INTO incoming VALUES ({', '.join(['%s'] * 13)})",
                                [random_row(chooser, number) for number in range(1, chooser.choice([5, 100]))])
        (imported, report), state = state_after(
            "SELECT imported, report FROM tagging.import('incoming', skip_errors => true)")
        refusals |= {re.sub('".*"', "_", row["error"]) for row in report["skipped"]}

        db.execute("DELETE FROM incoming WHERE number = ANY (%s)", [[row["row"] for row in report["skipped"]]])
        assert state_after("SELECT imported, report - 'skipped' - 'needs' FROM tagging.import('incoming')") == (
            (imported, {key: value for key, value in report.items() if key not in ("skipped", "needs")}), state), seed
    assert refusals >= {"too many tags on item _", "tag _ is too long", "tag _ is blocked", "unknown source _",
                        "tag _ is not in the vocabulary", "tag _ is not hidden in this tenant"}


def test_a_skipped_row_makes_no_tenant_and_no_use_of_scopes(db):
    db.call("add_tags", "t", "post:1", ["a"])
    db.execute("""CREATE VIEW incoming (tenant, item, tag, scope) AS
                  VALUES ('t', 'post:1', 'b', 'team'), ('u', 'post:1', repeat('x', 51), 'team')""")
    assert db.call("import", "incoming", skip_errors=True, columns="imported, skipped") == [(0, 2)]
    assert db.rows("SELECT tenant, tag FROM tagging.tags") == [("t", "a")]
    assert db.column("SELECT tenant FROM tagging.tenants") == ["t"]
    assert db.call("add_tags", "t", "post:2", ["a"], columns="outcome") == [("added",)]


def test_a_row_that_is_refused_after_its_tag_was_made_fails_the_import(db):
    db.execute("""
        CREATE FUNCTION get_in() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM tagging.move_item('t', 'post:1', 'other');
            RETURN NULL;
        END $$;
        SELECT tagging.add_tags('t', 'post:1', '{a}', scope => 'team');
        CREATE TRIGGER get_in AFTER INSERT ON tagging_internal.tags FOR EACH ROW EXECUTE FUNCTION get_in();
        CREATE VIEW incoming AS SELECT 't' AS tenant, 'post:1' AS item, 'b' AS tag, 'team' AS scope""")
    with pytest.raises(psycopg.errors.SerializationFailure, match="row 1"):
        db.call("import", "incoming", skip_errors=True)


def test_ignored_columns_and_needed_limits_are_named_in_notices(db):
    notices = []
    db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    db.execute("CREATE VIEW incoming AS SELECT 't' AS tenant, 1 AS item, repeat('x', 60) AS tag, 1 AS id, 2 AS rank")
    db.call("import", "incoming", skip_errors=True)
    assert notices == ['import: ignoring columns "id", "rank"',
                       "import: rows were skipped because the data needs max_tag_length => 60"]
