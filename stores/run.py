"""A run's database: the truth that its files are exported from."""

import gc
import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from ..core.corpus import digest
from ..core.entry import EMPTY, PENDING, Entry, StoredRow
from ..core.errors import InputError
from ..core.listing import Listing
from ..core.record import Record
from ..core.search import Search
from ..core.sorting import Decision, Head, Sorting
from ..core.table import Table
from ..core.taxonomy import FORMAT
from .sqlite import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS rows (row INTEGER PRIMARY KEY, input TEXT NOT NULL, text TEXT NOT NULL, digest BLOB);
CREATE TABLE IF NOT EXISTS searches (scope TEXT, step INTEGER, search TEXT NOT NULL, PRIMARY KEY (scope, step));
CREATE TABLE IF NOT EXISTS decisions (digest BLOB PRIMARY KEY, decision TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS arrays (key TEXT PRIMARY KEY, npz BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS history (
    number INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, edit TEXT NOT NULL, undone INTEGER NOT NULL,
    head TEXT NOT NULL, decisions TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS spending (call INTEGER PRIMARY KEY, usd REAL NOT NULL);
"""
ENTRIES = "SELECT row, input, text, digest, decision FROM rows LEFT JOIN decisions USING (digest)"
UNDECIDED = "FROM rows WHERE digest > ? AND NOT EXISTS (SELECT 1 FROM decisions WHERE digest = rows.digest)"


class PastEdit(BaseModel):
    """One edit in a run's history."""

    number: int
    at: str
    edit: str
    undone: bool


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and looking for some takes as long as reading them."""
    if running := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _entry(number: int, fields: str, text: str, key: bytes | None, stored: str | None) -> Entry:
    decision = Decision.of(json.loads(stored)) if stored else PENDING if key else EMPTY
    return Entry(number, StoredRow(fields, text, key), decision)


class RunDatabase(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, SCHEMA)
        if (stored := self.fact("format") or FORMAT) > FORMAT:
            self.close()
            raise InputError(f"This run is stored in format {stored}, from a newer goalsort. Upgrade to open it.")

    def fact(self, name: str) -> Any:
        found = self.query("SELECT value FROM facts WHERE name = ?", [name])
        return json.loads(found[0][0]) if found else None

    def note(self, **facts: object) -> None:
        self.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", [(n, json.dumps(v)) for n, v in facts.items()])

    def start(self, table: Table, identity: dict[str, Any], sorting: Sorting) -> None:
        rows = (
            (number, json.dumps(row), text := table.text(row), digest(text.strip()) if text.strip() else None)
            for number, row in enumerate(table.rows, 1)
        )
        with self.transaction():
            for name in ("rows", "decisions", "facts"):
                self.query(f"DELETE FROM {name}")
            self.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", rows)
            self.note(format=FORMAT, identity=identity, columns=table.columns)
            self.decide(sorting.head, sorting.decisions)

    def has_work(self) -> bool:
        """False for a run that failed before it did anything, as on a mistyped model name."""
        begun = self.query("SELECT 1 FROM searches UNION ALL SELECT 1 FROM decisions LIMIT 1")
        return bool(begun or self.spent() or self.has_result())

    def has_result(self) -> bool:
        return bool(self.fact("has result"))

    def texts(self) -> list[str]:
        return [text for (text,) in self.query("SELECT text FROM rows ORDER BY row")]

    def head(self) -> Head:
        return Head.model_validate(self.fact("head"))

    def sorting(self) -> Sorting:
        with self.transaction(), _collector_paused():
            stored = self.query("SELECT digest, decision FROM decisions")
            decisions = map(Decision.of, json.loads(f"[{','.join(decision for _, decision in stored)}]"))
            return Sorting(self.head(), dict(zip((key for key, _ in stored), decisions, strict=True)))

    def record(self) -> Record:
        with self.transaction(), _collector_paused():
            rows = list(map(StoredRow._make, self.query("SELECT input, text, digest FROM rows ORDER BY row")))
            return Record(rows, self.sorting(), *self._columns())

    def listing(self) -> Listing:
        """The same, read a row at a time on each pass."""

        def entries() -> Iterator[Entry]:
            return starmap(_entry, self.stream(f"{ENTRIES} ORDER BY row"))

        ((distinct,),) = self.query("SELECT count(DISTINCT digest) FROM rows")
        return Listing(self.head(), entries, distinct, *self._columns())

    def entry(self, number: int) -> Entry | None:
        return next(starmap(_entry, self.query(f"{ENTRIES} WHERE row = ?", [str(number)])), None)

    def _columns(self) -> tuple[list[str], list[str], str | None]:
        return self.fact("columns"), self.fact("identity")["text columns"], self.fact("by")

    def undecided(self) -> Iterator[tuple[bytes, str, int]]:
        """Each text that has no decision yet, with its digest and its rows, in the digests' order."""
        self.query("CREATE INDEX IF NOT EXISTS rows_by_digest ON rows (digest)")
        last = b""
        while page := self.query(f"SELECT digest, text, count(*) {UNDECIDED} GROUP BY 1 ORDER BY 1 LIMIT 500", [last]):
            yield from page
            last = page[-1][0]

    def count_undecided(self) -> int:
        return self.query(f"SELECT count(DISTINCT digest) {UNDECIDED}", [b""])[0][0]

    def decide(self, head: Head, decisions: Mapping[bytes, Decision | None]) -> None:
        """Store work that is not yet a result. None takes a decision away."""
        kept = ((key, json.dumps(decision)) for key, decision in decisions.items() if decision)
        with self.transaction():
            self.executemany("DELETE FROM decisions WHERE digest = ?", [(k,) for k, d in decisions.items() if not d])
            self.executemany("INSERT OR REPLACE INTO decisions VALUES (?, ?)", kept)
            self.note(head=head.model_dump())

    def save(self, before: Sorting, after: Sorting, edit: str | None = None) -> None:
        """With `edit`, what it replaces is kept so that it can be undone."""
        keys = before.decisions.keys() | after.decisions.keys()
        changed = {
            key: after.decisions.get(key) for key in keys if before.decisions.get(key) != after.decisions.get(key)
        }
        with self.transaction():
            if edit:
                replaced = json.dumps({key.hex(): before.decisions.get(key) for key in changed})
                entry = [datetime.now(UTC).isoformat(timespec="seconds"), edit, before.head.model_dump_json(), replaced]
                self.query("INSERT INTO history VALUES (NULL, ?, ?, 0, ?, ?)", entry)
            self.decide(after.head, changed)
            self.note(**{"has result": True, "exported": False})

    def history(self) -> list[PastEdit]:
        stored = self.query("SELECT number, at, edit, undone FROM history ORDER BY number")
        return [PastEdit(number=number, at=at, edit=edit, undone=undone) for number, at, edit, undone in stored]

    def before(self, number: int, latest: Sorting) -> Sorting:
        """The sorting as it stood before the latest edit that stands. Ids given since are not given again."""
        ((head, replaced),) = self.query("SELECT head, decisions FROM history WHERE number = ?", [number])
        decisions = latest.decisions | {
            bytes.fromhex(key): d and Decision.of(d) for key, d in json.loads(replaced).items()
        }
        restored = Head.model_validate_json(head).model_copy(update={"last_id": latest.head.last_id})
        return Sorting(restored, {key: decision for key, decision in decisions.items() if decision})

    def undo(self, number: int, before: Sorting, after: Sorting) -> None:
        with self.transaction():
            self.query("UPDATE history SET undone = 1, head = '', decisions = '' WHERE number = ?", [number])
            self.save(before, after)

    def search(self, scope: str, step: int | None = None) -> Search:
        """A scope's search as it stood after `step`, or at its latest."""
        found = self.query(
            "SELECT search FROM searches WHERE scope = ? AND step <= coalesce(?, step) ORDER BY -step LIMIT 1",
            [scope, step],
        )
        return Search.model_validate_json(found[0][0]) if found else Search()

    def save_search(self, scope: str, step: int, search: Search) -> None:
        with self.transaction():
            self.query("DELETE FROM searches WHERE scope = ? AND step >= ?", [scope, step])
            self.query("INSERT INTO searches VALUES (?, ?, ?)", [scope, step, search.model_dump_json()])

    def put_arrays(self, arrays: Mapping[str, Any]) -> str:
        """Returns their key, which is a hash of their contents."""
        hashed = blake2b(digest_size=16)
        for name, array in arrays.items():
            hashed.update(name.encode() + array.tobytes())
        np.savez(packed := io.BytesIO(), allow_pickle=False, **arrays)
        self.query("INSERT OR IGNORE INTO arrays VALUES (?, ?)", [hashed.hexdigest(), packed.getvalue()])
        return hashed.hexdigest()

    def arrays(self, key: str) -> dict[str, Any]:
        ((packed,),) = self.query("SELECT npz FROM arrays WHERE key = ?", [key])
        return dict(np.load(io.BytesIO(packed), allow_pickle=False))

    def spent(self) -> float:
        return self.query("SELECT total(usd) FROM spending")[0][0]

    def charge(self, usd: float, call: int | None = None) -> int:
        """Record a call's cost, or correct an earlier entry."""
        return self.query("INSERT OR REPLACE INTO spending VALUES (?, ?) RETURNING call", [call, usd])[0][0]
