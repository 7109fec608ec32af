"""Random list pages, each with the plain SQL that gives the same answer from an ordinary table."""

from dataclasses import dataclass, field
from datetime import datetime

from psycopg import sql
from psycopg.types.json import Jsonb

WORDS = ["index", "indexes", "slow", "query", "plan", "vacuum", "rare"]


@dataclass
class Condition:
    given: object  # to the extension
    sql: str  # never null
    about: set = field(default_factory=set)  # the fields or tag prefixes that it names


class ListPages:
    """`table` has the columns item, tags, arrival and created_at, and one for each field.

    `values` draws a value for each field but `words`, which is a tsvector of WORDS. Tags are given as their slugs.
    """

    def __init__(self, db, chance, table, tags, values):
        self.db, self.chance, self.table, self.tags, self.values = db, chance, table, tags, values

    def literal(self, value):
        return sql.Literal(value).as_string(self.db)

    def tsquery(self, depth=2):
        if depth == 0 or self.chance.random() < 0.4:
            return self.chance.choice(WORDS + ["nosuch"]) + self.chance.choice(["", "", "", ":*", ":A"])
        return self.chance.choice(["({} & {})", "({} | {})", "({} <-> {})", "({} <2> {})", "({} & !{})", "!{}"]).format(
            self.tsquery(depth - 1), self.tsquery(depth - 1))

    def comparison(self):
        name = self.chance.choice([*self.values, "words"])
        if self.chance.random() < 0.1:
            return Condition({name: None}, f"{name} IS NULL", {name})
        if name == "words":
            query = self.tsquery()
            return Condition({name: {"@@": query}}, f"coalesce(words @@ '{query}'::tsquery, false)", {name})
        values = [self.values[name](self.chance) for _ in range(self.chance.choice([1, 1, 2, 5]))]
        sent = [value.isoformat() if isinstance(value, datetime) else value for value in values]
        if self.chance.random() < 0.5:
            given, test = sent if sent[1:] else sent[0], f"{name} IN ({', '.join(map(self.literal, values))})"
        else:
            operators = self.chance.sample(["<", "<=", ">", ">="], min(len(values), 2))
            given = dict(zip(operators, sent))
            test = " AND ".join(f"{name} {operator} {self.literal(one)}" for operator, one in zip(operators, values))
        return Condition({name: given}, f"coalesce({test}, false)", {name})

    def filter(self, depth=2):
        if depth == 0 or self.chance.random() < 0.7:
            return self.comparison()
        one, other = self.filter(depth - 1), self.filter(depth - 1)
        return self.chance.choice([
            Condition({"$not": one.given}, f"NOT ({one.sql})", one.about),
            Condition({"$or": [one.given, other.given]}, f"({one.sql} OR {other.sql})", one.about | other.about),
            Condition({"$not": {"$and": [one.given, other.given]}}, f"NOT ({one.sql} AND {other.sql})",
                      one.about | other.about)])

    def term(self):
        tags = self.chance.sample(self.tags, self.chance.choice([1, 1, 2]))
        negation = self.chance.choice(["", "", "", "NOT "])
        return Condition(f"{negation}({' | '.join(tags)})", f"{negation}tags && {self.literal(tags)}::text[]",
                         {tag[:tag.find(":") + 1] or tag for tag in tags}), tags

    def where(self, conditions, ignoring=None):
        return " AND ".join(["true"] + [one.sql for one in conditions if one.about != {ignoring}])

    def order(self):
        newest = "created_at DESC, arrival DESC"
        if self.chance.random() < 0.3:
            return self.chance.choice([("newest", newest), ("oldest", "created_at, arrival"), ("key", "item")])
        sort = f"{self.chance.choice(list(self.values))} {self.chance.choice(['asc', 'desc'])}"
        return sort, f"{sort} NULLS LAST, {newest}"

    def counted_tags(self, where, test, limit):
        return self.db.rows(f"""SELECT tag, count(*) FROM {self.table}, unnest(tags) tag WHERE {where} AND {test}
                                GROUP BY tag ORDER BY 2 DESC, tag COLLATE "C" LIMIT {limit}""")

    def counted_values(self, where, name, limit):
        return self.db.rows(f"""SELECT to_jsonb({name}), count(*) FROM {self.table} WHERE {where} AND {name} IS NOT NULL
                                GROUP BY {name} ORDER BY 2 DESC, {name} LIMIT {limit}""")

    def check(self, tenant, readers):
        """Compares some pages of one random request, as each connection gives them. Returns the total."""
        chance = self.chance
        terms = [self.term() for _ in range(chance.choice([0, 1, 1, 2]))]
        filters = [self.filter() for _ in range(chance.choice([0, 1, 1, 2]))]
        conditions = [term for term, _ in terms] + filters
        query = " & ".join(term.given for term, _ in terms) or "*"
        selection = {"filter": Jsonb({"$and": [one.given for one in filters]})}
        if chance.random() < 0.1:
            selection["among"] = self.db.column(f"SELECT item FROM {self.table} WHERE arrival % 97 < 30 LIMIT 300")
            conditions.append(Condition(None, f"item = ANY ({self.literal(selection['among'])})"))
        (sort, order), size = self.order(), chance.choice([1, 5, 20, 20, 400])
        where, limit = self.where(conditions), chance.choice([3, 20])
        request = (query, sort, size, selection["filter"].obj)

        total = self.db.value(f"SELECT count(*) FROM {self.table} WHERE {where}")
        items = self.db.rows(f"SELECT item, tags FROM {self.table} WHERE {where} ORDER BY {order} LIMIT {size * 4}")
        named = self.literal([tag for _, tags in terms for tag in tags])
        facets = self.counted_tags(where, f"tag <> ALL ({named}::text[])", limit)
        group = chance.choice([*self.values, *sorted({tag[:tag.find(":") + 1] for tag in self.tags} - {""})])
        others = self.where(conditions, group)
        boxes = (self.counted_values(others, group, limit) if group in self.values
                 else self.counted_tags(others, f"starts_with(tag, '{group}')", limit))

        for reader in readers:
            [(page,)] = reader.call("browse", tenant, query, sort, size, **selection, max_facets=limit,
                                    facet_by=[group])
            assert [(row["item"], sorted(tag["tag"] for tag in row["tags"])) for row in page["items"]] == [
                (item, sorted(tags)) for item, tags in items[:size]], request
            assert (page["total"], page["next"] is None) == (total, total <= size), request
            assert [(row["tag"], row["items"]) for row in page["facets"]] == facets, request
            assert [(row.get("value", row.get("tag")), row["items"]) for row in page["groups"][group]] == boxes, request
            assert reader.call("count_items", tenant, query, **selection) == [(total,)], request
            found = []
            for _ in range(4):
                found += reader.call("search", tenant, query, sort, size, found[-1][1] if found else None,
                                     **selection, columns="item, cursor")
            assert [item for item, _ in found] == [item for item, _ in items], request
            assert total <= size or page["next"] == found[size - 1][1], request
        return total
