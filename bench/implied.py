"""Implications for a lone tenant, and the junction table that answers through a closure table."""

import random
from collections.abc import Sequence
from dataclasses import replace

from clients import Call, Session
from dataset import OURS, Store
from entrants import Peer
from generator import Shape, zipf
from peer_queries import CUSTOM, PLANS, Plan, Statement
from peers import JUNCTION
from queries import PAGE_ROWS, TENANT, TOP_ROWS, Query

IMPLICATIONS = 20_000
DEPTH = 5
IMPLYING = range(1_000, 49_000)  # ranks


def implications(shape: Shape) -> list[tuple[str, str]]:
    """Rare tags imply commoner ones, which are picked by use. So the commonest tag is implied by some hundreds."""
    chance, use = random.Random(shape.seed), zipf(shape.tags, shape.tag_exponent).cumsum().tolist()
    depths, rules = [0] * shape.tags, dict[tuple[int, int], None]()
    for rank in sorted(chance.choices(IMPLYING, k=IMPLICATIONS)):
        implied = rank
        while implied >= rank or depths[implied] == DEPTH or (rank, implied) in rules:
            [implied] = chance.choices(range(shape.tags), cum_weights=use)
        rules[rank, implied] = None
        depths[rank] = max(depths[rank], depths[implied] + 1)
    return [(shape.names[rank], shape.names[implied]) for rank, implied in rules]


def add_implications(session: Session, shape: Shape, tenant: str = TENANT) -> None:
    session.rows("""SELECT count(tagging.add_implication(%s, tag, implies))
                    FROM unnest(%s::text[], %s::text[]) AS rules (tag, implies)""",
                 tenant, *map(list, zip(*implications(shape))))


def _fill_closure(session: Session, shape: Shape) -> None:
    session.rows("CREATE TEMPORARY TABLE rules (tag text COLLATE \"C\", implies text COLLATE \"C\")")
    session.rows("INSERT INTO rules SELECT * FROM unnest(%s::text[], %s::text[])",
                 *map(list, zip(*implications(shape))))
    session.rows("INSERT INTO tags (uses, tenant, name) SELECT 0, %s, unnest(%s::text[]) ON CONFLICT DO NOTHING",
                 TENANT, shape.names)
    session.execute("""
        CREATE TABLE direct AS SELECT a.id AS tag_id, b.id AS implied_id
                               FROM rules JOIN tags a ON a.name = tag JOIN tags b ON b.name = implies;
        CREATE TABLE closure AS
            WITH RECURSIVE chains (implied_id, tag_id) AS (
                SELECT id, id FROM tags
                UNION SELECT d.implied_id, c.tag_id FROM chains c JOIN direct d ON d.tag_id = c.implied_id)
            TABLE chains ORDER BY 1, 2;
        ALTER TABLE closure ADD PRIMARY KEY (implied_id, tag_id), ADD UNIQUE (tag_id, implied_id)""")


WITH_IMPLICATIONS = Store(f"{OURS.name}_implied", OURS, add_implications)
WITH_CLOSURE = Store("junction_closure", JUNCTION, _fill_closure)


class _ClosureStatement(Statement):
    def family(self, names: Sequence[str]) -> str:
        return f"SELECT tag_id FROM closure WHERE implied_id IN ({', '.join(map(self.tag_id, names))})"

    def matches(self, first_page: str = "") -> str:
        """The planner's choice; or, if fenced, a scan for each tag of the first family; or a walk over all taggings."""
        query = self.query
        first, *others = [self.family([name]) for name in query.all_of] + [
            self.family(names) for names in [query.any_of] if names]
        # IS TRUE keeps a family a hash table, and not a side of a join.
        within = "(tag_id IN ({})) IS TRUE" if self.plan.fenced or self.plan.tags_last else "tag_id IN ({})"
        also = f"EXISTS (SELECT FROM taggings WHERE item_id = t.item_id AND {within} {self.fence})"
        tests = [*map(also.format, others), *("NOT " + also.format(self.family(names))
                                              for names in [query.none_of] if names)]
        if query.scopes:
            tests.append(f"EXISTS (SELECT FROM items WHERE id = t.item_id AND {self.in_scopes()[0]})")
        if self.plan.fenced:
            return f"""SELECT DISTINCT item_id FROM ({first}) AS family, LATERAL (
                           SELECT item_id FROM taggings t WHERE {' AND '.join(['t.tag_id = family.tag_id', *tests])}
                           {first_page or self.fence}) AS found {first_page}"""
        tests.append(within.format(first))
        return f"SELECT DISTINCT item_id FROM taggings t WHERE {' AND '.join(tests)} {first_page}"

    def read(self) -> str:
        implied = "SELECT DISTINCT item_id, implied_id AS tag FROM taggings JOIN closure USING (tag_id)"
        if self.query.operation == "page":
            return f"""SELECT (SELECT key FROM items WHERE id = item_id)
                       FROM ({self.matches(f'ORDER BY item_id DESC LIMIT {PAGE_ROWS}')}) AS page
                       ORDER BY item_id DESC"""
        if self.query.operation == "count":
            return f"SELECT count(*) FROM ({self.matches()}) AS matches"
        if self.query.operation == "facets":
            return self.top_facets(f"{implied} WHERE item_id IN ({self.matches()})")
        tests = [self.under_prefix(), *(f"item_id IN (SELECT id FROM items WHERE {test})" for test in self.in_scopes())]
        return f"""SELECT name, count(DISTINCT item_id)
                   FROM tags JOIN closure ON implied_id = id JOIN taggings USING (tag_id)
                   WHERE {' AND '.join(tests)} GROUP BY name ORDER BY 2 DESC LIMIT {TOP_ROWS}"""


class ClosurePeer(Peer):
    def __init__(self, dsn: str) -> None:
        super().__init__(JUNCTION, True, dsn, 1)

    def call(self, query: Query, plan: Plan) -> Call:
        statement = _ClosureStatement(JUNCTION, query, plan, lone_tenant=True)
        return statement.read(), *statement.parameters

    def plans(self, query: Query) -> Sequence[Plan]:
        return [Plan(tags_last=True), *PLANS] if query.operation == "page" else [
            *PLANS, replace(CUSTOM, tags_last=True)]
