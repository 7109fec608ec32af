"""The server process behind a connection, as the operating system sees it."""

import re
from pathlib import Path

MEGABYTE = 1 << 20


def _status(db, field):
    status = Path(f"/proc/{db.info.backend_pid}/status").read_text()
    return int(re.search(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)[1]) * 1024


def private_memory(db):
    """Unlike the server's own accounts, this covers what C++ allocates."""
    return _status(db, "RssAnon")


def cap_memory(cluster, db, more_bytes):
    cluster.run_as_server("prlimit", f"--pid={db.info.backend_pid}", f"--data={_status(db, 'VmData') + more_bytes}:")
