import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from clients import Call, Session
from cluster import ROOT
from contest import Bench
from dataset import IMPORTED, OURS, Dataset, Store
from generator import Shape, scope_name
from peers import INTARRAY, JUNCTION
from queries import TENANT, Query, kinds_of, varied
from results import Timing
from suites import search, suggest, tags_of

REAL_DATA = ROOT.parent / "shared/data/datascience_question_tags.tsv"
CONNECTIONS = 8


def _first_call_ms(data: Dataset, store: Store, calls: list[Call]) -> float:
    data.session(store)  # warms the buffer cache, which is shared
    times = []
    for connection in range(CONNECTIONS):
        with data.connect(store) as session:
            times.append(session.time_unprepared(calls[connection % len(calls)]).ms)
    return statistics.median(times)


def first_call(bench: Bench) -> None:
    """The first call on a new connection, not prepared"""
    data, kinds = bench.data, varied(search.usual_kinds(bench), "common tag", "AND, overlapping")
    for case in bench.chosen([*search.cases(data, kinds, bench.peers(JUNCTION, INTARRAY)),
                              tags_of.case(bench, bench.with_peers),
                              *(suggest.cases(bench, scoped, bench.with_peers)[1] for scoped in (False, True))]):
        bench.results.timing(Timing(
            case.label, _first_call_ms(data, IMPORTED, case.ours), data.session(IMPORTED).round_trip_ms(),
            {peer.name: _first_call_ms(data, peer, calls) for peer, calls in case.peers.items()}))


def wide_queries(bench: Bench) -> None:
    """A prefix that matches thousands of tags, and a NOT of 7,000"""
    names = bench.shape.names
    kinds = {
        "prefix of one letter": [Query(any_of=tuple(name for name in names if name[0] == letter), text=f"{letter}*")
                                 for letter in "bk"],
        "NOT 7,000 tags": [Query((names[i],), none_of=tuple(names[100 + i:14_100:2])) for i in range(2)],
    }
    bench.race(bench.data, IMPORTED, search.cases(bench.data, kinds, bench.peers(JUNCTION), ["page", "count"]))


def cold_rows(bench: Bench) -> None:
    """So many different calls in turn that the connection's cache holds none of their items"""
    kinds = {"each of 2,000 tags": [Query((name,)) for name in bench.shape.names[:2000]]}
    bench.race(bench.data, IMPORTED, [*search.cases(bench.data, kinds, bench.peers(JUNCTION), ["page"]),
                                      tags_of.case(bench, bench.with_peers, tags_of.MORE_THAN_ARE_CACHED)])


def _restrict_some(session: Session, data: Dataset) -> None:
    assert isinstance(data.source, Shape)
    session.execute(f"""
        SET synchronous_commit = off;
        CREATE TABLE grants (item text COLLATE "C" PRIMARY KEY);
        INSERT INTO grants SELECT 'post:' || generate_series(1, {data.source.items}, 50);
        SELECT count(*) FROM grants, tagging.restrict_item('{TENANT}', item, true);
        CREATE FUNCTION granted(tenant text, viewer text, items text[]) RETURNS text[] STABLE LANGUAGE plpgsql
            AS 'BEGIN RETURN ARRAY(SELECT item FROM public.grants WHERE item = ANY (items)); END'""")


RESTRICTED = Store(f"{OURS}_restricted", IMPORTED, _restrict_some)


def permit(bench: Bench) -> None:
    """`permit`, with one item in 50 restricted, and granted"""
    data, kinds = bench.data, varied(search.usual_kinds(bench), "common tag", "AND, overlapping")
    restricted = data.session(RESTRICTED)
    for function in "tagging.permit_all", "public.granted":
        asked = search.cases(data, varied(kinds, *kinds, permit=function))
        for case, plain in zip(asked, search.cases(data, kinds)):
            label = f"{case.label}, {function.split('.')[1]}"
            bench.against("none restricted", data.session(IMPORTED), restricted,
                          [replace(case, label=label, peers={IMPORTED: plain.ours})])


class Questions:
    """The questions of datascience.stackexchange.com, by Stack Exchange and its contributors, CC BY-SA."""

    @cached_property
    def taggings(self) -> list[list[str]]:
        return [line.split("\t") for line in REAL_DATA.read_text().splitlines()[1:]]

    @cached_property
    def names(self) -> list[str]:
        return [name for name, _ in Counter(tag for _, tag, _ in self.taggings).most_common()]

    def rows(self) -> Iterator[str]:
        # A microsecond for each unit of the id parts questions of the same second, whose order is otherwise free.
        yield "".join(f"{TENANT}\tpost:{question}\t{tag}\t{scope_name(0)}\t{date}.{int(question):06}\n"
                      for question, tag, date in self.taggings)


def real_data(bench: Bench) -> None:
    """Real data: 36,588 questions of datascience.stackexchange.com"""
    if not REAL_DATA.exists():
        print(f"  skipped: there is no {REAL_DATA}")
        return
    data = Dataset(bench.cluster, "questions", Questions())
    bench.race(data, IMPORTED, search.cases(data, kinds_of(data.source.names), bench.peers(JUNCTION, INTARRAY)))


def other_data(bench: Bench) -> None:
    """Another seed and distribution, on a quarter as many items"""
    side = bench.side
    cases = search.cases(side.data, search.usual_kinds(side), bench.peers(JUNCTION, INTARRAY))
    search.judge(bench, bench.race(side.data, IMPORTED, cases), slack=2)


PARTS = [first_call, wide_queries, cold_rows, permit, real_data, other_data]
