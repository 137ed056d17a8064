"""A SQLite file that several threads may use."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Database:
    def __init__(self, path: Path | str, schema: str) -> None:
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
        # A commit in WAL mode survives the process being killed without waiting for the disk.
        self._connection.executescript(
            f"PRAGMA trusted_schema = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}"
        )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            yield self._connection

    def query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(statement, values).fetchall()

    def close(self) -> None:
        with self._lock:
            self._connection.close()
