"""The seeded model test: random steps applied both to the extension and to a plain SQL oracle.

The oracle's tables lie in the same database and are written in the same transaction, so rollbacks, savepoints and
snapshots act on both alike. Every module in steps/ is loaded, and every .sql file there is run after oracle.sql.
To add an operation, put a function marked @write or @check in a new file there.
"""

import importlib
from pathlib import Path

DIRECTORY = Path(__file__).parent

for module in sorted(DIRECTORY.glob("steps/*.py")):
    importlib.import_module(f"{__name__}.steps.{module.stem}")


def install_oracle(db):
    for script in DIRECTORY / "oracle.sql", *sorted(DIRECTORY.glob("steps/*.sql")):
        db.execute(script.read_text())
