"""The kinds of search, and how a user of the extension asks them."""

from dataclasses import dataclass, replace

from clients import Call, array
from generator import RETIRED, SELDOM_MEET, scope_name, tenant_name

PAGE_ROWS = 20
FACET_ROWS = 10
CHOICES = 4
OPERATIONS = ("page", "count", "facets")
TENANT = tenant_name(0)


@dataclass(frozen=True)
class Query:
    all_of: tuple[str, ...] = ()
    any_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()  # none means every scope
    tenant: str = TENANT
    sort: str = "newest"
    after: tuple[str, int] | None = None  # the last row seen: its cursor and its item's number
    text: str = ""  # a shorter way to say the same
    permit: str = ""

    def __str__(self) -> str:
        either = ["(" + " | ".join(f'"{name}"' for name in self.any_of) + ")"] if self.any_of else []
        return self.text or " & ".join(
            [*(f'"{name}"' for name in self.all_of), *either, *(f'!"{name}"' for name in self.none_of)])

    def call(self, operation: str) -> Call:
        """The extension's statement for a page, a count or facets."""
        optional = {"scopes": array(self.scopes or "*"), "sort": self.sort if self.sort != "newest" else "",
                    "after": self.after[0] if self.after else "", "permit": self.permit}
        given = {name: value for name, value in optional.items() if value}
        arguments = "$1, $2" + "".join(f", {name} => ${number}" for number, name in enumerate(given, 3))
        sql = {"page": f"SELECT item FROM tagging.search({arguments}, max_rows => {PAGE_ROWS})",
               "count": f"SELECT tagging.count_items({arguments})",
               "facets": f"SELECT tag, items FROM tagging.facets({arguments}, max_rows => {FACET_ROWS})"}
        return (sql[operation], self.tenant, str(self), *given.values())


Kinds = dict[str, list[Query]]


def kinds_of(names: list[str], scopes: int | None = None) -> Kinds:
    """Several choices of tags for each kind. Without scopes, the data is real and has nothing planted."""
    def tags(*ranks: int) -> tuple[str, ...]:
        return tuple(names[rank] for rank in ranks)

    choices = range(CHOICES)
    kinds = {
        "common tag": [Query(tags(i)) for i in choices],
        "rare tag": [Query(tags(len(names) * (i + 1) // 10)) for i in choices],
        "AND, overlapping": [Query(tags(i, i + 1)) for i in choices],
        "AND of three": [Query(tags(i, i + 1, i + 2)) for i in choices],
        "OR of three": [Query(any_of=tags(2 + i, 20 + i, 30 + i)) for i in choices],
        "NOT two others": [Query(tags(i), none_of=tags(i + 1, i + 2)) for i in choices],
        "mixed": [Query(tags(i), tags(i + 1, 20 + i), tags(i + 2)) for i in choices],
    }
    if scopes:
        kinds["tag no longer used"] = [Query(tags(rank)) for rank in RETIRED]
        kinds["AND, seldom meet"] = [Query(tags(*pair)) for pair in SELDOM_MEET]
        kinds["AND in three small scopes"] = [
            replace(query, scopes=tuple(scope_name((scopes // 2 + 3 * i + j) % scopes) for j in range(3)))
            for i, query in enumerate(kinds["AND, overlapping"])]
    return kinds


def varied(kinds: Kinds, *labels: str, **changes: object) -> Kinds:
    return {label: [replace(query, **changes) for query in kinds[label]] for label in labels}
