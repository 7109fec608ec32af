"""Real tag data, which is not part of the project. A part that needs it is skipped where it is absent."""

from clients import Session
from cluster import ROOT

DIRECTORY = ROOT.parent / "shared/data"


def is_absent() -> bool:
    if absent := not DIRECTORY.is_dir():
        print("  skipped: ../shared/data is absent")
    return absent


def copy(session: Session, file: str, table: str, columns: str) -> None:
    """Into a new temporary table."""
    session.execute(f"CREATE TEMPORARY TABLE {table} ({columns})")
    with session.connection.cursor().copy(f"COPY {table} FROM STDIN (HEADER)".encode()) as stream:
        stream.write((DIRECTORY / file).read_bytes())


def rows(session: Session, file: str, columns: int) -> list[tuple[str, ...]]:
    copy(session, file, "file", ", ".join(f"c{number} text" for number in range(columns)))
    found = session.rows("SELECT * FROM file")
    session.execute("DROP TABLE file")
    return found
