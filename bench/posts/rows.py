"""Seeded posts: the generator's items and tags, with columns of their own."""

from collections.abc import Iterable, Iterator

import numpy as np
from generator import NAMES, Shape, dates_of, scope_name, tenant_name, zipf
from numpy.typing import NDArray

COLUMNS = "id", "tenant", "scope", "created_at", "tags", "status", "author", "score", "views", "words"
STATUSES = {"open": 0.6, "answered": 0.3, "closed": 0.1}
FEWEST_WORDS, MOST_WORDS = 4, 10  # in a title
WORD_EXPONENT = 0.9
AUTHOR_EXPONENT = 0.8
SCORE_EXPONENT = 1.2
SCORE_SCALE = 3

Row = tuple[str, ...]  # of COLUMNS, as the server reads them


def has_words(shape: Shape) -> bool:
    return shape.tenants == 1


def word(shape: Shape, rank: int) -> str:
    return shape.names[-1 - rank].replace("-", "")


def least_score(share: float) -> int:
    """The score that this share of the posts reaches. Scores follow a power law, whatever a post's age."""
    return int(SCORE_SCALE * (share ** (-1 / SCORE_EXPONENT) - 1))


def _runs(values: list[str], lengths: NDArray[np.int64], separator: str) -> list[str]:
    ends = lengths.cumsum().tolist()
    return [separator.join(values[start:end]) for start, end in zip([0, *ends], ends)]


def _titles(shape: Shape, chance: np.random.Generator, count: int) -> list[str]:
    if not has_words(shape):
        return [""] * count
    lengths = FEWEST_WORDS + chance.choice(MOST_WORDS - FEWEST_WORDS + 1, count)
    ranks = chance.choice(NAMES, lengths.sum(), p=zipf(NAMES, WORD_EXPONENT))
    places = 1 + np.arange(len(ranks)) - np.repeat(lengths.cumsum() - lengths, lengths)
    words = [word(shape, rank) for rank in range(NAMES)]
    return _runs([f"{words[rank]}:{place}" for rank, place in zip(ranks.tolist(), places.tolist())], lengths, " ")


def _rows(shape: Shape, numbers: NDArray[np.int64], tenants: NDArray[np.int64], scopes: NDArray[np.int64],
          tags: Iterable[str]) -> Iterator[Row]:
    chance, count = np.random.default_rng([shape.seed, 2, numbers[0]]), len(numbers)
    later_posts = np.maximum(shape.starts[tenants + 1] - numbers, 0)
    return zip(map(str, numbers.tolist()), map(tenant_name, tenants.tolist()), map(scope_name, scopes.tolist()),
               dates_of(numbers), (f"{{{names}}}" for names in tags),
               chance.choice(list(STATUSES), count, p=list(STATUSES.values())).tolist(),
               map(str, chance.choice(shape.tags, count, p=zipf(shape.tags, AUTHOR_EXPONENT)).tolist()),
               (str(least_score(share)) for share in chance.uniform(1e-7, 1, count).tolist()),
               map(str, (later_posts * chance.lognormal(0, 0.1, count)).astype(int).tolist()),  # views follow age
               _titles(shape, chance, count))


def old_posts(shape: Shape) -> Iterator[Iterator[Row]]:
    """In batches."""
    for numbers, item, tag in shape.batches():
        tenants = shape.tenants_of(numbers)
        names = list(map(shape.name, tenants[item].tolist(), tag.tolist()))
        yield _rows(shape, numbers, tenants, shape.scope_of[numbers], _runs(names, np.bincount(item), ","))


def new_posts(shape: Shape, first: int, tenants: list[int], tags: list[tuple[str, ...]]) -> Iterator[Row]:
    numbers = np.arange(first, first + len(tenants))
    return _rows(shape, numbers, np.array(tenants), shape.scope_of[numbers % shape.items], map(",".join, tags))
