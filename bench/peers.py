"""The usual ways to keep tags in PostgreSQL: their tables, their indexes and their best queries."""

from functools import cache

from clients import Call, Session, array
from dataset import SOURCE, Dataset, Store
from queries import FACET_ROWS, PAGE_ROWS, Query

# Where OFFSET 0 would overrule the planner: with a probe for each row of the rarest tag, or with GIN before a sort.
FENCE = "/* fence */"


def _fill_junction(session: Session, _: Dataset) -> dict[str, float]:
    session.execute("SELECT pg_prewarm('source')")
    seconds = session.execute("""
        SET work_mem = '512MB';
        CREATE TABLE tags AS
            SELECT (row_number() OVER (ORDER BY tenant, tag))::int AS id, count(*)::int AS uses, tenant, tag AS name
            FROM source GROUP BY tenant, tag;
        CREATE TABLE items AS
            SELECT (row_number() OVER (ORDER BY min(added_at)))::int AS id, tenant, item AS key, min(scope) AS scope
            FROM source GROUP BY tenant, item;
        ANALYZE tags, items;
        CREATE TABLE taggings AS
            SELECT tags.id AS tag_id, items.id AS item_id, added_at
            FROM source
            JOIN tags ON (tags.tenant, tags.name) = (source.tenant, source.tag)
            JOIN items ON (items.tenant, items.key) = (source.tenant, source.item);
        ALTER TABLE tags ADD PRIMARY KEY (id), ADD UNIQUE (tenant, name);
        ALTER TABLE items ADD PRIMARY KEY (id), ADD UNIQUE (tenant, key);
        ALTER TABLE taggings ADD PRIMARY KEY (tag_id, item_id);
        CREATE INDEX ON taggings (item_id, tag_id)""")
    size = session.value("SELECT sum(pg_total_relation_size(t)) FROM unnest('{tags,items,taggings}'::regclass[]) t")
    # These speed up single kinds of read, and count against neither the load, the size nor the writes.
    session.execute("""
        DROP TABLE source;
        CREATE INDEX items_by_scope ON items (scope, id);
        CREATE INDEX taggings_by_date ON taggings (tag_id, added_at, item_id)
            WHERE added_at IS NOT NULL  -- keeps it from misleading the planner in other queries""")
    return {"seconds": seconds, "bytes": float(size)}


def _fill_intarray(session: Session, _: Dataset) -> None:
    session.execute("""
        CREATE EXTENSION intarray;
        CREATE TABLE posts AS
            SELECT id, tenant, key, scope, tags FROM items
            JOIN (SELECT item_id AS id, sort(array_agg(tag_id)) AS tags FROM taggings GROUP BY 1) AS sets USING (id)
            ORDER BY id;
        DROP TABLE items, taggings;
        ALTER TABLE posts ADD PRIMARY KEY (id), ADD UNIQUE (tenant, key);
        CREATE INDEX ON posts (scope, id);
        CREATE INDEX posts_by_tags ON posts USING gin (tags gin__int_ops)""")


def _fill_text(session: Session, _: Dataset) -> None:
    session.execute("""
        ALTER TABLE posts RENAME TO numbered;
        CREATE TABLE posts AS
            SELECT numbered.id, numbered.tenant, key, scope, array_agg(name) AS tags
            FROM numbered CROSS JOIN LATERAL (SELECT unnest(numbered.tags)) AS used (id)
            JOIN tags ON tags.id = used.id
            GROUP BY numbered.id ORDER BY numbered.id;
        DROP TABLE numbered;
        ALTER TABLE posts ADD PRIMARY KEY (id), ADD UNIQUE (tenant, key);
        CREATE INDEX ON posts (scope, id);
        CREATE INDEX ON posts USING gin (tags)""")


def _fill_rum(session: Session, _: Dataset) -> None:
    session.execute("""
        DROP EXTENSION intarray CASCADE;
        CREATE EXTENSION rum;
        CREATE INDEX ON posts USING rum (tags rum_anyarray_addon_ops, id) WITH (attach = 'id', to = 'tags')""")


JUNCTION = Store("junction", SOURCE, _fill_junction)
INTARRAY = Store("intarray", JUNCTION, _fill_intarray)
TEXT_ARRAY = Store("text[]", INTARRAY, _fill_text)
RUM = Store("RUM", INTARRAY, _fill_rum)
PEERS = (JUNCTION, INTARRAY, TEXT_ARRAY, RUM)


@cache
def tag_ids(data: Dataset, tenant: str) -> dict[str, tuple[int, int]]:
    """The uses and id of each name. Peers are handed these, where the extension has to look them up."""
    rows = data.session(JUNCTION).rows("SELECT name, uses, id FROM tags WHERE tenant = %s", tenant)
    return {name: (uses, tag_id) for name, uses, tag_id in rows}


class _Statement:
    def __init__(self, data: Dataset, peer: Store, query: Query) -> None:
        self.known, self.peer, self.query = tag_ids(data, query.tenant), peer, query
        self.parameters: list[str] = []

    def bind(self, value: object, sql_type: str) -> str:
        self.parameters.append(str(value))
        return f"${len(self.parameters)}::{sql_type}"

    def ids(self, names: tuple[str, ...]) -> list[int]:
        """Rarest first. An unknown name is 0."""
        return [tag_id for _, tag_id in sorted(self.known.get(name, (0, 0)) for name in names)]

    def tag_array(self, names: tuple[str, ...]) -> str:
        if self.peer is TEXT_ARRAY:
            return self.bind(array(names), "text[]")
        return self.bind(array(self.ids(names)), "int[]")

    def top_facets(self, used: str) -> str:
        """Ranks a subquery's column "tag". Names are looked up only for the winners."""
        named = self.tag_array(self.query.all_of + self.query.any_of + self.query.none_of)
        top = f"""(SELECT tag, count(*) FROM ({used}) AS used GROUP BY 1 HAVING tag <> ALL ({named})
                   ORDER BY 2 DESC FETCH FIRST {FACET_ROWS} ROWS WITH TIES) AS top"""
        name = "tag" if self.peer is TEXT_ARRAY else "(SELECT name FROM tags WHERE id = tag)"
        return f"SELECT {name}, count FROM {top} ORDER BY 2 DESC, 1 LIMIT {FACET_ROWS}"

    def junction_matches(self, tag_id: int, others: list[int], any_of: tuple[str, ...], columns: str) -> str:
        query = self.query
        also = "EXISTS (SELECT FROM taggings WHERE item_id = t.item_id AND tag_id = {} " + FENCE + ")"
        tests = [f"t.tag_id = {self.bind(tag_id, 'int')}", *(also.format(self.bind(i, "int")) for i in others)]
        if any_of:
            tests.append(also.format(f"ANY ({self.tag_array(any_of)})"))
        if len(query.none_of) > 10:
            tests.append("NOT " + also.format(f"ANY ({self.tag_array(query.none_of)})"))
        else:
            tests += ["NOT " + also.format(self.bind(i, "int")) for i in self.ids(query.none_of)]
        if query.scopes:
            tests.append(f"scope = ANY ({self.bind(array(query.scopes), 'text[]')})")
        if query.after:
            tests.append(f"t.item_id < {self.bind(query.after[1], 'int')}")
        join = "JOIN items ON items.id = t.item_id" if query.scopes or query.sort == "key" else ""
        if query.sort == "key":
            tests.append(f"tenant = {self.bind(query.tenant, 'text')}")
        elif query.sort == "tagged":
            tests.append("added_at IS NOT NULL")
        return f"SELECT {columns} FROM taggings t {join} WHERE {' AND '.join(tests)}"

    def junction(self, operation: str) -> str:
        query = self.query
        columns = "t.item_id" + {"key": ", key", "tagged": ", added_at"}.get(query.sort, "")
        order = {"newest": "item_id DESC", "oldest": "item_id", "key": "key", "tagged": "added_at DESC"}[query.sort]
        first_page = f" ORDER BY {order} LIMIT {PAGE_ROWS}" if operation == "page" else ""
        if query.all_of:
            rarest, *others = self.ids(query.all_of)
            matches = self.junction_matches(rarest, others, query.any_of, columns)
        elif len(query.any_of) > 10:
            matches = f"SELECT DISTINCT item_id FROM taggings WHERE tag_id = ANY ({self.tag_array(query.any_of)})"
        else:
            matches = " UNION ".join(f"({self.junction_matches(i, [], (), columns)}{first_page})"
                                     for i in self.ids(query.any_of))
        if operation == "page":
            return f"""SELECT (SELECT key FROM items WHERE id = item_id)
                       FROM ({matches}{first_page}) AS page ORDER BY page.{order}"""
        if operation == "count":
            return f"SELECT count(*) FROM ({matches}) AS matches"
        return self.top_facets(f"SELECT tag_id AS tag FROM ({matches}) AS matches JOIN taggings USING (item_id)")

    def array_column(self, operation: str) -> str:
        query = self.query
        tests = [test.format(self.tag_array(names)) for test, names in (
            ("tags @> {}", query.all_of), ("tags && {}", query.any_of), ("NOT tags && {}", query.none_of)) if names]
        if query.scopes:
            tests.append(f"scope = ANY ({self.bind(array(query.scopes), 'text[]')})")
        if query.after:
            tests.append(f"id < {self.bind(query.after[1], 'int')}")
        if query.sort == "key":
            tests.append(f"tenant = {self.bind(query.tenant, 'text')}")
        matches = f"FROM posts WHERE {' AND '.join(tests)}"
        if operation == "page":
            newest = "id <=| 2147483647" if self.peer is RUM else "id DESC"
            order = {"newest": newest, "oldest": "id", "key": "key"}[query.sort]
            fence = FENCE if self.peer is not RUM else ""
            return f"SELECT key FROM (SELECT id, key {matches} {fence}) AS matches ORDER BY {order} LIMIT {PAGE_ROWS}"
        if operation == "count":
            return f"SELECT count(*) {matches}"
        return self.top_facets(f"SELECT unnest(tags) AS tag {matches}")


def can_answer(peer: Store, query: Query) -> bool:
    return query.sort != "tagged" or peer is JUNCTION


def search_call(data: Dataset, peer: Store, query: Query, operation: str) -> Call:
    statement = _Statement(data, peer, query)
    sql = statement.junction(operation) if peer is JUNCTION else statement.array_column(operation)
    return (sql, *statement.parameters)
