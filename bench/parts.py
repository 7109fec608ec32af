"""Every part of every suite, by its name on the command line, in the order in which they run."""

from collections.abc import Callable

from contest import Bench
from suites import (cliffs, column, conditions, curation, import_, normalize, scale, search, sizing, suggest,
                    tags_of, writes)

PARTS: dict[str, Callable[[Bench], None]] = {
    f"{suite.__name__.removeprefix('suites.').rstrip('_')}.{part.__name__}": part
    for suite in (search, tags_of, suggest, writes, normalize, import_, column, curation, conditions, cliffs, sizing,
                  scale)
    for part in suite.PARTS
}
