"""A SQLite file that several threads may use."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Database:
    def __init__(self, path: Path | str, schema: str) -> None:
        self._lock = threading.RLock()
        # WAL needs a scratch file even to read. Where none can be made, nobody else is writing either.
        frozen = Path(path).is_file() and not os.access(Path(path).parent, os.W_OK)
        address = f"{Path(path).resolve().as_uri()}?immutable=1" if frozen else path
        self._connection = sqlite3.connect(address, timeout=60, check_same_thread=False, uri=frozen)
        # A commit in WAL mode survives the process being killed without waiting for the disk.
        writable = "" if frozen else f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}"
        self._connection.executescript(f"PRAGMA trusted_schema = OFF; {writable}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and one view of the data. An inner transaction is part of the outer."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN")
                yield

    def query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self.transaction():
            return self._connection.execute(statement, values).fetchall()

    def stream(self, statement: str) -> Iterator[Any]:
        """For the database's one writer, while it is not writing."""
        return self._connection.execute(statement)

    def executemany(self, statement: str, values: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(statement, values)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
