"""Every read, compared with the oracle."""

from psycopg import sql
from psycopg.types.json import Jsonb

from simulation.session import check
from simulation.tenant import PREFIXES, SCOPES, STATUSES, WHOLE_WORDS

# A tagging has the date of its first application.
TAGGED = """SELECT (extract(epoch FROM {}) * -1e6)::bigint FROM oracle.carried a
            WHERE a.item = i.item AND a.tag_id = (SELECT oracle.find({{tenant}}, {{name}}))
            ORDER BY is_implied, position LIMIT 1"""
# What orders each sort: an expression for the earliest and one for the latest place that a row can have.
PLACES = {
    "oldest": ("born_from", "born_until"),
    "newest": ("-born_until", "-born_from"),
    "score desc": tuple(f"coalesce(-score, 1) * 1e16 - {born}" for born in ("born_until", "born_from")),
    "status asc": tuple(f"dense_rank() OVER (ORDER BY status) * 1e16 - {born}" for born in ("born_until", "born_from")),
    "key": ("row_number() OVER (ORDER BY item)",) * 2,
    "tagged": (TAGGED.format("added_until"), TAGGED.format("added_from")),
}


def some_scopes(session):
    return session.random.choice([None, [], ["*"], ["*"], ["*"], ["nosuch"],
                                  session.random.sample(SCOPES, 1), session.random.sample(SCOPES, 2)])


def who_asks(session):
    return {"scopes": some_scopes(session), "viewer": session.random.choice(["ann", "bob"]),
            "permit": session.random.choice([None, None, "tagging.permit_all", "oracle.permit_some"])}


def narrowing(session):
    random = session.random
    return {"item_types": random.sample(["post", "jira", "jira:issue", "Page", "nosuch"], 2)
            if session.chance(0.25) else None,
            "within": random.sample(SCOPES, 2) if session.chance(0.2) else None,
            "filter": Jsonb(random.choice([{"status": random.choice(STATUSES)},
                                           {"score": {">": random.randrange(50)}}]))
            if session.chance(0.25) else None}


def literal(session, value):
    return sql.Literal(value).as_string(session.db)


def matches(session, tenant, query, arguments):
    """The FROM and WHERE clauses that give the oracle's matches, as i."""
    named = "".join(f", {name} => {literal(session, value)}" for name, value in arguments.items())
    return f"FROM oracle.seen_items('{tenant.name}'{named}) i WHERE {query.condition}"


def assert_in_order(found, places):
    """places gives the earliest and the latest place that each can have."""
    reached, reached_by = float("-inf"), None
    for each in found:
        earliest, latest = places[each]
        assert latest >= reached, f"{each} comes after {reached_by}"
        if earliest > reached:
            reached, reached_by = earliest, each


class Search:
    """A random search, and the oracle's answer to it at the time that it is made."""

    def __init__(self, session, tenant):
        sort = session.random.choice(list(PLACES))
        query = tenant.name_query(tenant.tag(session.random)) if sort == "tagged" else tenant.query(session.random)
        seen = who_asks(session) | narrowing(session)
        self.positional, self.named = (tenant.name, query.text), seen | {"sort": sort}

        earliest, latest = (place.format(tenant=f"'{tenant.name}'", name=f"'{query.text}'")
                            for place in PLACES[sort])
        [(rows,)] = session.ask(f"SELECT json_agg(json_build_array(item, earliest, latest)) FROM (SELECT item,"
                                f" ({earliest}) AS earliest, ({latest}) AS latest"
                                f" {matches(session, tenant, query, seen)}) m")
        self.places = {item: places for item, *places in rows or []}

    def assert_found(self, items):
        missing, extra = self.places.keys() - set(items), set(items) - self.places.keys()
        assert (sorted(missing)[:10], sorted(extra)[:10], len(items)) == ([], [], len(self.places))
        assert_in_order(items, self.places)


@check(8)
def search(session, tenant):
    """Reads a few pages, and then all that follows the last one."""
    expected, items, cursor = Search(session, tenant), [], None
    for _ in range(session.random.randint(0, 4)):
        size = session.random.choice([1, 3, 20, 20, 700])
        page = session.call("search", *expected.positional, **expected.named, max_rows=size, after=cursor,
                            columns="item, cursor")
        assert len(page) == min(size, len(expected.places) - len(items))
        items += [item for item, _ in page]
        cursor = page[-1][1] if page else cursor
    session.note(f"search{expected.positional} {expected.named} for all after {cursor}")
    [(rest,)] = session.db.call("search", *expected.positional, **expected.named, max_rows=None, after=cursor,
                                columns="json_agg(item)")
    expected.assert_found(items + (rest or []))


@check(5)
def count_items(session, tenant):
    query, seen = tenant.query(session.random), who_asks(session) | narrowing(session)
    assert session.call("count_items", tenant.name, query.text, **seen) == session.ask(
        f"SELECT count(*) {matches(session, tenant, query, seen)}")


@check(3)
def facets(session, tenant):
    query, seen = tenant.query(session.random), who_asks(session) | narrowing(session)
    prefix = session.random.choice([None, None, None, "skill:", "topic", session.random.choice(WHOLE_WORDS)])
    size = session.random.choice([1, 5, 1000])
    found = session.call("facets", tenant.name, query.text, prefix=prefix, max_rows=size, columns="tag, name, items",
                         **seen)
    assert found == session.ask(f"""
        SELECT slug, name, items
        FROM (SELECT tag_id, count(DISTINCT item) AS items FROM oracle.carried
              WHERE tenant = %s AND item IN (SELECT item {matches(session, tenant, query, seen)}) GROUP BY tag_id) used
        JOIN oracle.tags t ON t.id = tag_id
        WHERE oracle.has_prefix(slug, %s) AND id <> ALL (oracle.find_all(tenant, %s))
        ORDER BY items DESC, slug LIMIT %s""", tenant.name, prefix or "", list(query.names), size)


@check(3)
def tags_of(session, tenant):
    items, seen = list(dict.fromkeys(tenant.item(session.random) for _ in range(30))), who_asks(session)
    implied = session.chance(0.5)
    found = session.call("tags_of", tenant.name, items, columns="item, tag, name, source = 'implied'", **seen,
                         implied=implied)
    assert found == session.ask("""
        SELECT item, slug, name, bool_and(is_implied)
        FROM unnest(%s::text[]) WITH ORDINALITY asked (item, place)
        JOIN oracle.seen_items(%s, %s, %s, %s) USING (item)
        JOIN oracle.carried a USING (tenant, item) JOIN oracle.tags t ON t.id = tag_id
        WHERE %s OR NOT is_implied
        GROUP BY place, item, t.id ORDER BY place, min(position) FILTER (WHERE NOT is_implied), slug""",
                                items, tenant.name, *seen.values(), implied)


@check(2)
def suggest(session, tenant):
    """Tags whose names start with the prefix come by use, and no other with less use takes their place."""
    prefix, scopes = session.random.choice(["", "learn", "zal", "pyhton", *PREFIXES]), some_scopes(session)
    size = session.random.choice([1, 10, 1000])
    found = session.call("suggest", tenant.name, prefix, scopes=scopes, max_rows=size, columns="tag, items")
    seen = session.ask("""
        SELECT slug, items, id IN (SELECT tag_id FROM oracle.seen_names(%s, %s)
                                   WHERE starts_with(identity, oracle.identity(%s)))
        FROM oracle.seen_tags(%s, %s) ORDER BY items DESC""", tenant.name, scopes, prefix, tenant.name, scopes)
    leading = {(slug, items) for slug, items, starts in seen if starts}
    # A whole name comes first, and a tag with the whole word may be fifth.
    by_use = found[1:4] + found[5:] if prefix else found
    for place, (_, items) in enumerate(by_use):
        assert all(other <= items for _, other in leading & set(by_use[place:]) | leading - set(found))
    assert leading <= set(found) or len(found) == size
    assert set(found) <= {(slug, items) for slug, items, _ in seen}
    assert len(set(found)) == len(found) <= size


@check(1)
def suggest_recent(session, tenant):
    scopes, size = some_scopes(session), session.random.choice([1, 5, 1000])
    seen = session.ask("""
        SELECT slug, items, coalesce(-extract(epoch FROM used_until), 0), coalesce(-extract(epoch FROM used_from), 0)
        FROM oracle.seen_tags(%s, %s) t
        LEFT JOIN (SELECT tag_id, max(added_from) AS used_from, max(added_until) AS used_until
                   FROM oracle.carried JOIN oracle.seen_items(%s, %s) USING (tenant, item)
                   GROUP BY tag_id) uses ON tag_id = t.id
        ORDER BY 4""", *[tenant.name, scopes] * 2)
    found = session.call("suggest", tenant.name, "", sort="recent", scopes=scopes, max_rows=size, columns="tag, items")
    left_out = [(slug, items) for slug, items, *_ in seen if (slug, items) not in found]
    places = {(slug, items): places for slug, items, *places in seen}
    assert len(found) == min(size, len(seen)) == len(seen) - len(left_out)
    assert_in_order(found + left_out, places)
