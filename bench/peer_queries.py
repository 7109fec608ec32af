"""The peers' best statements for each read, and the plans among which they may choose."""

from dataclasses import dataclass
from functools import cached_property

from clients import Call, array
from dataset import Store
from peers import INTARRAY, JUNCTION, TEXT_ARRAY
from queries import PAGE_ROWS, TOP_ROWS, Query

MOST_PROBES = 10  # more tags than this are looked up as a set


@dataclass(frozen=True)
class Plan:
    custom: bool = False
    fenced: bool = False  # overrules the planner: a probe for each row of the rarest tag, or GIN before a sort
    tags_last: bool = False  # overrules it the other way: an index on a column, then a test of each row's tags
    parallel: bool = False

    @property
    def settings(self) -> str:
        return (f"SET plan_cache_mode = force_{'custom' if self.custom else 'generic'}_plan; "
                f"SET max_parallel_workers_per_gather = {2 * self.parallel}")


GENERIC, FENCED, CUSTOM = Plan(), Plan(fenced=True), Plan(custom=True)
PLANS = (FENCED, GENERIC, CUSTOM, Plan(custom=True, parallel=True))


class Statement:
    def __init__(self, peer: Store, query: Query, plan: Plan, lone_tenant: bool) -> None:
        self.peer, self.query, self.plan, self.lone_tenant = peer, query, plan, lone_tenant
        self.fence = "OFFSET 0" if plan.fenced else ""
        self.parameters: list[str] = []

    @cached_property
    def tenant(self) -> str:
        """Bound when first used, since a parameter that a statement never uses has no type."""
        return self.bind(self.query.tenant)

    def bind(self, value: object, sql_type: str = "text") -> str:
        self.parameters.append(array(value) if isinstance(value, tuple) else str(value))
        return f"${len(self.parameters)}::{'text[]' if isinstance(value, tuple) else sql_type}"

    def tag_id(self, name: str) -> str:
        """0 for an unknown name."""
        if self.plan.custom:
            return f"tag_id({self.tenant}, {self.bind(name)})"
        return f"coalesce((SELECT id FROM tags WHERE tenant = {self.tenant} AND name = {self.bind(name)}), 0)"

    def tag_array(self, names: tuple[str, ...]) -> str:
        if self.peer is TEXT_ARRAY:
            return self.bind(names)
        if len(names) > MOST_PROBES:
            return f"ARRAY(SELECT id FROM tags WHERE tenant = {self.tenant} AND name = ANY ({self.bind(names)}))"
        return f"ARRAY[{', '.join(map(self.tag_id, names))}]::int[]"

    def in_scopes(self) -> list[str]:
        return [f"scope = ANY ({self.bind(self.query.scopes)})"] if self.query.scopes else []

    def under_prefix(self) -> str:
        prefix = self.bind(self.query.prefix)
        return f"tenant = {self.tenant} AND name >= {prefix} AND name < {prefix} || '~'"

    def tags(self) -> str:
        keys = self.query.items
        wanted = " AND ".join([f"tenant = {self.tenant}", *self.in_scopes(),
                               f"key = {self.bind(keys[0])}" if len(keys) == 1 else f"key = ANY ({self.bind(keys)})"])
        if self.peer is TEXT_ARRAY:
            return f"SELECT key, unnest(tags) FROM posts WHERE {wanted}"
        used = (f"SELECT key, unnest(tags) AS tag_id FROM posts WHERE {wanted}" if self.peer is INTARRAY else
                f"SELECT key, tag_id FROM items JOIN taggings ON item_id = id WHERE {wanted}")
        return f"SELECT key, (SELECT name FROM tags WHERE id = tag_id) FROM ({used}) AS used"

    def suggest(self) -> str:
        if self.query.scopes:
            return f"""SELECT name, sum(uses) FROM scope_uses WHERE {self.under_prefix()} AND {self.in_scopes()[0]}
                       AND uses > 0 GROUP BY name ORDER BY 2 DESC LIMIT {TOP_ROWS}"""
        return f"SELECT name, uses FROM tags WHERE {self.under_prefix()} AND uses > 0 ORDER BY 2 DESC LIMIT {TOP_ROWS}"

    def top_facets(self, used: str) -> str:
        """Ranks a subquery's column "tag". Names are looked up only for the winners."""
        named = self.tag_array(self.query.all_of + self.query.any_of + self.query.none_of)
        top = f"""(SELECT tag, count(*) FROM ({used}) AS used GROUP BY 1 HAVING tag <> ALL ({named})
                   ORDER BY 2 DESC FETCH FIRST {TOP_ROWS} ROWS WITH TIES) AS top"""
        name = "tag" if self.peer is TEXT_ARRAY else "(SELECT name FROM tags WHERE id = tag)"
        return f"SELECT {name}, count FROM {top} ORDER BY 2 DESC, 1 LIMIT {TOP_ROWS}"

    def junction_matches(self, rarest: str, others: list[str], any_of: tuple[str, ...], columns: str) -> str:
        query = self.query
        also = "EXISTS (SELECT FROM taggings WHERE item_id = t.item_id AND tag_id = {} " + self.fence + ")"
        tests = [f"t.tag_id = {self.tag_id(rarest)}", *(also.format(self.tag_id(name)) for name in others),
                 *self.in_scopes()]
        if any_of:
            tests.append(also.format(f"ANY ({self.tag_array(any_of)})"))
        if len(query.none_of) > MOST_PROBES:
            tests.append("NOT " + also.format(f"ANY (SELECT unnest({self.tag_array(query.none_of)}))"))
        else:
            tests += ["NOT " + also.format(self.tag_id(name)) for name in query.none_of]
        if query.after:
            tests.append(f"t.item_id < {self.bind(query.after[1], 'int')}")
        if query.sort == "key":
            tests.append(f"tenant = {self.tenant}")
        elif query.sort == "tagged":
            tests.append("added_at IS NOT NULL")
        join = "JOIN items ON items.id = t.item_id" if query.scopes or query.sort == "key" else ""
        return f"SELECT {columns} FROM taggings t {join} WHERE {' AND '.join(tests)}"

    def junction(self) -> str:
        query, is_page = self.query, self.query.operation == "page"
        has_key = is_page and (query.scopes or query.sort == "key")
        columns = "t.item_id" + (", key" if has_key else "") + (", added_at" if query.sort == "tagged" else "")
        order = {"newest": "item_id DESC", "oldest": "item_id", "key": "key", "tagged": "added_at DESC"}[query.sort]
        first_page = f" ORDER BY {order} LIMIT {PAGE_ROWS}" if is_page else ""
        if query.all_of:
            rarest, *others = query.all_of
            matches = self.junction_matches(rarest, others, query.any_of, columns)
        elif query.prefix:
            matches = f"""SELECT DISTINCT item_id FROM taggings
                          WHERE tag_id IN (SELECT id FROM tags WHERE {self.under_prefix()} {self.fence})"""
        else:
            matches = " UNION ".join(f"({self.junction_matches(name, [], (), columns)}{first_page})"
                                     for name in query.any_of)
        if is_page:
            key = "key" if has_key else "(SELECT key FROM items WHERE id = item_id)"
            return f"SELECT {key} FROM ({matches}{first_page}) AS page ORDER BY page.{order}"
        if query.operation == "count":
            return f"SELECT count(*) FROM ({matches}) AS matches"
        return self.top_facets(f"SELECT tag_id AS tag FROM ({matches}) AS matches JOIN taggings USING (item_id)")

    def array_tests(self) -> list[str]:
        query = self.query
        return [test.format(self.tag_array(names)) for test, names in (
            ("tags @> {}", query.all_of), ("tags && {}", query.any_of), ("NOT tags && {}", query.none_of)) if names]

    def array_column(self) -> str:
        query, tests = self.query, self.array_tests()
        if query.after:
            tests.append(f"id < {self.bind(query.after[1], 'int')}")
        if query.sort == "key" or not self.lone_tenant:
            tests.append(f"tenant = {self.tenant}")
        matches = f"FROM posts WHERE {' AND '.join(tests + self.in_scopes())}"
        if query.operation == "page":
            order = {"newest": "id DESC", "oldest": "id", "key": "key"}[query.sort]
            return f"SELECT key FROM (SELECT id, key {matches} {self.fence}) AS m ORDER BY {order} LIMIT {PAGE_ROWS}"
        if query.operation == "count":
            return f"SELECT count(*) {matches}"
        return self.top_facets(f"SELECT unnest(tags) AS tag {matches}")


def can_answer(peer: Store, query: Query) -> bool:
    """An array column has no dates, no counts and no list of names."""
    return peer is JUNCTION or not (query.prefix or query.sort == "tagged")


def read_call(peer: Store, query: Query, plan: Plan, lone_tenant: bool) -> Call:
    statement = Statement(peer, query, plan, lone_tenant)
    search = statement.junction if peer is JUNCTION else statement.array_column
    sql = {"tags": statement.tags, "suggest": statement.suggest}.get(query.operation, search)()
    return sql, *statement.parameters
