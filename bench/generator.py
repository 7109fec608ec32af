"""Seeded taggings, with the cases that trouble an index planted at known ranks."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# The exponent of Zipf's law, and the share of taggings that come from a vocabulary of the item's scope.
DISTRIBUTIONS = {"zipf": (0.8, 0.0), "clustered": (1.05, 0.4), "flat": (0.4, 0.0)}

# Ranks in the vocabulary, the most used first.
SELDOM_MEET = [(6, 7), (8, 9), (10, 11), (12, 13)]
RETIRED = [14, 15, 16, 17]  # used only in the first quarter of the items
TWINNED = [40, 41, 42]  # the vocabulary's last tags lie on exactly the items of these

MEAN_TAGS_PER_ITEM = 3.06
ITEMS_PER_BATCH = 100_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


def item_key(number: int) -> str:
    return f"post:{number}"


def scope_name(rank: int) -> str:
    return f"team-{rank}"


def tenant_name(number: int) -> str:
    return f"tenant-{number}"


@dataclass(frozen=True)
class Shape:
    items: int
    seed: int
    distribution: str
    tags: int = 50_000
    scopes: int = 200
    tenants: int = 1

    @cached_property
    def names(self) -> list[str]:
        """The vocabulary by rank. Every name is its own slug, so that peers need no normalizer."""
        chance = random.Random(self.seed)
        by_identity: dict[str, str] = {}
        while len(by_identity) < self.tags:
            words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4)))
                     for _ in range(chance.choice([1, 1, 2]))]
            by_identity.setdefault("".join(words), "-".join(words))
        return list(by_identity.values())

    def rows(self) -> Iterator[str]:
        """Batches of (tenant, item, tag, scope, added_at) for COPY. Items are numbered from 1, oldest first."""
        chance = np.random.default_rng(self.seed)
        exponent, local_share = DISTRIBUTIONS[self.distribution]
        drawn = self.tags - len(TWINNED)

        def zipf(choices: int, power: float, count: int) -> "np.typing.NDArray[np.int64]":
            weights = np.arange(1, choices + 1, dtype=float) ** -power
            return chance.choice(choices, count, p=weights / weights.sum())

        for first in range(1, self.items + 1, ITEMS_PER_BATCH):
            count = min(ITEMS_PER_BATCH, self.items + 1 - first)
            scopes = zipf(self.scopes, 0.8, count)
            item = np.repeat(np.arange(count), 1 + chance.poisson(MEAN_TAGS_PER_ITEM - 1, count))
            tag = zipf(drawn, exponent, len(item))

            local = chance.random(len(item)) < local_share
            tag[local] = (tag[local] + 101 * (1 + scopes[item[local]])) % drawn
            for one, other in SELDOM_MEET:
                parted = np.isin(tag, [one, other]) & (chance.random(len(item)) > 0.02)
                tag[parted] = np.where(chance.random(count) < 0.5, one, other)[item[parted]]
            late = np.isin(tag, RETIRED) & (first + item > self.items // 4)
            tag[late] = chance.integers(max(TWINNED) + 1, drawn, late.sum())
            pairs = item * self.tags + tag
            twins = [item[tag == rank] * self.tags + drawn + twin for twin, rank in enumerate(TWINNED)]
            item, tag = np.divmod(np.unique(np.concatenate([pairs, *twins])), self.tags)

            dates = np.datetime64("2020-01-01T00:00:00") + 5 * np.arange(first, first + count)
            before = [f"{tenant_name(tenant)}\t{item_key(number)}\t"
                      for number, tenant in enumerate(chance.integers(0, self.tenants, count).tolist(), first)]
            after = [f"\t{scope_name(scope)}\t{date}\n" for scope, date in zip(scopes.tolist(), dates.astype(str))]
            names = self.names
            yield "".join([before[i] + names[t] + after[i] for i, t in zip(item.tolist(), tag.tolist())])
