"""A tagset column beside text[] and int[], each under its GIN class, in tables of the same rows."""

from dataclasses import dataclass

from clients import Call, Session, array
from contest import Bench, Case, best_plan
from dataset import OURS, SOURCE, Dataset, Store
from queries import Query
from results import MB, Timing, geometric_mean
from suites.search import usual_kinds

INSERT_ROUNDS = 3
BUILD_ROUNDS = 2
SINGLE_INSERTS = 5_000


@dataclass(frozen=True)
class Column:
    label: str
    table: str
    sql_type: str
    operator_class: str = ""

    def build(self, session: Session) -> float:
        session.execute(f"DROP INDEX IF EXISTS {self.table}_index; CHECKPOINT")
        return session.execute(
            f"CREATE INDEX {self.table}_index ON {self.table} USING gin (tags {self.operator_class})")


TAGSET = Column("tagset", "sets", "tagging.tagset")
PAIRS = Column("pairs", "paired_sets", "tagging.tagset", "tagging.tagset_ops (pairs = true)")
TEXT = Column("text[]", "texts", "text[]")
INTARRAY = Column("intarray", "numbers", "int[]", "gin__int_ops")
COLUMNS = (TAGSET, PAIRS, TEXT, INTARRAY)


def _fill_columns(session: Session, data: Dataset) -> dict[str, float]:
    session.rows("""CREATE TABLE vocabulary AS
                    SELECT tag COLLATE "C", id::int FROM unnest(%s::text[]) WITH ORDINALITY AS v (tag, id)""",
                 data.source.names)
    session.execute("""
        CREATE EXTENSION tagging;
        CREATE EXTENSION intarray;
        SET work_mem = '1GB';
        CREATE TEMPORARY TABLE grouped AS
            SELECT row_number() OVER (ORDER BY added_at) AS id, array_agg(tag) AS names, sort(array_agg(id)) AS ids
            FROM source JOIN vocabulary USING (tag) GROUP BY added_at;
        DROP TABLE source""")
    seconds = {}
    for column in COLUMNS:
        given = "ids" if column is INTARRAY else "names"
        session.execute(f"CREATE TABLE {column.table} AS SELECT id, {given}::{column.sql_type} AS tags FROM grouped")
        session.execute(f"VACUUM {column.table}")
        # The two that a target compares closely are built more than once.
        rounds = BUILD_ROUNDS if column in (TAGSET, TEXT) else 1
        seconds[column.label] = min(column.build(session) for _ in range(rounds))
    return seconds


STORE = Store(f"{OURS}_columns", SOURCE, _fill_columns)


def _count_call(column: Column, query: Query, ids: dict[str, int]) -> Call:
    count = f"SELECT count(*) FROM {column.table} WHERE "
    tests = [(test, array(ids[name] if column is INTARRAY else name for name in names)) for test, names in (
        ("tags @> ", query.all_of), ("tags && ", query.any_of), ("NOT tags && ", query.none_of)) if names]
    return (count + " AND ".join(f"{test}${number}::{column.sql_type}" for number, (test, _) in enumerate(tests, 1)),
            *(value for _, value in tests))


def _cases(bench: Bench) -> dict[str, dict[Column, list[Call]]]:
    ids = {name: number for number, name in enumerate(bench.shape.names, 1)}
    kinds = usual_kinds(bench)
    cases = {f"count: {label}": {column: [_count_call(column, query, ids) for query in queries] for column in COLUMNS}
             for label, queries in kinds.items() if not queries[0].scopes}
    for label in "NOT two others", "mixed":
        cases[f"count: {label}, with @@"] = cases[f"count: {label}"] | {
            column: [(f"SELECT count(*) FROM {column.table} WHERE tags @@ $1::tagging.tagquery", str(query))
                     for query in kinds[label]] for column in (TAGSET, PAIRS)}
    # Rare tags, because both operators have to check every row that has any of the keys.
    sets = [bench.shape.names[rank:rank + size] for rank in range(1000, 1400, 100) for size in (1, 20)]
    for label, operator, chosen in ("count: equal to", "=", sets[::2]), ("count: contained by", "<@", sets[1::2]):
        cases[label] = {column: [(f"SELECT count(*) FROM {column.table} WHERE tags {operator} $1::{column.sql_type}",
                                  array(names)) for names in chosen] for column in (TAGSET, PAIRS, TEXT)}
    return cases


def queries(bench: Bench) -> None:
    """A `tagset` column: queries"""
    session = bench.data.session(STORE)
    pair_speedups = []
    for label, calls in _cases(bench).items():
        for case in bench.chosen([Case(label, calls[TAGSET])]):
            ms, ours = {}, session.time(case.ours, 0)
            for column in calls:
                sample = best_plan(session, calls[column])
                assert sample, "there was no budget to exceed"
                case.check(ours, column.label, sample)
                ms[column.label] = sample.ms
            bench.results.timing(Timing(label, ms.pop(TAGSET.label), session.round_trip_ms(), ms))
            if "AND" in label:
                pair_speedups.append(min(ms[TEXT.label], ms[INTARRAY.label]) / ms[PAIRS.label])
    bench.results.at_most(1.1, "time over that of `text[]`, worst kind",
                          max((t.ours / t.others[TEXT.label] for t in bench.results.timings), default=None))
    bench.results.at_least(5, "with `pairs`, two or three common tags, times the better peer, geometric mean",
                           geometric_mean(pair_speedups))


def _compare(bench: Bench, what: str, unit: str, values: dict[str, float]) -> None:
    for label, value in values.items():
        bench.results.figure(f"{what}, {label}", value, unit)
    bench.results.at_most(1 if unit == "MB" else 1.1, f"{what}, over that of `text[]`",
                          values[TAGSET.label] / values[TEXT.label])


def build(bench: Bench) -> None:
    """A `tagset` column: index build and size"""
    _compare(bench, "build", "s", bench.data.fresh_figures(STORE))
    for what, function in ("index size", "pg_indexes_size"), ("table size", "pg_table_size"):
        _compare(bench, what, "MB", {
            column.label: bench.data.session(STORE).value(f"SELECT {function}(%s)", column.table) / MB
            for column in COLUMNS})


def insert(bench: Bench) -> None:
    """A `tagset` column: inserts, from the text that a client sends"""
    rows = bench.shape.items // 40
    bulk: dict[str, list[float]] = {column.label: [] for column in COLUMNS}
    single: dict[str, list[float]] = {column.label: [] for column in COLUMNS}
    with bench.data.scratch(STORE) as dsn, Session(dsn) as session:
        session.execute("SET synchronous_commit = off")
        sent = {table: [tags for (tags,) in session.rows(f"SELECT tags::text FROM {table} WHERE id <= %s", rows)]
                for table in (TEXT.table, INTARRAY.table)}
        for _ in range(INSERT_ROUNDS):
            for column in COLUMNS:
                literals = sent[INTARRAY.table if column is INTARRAY else TEXT.table]
                into, flush = f"INSERT INTO {column.table}", f"SELECT gin_clean_pending_list('{column.table}_index')"
                many = (f"WITH new AS ({into} SELECT 0, tags::{column.sql_type} "
                        "FROM string_to_table($1, ' ') AS tags) SELECT", " ".join(literals))
                bulk[column.label].append(session.time([many], 0).ms / 1000 + session.execute(flush))
                ones = [(f"{into} VALUES (0, $1) RETURNING id", tags) for tags in literals[:SINGLE_INSERTS]]
                single[column.label].append(session.time(ones, 0).ms)
                session.execute(flush)
    _compare(bench, f"insert of {rows:,} rows", "s", {label: min(times) for label, times in bulk.items()})
    _compare(bench, "insert of one row", "ms", {label: min(times) for label, times in single.items()})


PARTS = [build, queries, insert]
