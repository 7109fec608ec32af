"""Every part of every suite, by its name on the command line, in the order in which they run.

import comes before the other users of its data, so that the load that it times also serves them.
"""

from collections.abc import Callable

from contest import Bench
from suites import (autocomplete, cliffs, column, discovery, engines, growth, import_, large, names, rules, shards,
                    tenants, tracked, views, vocabulary, writes)

OPTIONAL = "engines", "growth"  # suites that run only when named
PARTS: dict[str, Callable[[Bench], None]] = {
    f"{suite.__name__.removeprefix('suites.').rstrip('_')}.{part.__name__.rstrip('_')}": part
    for suite in (tenants, import_, large, discovery, writes, tracked, rules, engines, names, vocabulary, autocomplete,
                  column, views, cliffs, shards, growth)
    for part in suite.PARTS
}
