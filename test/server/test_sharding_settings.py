"""A router answers as one server does, whatever the settings of either side."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors

from traffic import wait_until
from workload import everything_of, fill_every_table

pytest_plugins = ["fleet"]

ODD = {"DateStyle": "German", "IntervalStyle": "sql_standard", "extra_float_digits": "-15", "bytea_output": "escape",
       "TimeZone": "Asia/Kolkata", "array_nulls": "off", "standard_conforming_strings": "off",
       "quote_all_identifiers": "on"}
ON_SHARD = ODD | {"client_encoding": "LATIN1", "search_path": "public"}
ON_ROUTER = ODD | {"DateStyle": "SQL, MDY", "TimeZone": "America/New_York", "search_path": "tagging"}

# A closer match than the built-in one.
DECOY = "CREATE FUNCTION public.json_agg(record) RETURNS json LANGUAGE plpgsql AS 'BEGIN RAISE SQLSTATE ''22012''; END'"

# 2 January in UTC and Kolkata, but 1 January in New York, whose clocks also go forward on 10 March.
ROWS = """
    CREATE TEMP VIEW incoming AS
    SELECT 'acme' AS tenant, * FROM (VALUES
        ('post:1', 'café 語', timestamptz '2024-01-02 03:04:05.678901+00', 'user', NULL),
        ('post:1', 'guess', '2024-01-02 03:04:05+00', 'ml_model', 0.987654),
        ('post:2', 'early', '2024-03-09 16:30+00', 'user', NULL),
        ('post:3', 'late', '2024-03-09 17:30+00', 'user', NULL)) v (item, tag, added_at, source, confidence);
    SELECT tagging.import('incoming')"""

CALLS = ["tags_of('acme', '{post:1}')", "tags_of('acme', '{post:1}', min_confidence => 0.98765)",
         "daily_counts('acme', 90, '2024-03-11')",
         "recent_taggings('acme', '1 day', '2024-03-10 16:00+00')",
         "recent_taggings('acme', '100 days -1 hour', '2024-04-01')",
         "trending('acme', '3 days', '70 days', '2024-03-11')", "configure('acme', auto_apply_confidence => 1 / 3.0)",
         "add_tags('acme', 'post:4', ARRAY['early', NULL])"]


def set_defaults(database, settings):
    for name, value in settings.items():
        database.psql(f"ALTER DATABASE {database.name} SET {name} = '{value}'")


def answers(db):
    """In binary, which no setting shapes."""
    return {call: db.rows(f"SELECT record_send(r) FROM tagging.{call} r") for call in CALLS}


@pytest.mark.parametrize("on_router", [{}, ON_ROUTER], ids=["plain router", "odd router"])
def test_answers_follow_only_the_callers_settings(bare_fleet, database, on_router):
    fleet = bare_fleet
    for holder in fleet.shards["a"], database:
        holder.connect().execute(ROWS)
    set_defaults(fleet.shards["a"], ON_SHARD)
    fleet.add_shard("a")
    routed, direct = (each.connect(settings=on_router) for each in (fleet.router, database))
    expected = answers(direct)
    assert all(expected.values()) and answers(routed) == expected


def test_days_follow_the_time_zone_of_each_call(bare_fleet):
    bare_fleet.shards["a"].connect().execute(ROWS)
    bare_fleet.add_shard("a")
    for zone, day in ("'America/New_York'", 1), ("'Asia/Tokyo'", 2), ("-3.5", 1), ("DEFAULT", 2):
        bare_fleet.db.execute(f"SET TimeZone = {zone}")
        assert bare_fleet.db.column("SELECT DISTINCT day FROM tagging.daily_counts('acme', 9, '2024-01-05')") == [
            datetime.date(2024, 1, day)]


def test_a_client_with_another_encoding(fleet):
    latin = fleet.router.connect(settings={"client_encoding": "LATIN1"})
    latin.call("add_tags", "société", "é", ["Café"])
    for db in latin, fleet.db:
        assert db.call("tags_of", "société", ["é"], columns="item, name") == [("é", "Café")]


def test_a_move_and_a_new_shard_copy_exactly(bare_fleet):
    fleet = bare_fleet
    source, target = (fleet.shards[name].connect() for name in "ab")
    fill_every_table(source, "acme")
    source.execute(ROWS)
    source.call("configure", None, auto_apply_confidence=1 / 3)
    source.call("configure_events", "1 month -1 day")
    history = "SELECT at, kind, item, tag, actor, detail FROM tagging.read_events(for_tenant => 'acme')"
    stored, events = everything_of(source, "acme"), source.rows(history)
    for shard in fleet.shards.values():
        shard.psql(DECOY)
        set_defaults(shard, ON_SHARD)
    set_defaults(fleet.shards["b"], {"DateStyle": "SQL, MDY", "TimeZone": "Pacific/Chatham"})
    fleet.db = fleet.router.connect(settings=ON_ROUTER)
    fleet.add_shard("a")
    fleet.add_shard("b")
    fleet.move("acme", "b")
    assert everything_of(target, "acme") == stored and target.rows(history) == events
    assert target.call("configure", None) == source.call("configure", None)
    assert target.value("SELECT tagging.configure_events()::text") == "1 mon -1 days"


def test_a_read_only_transaction_writes_nothing(fleet):
    fleet.db.call("add_tags", "acme", "post:1", ["x"])
    reader = fleet.router.connect(settings={"default_transaction_read_only": "on"})
    for function, *arguments in ("add_tags", "post:2", ["x"]), ("delete_tenant",):
        with pytest.raises(errors.ReadOnlySqlTransaction):
            reader.call(function, "acme", *arguments)
    assert reader.call("count_items", "acme", "x") == [(1,)]
    reader.execute("RESET default_transaction_read_only")
    reader.call("add_tags", "acme", "post:2", ["x"])


@pytest.mark.parametrize("setting, error", [("lock_timeout", errors.LockNotAvailable),
                                            ("statement_timeout", errors.QueryCanceled)])
def test_the_callers_timeouts_stop_the_work_on_the_shard(fleet, setting, error):
    fleet.db.call("add_tags", "acme", "post:1", ["x"])
    shard = fleet.shards[fleet.shard_of("acme")]
    holder, watcher, caller = shard.connect(), shard.connect(), fleet.router.connect()
    caller.call("count_items", "acme", "x")
    holder.execute("BEGIN; SELECT tagging.add_tags('acme', 'post:1', '{y}')")
    caller.execute(f"SET {setting} = '500ms'")
    with pytest.raises(error):
        caller.call("add_tags", "acme", "post:1", ["late"])
    wait_until(lambda: not watcher.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
    holder.execute("COMMIT")
    caller.execute(f"RESET {setting}")
    assert caller.call("tags_of", "acme", ["post:1"], columns="tag") == [("x",), ("y",)]


def test_a_shard_ends_a_call_in_time_without_its_router(fleet):
    fleet.db.call("add_tags", "acme", "post:1", ["x"])
    shard = fleet.shards[fleet.shard_of("acme")]
    holder, watcher, caller = shard.connect(), shard.connect(), fleet.router.connect()
    caller.call("count_items", "acme", "x")
    holder.execute("BEGIN; SELECT tagging.add_tags('acme', 'post:1', '{y}')")
    # Set within the statement, it starts no timer on the router, which so sends no cancel.
    with pytest.raises(errors.QueryCanceled, match="REMOTE ERROR: canceling statement due to statement timeout"):
        caller.execute("""DO $$ BEGIN SET LOCAL statement_timeout = '200ms';
                          PERFORM tagging.add_tags('acme', 'post:1', '{late}'); END $$""")
    holder.execute("COMMIT")
    assert watcher.call("tags_of", "acme", ["post:1"], columns="tag") == [("x",), ("y",)]


@pytest.mark.parametrize("how", ["timeout", "cancel"])
def test_a_call_that_the_shard_cancels_ends_on_the_router(fleet, how):
    tenant, shard = fleet.tenant_on("a"), fleet.shards["a"]
    fleet.db.call("add_tags", tenant, "post:1", ["x"])
    fleet.db.execute(f"CREATE TABLE site AS SELECT '{tenant}' AS tenant, 'post:1' AS item, 'late' AS tag")
    holder = shard.connect()
    holder.execute(f"BEGIN; SELECT tagging.add_tags('{tenant}', 'post:1', '{{y}}')")
    if how == "timeout":
        set_defaults(shard, {"statement_timeout": "500ms"})
    caller = fleet.router.connect(settings={"statement_timeout": "0"})
    for statement, sqlstate in [(f"SELECT tagging.add_tags('{tenant}', 'post:1', '{{late}}')", "57014"),
                                ("SELECT tagging.import('site')", "57014"),
                                (f"CALL tagging_proxy.move_tenant('{tenant}', 'b')", "57000")]:
        with ThreadPoolExecutor(1) as pool:
            call = pool.submit(caller.execute, statement)
            try:
                if how == "cancel":
                    wait_until(lambda: holder.rows("SELECT pg_cancel_backend(pid) FROM pg_locks WHERE NOT granted"))
                error = call.exception(timeout=30)
            finally:
                caller.cancel()
        assert error.sqlstate == sqlstate and "REMOTE ERROR: canceling statement" in str(error)


def test_the_callers_limits_replace_the_shards_for_one_call(bare_fleet):
    shard = bare_fleet.shards["a"]
    shard.psql("""CREATE FUNCTION limits(text, text, text[]) RETURNS text[] LANGUAGE plpgsql STABLE AS $$ BEGIN
                  RAISE '% % %', current_setting('lock_timeout'), current_setting('statement_timeout'),
                                 current_setting('tagging.max_pause'); END $$""")
    set_defaults(shard, {"lock_timeout": "7s", "statement_timeout": "8s"})
    bare_fleet.add_shard("a")
    db = bare_fleet.db
    db.call("add_tags", "acme", "post:1", ["x"])
    db.call("restrict_item", "acme", "post:1", True)
    for settings, expected in [("SET lock_timeout = '1min'; SET statement_timeout = '2min'; "
                                "SET tagging.max_pause = '3s'", "1min 2min 3s"),
                               ("RESET ALL; SET statement_timeout = 0", "7s 8s 1s")]:
        db.execute(settings)
        with pytest.raises(errors.RaiseException, match=expected):
            db.call("search", "acme", "x", viewer="ann", permit="limits")
