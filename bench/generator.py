"""Seeded taggings, with the cases that trouble an index planted at known ranks."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

# Ranks in a tenant's vocabulary, the most used first.
COMMON = range(30)
SELDOM_MEET = range(30, 40), range(40, 50)  # an item seldom has tags of both
RETIRED = range(50, 80)  # used only in the first quarter of the items
TWINNED = range(80, 83)  # the vocabulary's last tags are on exactly the items of these

NAMES = 50_000
MEAN_TAGS_PER_ITEM = 3.06
SCOPE_EXPONENT = 0.8
ITEMS_PER_BATCH = 100_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


def item_key(number: int) -> str:
    return f"post:{number}"


def scope_name(rank: int) -> str:
    return f"team-{rank}"


def tenant_name(number: int) -> str:
    return f"tenant-{number}"


def dates_of(numbers: NDArray[np.int64]) -> list[str]:
    """When these items were created."""
    return list((np.datetime64("2020-01-01T00:00:00") + 5 * numbers).astype(str).tolist())


def zipf(choices: int, exponent: float) -> NDArray[np.float64]:
    """The share of each rank."""
    weights = np.arange(1, choices + 1, dtype=np.float64) ** -exponent
    return np.divide(weights, weights.sum())


@dataclass(frozen=True)
class Shape:
    """Tags and scopes are those of each tenant. Items are numbered from 0: tenant by tenant, oldest first."""
    items: int
    seed: int
    tags: int = NAMES
    tag_exponent: float = 0.8
    scopes: int = 200
    tenants: int = 1
    size_exponent: float = 0

    def __str__(self) -> str:
        return f"{self.items}_in_{self.tenants}_seed_{self.seed}"

    @cached_property
    def names(self) -> list[str]:
        """Each is its own slug, so that peers need no normalizer. Only a second word starts with a vowel."""
        chance = random.Random(self.seed)
        by_identity: dict[str, str] = {}
        while len(by_identity) < NAMES:
            first, second = ("".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(2))
            words = [first, second[::-1]][:chance.choice([1, 1, 2])]
            by_identity.setdefault("".join(words), "-".join(words))
        return list(by_identity.values())

    def name(self, tenant: int, rank: int) -> str:
        """Tenants differ in the names that they use most."""
        return self.names[(rank + 37 * tenant) % NAMES]

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """The first item of each tenant, and then the number of items."""
        return np.append(0, self.items * zipf(self.tenants, self.size_exponent).cumsum()).round().astype(np.int64)

    @cached_property
    def scope_of(self) -> NDArray[np.int64]:
        return np.random.default_rng([self.seed, 1]).choice(self.scopes, self.items,
                                                            p=zipf(self.scopes, SCOPE_EXPONENT))

    def tenants_of(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.starts, numbers, "right") - 1

    def batches(self) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]]:
        """Some items' numbers, and for each of their taggings, in order, its item's place among them and its tag's
        rank. Only a lone tenant has the planted cases."""
        chance = np.random.default_rng(self.seed)
        drawn = self.tags - len(TWINNED)
        for first in range(0, self.items, ITEMS_PER_BATCH):
            numbers = np.arange(first, min(first + ITEMS_PER_BATCH, self.items))
            item = np.repeat(numbers - first, 1 + chance.poisson(MEAN_TAGS_PER_ITEM - 1, len(numbers)))
            tag = chance.choice(drawn, len(item), p=zipf(drawn, self.tag_exponent))
            twins = []
            if self.tenants == 1:
                one, other = SELDOM_MEET
                parted = np.isin(tag, [*one, *other]) & (chance.random(len(item)) > 0.02)
                tag[parted] = tag[parted] % len(one) + chance.choice([one[0], other[0]], len(numbers))[item[parted]]
                late = np.isin(tag, RETIRED) & (first + item > self.items // 4)
                tag[late] = chance.integers(TWINNED.stop, drawn, late.sum())
                twins = [item[tag == rank] * self.tags + drawn + twin for twin, rank in enumerate(TWINNED)]
            item, tag = np.divmod(np.unique(np.concatenate([item * self.tags + tag, *twins])), self.tags)
            yield numbers, item, tag

    def rows(self) -> Iterator[str]:
        """Batches of (tenant, item, tag, scope, added_at) for COPY."""
        for numbers, item, tag in self.batches():
            tenants, dates = self.tenants_of(numbers).tolist(), dates_of(numbers)
            before = [f"{tenant_name(t)}\t{item_key(number)}\t" for t, number in zip(tenants, numbers.tolist())]
            after = [f"\t{scope_name(scope)}\t{date}\n" for scope, date in zip(self.scope_of[numbers].tolist(), dates)]
            yield "".join([before[i] + self.name(tenants[i], t) + after[i]
                           for i, t in zip(item.tolist(), tag.tolist())])
