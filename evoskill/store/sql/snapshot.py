"""A private copy of a SQLite library that this user may only read."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from evoskill.store.sql.engines import sqlite_uri

_TRIES = 3


def is_read_only(file: Path) -> bool:
    """SQLite also needs the folder, for its log."""
    return os.access(file, os.R_OK) and not all(os.access(p, os.W_OK) for p in (file, file.parent))


def copy_database(file: Path, copy: Path) -> None:
    """Copy the records of one moment, and write nothing beside `file`."""
    log = file.with_name(f"{file.name}-wal")
    for _ in range(_TRIES):
        # Without a log nobody has it open, and only `immutable` keeps SQLite from making one.
        in_use, modified = log.exists(), file.stat().st_mtime_ns
        uri = sqlite_uri(file, "mode=ro" if in_use else "immutable=1")
        with (
            closing(sqlite3.connect(uri, uri=True, timeout=30)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
        if in_use or file.stat().st_mtime_ns == modified:
            return
    raise sqlite3.OperationalError("it kept changing while it was read")
