"""One large tenant."""

from collections.abc import Callable
from dataclasses import replace

from clients import Call, Session
from contest import AGED, LONE, Bench
from entrants import Entrant
from generator import COMMON, SYLLABLES, item_key
from peer_queries import Plan
from peers import INTARRAY, JUNCTION, TEXT_ARRAY
from queries import TENANT, Query, our_call
from results import leads
from traffic import Kinds, Traffic

TARGETS = {"page": 5, "count": 40, "facets": 25}
LEAST_LEAD = 0.9


def reads(bench: Bench) -> None:
    """One tenant of 2,000,000 items"""
    data = bench.lone_tenant()
    traffic = Traffic(data.shape)
    entrants = bench.entrants(data, [JUNCTION, TEXT_ARRAY, INTARRAY], LONE)
    timings = bench.race(entrants, traffic, traffic.lone_kinds(), AGED)
    for operation, least in TARGETS.items():
        bench.results.lead(operation, leads(timings, operation), least)
    bench.results.least_lead(timings, LEAST_LEAD)


def _deep(session: Session, query: Query) -> Query:
    """The page after the one on which a long walk ended, on another connection."""
    cursor, item = session.rows("SELECT cursor, item FROM tagging.search(%s, %s, scopes => '{*}', max_rows => 5000)",
                                query.tenant, str(query))[-1]
    return replace(query, after=(cursor, int(item.partition(":")[2])))


def other_reads(bench: Bench) -> None:
    """The same tenant: other sorts, deep pages and wide queries"""
    data = bench.lone_tenant()
    entrants, traffic = bench.entrants(data, [JUNCTION, TEXT_ARRAY], LONE), Traffic(data.shape)
    pages, all_scopes = traffic.searches("page"), range(data.shape.scopes)

    def sorted_by(sort: str, label: str) -> Callable[[], Query]:
        return lambda: replace(pages[f"page: {label}"](), sort=sort)

    def wide(operation: str) -> Kinds:
        return {f"{operation}: prefix of 600 tags": lambda: Query(operation, prefix=traffic.chance.choice(SYLLABLES)),
                f"{operation}: NOT 1,000 tags": lambda: Query(
                    operation, traffic.among(COMMON), none_of=traffic.among(range(100, 14_000), 1000)),
                f"{operation}: in 100 scopes": lambda: Query(
                    operation, traffic.among(COMMON), scopes=traffic.scopes(all_scopes, 100))}

    kinds = {f"page: by {sort}, {label}": sorted_by(sort, label)
             for sort, label in (("oldest", "AND of two"), ("key", "common tag"), ("key", "AND of two"))}
    deep = [_deep(entrants[0].writer, Query("page", (data.shape.names[rank],))) for rank in COMMON]
    kinds["page: after 5,000 rows"] = lambda: traffic.chance.choice(deep)
    kinds["page: by tagged, common tag"] = sorted_by("tagged", "common tag")
    bench.race(entrants, traffic, kinds | wide("page") | wide("count"), AGED)


class _Permitted(Entrant):
    def call(self, query: Query, plan: Plan) -> Call:
        return our_call(replace(query, permit="public.granted"))


def permit(bench: Bench) -> None:
    """`permit`, with one of every 50 of 200,000 items restricted, and granted"""
    data, bench.results.from_baseline = bench.lone_tenant(200_000), True
    baseline = bench.enter(Entrant("none restricted", bench.scratch(data)))
    permitted = bench.enter(_Permitted("with `permit`", bench.scratch(data)))
    permitted.writer.rows('CREATE TABLE grants AS SELECT unnest(%s::text[]) COLLATE "C" AS item',
                          list(map(item_key, range(0, data.shape.items, 50))))
    permitted.writer.execute(f"""
        ALTER TABLE grants ADD PRIMARY KEY (item);
        SELECT count(*) FROM grants, tagging.restrict_item('{TENANT}', item, true);
        CREATE FUNCTION granted(tenant text, viewer text, items text[]) RETURNS text[] STABLE LANGUAGE plpgsql
            AS 'BEGIN RETURN ARRAY(SELECT item FROM public.grants WHERE item = ANY (items)); END'""")
    traffic = Traffic(data.shape)
    bench.race([baseline, permitted], traffic,
               {label: draw for label, draw in traffic.few_kinds().items() if label != "suggest"})


PARTS = [reads, other_reads, permit]
