"""The best statements for a list page on an array of tags, and on a junction table."""

from collections.abc import Iterable, Sequence

from clients import Call
from entrants import Peer
from peer_queries import PLANS, Plan, Statement
from peers import TEXT_ARRAY
from queries import PAGE_ROWS, Condition, Query

TAGS_LAST = Plan(tags_last=True)
_TYPES = {"status": "text", "words": "tsquery"}


def _all(tests: Iterable[str]) -> str:
    return " AND ".join(tests) or "true"


class _ListStatement(Statement):
    def tests(self, conditions: Iterable[Condition]) -> list[str]:
        return [f"{field} {operator} {self.bind(value, _TYPES.get(field, 'int'))}"
                for field, operator, value in conditions]

    def of_tenant(self) -> list[str]:
        return [] if self.lone_tenant else [f"tenant = {self.tenant}"]

    def array_source(self, conditions: list[Condition]) -> str:
        tags = self.array_tests()
        if self.plan.tags_last:  # hides the test from the planner
            tags = [f"CASE WHEN {_all(tags)} THEN true END"]
        # GIN serves the words with the tags. With no tags, the fence holds the filter instead.
        first = [condition for condition in conditions if condition.field == "words" or not tags]
        rest = self.tests(condition for condition in conditions if condition not in first) + self.in_scopes()
        return f"""(SELECT * FROM posts WHERE {_all(tags + self.tests(first) + self.of_tenant())} {self.fence}) AS p
                   WHERE {_all(rest)}"""

    def junction_source(self, conditions: list[Condition]) -> str:
        query, tests = self.query, self.tests(conditions) + self.in_scopes()
        wanted = [*map(self.tag_id, query.all_of), *([f"ANY ({self.tag_array(query.any_of)})"] if query.any_of else [])]
        if self.plan.fenced and wanted:
            rarest = f"SELECT {'' if query.all_of else 'DISTINCT'} item_id FROM taggings WHERE tag_id = {wanted.pop(0)}"
            source = f"""({rarest}) AS p (id),
                LATERAL (SELECT scope, status, author, score, views FROM posts WHERE id = p.id OFFSET 0) AS fields"""
        else:
            source, tests = "posts AS p", tests + self.of_tenant()
        probe = ("EXISTS (SELECT FROM taggings WHERE item_id = p.id AND tag_id = {}"
                 + (" OFFSET 0)" if self.plan.fenced or self.plan.tags_last else ")"))
        tests += [*map(probe.format, wanted), *("NOT " + probe.format(self.tag_id(name)) for name in query.none_of)]
        return f"{source} WHERE {_all(tests)}"

    def source(self, conditions: Iterable[Condition]) -> str:
        return (self.array_source if self.peer is TEXT_ARRAY else self.junction_source)(list(conditions))

    def first_rows(self, columns: str, source: str) -> str:
        order = "" if self.query.sort == "newest" else f"{self.query.sort}, "
        return f"SELECT {columns} FROM {source} ORDER BY {order}id DESC LIMIT {PAGE_ROWS}"

    def page(self) -> str:
        return self.first_rows("id", self.source(self.query.conditions))

    def whole_page(self) -> str:
        """Finds the matches once, since the total and the facets need them all."""
        query = self.query
        ticked = [condition for condition in query.conditions if condition.field == query.facet_by]
        source = self.source(condition for condition in query.conditions if condition not in ticked)
        shown = f"(SELECT * FROM matches WHERE {_all(self.tests(ticked))}) AS shown"
        if self.peer is TEXT_ARRAY:
            carried, names, used = "id, tags", "array_to_string(tags, ' ')", f"SELECT unnest(tags) AS tag FROM {shown}"
        else:
            carried, used = "id", f"SELECT tag_id AS tag FROM {shown} JOIN taggings ON item_id = id"
            names = """(SELECT string_agg((SELECT name FROM tags WHERE id = tag_id), ' ')
                        FROM taggings WHERE item_id = page.id)"""
        columns = filter(None, [carried, query.facet_by, query.sort.split()[0] if query.sort != "newest" else ""])
        group = (f"""(SELECT string_agg(concat(value, ' ', count), ',')
                      FROM (SELECT {query.facet_by} AS value, count(*) FROM matches GROUP BY 1) AS boxes)"""
                 if query.facet_by else "NULL")
        return f"""
            WITH matches AS MATERIALIZED (SELECT {', '.join(columns)} FROM {source})
            SELECT (SELECT string_agg(concat(id, ' ', {names}), ',') FROM ({self.first_rows(carried, shown)}) AS page),
                   (SELECT count(*) FROM {shown}),
                   (SELECT string_agg(concat(tag, ' ', uses), ',') FROM ({self.top_facets(used)}) AS f (tag, uses)),
                   {group}"""


class PostPeer(Peer):
    def call(self, query: Query, plan: Plan) -> Call:
        statement = _ListStatement(self.store, query, plan, self.lone_tenant)
        sql = statement.whole_page() if query.operation == "browse" else statement.page()
        return sql, *statement.parameters

    def plans(self, query: Query) -> Sequence[Plan]:
        return PLANS[0], TAGS_LAST, *PLANS[1:]
