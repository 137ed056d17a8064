"""Models' raw answers (verdicts, replies, vectors), keyed by a hash of all that changes them."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from .sqlite import Database

KEYS_A_QUERY = 500


class Cache(Database):
    """`behind` is another run's cache, which is read and never written."""

    def __init__(self, path: Path | str, *, shared: bool = False, behind: Cache | None = None) -> None:
        self.shared, self._behind = shared, behind
        try:
            super().__init__(path, "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value);")
        except sqlite3.DatabaseError as error:
            if not shared:  # A run's own cache is its folder's to explain.
                raise
            raise InputError(f"--cache is {path}, which cannot be opened ({error}).") from None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Any]:
        found = {}
        for some in batched(keys, KEYS_A_QUERY, strict=False):
            found.update(self.query(f"SELECT key, value FROM answers WHERE key IN ({','.join('?' * len(some))})", some))
        return found | self._behind.get([key for key in keys if key not in found]) if self._behind else found

    def put(self, answers: Iterable[tuple[bytes, object]]) -> None:
        """Store all of them or none."""
        self.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", answers)

    def forget(self, keys: Iterable[bytes]) -> None:
        self.executemany("DELETE FROM answers WHERE key = ?", ((key,) for key in keys))
