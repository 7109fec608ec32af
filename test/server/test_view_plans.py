"""The large views under every kind of plan, against plain copies of their rows."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from database import Database
from traffic import wait_until

VIEWS = ["taggings", "item_tags", "items", "tags"]
PLANNERS = [
    "",
    "enable_hashjoin = off; enable_mergejoin = off; enable_sort = off; enable_material = off",
    "enable_nestloop = off",
    "parallel_setup_cost = 0; parallel_tuple_cost = 0; min_parallel_table_scan_size = 0",
]


@pytest.fixture(scope="module")
def source(cluster):
    """Tenants with merges, hidden tags, suggestions, deleted items, ties in time and changes still in the log."""
    database = Database(cluster)
    db = database.connect()
    db.execute("""
        SELECT setseed(0.5);
        CREATE TABLE given AS
        SELECT CASE WHEN n % 9 = 0 THEN 'b' WHEN n % 100 = 1 THEN 'c' ELSE 'a' END AS tenant,
               CASE WHEN n % 5 = 0 THEN 'doc:' ELSE 'post:' END || n AS item,
               CASE WHEN n % 31 > 0 THEN 'Tag ' || floor(exp(random() * ln(1500))) END AS tag,
               CASE WHEN n % 4 > 0 THEN 's' || n % 4 ELSE '' END AS scope, 'u' || floor(random() * 60) AS added_by,
               timestamptz '2024-01-01' + floor(random() * 2000) * interval '1 hour' AS added_at
        FROM generate_series(1, 3000) n, generate_series(1, CASE WHEN n = 2 THEN 40 ELSE 1 + n % 4 END);
        SELECT tagging.import('given', events => false);
        SELECT tagging.add_tags('a', 'post:' || n, '{Tag 2,guess}', source => 'ml_model', confidences => '{0.5,0.6}',
                                scope => CASE WHEN n % 4 > 0 THEN 's' || n % 4 ELSE '' END)
        FROM generate_series(3, 3100, 97) n;
        SELECT tagging.reject_suggestions('a', 'post:3', '{guess}');
        SELECT tagging.add_tags('a', 'both:' || n, '{Tag 3}', 's1', actor => 'u1'),
               tagging.add_tags('a', 'both:' || n, '{Tag 4}', 's1', actor => 'u' || n)
        FROM generate_series(1, 2) n;
        SELECT tagging.add_tags('a', 'Both:1', '{Tag 20}', 's1'), tagging.add_tags('a', 'both:2 ', '{Tag 20}', 's1');
        SELECT tagging.merge_tags('a', 'tag 4', 'tag 3'),
               tagging.hide_tag('a', 'tag 5'), tagging.rename_tag('a', 'tag 6', 'Six!'),
               tagging.upsert_tag('a', 'Tag.7', slug => 'dotted'), tagging.upsert_tag('a', 'A-'),
               tagging.delete_tag('a', 'tag 8'), tagging.delete_item('a', 'post:7'),
               tagging.add_implication('a', 'tag 11', 'tag 12');
        SELECT tagging.add_tags('b', 'bare', '{Tag 1}', scope => '', restricted => true);
        CREATE TABLE mine AS SELECT n AS id, ('post:' || n)::varchar AS item, 'tag-' || n AS tag,
                                    date '2024-01-01' + n AS day, (ARRAY['a', 'b', 'nosuch'])[n % 3 + 1] AS tenant
        FROM generate_series(1, 12) n UNION ALL SELECT NULL, NULL, NULL, NULL, NULL;
        CREATE EXTENSION citext;
        CREATE SCHEMA plain""")
    for view in VIEWS:
        db.execute(f"CREATE TABLE plain.{view} AS TABLE tagging.{view}; CREATE INDEX ON plain.{view} (tenant)")
    db.execute("""CREATE INDEX ON plain.taggings (item); CREATE INDEX ON plain.item_tags (item);
                  CREATE INDEX ON plain.items (item); ANALYZE""")
    yield database
    database.drop()


def reader(database, schema, planner="", **options):
    db = database.connect(settings={"jit": "off"}, **options)
    db.execute(f"SET search_path = {schema}, public; " + "".join(f"SET {one};" for one in planner.split(";") if one))
    return db


def plan_of(db, query, options=""):
    return db.value(f"EXPLAIN (FORMAT json{options}) {query}")[0]["Plan"]


def test_whole_views_match_what_was_given(source):
    db = source.connect()
    assert set(db.rows("SELECT item, tag, added_by FROM tagging.taggings WHERE tenant = 'c'")) == set(db.rows(
        """SELECT item, lower(replace(tag, ' ', '-')), CASE WHEN tag IS NOT NULL THEN added_by END
           FROM given WHERE tenant = 'c'"""))
    active = "FROM plain.taggings WHERE state IN ('active', 'hidden') GROUP BY 1, 2"
    assert set(db.rows("SELECT tenant, tag, items FROM plain.tags WHERE items > 0")) == set(
        db.rows(f"SELECT tenant, tag, count(DISTINCT item) {active}"))
    assert sorted(db.rows("SELECT tenant, item, tag FROM plain.item_tags")) == sorted(
        db.rows("SELECT DISTINCT tenant, item, tag FROM plain.taggings WHERE state = 'active'"))


def conditions_for(view):
    time = "added_at" if view in ("taggings", "item_tags") else "created_at"
    shared = ["tenant = 'a'", "tenant = 'a'", "tenant IN ('b', 'c', 'nosuch')", f"{time} >= '2024-02-01'",
              f"{time} < date '2024-01-03'", f"timestamp '2024-03-20' < {time}", f"{time} = '2024-01-02 05:00'",
              f"{time} BETWEEN '2024-01-10' AND '2024-01-11'", f"{time} < date '5000000-01-01'", f"{time} IS NOT NULL",
              f"{time} > '-infinity'", f"{time} > (SELECT NULL::date)"]
    of_items = ["item = 'post:2'", "item IN ('post:3', 'doc:10', 'bare', 'post:7')", "scope = 's1'", "scope IS NULL",
                "scope IN ('s2', '', '*')"]
    of_tags = ["tag = 'tag-2'", "tag IN ('tag-3', 'tag-4', 'tag-5', 'tag-8', 'guess')", "name = 'Tag 1'", "tag IS NULL",
               "name IN ('Six!', 'Tag 6', 'Tag.7', 'Tag 7', 'A-', 'tag 2', 'Tag 4', '', '!')"]
    return shared + {
        "taggings": of_items + of_tags + ["added_by = 'u7'", "added_by IN ('u1', 'u2')", "added_by IS NULL",
                                          "state = 'suggested'", "state = 'rejected'", "source = 'ml_model'",
                                          "added_at IS NULL"],
        "item_tags": of_items + of_tags,
        "items": of_items + ["item_type = 'doc'", "item_type IS NULL", "item_id = 'bare'",
                             "item_type IN ('doc', 'post') AND item_id IN ('2', '5')"],
        "tags": of_tags + ["tag_id = 3", "tag_id BETWEEN -5 AND 40", "tag_id > 9999999999", "state = 'hidden'"],
    }[view], time


@pytest.mark.parametrize("view", VIEWS)
def test_filters_and_orders_change_no_row(source, view):
    chance, (conditions, time) = random.Random(view), conditions_for(view)
    plain, ours = reader(source, "plain"), [reader(source, "tagging", planner) for planner in PLANNERS]
    for chosen in [[one] for one in conditions] + [chance.sample(conditions, chance.randint(2, 3)) for _ in range(40)]:
        rows = f"FROM {view} v WHERE {' AND '.join(chosen)}"
        digest = f"SELECT count(*), sum(hashtext(v::text)) {rows}"
        assert chance.choice(ours).rows(digest) == plain.rows(digest), digest
        order = chance.choice(["", "DESC", "NULLS FIRST", "DESC NULLS LAST"])
        ordered = f"""SELECT md5(string_agg(coalesce(at::text, '-'), ',')), sum(hash)
                      FROM (SELECT {time} AS at, hashtext(v::text) AS hash {rows} ORDER BY 1 {order} OFFSET 0) sorted"""
        assert ours[1].rows(ordered) == plain.rows(ordered), ordered


NARROW = {
    "taggings": ["tenant", "item", "tag, state", "item, name, scope, restricted", "item, tag, added_at"],
    "item_tags": ["tenant", "item", "tag", "item, name, scope", "item, tag, added_at"],
    "items": ["tenant", "item, item_type, item_id, scope, restricted"],
    "tags": ["tenant", "tag_id, tag, name, state, archived, listed, items"],
}


@pytest.mark.parametrize("view", VIEWS)
def test_few_columns_give_the_same_rows(source, view):
    """These come from the index, and not from the rows of items and tags."""
    chance = random.Random(view)
    plain, ours = reader(source, "plain"), [reader(source, "tagging", planner) for planner in PLANNERS[:2]]
    many_tags = ["tag = ANY (ARRAY(SELECT tag FROM mine))"] if view != "items" else []
    for condition in ["true", *conditions_for(view)[0], *many_tags]:
        for columns in NARROW[view]:
            digest = f"SELECT count(*), sum(hashtext(ROW({columns})::text)) FROM {view} WHERE {condition}"
            assert chance.choice(ours).rows(digest) == plain.rows(digest), digest


JOINS = [
    "SELECT id, t.* FROM mine JOIN taggings t ON t.item = 'post:' || id AND t.tenant = 'a'",
    "SELECT id, t.* FROM mine LEFT JOIN item_tags t USING (tenant, item)",
    "SELECT id, t.* FROM mine JOIN tags t USING (tenant, tag)",
    "SELECT id, i.* FROM mine JOIN items i ON item_type = 'post' AND item_id = id::text",
    "SELECT id, t.item FROM mine m JOIN taggings t ON t.tag = m.tag AND added_at >= day AND added_at < day + 1",
    "SELECT id FROM mine m WHERE NOT EXISTS (SELECT FROM item_tags t WHERE t.item = m.item AND t.tag = 'tag-1')",
    "SELECT id, (SELECT max(added_at) FROM taggings t WHERE t.tenant = m.tenant AND t.tag = m.tag) FROM mine m",
    """SELECT * FROM mine m, LATERAL (SELECT added_at, m.id AS own FROM item_tags t WHERE t.tenant = m.tenant
                                      ORDER BY added_at LIMIT 3) first""",
    """SELECT id, tag FROM (SELECT id, item FROM mine) m JOIN (SELECT item, tag FROM taggings UNION ALL
                                                              SELECT item, tag FROM item_tags) t USING (item)""",
    # Each scan has new values for some conditions, and keeps those of the others.
    """SELECT id, (SELECT count(*) FROM item_tags t WHERE t.tag IN ('tag-1', 'tag-2', 'tag-3') AND t.tag = m.tag
                   AND t.tenant IN ('a', 'b') AND t.tenant = m.tenant AND scope IN ('s1', 's2')) FROM mine m""",
    "SELECT id, (SELECT count(*) FROM tags t WHERE t.tenant = 'a' AND tag_id > 2 AND tag_id <= id) FROM mine",
    # A scan may use another's condition on tags only where the join would drop the rows anyway.
    *(f"SELECT a.item, a.tag, b.item, b.tag FROM {join}" for join in [
        "taggings a JOIN taggings b USING (tenant, item) WHERE a.tag = 'tag-2' AND b.tag IN ('tag-3', 'guess')",
        "taggings a JOIN item_tags b USING (tenant, item) WHERE tenant = 'a' AND a.tag = 'guess'",
        "taggings a JOIN taggings b USING (item) WHERE a.tenant = 'a' AND b.tenant = 'b' AND b.tag = 'tag-1'",
        *(f"""taggings a JOIN taggings b ON a.tenant = b.tenant AND a.item::{kind} = b.item::{kind}
              WHERE a.tag = 'tag-20' AND b.tag = 'tag-3'""" for kind in ("bpchar", "citext")),
        "taggings a JOIN taggings b USING (tenant) WHERE a.tag = 'six!' AND b.tag = 'guess'",
        *(f"""item_tags a {kind} JOIN item_tags b ON (a.tenant, a.item, b.tag) = (b.tenant, b.item, 'tag-2')
              WHERE a.tag = 'tag-9' AND a.tenant = 'a'""" for kind in ("LEFT", "FULL")),
        """(SELECT * FROM taggings WHERE tag = 'tag-9') a FULL JOIN (SELECT * FROM taggings WHERE tag = 'tag-2') b
           USING (tenant, item)""",
        """taggings a LEFT JOIN taggings b ON b.tenant = 'a' AND b.item = 'post:2' AND b.tag = 'guess'
           WHERE a.tenant = 'a' AND a.item = 'post:2'"""]),
    *(f"""SELECT item FROM items i WHERE {test} (
              SELECT FROM taggings t WHERE (t.tenant, t.item) = (i.tenant, i.item) AND tag = 'tag-3')"""
      for test in ("EXISTS", "NOT EXISTS")),
]


def test_joins_change_no_row(source):
    plain, ours = reader(source, "plain"), [reader(source, "tagging", planner) for planner in PLANNERS]
    for join in JOINS:
        digest = f"SELECT count(*), sum(hashtext(j::text)) FROM ({join}) j"
        expected = plain.rows(digest)
        for db in ours:
            assert db.rows(digest) == expected, join


def test_a_parallel_scan_gives_each_row_once(source):
    db, plain = reader(source, "tagging", PLANNERS[-1]), reader(source, "plain")
    for view in VIEWS:
        query = f"SELECT tenant, count(*), sum(hashtext(v::text)) FROM {view} v GROUP BY 1 ORDER BY 1"
        assert '"Parallel Aware": true' in json.dumps(plan_of(db, query))
        assert db.rows(query) == plain.rows(query)


def test_workers_see_the_transactions_own_writes(source):
    db = reader(source, "tagging", PLANNERS[-1] + "; parallel_leader_participation = off")
    with db.transaction(force_rollback=True):
        db.execute("SELECT add_tags('c', 'new:' || n, ARRAY['new', 'new ' || n], '') FROM generate_series(1, 100) n")
        assert db.value("SELECT count(*) FROM taggings WHERE item LIKE 'new:%%'") == 200
        assert db.value("SELECT count(*) FROM tags WHERE tag LIKE 'new%%'") == 101


def test_generic_plans_take_new_values(source):
    query = """SELECT count(*), sum(hashtext(b::text)) FROM item_tags a JOIN taggings b USING (tenant, item)
               WHERE tenant = ANY ($1) AND a.tag = $2 AND b.added_at >= $3"""
    sessions = [reader(source, schema, "plan_cache_mode = force_generic_plan") for schema in ("plain", "tagging")]
    for db in sessions:
        db.execute(f"PREPARE q (text[], text, date) AS {query}")
    for values in ["'{a}', 'tag-3', '2024-02-01'", "'{b,c,NULL}', 'tag-1', '-infinity'", "'{a}', NULL, '2024-01-01'",
                   "NULL, 'tag-1', '2024-01-01'", "'{a}', 'tag-9', NULL", "'{a}', 'tag-9', '2024-01-01'"]:
        assert sessions[1].rows(f"EXECUTE q({values})") == sessions[0].rows(f"EXECUTE q({values})"), values


def test_the_scan_tests_an_array_that_the_executor_would_search_for_each_row(source):
    plain, db = reader(source, "plain"), reader(source, "tagging")
    for rows in ["taggings v WHERE item = ANY (ARRAY(SELECT item FROM mine)) AND scope = ANY (ARRAY(SELECT 's1'))",
                 "taggings v WHERE source = ANY ((SELECT '{ml_model,NULL}')::text[])",
                 "items v WHERE item_id = ANY (ARRAY(SELECT id::text FROM mine))",
                 "tags v WHERE state = ANY ((SELECT '{hidden}')::text[]) AND tenant = ANY (ARRAY(SELECT 'a'))"]:
        assert "Filter" not in plan_of(db, f"SELECT FROM {rows}")
        query = f"SELECT v::text FROM {rows} ORDER BY 1"
        assert db.rows(query) == plain.rows(query) != []


def test_an_update_that_waited_rechecks_its_joined_row(source):
    holder, db = source.connect(), reader(source, "tagging")
    holder.execute("CREATE TABLE moving AS SELECT n, 'both:1' AS item, '' AS tag FROM generate_series(1, 2) n")
    with ThreadPoolExecutor() as pool:
        with holder.transaction():
            holder.execute("UPDATE moving SET item = CASE n WHEN 1 THEN item ELSE 'other' END")
            updated = pool.submit(db.rows, """UPDATE moving m SET tag = t.tag FROM item_tags t
                                              WHERE t.tenant = 'a' AND t.item = ANY (ARRAY[m.item])
                                              RETURNING n, m.tag""")
            wait_until(lambda: updated.done() or holder.blockers_of(db))
        assert updated.result() == [(1, "tag-3")]


def test_explain_names_only_the_conditions_that_find_rows(source):
    db = reader(source, "tagging")
    for query, found_by in [("taggings WHERE state = 'suggested'", "state"), ("taggings WHERE state = 'active'", None),
                            ("items WHERE item_id = '2'", None),
                            ("items WHERE item_id = '2' AND item_type = 'post'", "item_id, item_type")]:
        assert plan_of(db, f"SELECT FROM {query}").get("Found By") == found_by, query


def test_estimates_are_near_the_truth(source):
    db = reader(source, "tagging")
    for query in ["taggings", "taggings WHERE tenant = 'c'", "items WHERE tenant = 'a'", "tags WHERE tenant = 'b'",
                  "item_tags WHERE tenant = 'a' AND tag = 'tag-1'", "taggings WHERE tenant = 'a' AND name = 'Tag 20'",
                  "taggings WHERE added_by = 'u7'", "taggings WHERE tenant = 'a' AND added_at < '2024-01-03'",
                  "taggings WHERE tenant = 'a' AND added_at > '2024-01-20'", "taggings WHERE tag IS NULL",
                  "item_tags a JOIN item_tags b USING (tenant, item) WHERE tenant = 'a'",
                  "item_tags a JOIN item_tags b USING (tenant, item) WHERE tenant = 'a' AND a.tag = 'tag-1'"]:
        plan = plan_of(db, f"SELECT FROM {query}", ", ANALYZE")
        assert 1 / 3 < plan["Plan Rows"] / plan["Actual Rows"] < 3, query


def items_read(db, query):
    """The rows of items that a query reads once it is planned."""
    read = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
              WHERE relid = 'tagging_internal.items'::regclass"""
    with db.transaction():
        db.execute(f"PREPARE q AS {query}; EXPLAIN EXECUTE q")
        before = db.value(read)
        assert db.rows("EXECUTE q")
        db.execute("DEALLOCATE q")
        return db.value(read) - before


def test_few_columns_read_few_items(source):
    db = reader(source, "tagging")
    for query in ["tenant, item FROM item_tags", "item, tag FROM taggings", "item, scope FROM items",
                  "item FROM taggings WHERE tag IS NULL", "* FROM item_tags WHERE tenant = 'a' AND tag = 'tag-9'"]:
        assert items_read(db, f"SELECT {query}") < db.value(f"SELECT count(DISTINCT item) FROM (SELECT {query}) q") / 3


def test_a_small_answer_reads_few_items(source):
    db = reader(source, "tagging")
    for query in ["taggings LIMIT 5", "taggings ORDER BY added_at DESC LIMIT 10", "items ORDER BY created_at LIMIT 10",
                  "taggings WHERE tenant = 'a' AND added_at BETWEEN '2024-01-10' AND '2024-01-11'",
                  "taggings WHERE tenant = 'a' AND added_by = 'u7'", "taggings WHERE name = 'Tag 20'",
                  "taggings WHERE tenant = 'a' AND item IN (SELECT item FROM mine)",
                  "mine JOIN items USING (tenant, item)"]:
        assert 0 < items_read(db, f"SELECT * FROM {query}") < 250, query


def test_a_cursor_keeps_its_snapshot_among_writes(source):
    db = reader(source, "tagging")
    expected = Counter(db.rows("TABLE plain.taggings"))
    with db.transaction(force_rollback=True):
        db.execute("DECLARE rows CURSOR FOR TABLE taggings")
        found = db.rows("FETCH 30 FROM rows")
        db.execute("""SELECT rename_tag('a', 'tag 1', 'One'), merge_tags('a', 'tag 9', 'tag 10'),
                             delete_item('a', 'post:2999'), add_tags('b', 'new', '{x}', '')""")
        assert db.value("SELECT count(*) FROM taggings WHERE name = 'One'") > 0
        assert Counter(found + db.rows("FETCH ALL FROM rows")) == expected


def test_a_plan_is_not_handed_to_another_role(source, make_role):
    db, role = reader(source, "tagging"), make_role()
    with db.transaction(force_rollback=True):
        db.call("grant_access", role, "inspect", ["c"])
        db.execute("PREPARE q AS TABLE items")
        assert plan_of(db, "EXECUTE q")["Plan Rows"] > 2000
        db.execute(f"SET ROLE {role}")
        assert plan_of(db, "EXECUTE q")["Plan Rows"] == len(db.rows("EXECUTE q")) < 40
        assert plan_of(db, "SELECT FROM items WHERE tenant = 'a'")["Total Cost"] == plan_of(
            db, "SELECT FROM items WHERE tenant = 'nosuch'")["Total Cost"]


def test_an_altered_foreign_table_is_refused(db):
    db.execute("CREATE FOREIGN TABLE tag_rows (tenant integer) SERVER tagging_views")
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState):
        db.execute("TABLE tag_rows")
