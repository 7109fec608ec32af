"""Draws the reads and the edits of a workload."""

import random
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import count

from generator import COMMON, RETIRED, SELDOM_MEET, Shape, item_key, scope_name, tenant_name, zipf
from queries import Change, Edit, Query

Kinds = dict[str, Callable[[], Query]]  # a label starts with its operation
LISTED_ITEMS = 50
REPEATS_WHEN_EXHAUSTED = 300


def fresh(draw: Callable[[], Query]) -> Iterator[Query]:
    """Draws queries, none twice, until there seem to be no others."""
    seen: set[Query] = set()
    repeats = 0
    while repeats < REPEATS_WHEN_EXHAUSTED:
        repeats += 1
        if (query := draw()) not in seen:
            seen.add(query)
            repeats = 0
            yield query


class Traffic:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.chance = shape, random.Random(shape.seed)
        self.edits = self._edits()
        self._starts: list[int] = shape.starts.tolist()
        self._cumulative_use: list[float] = zipf(shape.tags, shape.tag_exponent).cumsum().tolist()

    def changes(self) -> Iterator[Change]:
        """What the writer does between the reads."""
        return self.edits

    def tenant(self) -> int:
        """Picked by size."""
        return bisect(self._starts, self.chance.randrange(self.shape.items)) - 1

    def item(self, tenant: int) -> int:
        return self.chance.randrange(self._starts[tenant], self._starts[tenant + 1])

    def used_tags(self, tenant: int, wanted: int) -> tuple[str, ...]:
        """Picked by use, and put with the rarest first."""
        ranks: set[int] = set()
        while len(ranks) < wanted:
            ranks.update(self.chance.choices(range(self.shape.tags), cum_weights=self._cumulative_use))
        return tuple(self.shape.name(tenant, rank) for rank in sorted(ranks, reverse=True))

    def among(self, ranks: range, wanted: int = 1) -> tuple[str, ...]:
        """Tags of a lone tenant, with the rarest first."""
        return tuple(self.shape.names[rank] for rank in sorted(self.chance.sample(ranks, wanted), reverse=True))

    def scopes(self, ranks: range, wanted: int) -> tuple[str, ...]:
        return tuple(map(scope_name, sorted(self.chance.sample(ranks, wanted))))

    def _edits(self) -> Iterator[Edit]:
        """Of every four, two tag an old item, one tags a new item, and one takes an earlier tag off again."""
        earlier: list[Edit] = []
        for turn in count():
            for key, tags in ("", 1), ("", 1), (f"new:{turn}", 3):
                item = self.item(tenant := self.tenant())
                earlier.append(Edit(tenant_name(tenant), key or item_key(item), scope_name(self.shape.scope_of[item]),
                                    self.used_tags(tenant, tags)))
                yield earlier[-1]
            undone = self.chance.choice(earlier)
            yield Edit(undone.tenant, undone.item, undone.scope, undone.tags[:1], adds=False)

    def _request(self, operation: str, tags: int = 0, items: int = 0) -> Query:
        tenant, scopes = self.tenant(), self.scopes(range(self.shape.scopes), self.chance.randint(3, 8))
        # A caller asks for items that it has been shown, so for those in its scopes.
        drawn = (self.item(tenant) for _ in range(20 * items))
        keys: dict[str, None] = {}
        while len(keys) < items and (item := next(drawn, None)) is not None:
            if scope_name(self.shape.scope_of[item]) in scopes:
                keys[item_key(item)] = None
        typed = self.used_tags(tenant, 1)[0][:self.chance.randint(1, 3)] if operation == "suggest" else ""
        return Query(operation, self.used_tags(tenant, tags), prefix=typed, items=tuple(keys), scopes=scopes,
                     tenant=tenant_name(tenant))

    def tenant_kinds(self) -> Kinds:
        """The commonest requests of a service with many tenants."""
        return {"tags of one item": lambda: self._request("tags", items=1),
                f"tags of {LISTED_ITEMS} items": lambda: self._request("tags", items=LISTED_ITEMS),
                "page: one tag": lambda: self._request("page", tags=1),
                "page: AND of two": lambda: self._request("page", tags=2),
                "count: AND of two": lambda: self._request("count", tags=2),
                "facets: one tag": lambda: self._request("facets", tags=1),
                "suggest": lambda: self._request("suggest")}

    def searches(self, operation: str) -> Kinds:
        """Searches of a lone tenant."""
        among, commonest, scopes = self.among, COMMON[:12], range(self.shape.scopes // 2, self.shape.scopes)
        kinds: Kinds = {
            "common tag": lambda: Query(operation, among(COMMON)),
            "rare tag": lambda: Query(operation, among(range(self.shape.tags // 10, self.shape.tags // 2))),
            "AND of two": lambda: Query(operation, among(commonest, 2)),
            "AND of three": lambda: Query(operation, among(commonest, 3)),
            "OR of three": lambda: Query(operation, any_of=among(COMMON, 3)),
            "NOT two others": lambda: Query(operation, among(COMMON[:6]), none_of=among(COMMON[6:], 2)),
            "mixed": lambda: Query(operation, among(COMMON[:6]), among(COMMON[6:20], 2), among(COMMON[20:])),
            "tag no longer used": lambda: Query(operation, among(RETIRED)),
            "AND, seldom meet": lambda: Query(operation, among(SELDOM_MEET[1]) + among(SELDOM_MEET[0])),
            "AND in three small scopes": lambda: Query(operation, among(commonest, 2), scopes=self.scopes(scopes, 3)),
        }
        return {f"{operation}: {label}": draw for label, draw in kinds.items()}

    def few_kinds(self) -> Kinds:
        """One read of a lone tenant for each operation."""
        return {label: self.lone_kinds()[label] for label in (
            "page: common tag", "count: AND of two", "facets: AND of two", "tags of one item", "suggest")}

    def lone_kinds(self) -> Kinds:
        """The usual reads of a lone tenant."""
        def typed() -> str:
            return self.used_tags(0, 1)[0][:self.chance.randint(1, 3)]

        return {**self.searches("page"), **self.searches("count"), **self.searches("facets"),
                "tags of one item": lambda: Query("tags", items=(item_key(self.item(0)),)),
                f"tags of {LISTED_ITEMS} items": lambda: Query("tags", items=tuple(
                    map(item_key, self.chance.sample(range(self.shape.items), LISTED_ITEMS)))),
                "suggest": lambda: Query("suggest", prefix=typed()),
                "suggest in 5 scopes": lambda: Query("suggest", prefix=typed(),
                                                     scopes=self.scopes(range(self.shape.scopes), 5))}
