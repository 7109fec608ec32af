"""The analysts' views: their filters, their rights, and the way back through import."""

import psycopg
import pytest

VIEWS = ["tenants", "tags", "synonyms", "items", "taggings", "item_tags", "merges", "implications"]


@pytest.fixture
def varied(db):
    db.execute("""
        CREATE VIEW undated AS SELECT 'bulk' AS tenant, 'i' || 30 - n % 30 AS item, 'tag ' || n * 7 % 11 AS tag
        FROM generate_series(1, 100) n;
        SELECT tagging.import('undated');
        SELECT tagging.add_tags('t', 'post:2', '{Zebra,Jsonnet,old,"^_^"}', actor => 'ann');
        SELECT tagging.upsert_tag('t', 'Json.NET', slug => 'json-dotnet');
        SELECT tagging.add_tags('t', 'post:1', '{json.net,old,new}', scope => 'team', restricted => true);
        SELECT tagging.add_tags('t', 'post:2', '{ze_bra,new}', actor => 'bob', source => 'admin');
        SELECT tagging.add_tags('t', 'bare', '{}', scope => '');
        SELECT tagging.add_tags('t', 'post:2', '{cat,dog,fox}', source => 'ml_model', confidences => '{0.95,0.5,0.99}');
        SELECT tagging.remove_tags('t', 'post:2', '{fox}', actor => 'ann');
        SELECT tagging.add_implication('t', 'cat', 'old');
        SELECT tagging.merge_tags('t', 'old', 'new'), tagging.rename_tag('t', 'zebra', 'Plains Zebra')""")
    return db


def test_taggings_import_back_unchanged(varied, make_database):
    copy, rows = make_database().connect(), varied.rows("TABLE tagging.taggings")
    assert {row[8] for row in rows} == {None, "active", "suggested", "rejected"}
    assert {row[-1] for row in rows} == {None, "ze_bra"}
    copy.execute("CREATE TABLE saved (LIKE tagging.taggings)")
    copy.cursor().executemany(f"INSERT INTO saved VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)
    assert copy.call("import", "saved", columns="imported, skipped") == [(len(rows), 0)]
    assert copy.rows("TABLE tagging.taggings") == rows
    assert copy.call("get_tag", "t", "JSON.NET", scopes=["*"]) == []
    assert copy.call("count_items", "t", "JSON.NET", scopes=["*"], permit="tagging.permit_all") == [(1,)]

    varied.call("import", "tagging.taggings")
    assert varied.rows("TABLE tagging.taggings") == rows


CONDITIONS = [
    "tag = 'new'", "'new' = tag", "tag = 'old'", "tag IN ('dog', 'fox', NULL, 'dog')", "tag <> 'new'", "tag IS NULL",
    "tag = 'new' OR item = 'bare'", "item = 'post:2' AND tag = 'new'", "item = ANY ('{bare,post:1,bare}')",
    "tag = ALL ('{}')", "tag = item", "tag = (SELECT NULL::text)", "tag = (SELECT 'cat')", "NOT tag = 'new'",
    "tag = ANY (ARRAY(SELECT 'cat'))", "tag = 'NEW' COLLATE caseless", "tag = ANY (ARRAY[name, 'cat'])",
    "tag = 'cat'::varchar", "tag = ANY ('{cat}'::varchar[])", "tenant = 't' AND name = 'Plains Zebra'"]


def test_a_filter_changes_no_row(varied):
    varied.execute("CREATE TABLE plain AS TABLE tagging.taggings")
    if has_icu := varied.value("SELECT EXISTS (SELECT FROM pg_collation WHERE collname = 'en-US-x-icu')"):
        varied.execute("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    for condition in (one for one in CONDITIONS if has_icu or "caseless" not in one):
        assert varied.rows(f"SELECT * FROM tagging.taggings WHERE {condition}") == varied.rows(
            f"SELECT * FROM plain WHERE {condition}"), condition


def test_filters_read_only_what_they_need(db):
    db.execute("""CREATE VIEW many AS SELECT CASE WHEN n <= 10 THEN 'small' ELSE 'large' END AS tenant,
                      'i' || n AS item, 't' || n % 5000 AS tag FROM generate_series(1, 20000) n;
                  SELECT tagging.import('many', events => false), tagging.add_synonym('large', 'alias', 't77');
                  ANALYZE; SET plan_cache_mode = force_generic_plan;
                  PREPARE by_tag (text) AS SELECT * FROM tagging.taggings WHERE tag = $1""")
    read = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
              WHERE relname IN ('items', 'tags', 'names')"""
    for query, size in [("SELECT * FROM tagging.taggings WHERE tenant = 'small'", 10),
                        ("SELECT * FROM tagging.taggings WHERE tenant = 'large' AND item = 'i77'", 1),
                        ("SELECT item FROM tagging.taggings WHERE tag IN ('t77', 't78')", 8),
                        ("EXECUTE by_tag('t77')", 4),
                        ("""SELECT (SELECT count(*) FROM tagging.taggings WHERE item = wanted)
                            FROM unnest('{i1,i99}'::text[]) wanted""", 2),
                        ("SELECT * FROM tagging.items WHERE item = 'i77'", 1),
                        ("SELECT * FROM tagging.tags WHERE tag = 't77'", 1),
                        ("SELECT * FROM tagging.synonyms WHERE tenant = 'large' AND tag = 't77'", 1)]:
        with db.transaction():
            before = db.value(read)
            assert len(db.rows(query)) == size
            assert 0 < db.value(read) - before < 100, query


def test_no_view_takes_writes(varied):
    views = varied.rows("""SELECT oid::regclass::text, pg_relation_is_updatable(oid, true) FROM pg_class
                           WHERE relkind = 'v' AND relnamespace::regnamespace::text LIKE 'tagging%'""")
    assert len(views) >= len(VIEWS) and [view for view, writes in views if writes] == []
    for statement in "DELETE FROM tagging.tenants", "UPDATE tagging.tenants SET tenant = tenant || 'x'":
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState):
            varied.execute(statement)


def test_a_plan_tells_nothing_of_other_tenants(database, varied, make_role):
    role = make_role()
    varied.call("grant_access", role, "inspect", ["t"])
    analyst = database.connect(role, settings={"jit": "off"})
    columns = varied.rows("""SELECT table_name, column_name FROM information_schema.columns
                             WHERE table_schema = 'tagging' AND data_type = 'text' AND table_name !~ '^stat_'""")
    queries = [f"SELECT * FROM tagging.{view} WHERE {column} {test} 'secret'"
               for view, column in columns for test in ("=", ">=")]

    def plans():
        varied.execute("ANALYZE")
        return {query: analyst.column(f"EXPLAIN (ANALYZE, TIMING off, SUMMARY off, BUFFERS off) {query}")
                for query in queries}

    before = plans()
    varied.execute("""SELECT tagging.add_tags('secret', 'secret', '{secret,other}', 'secret', actor => 'secret');
                      SELECT tagging.merge_tags('secret', 'other', 'secret')""")
    assert before and plans() == before

    def pages_read(view, tenant):
        query = f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT * FROM tagging.{view} WHERE tenant = '{tenant}'"
        analyst.execute(query)
        return [analyst.value(query)[0][stage]["Shared Hit Blocks"] for stage in ("Planning", "Plan")]

    for view in VIEWS:
        assert pages_read(view, "secret") == pages_read(view, "nosuch"), view


def test_views_show_only_inspected_tenants(database, varied, make_role):
    role = make_role()
    analyst = database.connect(role)
    for view in VIEWS:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            analyst.execute(f"SELECT FROM tagging.{view} WHERE tenant = 'nosuch'")
    varied.call("grant_access", role, "inspect", ["t"])
    for view in VIEWS:
        expected = varied.rows(f"SELECT * FROM tagging.{view} WHERE tenant = 't'")
        assert sorted(map(repr, analyst.rows(f"TABLE tagging.{view}"))) == sorted(map(repr, expected)) != []
