"""Reads the manual's SQL, and compares its results with those in the comments. development.md gives their form."""

import re
from dataclasses import dataclass, field

from cluster import ROOT

PSQL = ("psql", "-XqAt", "--field-separator= | ", "--pset=null=NULL", "--set=ON_ERROR_STOP=1")
END_OF_RESULT = "end-of-result"


@dataclass
class Statement:
    sql: str
    expected: list[str] = field(default_factory=list)

    def script(self):
        if self.expected and self.expected[0].startswith("error "):
            return (f"\\set ON_ERROR_STOP 0\n{self.sql}\\set ON_ERROR_STOP 1\n"
                    f"\\echo error :SQLSTATE\n\\echo {END_OF_RESULT}\n")
        return f"{self.sql}\\echo {END_OF_RESULT}\n"


def blocks_of(text, kind="sql"):
    return re.findall(rf"^ *```{kind}\n(.*?)^ *```$", text, re.MULTILINE | re.DOTALL)


def recipes_under(heading, page, kind="sql norun"):
    """The blocks of one section of a page, in order."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    [section] = re.findall(rf"^## {heading}\n(.*?)(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)
    return blocks_of(section, kind)


def statements_of(block):
    statements, unfinished, follows_statement = [], "", False
    for line in block.splitlines():
        code, comment = re.fullmatch(r"(.*?)\s*(?:(?<!\S)--(.*))?", line).groups()
        if code:
            unfinished += code + "\n"
            follows_statement = code.endswith((";", "\\gset"))
            if follows_statement:
                statements.append(Statement(unfinished))
                unfinished = ""
        elif comment is None:
            follows_statement = False
        if comment is not None and (code or follows_statement or "→" in comment):
            assert follows_statement and comment.startswith(" → "), f"cannot read this as a result: {line}"
            statements[-1].expected.append(comment.removeprefix(" → "))
    assert not unfinished, f"this statement has no end: {unfinished}"
    return statements


def one_line(rows):
    """Columns may be padded, and rows may be joined by commas or have a line each."""
    return re.sub(r" +\| +", " | ", ", ".join(rows)) if rows else "no rows"


def assert_examples_hold(database, text):
    """Runs a page's SQL in one session, and returns how many results it compared."""
    statements = [statement for block in blocks_of(text) for statement in statements_of(block)]
    printed = database.run(*PSQL, stdin="".join(statement.script() for statement in statements), cwd=ROOT)
    results = [(statement.sql, one_line(statement.expected), one_line(output.splitlines()))
               for statement, output in zip(statements, printed.split(END_OF_RESULT + "\n")[:-1], strict=True)
               if statement.expected]
    wrong = [f"{sql}the manual says: {expected}\nit gives: {given}" for sql, expected, given in results
             if expected != given]
    assert not wrong, "\n\n".join(wrong)
    return len(results)
