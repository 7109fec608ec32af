"""The requests, and how a user of the extension makes them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clients import Call, array
from generator import tenant_name

PAGE_ROWS = 20
TOP_ROWS = 10  # of facets and of suggest
TENANT = tenant_name(0)


class Condition(NamedTuple):
    field: str
    operator: str  # =, >=, < or @@
    value: int | str


def _without_last_tie(ranking: Sequence[Sequence[str]]) -> object:
    """What holds of (name, count) rows however a tie for the last place was broken."""
    return [count for _, count in ranking], {name for name, count in ranking if count != ranking[-1][1]}


def _whole_page(answer: str) -> list[list[list[str]]]:
    """The rows with their tags, the total, the facets and a group's counts, each as rows of words.

    A peer sends these as four columns, with commas between rows and spaces between words.
    """
    if not answer.startswith("{"):
        return [[row.split() for row in column.split(",") if row] for column in answer.rstrip("\n").split("\t")]
    page = json.loads(answer)
    return [[[item["item_id"], *(tag["tag"] for tag in item["tags"])] for item in page["items"]],
            [[str(page["total"])]],
            [[facet["tag"], str(facet["items"])] for facet in page["facets"]],
            [[box["value"], str(box["items"])] for group in (page.get("groups") or {}).values() for box in group]]


@dataclass(frozen=True)
class Query:
    operation: str  # page, count, facets, tags, suggest or browse
    all_of: tuple[str, ...] = ()  # the rarest first
    any_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()
    prefix: str = ""  # for suggest; in a search, any tag that starts so
    items: tuple[str, ...] = ()  # for tags
    scopes: tuple[str, ...] = ()  # none means every scope
    tenant: str = TENANT
    sort: str = "newest"
    after: tuple[str, int] | None = None  # the last row seen: its cursor and its item's number
    permit: str = ""
    conditions: tuple[Condition, ...] = ()
    facet_by: str = ""  # a field
    any_last_facet: bool = False  # for an entrant that cannot be told how to break a tie

    def __str__(self) -> str:
        either = ["(" + " | ".join(f'"{name}"' for name in self.any_of) + ")"] if self.any_of else []
        return f"{self.prefix}*" if self.prefix else " & ".join(
            [*(f'"{name}"' for name in self.all_of), *either, *(f'!"{name}"' for name in self.none_of)]) or "*"

    @property
    def tests_by_field(self) -> dict[str, dict[str, int | str]]:
        by_field: dict[str, dict[str, int | str]] = {}
        for field, operator, value in self.conditions:
            by_field.setdefault(field, {})[operator] = value
        return by_field

    @property
    def filter(self) -> str:
        entries = {field: tests.get("=", tests) for field, tests in self.tests_by_field.items()}
        return json.dumps(entries) if entries else ""

    def essence(self, answer: str) -> object:
        """The part of an answer on which all must agree."""
        if self.operation == "suggest":
            return _without_last_tie([row.split("\t") for row in answer.splitlines()])
        if self.operation == "browse":
            rows, total, facets, group = _whole_page(answer)
            return ([(key, sorted(tags)) for key, *tags in rows], total,
                    _without_last_tie(facets) if self.any_last_facet else facets, sorted(group))
        if self.operation == "page":  # a table's own key has no item type
            return answer.replace("post:", "")
        return sorted(answer.splitlines()) if self.operation == "tags" else answer


@dataclass(frozen=True)
class Edit:
    """Adds tags to an item, which may be new, or removes them."""
    tenant: str
    item: str
    scope: str
    tags: tuple[str, ...]
    adds: bool = True


Change = Edit | Call  # a Call is plain SQL, the same for every entrant


def our_call(request: Query | Edit) -> Call:
    if isinstance(request, Edit):
        given = request.tenant, request.item, array(request.tags)
        return (("SELECT tag, outcome FROM tagging.add_tags($1, $2, $3, scope => $4)", *given, request.scope)
                if request.adds else ("SELECT tag, outcome FROM tagging.remove_tags($1, $2, $3)", *given))
    optional = {"scopes": array(request.scopes or "*"), "sort": request.sort if request.sort != "newest" else "",
                "after": request.after[0] if request.after else "", "permit": request.permit, "filter": request.filter,
                "facet_by": array([request.facet_by]) if request.facet_by else ""}
    named = {name: value for name, value in optional.items() if value}
    arguments = "$1, $2" + "".join(f", {name} => ${number}" for number, name in enumerate(named, 3))
    sql, subject = {
        "page": (f"SELECT item FROM tagging.search({arguments}, max_rows => {PAGE_ROWS})", str(request)),
        "count": (f"SELECT tagging.count_items({arguments})", str(request)),
        "facets": (f"SELECT tag, items FROM tagging.facets({arguments}, max_rows => {TOP_ROWS})", str(request)),
        "tags": (f"SELECT item, tag FROM tagging.tags_of({arguments})", array(request.items)),
        "suggest": (f"SELECT tag, items FROM tagging.suggest({arguments}, max_rows => {TOP_ROWS})", request.prefix),
        "browse": (f"SELECT tagging.browse({arguments}, max_rows => {PAGE_ROWS}, max_facets => {TOP_ROWS})",
                   str(request)),
    }[request.operation]
    return (sql, request.tenant, subject, *named.values())
