"""A tracked table: its list pages, its writes and its loading."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from clients import Sample, Session
from contest import AGED, POOLED, Bench, Pace, compare
from dataset import Dataset, Store, durably, import_rows
from entrants import Entrant
from peers import JUNCTION, TEXT_ARRAY
from posts.peers import PostPeer
from posts.rows import COLUMNS
from posts.stores import BARE, FIELDS, TRACKED, WITH_ARRAY, WITH_JUNCTION, copy_rows
from posts.traffic import PostTraffic
from queries import TENANT
from results import Cost, leads
from traffic import fresh

ROWS = 1_000_000
EARLIER_CHANGES = 2_000  # so that nobody starts as a load leaves them
BULK_ROWS = 100_000
WRITE_ROUNDS = 5
ROUND_CALLS = 600
POOLED_PACE = replace(POOLED, warm_up=200, seconds=2, ageing=6000)
STORES = {JUNCTION: WITH_JUNCTION, TEXT_ARRAY: WITH_ARRAY}


def tracked_entrant(bench: Bench, data: Dataset, connections: int = 1) -> Entrant:
    return bench.enter(Entrant("tagging", bench.scratch(data, TRACKED), connections))


def after_some_changes(bench: Bench, data: Dataset, entrants: Sequence[Entrant]) -> PostTraffic:
    traffic = PostTraffic(data.shape)
    changes = list(islice(traffic.changes(), bench.scaled(EARLIER_CHANGES)))
    for entrant in entrants:
        entrant.serve(changes)
    return traffic


def _serving(bench: Bench, data: Dataset, peers: Sequence[Store] = (JUNCTION, TEXT_ARRAY),
             pace: Pace = AGED) -> tuple[list[Entrant], PostTraffic]:
    peers = peers if bench.with_peers else ()
    data.load([*(STORES[peer] for peer in peers), TRACKED])
    entrants = [tracked_entrant(bench, data, pace.connections), *(
        bench.enter(PostPeer(peer, data.shape.tenants == 1, bench.scratch(data, STORES[peer]), pace.connections))
        for peer in peers)]
    return entrants, after_some_changes(bench, data, entrants)


def _compare_after_writes(entrants: Sequence[Entrant], traffic: PostTraffic) -> None:
    kinds = traffic.lone_lists("browse") | traffic.text_lists("browse")
    queries = [next(fresh(draw)) for draw in kinds.values()]
    compare(queries, {entrant.name: entrant.serve(queries) for entrant in entrants})


def _import_posts(session: Session, where: str) -> float:
    """Only an item's first row carries its fields."""
    fields = ", ".join(f"'{field}', {field}" for field in FIELDS)
    return import_rows(session, f"""
        SELECT tenant, 'post:' || id AS item, tag, created_at AS item_created_at,
               CASE place WHEN 1 THEN jsonb_build_object({fields}) END AS fields
        FROM posts, unnest(tags) WITH ORDINALITY AS used (tag, place) WHERE {where}""")


def loading(bench: Bench) -> None:
    """`track` of 1,000,000 rows, and statements of 100,000 rows, against `import` of the same rows"""
    def judge(what: str, seconds: float, importing: float) -> None:
        bench.results.figure(what, seconds, "s")
        bench.results.figure(f"`import` in place of {what}", importing, "s")
        bench.results.figure(f"{what}, time over that of `import`", seconds / importing, most=2)

    data, rows = bench.lone_tenant(ROWS), bench.scaled(BULK_ROWS)
    tracking, traffic = data.figures(TRACKED)["seconds"], PostTraffic(data.shape)
    tracked, imported = tracked_entrant(bench, data), bench.enter(Entrant("import", bench.scratch(data, BARE)))
    imported.writer.execute("CREATE EXTENSION tagging")
    for field, sql_type in FIELDS.items():
        imported.writer.execute(f"SELECT tagging.define_field('{TENANT}', '{field}', '{sql_type}')")
    new_posts, columns = list(islice(traffic.new_posts, rows)), ", ".join(COLUMNS)
    for entrant in tracked, imported:
        entrant.writer.execute("CREATE UNLOGGED TABLE given (LIKE posts)")
        copy_rows(entrant.writer, "given", [new_posts])
    new, some = f"id >= {data.shape.items}", f"id % {ROWS // BULK_ROWS} = 0 AND id < {data.shape.items}"
    with durably(bench.cluster):
        judge("`track`", tracking, _import_posts(imported.writer, "true"))
        for what, sql, changed in (
                ("an INSERT", f"INSERT INTO posts ({columns}) SELECT {columns} FROM given", new),
                ("an UPDATE of tags and scores",
                 f"UPDATE posts SET tags = tags || '{{bulk}}', score = score + 1 WHERE {some}", some)):
            bench.results.figure(f"{what}, on a table that is not tracked", imported.writer.execute(sql), "s")
            judge(what, tracked.writer.execute(sql), _import_posts(imported.writer, changed))
    _compare_after_writes([tracked, imported], traffic)


def whole_page(bench: Bench) -> None:
    """The whole page of a tracked table of 1,000,000 rows: rows with their tags, total and facets"""
    entrants, traffic = _serving(bench, bench.lone_tenant(ROWS))
    timings = bench.race(entrants, traffic, traffic.lone_lists("browse"), AGED)
    bench.results.lead("all kinds", leads(timings), 10)
    bench.results.least_lead(timings)


def page_alone(bench: Bench) -> None:
    """The sorted or filtered page of that table alone"""
    entrants, traffic = _serving(bench, bench.lone_tenant(ROWS))
    timings = bench.race(entrants, traffic, traffic.lone_lists("page"), AGED)
    bench.results.lead("all kinds", leads(timings), 2)
    bench.results.least_lead(timings, 0.7)


def text(bench: Bench) -> None:
    """Tags with text in that table, against GIN on the tags and the `tsvector`"""
    entrants, traffic = _serving(bench, bench.lone_tenant(ROWS), [TEXT_ARRAY])
    timings = bench.race(entrants, traffic, traffic.text_lists("browse") | traffic.text_lists("page"), AGED)
    bench.results.lead("all kinds", leads(timings), 5)
    bench.results.lead("whole page", leads(timings, "browse"))
    bench.results.lead("page alone", leads(timings, "page"))


def tenants(bench: Bench) -> None:
    """List pages of a tracked table of 3,000 tenants with 3,000,000 rows"""
    entrants, traffic = _serving(bench, bench.many_tenants(), pace=POOLED_PACE)
    timings = bench.race(entrants, traffic, traffic.tenant_lists("browse") | traffic.tenant_lists("page"), POOLED_PACE)
    bench.results.lead("whole page", leads(timings, "browse"), 3)
    bench.results.lead("page alone", leads(timings, "page"))


def writes(bench: Bench) -> None:
    """Durable writes of one row to the table of 1,000,000, by one client"""
    entrants, traffic = _serving(bench, bench.lone_tenant(ROWS), [TEXT_ARRAY])
    bench.cleanup.enter_context(durably(bench.cluster))
    os.sync()  # so that no commit waits for what the copying left unwritten
    for what, draw, least in (("insert", traffic.insert, 0.6), ("update of a score", traffic.vote, 0.6),
                              ("update of an untracked column", traffic.visit, 0.9)):
        rounds = [[draw() for _ in range(bench.scaled(ROUND_CALLS, least=10))] for _ in range(WRITE_ROUNDS)]
        totals = {entrant: Sample() for entrant in entrants}
        for calls, entrant in product(rounds, entrants):  # in turns, so that both meet the same disk
            totals[entrant].add(entrant.writer.time(calls))
        ours, *others = costs = [Cost.of(total) for total in totals.values()]
        for entrant, cost in zip(entrants, costs):
            bench.results.figure(f"{what}, {entrant.name}", cost.wall, "µs")
            bench.results.figure(f"{what}, {entrant.name}, processor time", cost.cpu, "µs")
        bench.results.lead(what, [other.wall / ours.wall for other in others], least)
    _compare_after_writes(entrants, traffic)


PARTS = [loading, whole_page, page_alone, text, tenants, writes]
