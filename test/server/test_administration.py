"""What an administrator may do to the extension and its tables while they are in use."""

import psycopg
import pytest

from traffic import Traffic


def tables_of(db):
    return db.rows("""SELECT indrelid::regclass::text, relname FROM pg_index JOIN pg_class ON oid = indexrelid
                      WHERE indisprimary AND relnamespace = 'tagging_internal'::regnamespace""")


def test_tables_and_indexes_are_rewritten_under_load(database, db):
    traffic = Traffic(database)
    # The server unties a ring that has a mere waiter in it, once someone in it looks.
    db.execute("SET deadlock_timeout = '100ms'")
    with traffic.running() as sessions:
        for command in "VACUUM FULL {}", "CLUSTER {} USING {}", "REINDEX TABLE CONCURRENTLY {}", "VACUUM FREEZE {}":
            traffic.wait_for_commits(15)
            for table, key in tables_of(db):
                if db.value(f"SELECT EXISTS (TABLE {table})"):
                    db.execute(command.format(table, key))
        traffic.wait_for_commits(15)
    traffic.assert_intact(sessions[-1])
    traffic.assert_intact()


def test_the_extension_is_dropped_and_recreated_on_live_connections(database, db, make_role):
    role = make_role()
    other, granted = database.connect(), database.connect(role)
    for number, in_one_transaction in enumerate([False, True, False]):
        db.call("grant_access", role, "read")
        db.execute(f"""CREATE TABLE posts AS SELECT 'a, b{number}'::tagging.tagset AS tags;
                       CREATE INDEX ON posts USING gin (tags); ANALYZE posts""")
        for item in range(20 + number):
            db.call("add_tags", "acme", f"{number}:{item}", [f"tag {number}"])
        for connection in db, other, granted:
            assert connection.call("suggest", "acme", "", columns="tag, items") == [(f"tag-{number}", 20 + number)]
            assert connection.call("search", "acme", "*", sort="oldest", columns="item")[0] == (f"{number}:0",)
        for connection in db, other:
            assert connection.value(f"SELECT count(*) FROM posts WHERE tags @> 'b{number}'") == 1
        assert len(other.call("read_events", 0)) == 20 + number
        assert other.call("verify") == []

        statements = ["SELECT tagging.add_tags('acme', 'doomed:' || n, '{a}') FROM generate_series(1, 50) n",
                      "DROP TABLE posts; DROP EXTENSION tagging", "CREATE EXTENSION tagging"]
        for statement in [";".join(statements)] if in_one_transaction else [";".join(statements[:2]), statements[2]]:
            db.execute(statement)
        assert other.call("count_items", "acme", "*") == db.call("count_items", "acme", "*") == [(0,)]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            granted.call("count_items", "acme", "*")


def test_a_drop_that_rolls_back_changes_nothing(database, db):
    traffic = Traffic(database)
    session = traffic.session()
    traffic.write(20, session)
    traffic.assert_intact(session)
    with session.db.transaction(force_rollback=True):
        session.db.execute("DROP EXTENSION tagging; CREATE EXTENSION tagging")
        session.call("add_tags", "tiny", "post:0", ["java"])
        assert session.call("count_items", "tiny", "*") == [(1,)]
    traffic.assert_intact(session)


def test_row_triggers_fire_on_every_table(database, db):
    db.execute("""
        CREATE TABLE audit (name text, moment text, change integer);
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
        BEGIN
            INSERT INTO public.audit VALUES (TG_RELID::regclass, TG_NAME, (OLD IS NOT DISTINCT FROM NULL)::integer
                                                                        - (NEW IS NOT DISTINCT FROM NULL)::integer);
            RETURN coalesce(NEW, OLD);
        END $$""")
    for table, _ in tables_of(db):
        for moment in "before", "after":
            db.execute(f"CREATE TRIGGER {moment} {moment} INSERT OR UPDATE OR DELETE ON {table}"
                       " FOR EACH ROW EXECUTE FUNCTION audit()")
    traffic = Traffic(database)
    with traffic.running():
        traffic.wait_for_commits(60)
    traffic.assert_intact()
    for table, _ in tables_of(db):
        rows = db.value(f"SELECT count(*) FROM {table}")
        assert db.rows("""SELECT coalesce(sum(change) FILTER (WHERE moment = 'before'), 0),
                                 coalesce(sum(change) FILTER (WHERE moment = 'after'), 0)
                          FROM audit WHERE name = %s""", [table]) == [(rows, rows)], table


@pytest.mark.parametrize("result", ["NULL", "changed"])
def test_a_trigger_cannot_skip_or_change_a_row(db, result):
    db.call("add_tags", "acme", "post:1", ["a"])
    db.execute(f"""
        CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE
            changed tagging_internal.items := coalesce(NEW, OLD);
        BEGIN
            changed.key := upper(changed.key);
            RETURN CASE WHEN TG_OP <> 'DELETE' THEN {result}::tagging_internal.items END;
        END $$;
        CREATE TRIGGER meddle BEFORE INSERT OR UPDATE OR DELETE ON tagging_internal.items
        FOR EACH ROW EXECUTE FUNCTION meddle();
        CREATE VIEW incoming AS SELECT 'acme' AS tenant, 'post:3' AS item, 'a' AS tag""")
    for call in (("add_tags", "acme", "post:2", ["a"]), ("add_tags", "acme", "post:1", ["b"]),
                 ("delete_item", "acme", "post:1"), ("import", "incoming")):
        with pytest.raises(psycopg.errors.TriggerProtocolViolated, match="items"):
            db.call(*call)
    assert db.call("search", "acme", "a & !b", columns="item") == [("post:1",)]
    assert db.call("verify") == []


def test_constraints_and_indexes_hold(db):
    db.execute("""
        ALTER TABLE tagging_internal.items ADD CHECK (key LIKE '%:%'),
            ADD FOREIGN KEY (tenant_id) REFERENCES tagging_internal.tenants DEFERRABLE INITIALLY DEFERRED;
        CREATE UNIQUE INDEX ON tagging_internal.items (tenant_id, lower(key));
        CREATE TABLE pins (tenant_id integer, number integer,
                           FOREIGN KEY (tenant_id, number) REFERENCES tagging_internal.items);
        CREATE TABLE incoming (tenant text DEFAULT 'acme', item text, tag text DEFAULT 'a')""")
    db.call("add_tags", "acme", "post:1", ["a"])
    db.execute("INSERT INTO pins SELECT tenant_id, number FROM tagging_internal.items")
    for item, error in ("untyped", psycopg.errors.CheckViolation), ("POST:1", psycopg.errors.UniqueViolation):
        with pytest.raises(error):
            db.call("add_tags", "acme", item, ["a"])
        with pytest.raises(error):
            db.execute(f"INSERT INTO incoming (item) VALUES ('{item}'); SELECT tagging.import('incoming')")
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        db.call("delete_item", "acme", "post:1")
    db.call("add_tags", "acme", "post:1", ["b"])
    assert db.call("search", "acme", "a & b", columns="item") == [("post:1",)]
    assert db.call("verify") == []


def test_a_deferred_constraint_covers_the_compaction_at_commit(db):
    db.call("add_tags", "acme", "post:0", ["a"])
    db.execute("""CREATE TABLE allowed (tenant_id integer PRIMARY KEY);
                  ALTER TABLE tagging_internal.postings ADD FOREIGN KEY (tenant_id) REFERENCES allowed
                  DEFERRABLE INITIALLY DEFERRED NOT VALID""")
    db.execute("BEGIN; SELECT tagging.add_tags('acme', 'post:' || n, '{a}') FROM generate_series(1, 500) n")
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        db.execute("COMMIT")
    assert db.call("count_items", "acme", "a") == [(1,)]
    assert db.call("verify") == []


def test_one_transaction_touches_20000_tenants(db):
    with db.transaction():
        for statement in ("tagging.add_tags(n::text, 'post:' || n, '{a}')", "tagging.upsert_tag(n::text, 'b')",
                          "tagging.move_scope(n::text, '', 'team')"):
            db.execute(f"SELECT count(*) FROM generate_series(1, 20000) n, {statement}")
        assert db.value("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()") < 200
    assert db.value("""SELECT count(*) FROM generate_series(1, 20000) n,
                                            tagging.search(n::text, 'a', scopes => '{team}')
                       WHERE item = 'post:' || n AND scope = 'team'""") == 20000
    assert db.call("verify") == []
