"""Every part of every suite, by its name on the command line, in the order in which they run."""

from collections.abc import Callable

from contest import Bench
from suites import large, tenants

PARTS: dict[str, Callable[[Bench], None]] = {
    f"{suite.__name__.removeprefix('suites.').rstrip('_')}.{part.__name__}": part
    for suite in (tenants, large)
    for part in suite.PARTS
}
