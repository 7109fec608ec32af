"""Imports that need a client or a second session: real data, progress and cancelling."""

import random
import re
from collections import Counter

import psycopg
import pytest

from backend import MEGABYTE, cap_memory

LONG_IMPORT = """
    CREATE VIEW many_rows AS
    SELECT 't' AS tenant, 'post:' || n / 3 AS item, 'tag' || n % 1000 AS tag FROM generate_series(1, 1200000) n"""


def test_a_long_import_reports_progress_and_can_be_cancelled(db):
    db.call("add_tags", "t", "post:1", ["kept"])
    db.execute(LONG_IMPORT)
    notices = []

    def cancel(notice):
        notices.append(notice.message_primary)
        db.cancel()

    db.add_notice_handler(cancel)
    with pytest.raises(psycopg.errors.QueryCanceled, match="user request"):
        db.call("import", "many_rows")
    assert re.search(r"\d{4,}", notices[0])

    assert db.call("search", "t", "*", columns="item") == [("post:1",)]
    assert db.call("list_tags", "t", columns="tag, items") == [("kept", 1)]
    assert db.call("add_tags", "t", "post:2", ["TAG1"], columns="name, outcome") == [("TAG1", "added")]
    assert db.call("verify") == []


@pytest.mark.parametrize("with_trigger", [False, True])
def test_every_index_is_whole_after_importing_new_tenants(db, with_trigger):
    db.execute("""
        CREATE EXTENSION amcheck;
        CREATE INDEX ON tagging_internal.items (scope);
        CREATE VIEW incoming AS
        SELECT 't' || n % 3 AS tenant, repeat('é', n % 7) || md5(n::text) AS item,
               CASE WHEN n % 10 > 0 THEN 'x' ELSE repeat('x', 60) END AS tag
        FROM generate_series(1, 3000) n""")
    if with_trigger:
        db.execute("""
            CREATE FUNCTION find() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$ BEGIN
                ASSERT EXISTS (SELECT FROM tagging_internal.items WHERE tenant_id = NEW.tenant_id AND key = NEW.key);
                RETURN NULL;
            END $$;
            CREATE TRIGGER find AFTER INSERT ON tagging_internal.items FOR EACH ROW EXECUTE FUNCTION find()""")
    db.call("add_tags", "t1", "kept", ["x"])
    assert db.call("import", "incoming", skip_errors=True, columns="imported, skipped") == [(2700, 300)]

    assert db.value("""SELECT count(bt_index_check(indexrelid, heapallindexed => true)) FROM pg_index
                       WHERE indrelid = 'tagging_internal.items'::regclass""") == 3
    keys = db.column("SELECT item FROM incoming WHERE tenant = 't2' AND tag = 'x' ORDER BY item COLLATE \"C\"")
    assert [key for key, in db.call("search", "t2", "x", sort="key", max_rows=None, columns="item")] == keys
    assert db.call("add_tags", "t2", keys[0], ["x"], columns="outcome") == [("present",)]


def test_a_trigger_may_add_items_to_a_tenant_that_an_import_has_just_created(db):
    db.execute("""
        CREATE FUNCTION describe() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM tagging.add_tags('t', 'wiki:' || NEW.slug, '{wiki}');
            RETURN NULL;
        END $$;
        CREATE TRIGGER describe AFTER INSERT ON tagging_internal.tags
        FOR EACH ROW WHEN (NEW.slug <> 'wiki') EXECUTE FUNCTION describe();
        CREATE VIEW incoming AS SELECT 't' AS tenant, unnest('{post:1,wiki:x}'::text[]) AS item, 'x' AS tag""")
    db.call("import", "incoming")
    assert db.call("search", "t", "x", sort="key", columns="item") == [("post:1",), ("wiki:x",)]
    assert db.call("search", "t", "wiki", columns="item") == [("wiki:x",)]
    assert db.call("verify") == []


def test_a_trigger_on_the_outbox_finds_the_items_imported_so_far(db):
    db.execute("""
        CREATE TABLE looks (number serial, tags bigint);
        CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO public.looks (tags) SELECT count(*) FROM tagging.tags_of('t', '{post:1}');
            RETURN NULL;
        END $$;
        CREATE TRIGGER look AFTER INSERT ON tagging_internal.outbox FOR EACH ROW EXECUTE FUNCTION look();
        CREATE VIEW incoming AS SELECT 't' AS tenant, 'post:' || n AS item, 'x' AS tag
                                FROM generate_series(1, 5000) n""")
    db.call("import", "incoming")
    assert db.column("SELECT tags FROM looks ORDER BY number DESC LIMIT 3") == [1, 1, 1]


@pytest.mark.parametrize("table", ["items", "outbox"])
@pytest.mark.parametrize("write", ["import('incoming')", "add_tags('t', 'post:1', '{new}')"])
def test_a_trigger_may_read_a_tag_that_the_write_has_just_created(db, table, write):
    db.execute(f"""
        SELECT tagging.add_tags('t', 'post:1', '{{old}}');
        CREATE TABLE looks (tag text);
        CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO public.looks SELECT tag FROM tagging.tags_of('t', '{{post:1}}');
            RETURN NULL;
        END $$;
        CREATE TRIGGER look AFTER INSERT OR UPDATE ON tagging_internal.{table} FOR EACH ROW EXECUTE FUNCTION look();
        CREATE VIEW incoming AS SELECT 't' AS tenant, 'post:1' AS item, 'new' AS tag;
        SELECT tagging.{write}""")
    assert db.column("TABLE looks") == ["old", "new"]
    assert db.call("verify") == []


@pytest.mark.parametrize("tenant", ["t", "t" * 255])
def test_imported_events_fill_their_pages_uncompressed(db, tenant):
    db.execute(f"""CREATE VIEW incoming AS SELECT '{tenant}' AS tenant, n AS item, 'tag' || n % 50 AS tag
                   FROM generate_series(1, 5000) n""")
    db.call("import", "incoming")
    rows = db.rows("""SELECT length(tenant) + length(events), pg_column_compression(events)
                      FROM tagging_internal.outbox ORDER BY id""")[:-1]
    assert len(rows) > 5
    assert all(size > 8040 and compression is None for size, compression in rows)


def test_import_reads_with_the_callers_rights(database, db, make_role):
    owner = make_role()
    db.execute(f"""
        ALTER DATABASE {database.name} OWNER TO {owner};
        CREATE TABLE secrets AS
        SELECT 't' AS tenant, 'secret:' || n AS item, 'x' AS tag FROM generate_series(1, 2) n""")
    caller = database.connect(user=owner)
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="secrets"):
        caller.call("import", "secrets")

    db.execute(f"""
        GRANT SELECT ON secrets TO {owner};
        ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
        CREATE POLICY only_one ON secrets USING (item = 'secret:1')""")
    caller.execute("CREATE VIEW mine AS SELECT tenant, item, current_user::text AS tag FROM secrets")
    caller.call("import", "secrets")
    caller.call("import", "mine")
    assert db.call("tags_of", "t", ["secret:1", "secret:2"], columns="item, name") == [
        ("secret:1", "x"), ("secret:1", owner)]


def test_real_questions_agree_with_plain_sql(db, shared_data):
    db.execute("CREATE TABLE raw (line serial, question text, tag text, created_at timestamptz)")
    with db.cursor().copy("COPY raw (question, tag, created_at) FROM STDIN (HEADER)") as copy:
        copy.write((shared_data / "datascience_question_tags.tsv").read_bytes())
    db.execute("""
        CREATE VIEW incoming AS
        SELECT 'ds' AS tenant, 'question:' || question AS item, tag, created_at AS added_at, line FROM raw;
        CREATE TABLE questions AS
        SELECT item, array_agg(tag ORDER BY line) AS tags, min(added_at) AS asked, min(line) AS line
        FROM incoming GROUP BY item""")
    assert db.call("import", "incoming", columns="imported, skipped") == db.rows("SELECT count(*), 0 FROM raw")

    usage = db.rows("SELECT tag, count(DISTINCT question) FROM raw GROUP BY tag ORDER BY 2 DESC, 1")
    assert sorted(db.call("list_tags", "ds", columns="name, items")) == sorted(usage)

    chooser = random.Random(1)
    for _ in range(25):
        names = chooser.sample([name for name, _ in usage[:chooser.choice([12, 60])]], 6)
        all_of, any_of, none_of = names[:chooser.randint(0, 2)], names[2:5], names[5:]
        query = db.value("SELECT tagging.query(%s, %s, %s)", [all_of, any_of, none_of])
        items, tags = db.rows("""
            SELECT coalesce(json_agg(item ORDER BY asked DESC, line DESC), '[]'),
                   coalesce(json_agg(tags ORDER BY asked DESC, line DESC), '[]')
            FROM questions WHERE tags @> %s AND tags && %s AND NOT tags && %s""", [all_of, any_of, none_of])[0]
        assert db.call("search", "ds", query, max_rows=None, columns="coalesce(json_agg(item), '[]')") == [(items,)]
        assert db.call("count_items", "ds", query) == [(len(items),)]
        assert db.call("tags_of", "ds", items[:20], columns="name") == [(tag,) for each in tags[:20] for tag in each]
        assert dict(db.call("facets", "ds", query, max_rows=None, columns="name, items")) == Counter(
            tag for each in tags for tag in each if tag not in all_of + any_of)
    assert db.call("verify") == []


def test_rows_that_outgrow_memory_arrive_as_plain_sql_orders_them(db):
    db.execute("""
        SELECT setseed(0.5), tagging.configure(NULL, trust_after => 1000), tagging.add_tags('t1', 'kept', '{}');
        CREATE TABLE incoming AS
        SELECT n, 't' || n % 8 / 7 AS tenant, repeat('post:', item % 4 * 20) || item AS item,
               'tag' || floor(random() * 40) AS tag, 'ann' AS added_by,
               timestamptz '1999-12-01' + floor(random() * 60) * interval '1 day' AS added_at
        FROM (SELECT n, floor(random() * 20000)::integer AS item FROM generate_series(1, 50000) n) r;
        SET maintenance_work_mem = '1MB';
        SET temp_file_limit = 0""")
    with pytest.raises(psycopg.errors.ConfigurationLimitExceeded):
        db.call("import", "incoming")
    db.execute("RESET temp_file_limit")
    db.call("import", "incoming", skip_errors=True)
    assert db.rows("SELECT tenant, item, tag, added_at FROM tagging.taggings WHERE item <> 'kept'") == db.rows("""
        SELECT tenant, item, tag, added_at
        FROM (SELECT DISTINCT ON (tenant, item, tag) * FROM incoming ORDER BY tenant, item, tag, added_at, n) firsts
        WINDOW of_item AS (PARTITION BY tenant, item ORDER BY added_at, n)
        ORDER BY tenant, first_value(added_at) OVER of_item, first_value(n) OVER of_item, added_at, n""")
    assert db.call("verify") == []


def test_memory_does_not_follow_the_number_of_rows(cluster, db):
    db.execute("""SET maintenance_work_mem = '1MB';
                  CREATE TABLE incoming AS SELECT 't' AS tenant, repeat('x', 200) || n AS item, 'tag' || n % 100 AS tag
                  FROM generate_series(1, 80000) n""")
    db.call("add_tags", "other", "post:1", ["a"])
    cap_memory(cluster, db, 12 * MEGABYTE)
    assert db.call("import", "incoming", skip_errors=True, columns="imported") == [(80000,)]
