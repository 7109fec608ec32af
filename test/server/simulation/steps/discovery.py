"""Scores, retag and the view item_tags."""

import pytest

from simulation.session import check, write
from simulation.steps.curation import curating
from simulation.steps.reads import assert_in_order, matches, narrowing, who_asks
from simulation.steps.writes import origin
from simulation.tenant import Query


def scored(session, tenant, query, seen, tags):
    """For each match, its score, and its earliest and latest place among those with the same."""
    return {item: rest for item, *rest in session.ask(f"""
        WITH counted AS MATERIALIZED (SELECT item FROM oracle.seen_items(%s, %s)),
        carried AS MATERIALIZED (SELECT DISTINCT item, tag_id FROM oracle.carried WHERE tag_id = ANY (%s)),
        weights AS (SELECT tag_id,
                           ln(1 + (SELECT count(*) FROM counted)::numeric / greatest(count(c.item), 1)) AS weight
                    FROM carried LEFT JOIN counted c USING (item) GROUP BY tag_id)
        SELECT item, coalesce(total, 0), -born_until, -born_from
        FROM (SELECT * {matches(session, tenant, query, seen)}) m
        LEFT JOIN (SELECT item, sum(weight) AS total FROM carried JOIN weights USING (tag_id) GROUP BY item) s
            USING (item)
        """, tenant.name, seen["scopes"], tags)}


def assert_best_first(found, size, scores):
    """Sums of other weights can be equal on paper, so only those that are equal to the last digit count as ties."""
    assert len(set(found)) == len(found) == min(size, len(scores))
    ordered = found + sorted(scores.keys() - set(found), key=lambda item: (-scores[item][0], scores[item][2]))
    for earlier, later in zip(ordered, ordered[1:]):
        assert scores[later][0] - scores[earlier][0] < 1e-9, f"{later} comes after {earlier}"
        if scores[later][0] == scores[earlier][0]:
            assert_in_order([earlier, later], {item: scores[item][1:] for item in (earlier, later)})


@check(2)
def similar_items(session, tenant):
    item, size = tenant.item(session.random), session.random.choice([1, 3, 10, 1000])
    seen = who_asks(session) | narrowing(session) | {"within": None}
    [(tags,)] = session.ask("""SELECT ARRAY(SELECT tag_id FROM oracle.seen_items(%s, %s, %s, %s)
                                            JOIN oracle.carried USING (tenant, item) WHERE item = %s)""",
                            tenant.name, seen["scopes"], seen["viewer"], seen["permit"], item)
    sharing = Query("", f"item <> '{item}' AND item IN (SELECT item FROM carried)")
    scores = scored(session, tenant, sharing, seen, tags)
    found = dict(session.call("similar_items", tenant.name, item, size, columns="item, score", **seen))
    assert_best_first(list(found), size, scores)
    assert found == {item: pytest.approx(float(scores[item][0]), abs=1e-9) for item in found}


@check(2)
def search_best(session, tenant):
    query, seen = tenant.query(session.random), who_asks(session) | narrowing(session)
    names = [name for name, negated in zip(query.names, query.negated) if not negated]
    tags = session.db.value("SELECT oracle.find_all(%s, %s)", [tenant.name, names])
    scores = scored(session, tenant, query, seen, tags)
    found, cursor, sizes = [], None, session.random.choices([1, 3, 20, 700], k=3)
    for size in sizes:
        page = session.call("search", tenant.name, query.text, "best", size, cursor, columns="item, cursor", **seen)
        found += [item for item, _ in page]
        cursor = page[-1][1] if page else cursor
    assert_best_first(found, sum(sizes), scores)


@write(0.7)
def retag(session, tenant):
    if not curating(session, tenant):
        return
    query, by, asking = tenant.query(session.random), origin(session.random), who_asks(session)
    seen = narrowing(session) | {"within": None, "scopes": asking["scopes"],
                                 "permit": asking["permit"] and "tagging.permit_all"}
    add, remove = [tenant.tag(session.random)], tenant.tags(session.random)
    [(clash,)] = session.ask("""SELECT oracle.find_all(%s, %s) && oracle.find_all(%s, %s)
                                       OR oracle.identity(%s) IN (SELECT oracle.identity(unnest(%s::text[])))""",
                             tenant.name, add, tenant.name, remove, add[0], remove)
    if not clash:
        assert session.call("retag", tenant.name, query.text, add, remove, **by, **seen) == session.ask(
            f"SELECT oracle.retag(%s, ARRAY(SELECT item {matches(session, tenant, query, seen)}), %s, %s, %s, %s)",
            tenant.name, add[0], remove, by["source"], by["actor"])


@check(1)
def item_tags(session, tenant):
    items = [tenant.item(session.random) for _ in range(5)]
    found = session.ask("SELECT item, tag, name FROM tagging.item_tags WHERE tenant = %s AND item = ANY (%s)",
                        tenant.name, items)
    assert sorted(found) == sorted(session.ask("""
        SELECT DISTINCT item, slug, name FROM oracle.applications a JOIN oracle.tags t ON t.id = tag_id
        WHERE a.tenant = %s AND item = ANY (%s)""", tenant.name, items))
