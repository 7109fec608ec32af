"""Draws the list pages that are asked of the table, and the plain SQL that changes it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from clients import Call, array
from generator import COMMON, Shape, tenant_name
from posts.rows import COLUMNS, STATUSES, Row, least_score, new_posts, word
from queries import Change, Condition, Query
from traffic import Kinds, Traffic

Conditions = tuple[Condition, ...]
NEW_POSTS_AT_ONCE = 5_000
BY_SCORE, BY_VIEWS = "score desc", "views desc"
_INSERT = f"INSERT INTO posts ({', '.join(COLUMNS)}) VALUES ({', '.join(f'${n + 1}' for n in range(len(COLUMNS)))})"


class PostTraffic(Traffic):
    """The first parameter of every change is its post's id."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.new_posts = self._new_posts()

    def _new_posts(self) -> Iterator[Row]:
        for first in count(self.shape.items, NEW_POSTS_AT_ONCE):
            tenants = [self.tenant() for _ in range(NEW_POSTS_AT_ONCE)]
            yield from new_posts(self.shape, first, tenants, [self.used_tags(tenant, 3) for tenant in tenants])

    def _post(self) -> str:
        return str(self.item(self.tenant()))

    def insert(self) -> Call:
        return _INSERT, *next(self.new_posts)

    def _increment(self, column: str) -> Call:
        return f"UPDATE posts SET {column} = {column} + 1 WHERE id = $1", self._post()

    def vote(self) -> Call:
        return self._increment("score")

    def visit(self) -> Call:
        return self._increment("visits")

    def changes(self) -> Iterator[Change]:
        while True:
            tenant = self.tenant()
            yield self.vote()
            yield self.insert()
            yield self._increment("views")
            yield "UPDATE posts SET tags = $2 WHERE id = $1", str(self.item(tenant)), array(self.used_tags(tenant, 3))
            yield ("UPDATE posts SET score = $2 WHERE id = $1", self._post(),
                   str(least_score(self.chance.uniform(1e-6, 0.01))))  # so that first pages change too
            yield "UPDATE posts SET status = $2 WHERE id = $1", self._post(), self.chance.choice(list(STATUSES))
            yield self.insert()
            yield "DELETE FROM posts WHERE id = $1", self._post()

    def _status(self) -> Conditions:
        return Condition("status", "=", self.chance.choice(list(STATUSES)[:2])),

    def _author(self) -> Conditions:
        return Condition("author", "=", self.chance.randrange(10, 500)),

    def _best(self, share: float) -> Conditions:
        return Condition("score", ">=", least_score(share * self.chance.uniform(0.7, 1.4))),

    def _views(self, share: float) -> Conditions:
        least = self.chance.randrange(self.shape.items * 3 // 4)
        return Condition("views", ">=", least), Condition("views", "<", least + round(share * self.shape.items))

    def lone_lists(self, operation: str) -> Kinds:
        among, status, tags = self.among, self._status, self.shape.tags

        def query(all_of: tuple[str, ...], conditions: Conditions, sort: str = "newest") -> Query:
            return Query(operation, all_of, conditions=conditions, sort=sort)

        kinds: Kinds = {
            "common, status, by score": lambda: query(among(COMMON), status(), BY_SCORE),
            "common, status, by views": lambda: query(among(COMMON), status(), BY_VIEWS),
            "common, by fewest views": lambda: query(among(COMMON), (), "views asc"),
            "common, views range, by score": lambda: query(among(COMMON), self._views(0.1), BY_SCORE),
            "common, author, newest": lambda: query(among(COMMON), self._author()),
            "common, top scores, by views": lambda: query(among(COMMON), self._best(0.001), BY_VIEWS),
            "AND, status, by score": lambda: query(among(COMMON[:12], 2), status(), BY_SCORE),
            "AND, score range, newest": lambda: query(among(COMMON[:12], 2), self._best(0.1)),
            "OR and NOT, status, by score": lambda: replace(
                query((), status(), BY_SCORE), any_of=among(COMMON[6:], 2), none_of=among(COMMON[:6])),
            "middling, status, by views": lambda: query(among(range(100, 1000)), status(), BY_VIEWS),
            "rare, status, by score": lambda: query(among(range(tags // 10, tags // 2)), status(), BY_SCORE),
            "no tag, author, by score": lambda: query((), self._author(), BY_SCORE),
            "no tag, score range, by views": lambda: query((), status() + self._best(0.03), BY_VIEWS),
        }
        return _labelled(operation, kinds, "AND, status, by score")

    def text_lists(self, operation: str) -> Kinds:
        def words(ranks: range, wanted: int = 1) -> list[str]:
            return [word(self.shape, rank) for rank in self.chance.sample(ranks, wanted)]

        def kind(tags: range, text: Callable[[], str], sort: str) -> Callable[[], Query]:
            return lambda: Query(operation, self.among(tags), conditions=(Condition("words", "@@", text()),), sort=sort)

        return _labelled(operation, {
            "common, common word, by score": kind(COMMON, lambda: words(COMMON)[0], BY_SCORE),
            "common, rare word, by score": kind(COMMON, lambda: words(range(500, 5000))[0], BY_SCORE),
            "middling, common word, newest": kind(range(100, 1000), lambda: words(COMMON)[0], "newest"),
            "common, two words, newest": kind(COMMON, lambda: " & ".join(words(COMMON, 2)), "newest"),
            "common, phrase, by score": kind(COMMON, lambda: " <-> ".join(words(COMMON[:12], 2)), BY_SCORE),
            "common, prefix, by views": kind(COMMON, lambda: words(range(1000))[0][:3] + ":*", BY_VIEWS),
        })

    def tenant_lists(self, operation: str) -> Kinds:
        def query(tags: int, conditions: Conditions, sort: str = "newest") -> Query:
            tenant, scopes = self.tenant(), self.scopes(range(self.shape.scopes), self.chance.randint(3, 8))
            return Query(operation, self.used_tags(tenant, tags), scopes=scopes, tenant=tenant_name(tenant),
                         conditions=conditions, sort=sort)

        return _labelled(operation, {
            "one tag, status, by score": lambda: query(1, self._status(), BY_SCORE),
            "one tag, score range, newest": lambda: query(1, self._best(0.1)),
            "AND, status, by views": lambda: query(2, self._status(), BY_VIEWS),
        }, "one tag, status, by score")


def _labelled(operation: str, kinds: Kinds, with_tick_boxes: str = "") -> Kinds:
    """A whole page of the named kind is also asked with a count for each status."""
    if with_tick_boxes and operation == "browse":
        plain = kinds[with_tick_boxes]
        kinds = kinds | {"with tick boxes for status": lambda: replace(plain(), facet_by="status")}
    return {f"{operation}: {label}": draw for label, draw in kinds.items()}
