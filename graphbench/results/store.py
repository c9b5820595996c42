"""The SQLite file that keeps every record: one row each, holding the record as JSON.

Each write is one transaction in SQLite's default journal mode, so the store is always a single
file that can be copied, and a killed process loses nothing that it had committed.
"""

from __future__ import annotations

import gc
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from operator import attrgetter
from pathlib import Path

from graphbench.errors import InputError
from graphbench.results.record import Record

FORMAT_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"grbn")
_SCHEMA = (
    "CREATE TABLE records (id TEXT NOT NULL UNIQUE, document TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_WAIT_FOR_OTHERS_SECONDS = 600


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, records: Iterable[Record]) -> int:
        """Keep the records that the store lacks, creating it if need be. Returns how many."""
        rows = [(record.id, json.dumps(record.to_dict(), allow_nan=False)) for record in records]
        with self._connect("rwc") as database:
            database.execute("BEGIN IMMEDIATE")
            if not _has_schema(database):
                for statement in _SCHEMA:
                    database.execute(statement)
            added = database.executemany("INSERT OR IGNORE INTO records VALUES (?, ?)", rows)
            database.commit()
            return max(0, added.rowcount)

    def require_writable(self) -> None:
        """Fail now, and not after the first measurement."""
        with self._connect("rwc") as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE trial (of_writing)")
            database.rollback()

    def records_so_far(self) -> list[Record]:
        return self.records() if self.path.exists() else []

    def records(self) -> list[Record]:
        """Every record, oldest first."""
        if not self.path.exists():
            raise InputError(
                f"there is no store at {self.path}. `graphbench run` creates one; "
                "or name yours with --store."
            )
        with self._connect("rw") as database:  # "ro" could not undo a killed writer's last step
            query = "SELECT document FROM records ORDER BY rowid"
            return self._parse(database.execute(query)) if _has_schema(database) else []

    def _parse(self, rows: Iterable[tuple[str]]) -> list[Record]:
        try:
            with _collector_paused():
                records = [Record.from_dict(json.loads(document)) for (document,) in rows]
            return sorted(records, key=attrgetter("started_at"))
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{self.path} holds a damaged record ({error}). Restore it from a copy."
            ) from error

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            self._require_own_format()
            address = f"{self.path.absolute().as_uri()}?mode={mode}"
            with closing(
                sqlite3.connect(address, _WAIT_FOR_OTHERS_SECONDS, uri=True, isolation_level=None)
            ) as database:
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"cannot use the store {self.path}: {getattr(error, 'strerror', error)}. Check "
                "its folder, permissions and free space, or name another file with --store."
            ) from error

    def _require_own_format(self) -> None:
        """Look at the header's bytes, since merely opening a database in SQLite can change it."""
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            header = file.read(100)
        version, application_id = int.from_bytes(header[60:64]), int.from_bytes(header[68:72])
        if header and not (header.startswith(b"SQLite") and application_id == _APPLICATION_ID):
            raise InputError(
                f"{self.path} is not a graphbench store, and is left as it is. Name another file."
            )
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} is in format {version}, newer than this graphbench's "
                f"{FORMAT_VERSION}, and is left as it is. Upgrade graphbench to use it."
            )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records hold no cycles, and looking for some would double the time of reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _has_schema(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA user_version").fetchone()[0])
