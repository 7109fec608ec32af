"""The requests, and how a user of the extension makes them."""

from dataclasses import dataclass

from clients import Call, array
from generator import tenant_name

PAGE_ROWS = 20
TOP_ROWS = 10  # of facets and of suggest
TENANT = tenant_name(0)


@dataclass(frozen=True)
class Query:
    operation: str  # page, count, facets, tags or suggest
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

    def __str__(self) -> str:
        either = ["(" + " | ".join(f'"{name}"' for name in self.any_of) + ")"] if self.any_of else []
        return f"{self.prefix}*" if self.prefix else " & ".join(
            [*(f'"{name}"' for name in self.all_of), *either, *(f'!"{name}"' for name in self.none_of)])

    def essence(self, answer: str) -> object:
        """The part of an answer on which all must agree."""
        if self.operation == "suggest":  # a tie for the last place may be broken in any way
            rows = [row.split("\t") for row in answer.splitlines()]
            return [count for _, count in rows], {name for name, count in rows if count != rows[-1][1]}
        return sorted(answer.splitlines()) if self.operation == "tags" else answer


@dataclass(frozen=True)
class Edit:
    """Adds tags to an item, which may be new, or removes them."""
    tenant: str
    item: str
    scope: str
    tags: tuple[str, ...]
    adds: bool = True


def our_call(request: Query | Edit) -> Call:
    if isinstance(request, Edit):
        given = request.tenant, request.item, array(request.tags)
        return (("SELECT tag, outcome FROM tagging.add_tags($1, $2, $3, scope => $4)", *given, request.scope)
                if request.adds else ("SELECT tag, outcome FROM tagging.remove_tags($1, $2, $3)", *given))
    optional = {"scopes": array(request.scopes or "*"), "sort": request.sort if request.sort != "newest" else "",
                "after": request.after[0] if request.after else "", "permit": request.permit}
    named = {name: value for name, value in optional.items() if value}
    arguments = "$1, $2" + "".join(f", {name} => ${number}" for number, name in enumerate(named, 3))
    sql, subject = {
        "page": (f"SELECT item FROM tagging.search({arguments}, max_rows => {PAGE_ROWS})", str(request)),
        "count": (f"SELECT tagging.count_items({arguments})", str(request)),
        "facets": (f"SELECT tag, items FROM tagging.facets({arguments}, max_rows => {TOP_ROWS})", str(request)),
        "tags": (f"SELECT item, tag FROM tagging.tags_of({arguments})", array(request.items)),
        "suggest": (f"SELECT tag, items FROM tagging.suggest({arguments}, max_rows => {TOP_ROWS})", request.prefix),
    }[request.operation]
    return (sql, request.tenant, subject, *named.values())
