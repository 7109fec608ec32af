"""A tagset column beside text[], each under its GIN class, in tables of the same 1,000,000 rows."""

import math
from collections.abc import Sequence

from clients import Call, Session, array
from contest import Bench
from dataset import OURS, SOURCE, Store, durably
from entrants import Entrant
from generator import Shape
from peer_queries import CUSTOM, Plan
from queries import Edit, Query
from results import MB, leads
from traffic import Traffic

ROWS = 1_000_000
INSERTED_ROWS = 50_000
INSERT_ROUNDS = 3


def _fill_rows(session: Session, _: Shape) -> None:
    session.execute("""
        CREATE EXTENSION tagging;
        SET work_mem = '1GB';
        CREATE UNLOGGED TABLE given AS
            SELECT row_number() OVER (ORDER BY added_at) AS id, array_agg(tag) AS tags FROM source GROUP BY added_at;
        DROP TABLE source""")


STORE = Store(f"{OURS.name}_rows", SOURCE, _fill_rows)


class Column(Entrant):
    def __init__(self, name: str, dsn: str, table: str, sql_type: str = "tagging.tagset") -> None:
        super().__init__(name, dsn)
        self.table, self.sql_type, self.operator_class = table, sql_type, ""
        self.writer.execute(f"CREATE TABLE {table} AS SELECT id, tags::{sql_type} FROM given")
        self.writer.execute(f"VACUUM (ANALYZE) {table}")

    def call(self, query: Query, plan: Plan) -> Call:
        tests = [(test, array(names)) for test, names in (
            ("tags @>", query.all_of), ("tags &&", query.any_of), ("NOT tags &&", query.none_of)) if names]
        where = " AND ".join(f"{test} ${number}::{self.sql_type}" for number, (test, _) in enumerate(tests, 1))
        return (f"SELECT count(*) FROM {self.table} WHERE {where}", *(value for _, value in tests))

    def edit_call(self, edit: Edit) -> Call:
        return f"INSERT INTO {self.table} VALUES (0, $1)", array(edit.tags)

    def warm_up(self, queries: list[Query], limit: float) -> tuple[Plan, float]:
        self.serve(queries, CUSTOM)
        return CUSTOM, math.inf

    def build(self) -> float:
        return self.writer.execute(
            f"CREATE INDEX {self.table}_index ON {self.table} USING gin (tags {self.operator_class})")

    def size(self, function: str) -> float:
        return float(self.writer.value(f"SELECT {function}(%s)", self.table)) / MB

    def insert(self, rows: int) -> float:
        """From the text that a client sends, and into the index proper."""
        sent = self.writer.value("SELECT string_agg(tags::text, ' ') FROM given WHERE id <= %s", rows)
        insert = f"INSERT INTO {self.table} SELECT 0, tags::{self.sql_type} FROM string_to_table($1, ' ') AS tags"
        flush = f"SELECT gin_clean_pending_list('{self.table}_index')"
        return sum(self.writer.time([(insert, sent), (flush,)]).seconds)


def _compare(bench: Bench, columns: Sequence[Column], traffic: Traffic, kinds: str, most: float) -> None:
    """Times the counts whose labels start so. The first column's other costs are set against the second's."""
    def costs(what: str, unit: str, values: list[float]) -> None:
        for column, value in zip(columns, values):
            bench.results.figure(f"{what}, {column.name}", value, unit)
        bench.results.figure(f"{what}, {columns[0].name} over {columns[1].name}", values[0] / values[1], most=most)

    with durably(bench.cluster):
        costs("build", "s", [column.build() for column in columns])
    costs("index size", "MB", [column.size("pg_indexes_size") for column in columns])
    costs("table size", "MB", [column.size("pg_table_size") for column in columns])
    bench.race(columns, traffic, {label: draw for label, draw in traffic.searches("count").items()
                                  if label.startswith(kinds) and "scopes" not in label})
    rows = bench.scaled(INSERTED_ROWS)
    rounds = [[column.insert(rows) for column in columns] for _ in range(INSERT_ROUNDS)]
    costs(f"insert of {rows:,} rows", "s", [min(times) for times in zip(*rounds)])


def _usual_columns(bench: Bench) -> tuple[list[Column], Traffic]:
    data = bench.lone_tenant(ROWS)
    dsn = bench.scratch(data, STORE)
    return [bench.enter(Column("`tagset`", dsn, "sets")),
            bench.enter(Column("`text[]`", dsn, "texts", "text[]"))], Traffic(data.shape)


def default_class(bench: Bench) -> None:
    """A `tagset` column of 1,000,000 rows, under the default GIN class"""
    _compare(bench, *_usual_columns(bench), "count", most=1.1)
    bench.results.lead("all kinds", leads(bench.results.timings))
    bench.results.least_lead(bench.results.timings, 0.9)


def common_pairs(bench: Bench) -> None:
    """The same column with pairs of its common tags"""
    usual, traffic = _usual_columns(bench)
    paired = bench.enter(Column("`common`", usual[0].dsn, "paired_sets"))
    paired.operator_class = paired.writer.value(
        "SELECT format('tagging.tagset_ops (common = %L)', tagging.common_tags('paired_sets', 'tags'))")
    _compare(bench, [paired, *usual], traffic, "count: AND", most=2)
    bench.results.lead("two or three common tags", leads(bench.results.timings, "count: AND of"), 5)


PARTS = [default_class, common_pairs]
