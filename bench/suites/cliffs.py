"""States and calls that could cost far more than their size. Each is set against the same work undisturbed, or
against a tenth of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from clients import Failure, Sample, Session
from contest import Bench
from dataset import EMPTY, OURS, SOURCE, Store, import_rows, service_size
from entrants import Entrant
from generator import Shape, item_key, scope_name
from queries import TENANT, Edit, our_call
from results import MB, Cost, Timing
from traffic import Traffic

ITEMS = 200_000
A_FEW_TIMES = 4
LINEAR = 15  # for ten times the work, with room for a sort and for the processor's caches
NEAR = 1.5  # times a memory setting
EVERYWHERE = "scopes => '{*}'"


def _copies(bench: Bench, *names: str, store: Store = OURS, items: int = ITEMS) -> tuple[list[Entrant], Traffic]:
    """Copies of one tenant. The first is the baseline."""
    data, bench.results.from_baseline = bench.lone_tenant(items), True
    return [bench.enter(Entrant(name, bench.scratch(data, store))) for name in names], Traffic(data.shape)


def _blank(bench: Bench, store: Store = EMPTY) -> str:
    """A database whose data does not come from the generator."""
    bench.results.from_baseline = True
    return bench.scratch(bench.lone_tenant(ITEMS), store)


def _edit_all(entrants: Sequence[Entrant], traffic: Traffic, count: int) -> list[Sample]:
    edits = list(islice(traffic.edits, count))
    return [entrant.writer.time(map(our_call, edits)) for entrant in entrants]


def _read_all(bench: Bench, entrants: Sequence[Entrant], traffic: Traffic) -> None:
    bench.race(entrants, traffic, traffic.few_kinds())
    bench.results.worst_over_baseline(A_FEW_TIMES)


def _record(bench: Bench, label: str, samples: dict[str, Sample]) -> None:
    calls = max(len(sample.seconds) for sample in samples.values())
    bench.results.timing(Timing(label, calls, {name: Cost.of(sample) for name, sample in samples.items()}))


def _large_call(dsn: str, tenant: str, sql: str) -> tuple[Sample, dict[str, float]]:
    """A call and its memory, on a connection that has made only a small one."""
    with Session(dsn) as session:
        session.rows(f"SELECT FROM tagging.tags_of('{tenant}', '{{post:1}}', {EVERYWHERE})")
        before = session.cpu_seconds()
        rows, figures = session.watch(sql)
        return Sample([figures["seconds"]], [str(rows)], session.cpu_seconds() - before), figures


def _other_rows(traffic: Traffic, first: int, count: int) -> str:
    """New items with a common tag, which no committed edit touches."""
    return f"""SELECT '{TENANT}' AS tenant, 'open:' || number AS item, '{traffic.shape.names[0]}' AS tag,
                      'team-0' AS scope FROM generate_series({first}, {first + count - 1}) AS number"""


def _write(rows: str) -> str:
    return f"SELECT count(*) FROM ({rows}) r, tagging.add_tags(r.tenant, r.item, ARRAY[r.tag], scope => r.scope)"


def open_transaction(bench: Bench) -> None:
    """Reads while a transaction of 20,000 writes stays open, and others write 35,000 times"""
    entrants, traffic = _copies(bench, "nothing open", "bulk write", "import", "prepared")
    rows = _other_rows(traffic, 0, bench.scaled(20_000))
    bulk, importing, prepared = (bench.connect(entrant.dsn) for entrant in entrants[1:])
    bulk.execute(f"BEGIN; {_write(rows)}")
    importing.execute("BEGIN")
    import_rows(importing, rows)
    prepared.execute(f"BEGIN; {_write(rows)}; PREPARE TRANSACTION 'left open'")
    _record(bench, "the other writes", {entrant.name: sample for entrant, sample in zip(
        entrants, _edit_all(entrants, traffic, bench.scaled(35_000)))})
    _read_all(bench, entrants, traffic)


def invisible_writes(bench: Bench) -> None:
    """Reads after 200,000 writes that are not committed, or after 1,000 gaps left by writes that were rolled back"""
    entrants, traffic = _copies(bench, "undisturbed", "uncommitted", "gaps")
    uncommitted, gaps = (bench.connect(entrant.dsn) for entrant in entrants[1:])
    uncommitted.execute("BEGIN")
    for turn in range(bench.scaled(1_000)):
        uncommitted.execute(_write(_other_rows(traffic, 200 * turn, 200)))
        gaps.execute(f"BEGIN; {_write(_other_rows(traffic, 20 * turn, 20))}; ROLLBACK")
        _edit_all(entrants, traffic, 1)
    _read_all(bench, entrants, traffic)


def _cyrillic(number: str) -> str:
    """Eight letters, in no order of the number."""
    return f"translate(left(md5(({number})::text), 8), '0123456789abcdef', 'абвгдежзиклмнопр')"


def new_tags(bench: Bench) -> None:
    """The next `suggest` after 5,000 new tags, in a vocabulary of 200,000 Cyrillic names"""
    dsn, known, rounds = _blank(bench), bench.scaled(200_000), 3
    reader, writer = bench.connect(dsn), bench.connect(dsn)
    import_rows(writer, f"""SELECT '{TENANT}' AS tenant, 'post:' || n / 5 AS item, {_cyrillic('n')} AS tag
                            FROM generate_series(1, {known}) AS n""")
    reads = ((f"SELECT tag FROM tagging.suggest($1, $2, {EVERYWHERE})", TENANT, first + second)
             for second in "абвг" for first in "абвгдежзиклмнопр")
    reader.time(islice(reads, 16))
    samples = {}
    for name, count in ("one new tag", 1), ("5,000 new tags", bench.scaled(5_000)):
        samples[name] = Sample()
        for _ in range(rounds):
            writer.execute(_write(f"""SELECT '{TENANT}' AS tenant, 'new:' || n AS item, {_cyrillic('n')} AS tag,
                                      NULL AS scope FROM generate_series({known + 1}, {known + count}) AS n"""))
            known += count
            samples[name].add(reader.time(islice(reads, 1)))
    _record(bench, "suggest", samples)
    bench.results.worst_over_baseline(A_FEW_TIMES)


def repeated_terms(bench: Bench) -> None:
    """A count that names one thing 999 times, beside one that names it once and an unknown thing 998 times"""
    dsn = _blank(bench)
    session = bench.connect(dsn)
    import_rows(session, f"""
        SELECT '{TENANT}' AS tenant, 'post:' || n AS item, tag, source, added_by,
               CASE source WHEN 'ml_model' THEN 0.9 + n % 10 / 100.0 END AS confidence
        FROM generate_series(1, {bench.scaled(ITEMS)}) AS n,
             (VALUES ('common', 'ml_model', 'model'), ('hidden', 'user', 'eve')) AS given (tag, source, added_by)""")
    session.execute(f"SELECT tagging.hide_tag('{TENANT}', 'hidden')")
    for label, term, arguments in (
            ("a tag, with `min_confidence`", "common", "'{}', min_confidence => 0.95"),
            ("a hidden tag", "hidden", "'{}', viewer => 'eve'"),
            ("an item type", "post", "'common', item_types => string_to_array('{}', '|')")):
        samples = {}
        for name, rest in ("once", "absent"), ("999 times", term):
            given = arguments.format("|".join([term, *[rest] * 998]))
            samples[name], memory = _large_call(
                dsn, TENANT, f"SELECT tagging.count_items('{TENANT}', {given}, {EVERYWHERE})")
            bench.results.figure(f"peak memory, {label}, {name}", memory["peak"] / MB, "MB",
                                 most=session.setting_bytes("tagging.cache_size") / MB)
        if samples["once"].answers != samples["999 times"].answers:
            raise Failure(f"{label}: repeating it changes the answer")
        _record(bench, label, samples)
    bench.results.worst_over_baseline(A_FEW_TIMES)


def _fill_wide(session: Session, shape: Shape) -> None:
    """500,000 tags in one tenant, and a tenth as many in another. Each is used once."""
    for tenant, tags in ("tenth", shape.items // 4), ("whole", shape.items * 10 // 4):
        import_rows(session, f"""SELECT '{tenant}' AS tenant, 'post:' || n / 5 AS item, 'w' || md5(n::text) AS tag
                                 FROM generate_series(1, {tags}) AS n""")


WIDE = Store(f"{OURS.name}_wide", EMPTY, _fill_wide)


def wide_vocabulary(bench: Bench) -> None:
    """Calls that read all of 500,000 tags"""
    dsn = _blank(bench, WIDE)
    session = bench.connect(dsn)
    session.execute("LOAD 'tagging'")  # which defines its settings
    for label, function in (("a prefix of every tag", f"tagging.count_items('?', 'w*', {EVERYWHERE})"),
                            ("`list_tags`", f"tagging.list_tags('?', {EVERYWHERE})"),
                            ("`trending`", f"tagging.trending('?', period => '1 year', {EVERYWHERE})")):
        samples = {}
        for name, tenant in ("a tenth of the tags", "tenth"), ("all", "whole"):
            samples[name], memory = _large_call(dsn, tenant, f"SELECT count(*) FROM {function}".replace("?", tenant))
        _record(bench, label, samples)
        bench.results.figure(f"peak memory, {label}", memory["peak"] / MB, "MB")
        bench.results.figure(f"memory kept afterwards, {label}", memory["kept"] / MB, "MB",
                             most=NEAR * session.setting_bytes("tagging.cache_size") / MB)
    bench.results.worst_over_baseline(LINEAR)


def tied_tags(bench: Bench) -> None:
    """The top ten of 500,000 tags that tie, beside the same tags with ten ahead"""
    ahead, tied = _blank(bench, WIDE), _blank(bench, WIDE)
    bench.connect(ahead).execute("""SELECT FROM tagging.add_tags(
        'whole', 'post:ahead', ARRAY(SELECT 'w' || md5(n::text) FROM generate_series(1, 10) AS n))""")
    for label, function in ("suggest", "suggest('whole', 'w'"), ("facets", "facets('whole', '*'"):
        sql = f"SELECT tag FROM tagging.{function}, max_rows => 10, {EVERYWHERE})"
        _record(bench, label, {name: _large_call(dsn, "whole", sql)[0]
                               for name, dsn in (("ten ahead", ahead), ("all tied", tied))})
    bench.results.worst_over_baseline(2)


def old_snapshot(bench: Bench) -> None:
    """25,000 edits of a tenant of 2,000 items, under an old snapshot"""
    entrants, traffic = _copies(bench, "no snapshot", "old snapshot", items=2_000)
    bench.connect(entrants[1].dsn).execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    edits: list[Edit] = []
    while len(edits) < bench.scaled(25_000):  # tags are added and later removed, so that the tenant stays small
        added = [Edit(TENANT, item_key(item), scope_name(traffic.shape.scope_of[item]), traffic.among(range(100)))
                 for item in map(traffic.item, [0] * 500)]
        edits += added + [replace(edit, adds=False) for edit in added]
    _record(bench, "the edits", {entrant.name: entrant.writer.time(map(our_call, edits)) for entrant in entrants})
    baseline, held = (service_size(entrant.writer)["bytes"] for entrant in entrants)
    bench.results.figure("size, events aside", held / MB, "MB")
    bench.results.figure("size over that with no snapshot", held / baseline, most=A_FEW_TIMES)
    _read_all(bench, entrants, traffic)


def _delete_most(session: Session, shape: Shape) -> None:
    for first in range(0, shape.items, 100):
        session.execute(f"""SELECT tagging.delete_item('{TENANT}', 'post:' || n)
                            FROM generate_series({first}, {min(first + 100, shape.items) - 1}) AS n WHERE n % 10 > 0""")
    session.execute("CALL tagging.maintain()")


MOSTLY_DELETED = Store(f"{OURS.name}_mostly_deleted", OURS, _delete_most)


def mostly_deleted(bench: Bench) -> None:
    """After nine of every ten of 200,000 items are deleted"""
    entrants, traffic = _copies(bench, "then rebuilt", "as left", store=MOSTLY_DELETED)
    entrants[0].writer.execute(f"SELECT tagging.rebuild('{TENANT}')")
    needed, left = (entrant.writer.value("SELECT count(*) FROM tagging_internal.postings") for entrant in entrants)
    bench.results.figure("blocks, over those after `rebuild`", left / needed, most=2)
    _read_all(bench, entrants, traffic)


# Each takes a tenant and a number.
REPEATED = {
    "`hide_tag`": "SELECT tagging.hide_tag($1, 'tag' || $2)",
    "flag and approve": "SELECT tagging.flag_tag($1, 'tag' || $2, 'ann'), tagging.approve_tag($1, 'tag' || $2)",
    "`rate_limit`": "SELECT tagging.add_tags($1, 'new:' || $2, '{tag0}', scope => 'scope0', actor => 'ann')",
    "`set_tags` on one item": "SELECT tagging.set_tags($1, 'post:0', ARRAY['tag' || $2])",
    "`delete_scope`": "SELECT tagging.delete_scope($1, 'scope' || $2)",
}


def long_transaction(bench: Bench) -> None:
    """A call among 10,000 in one transaction, beside one among 1,000"""
    session, most = bench.connect(_blank(bench)), bench.scaled(10_000)
    for kind, sql in REPEATED.items():
        samples = {}
        for name, count in ("a tenth of the calls", most // 10), ("all", most):
            tenant = f"{kind}, {name}"
            import_rows(session, f"""SELECT '{tenant}' AS tenant, 'post:' || n AS item, 'tag' || n AS tag,
                                     'scope' || n AS scope FROM generate_series(0, {most}) AS n""")
            session.rows("SELECT tagging.configure(%s, flags_to_hide => 1, rate_limit => %s)", tenant,
                         2 * most if kind == "`rate_limit`" else 0)
            session.execute("BEGIN")
            samples[name] = session.time((sql, tenant, str(number)) for number in range(count))
            commit = session.time([("COMMIT",)], prepared=False)
            samples[name].cpu_seconds += commit.cpu_seconds
            samples[name].seconds[-1] += commit.seconds[0]
        _record(bench, kind, samples)
    bench.results.worst_over_baseline(2)


def peak_against_allowance(bench: Bench, session: Session, function: str, peak: float) -> None:
    bench.results.figure(f"peak memory of `{function}`", peak / MB, "MB")
    bench.results.figure(f"peak memory of `{function}`, over `maintenance_work_mem`",
                         peak / session.setting_bytes("maintenance_work_mem"), most=NEAR)


def maintenance_memory(bench: Bench) -> None:
    """`import`, `rebuild` and `verify` of 1,000,000 items, with 64 MB of `maintenance_work_mem`"""
    dsn = bench.scratch(bench.lone_tenant(1_000_000), SOURCE)
    bench.connect(dsn).execute("CREATE EXTENSION tagging")
    for function, argument in ("import", "source"), ("rebuild", TENANT), ("verify", TENANT):
        with Session(dsn) as session:
            session.execute("SET maintenance_work_mem = '64MB'")
            rows, figures = session.watch(f"SELECT tagging.{function}('{argument}')")
            if function == "verify" and rows:
                raise Failure(f"verify found {rows[:3]}")
            bench.results.figure(f"`{function}`", figures["seconds"], "s")
            peak_against_allowance(bench, session, function, figures["peak"])


PARTS = [open_transaction, invisible_writes, new_tags, repeated_terms, wide_vocabulary, tied_tags, old_snapshot,
         mostly_deleted, long_transaction, maintenance_memory]
