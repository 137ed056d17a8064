"""A run's database: the truth that its files are exported from."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..core.corpus import digest
from ..core.errors import InputError
from ..core.search import Search
from ..core.settings import Settings
from ..core.summary import Assignment, Summary
from ..core.table import Table
from ..core.taxonomy import FORMAT, Evidence, Label, LabelledRow, Taxonomy
from .sqlite import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS rows (row INTEGER PRIMARY KEY, input TEXT NOT NULL, text TEXT NOT NULL, digest BLOB);
CREATE TABLE IF NOT EXISTS searches (step INTEGER PRIMARY KEY, search TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS ids (number INTEGER PRIMARY KEY AUTOINCREMENT, predicate TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS decisions (digest BLOB PRIMARY KEY, status TEXT NOT NULL, decided_by TEXT);
CREATE TABLE IF NOT EXISTS labels (
    digest BLOB, category TEXT, confidence REAL NOT NULL, start INTEGER, end INTEGER, PRIMARY KEY (digest, category)
);
CREATE TABLE IF NOT EXISTS spending (call INTEGER PRIMARY KEY, usd REAL NOT NULL);
"""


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
        with self.transaction() as connection:
            _note(connection, facts)

    def start(self, table: Table, identity: dict[str, Any], settings: Settings) -> None:
        with self.transaction() as connection:
            connection.execute("DELETE FROM rows")
            connection.executemany(
                "INSERT INTO rows VALUES (?, ?, ?, ?)",
                (
                    (number, json.dumps(row), text, digest(text.strip()))
                    for number, (row, text) in enumerate(zip(table.rows, table.texts, strict=True), 1)
                ),
            )
            _note(connection, {"format": FORMAT, "identity": identity, "settings": settings.model_dump()})

    def has_work(self) -> bool:
        """False for a run that failed before it did anything, as on a mistyped model name."""
        return bool(self.query("SELECT 1 FROM searches LIMIT 1") or self.spent() or self.fact("summary"))

    def texts(self) -> list[str]:
        return [text for (text,) in self.query("SELECT text FROM rows ORDER BY row")]

    def search(self, step: int | None = None) -> Search:
        """The search as it stood after `step`, or at its latest."""
        found = self.query("SELECT search FROM searches WHERE step <= coalesce(?, step) ORDER BY -step LIMIT 1", [step])
        return Search.model_validate_json(found[0][0]) if found else Search()

    def save_search(self, step: int, search: Search) -> None:
        self.query("INSERT OR REPLACE INTO searches VALUES (?, ?)", [step, search.model_dump_json()])

    def category_id(self, predicate: str) -> str:
        """A predicate keeps its id, and no id is given twice."""
        found = self.query("SELECT number FROM ids WHERE predicate = ?", [predicate])
        found = found or self.query("INSERT INTO ids (predicate) VALUES (?) RETURNING number", [predicate])
        return f"c{found[0][0]}"

    def spent(self) -> float:
        return self.query("SELECT total(usd) FROM spending")[0][0]

    def charge(self, usd: float, call: int | None = None) -> int:
        """Record a call's cost, or correct an earlier entry."""
        return self.query("INSERT OR REPLACE INTO spending VALUES (?, ?) RETURNING call", [call, usd])[0][0]

    def save_result(
        self, taxonomy: Taxonomy, summary: Summary, texts: Sequence[str], assignments: Sequence[Assignment]
    ) -> None:
        decided = [(digest(text), assignment) for text, assignment in zip(texts, assignments, strict=True)]
        with self.transaction() as connection:
            connection.execute("DELETE FROM decisions")
            connection.execute("DELETE FROM labels")
            connection.executemany(
                "INSERT INTO decisions VALUES (?, ?, ?)", ((key, a.status, a.decided_by) for key, a in decided)
            )
            connection.executemany(
                "INSERT INTO labels VALUES (?, ?, ?, ?, ?)",
                (
                    (key, taxonomy.categories[a.category].id, a.confidence, *_offsets(a.evidence))
                    for key, a in decided
                    if a.category is not None
                ),
            )
            _note(connection, {"taxonomy": taxonomy.model_dump(), "summary": summary.model_dump(), "exported": False})

    def labelled_rows(self, taxonomy: Taxonomy) -> Iterator[LabelledRow]:
        names = {category.id: category.name for category in taxonomy.categories}
        for row, given, text, status, decider, category, confidence, start, end in self.query(
            "SELECT row, input, text, status, decided_by, category, confidence, start, end "
            "FROM rows LEFT JOIN decisions USING (digest) LEFT JOIN labels USING (digest) ORDER BY row"
        ):
            indent = len(text) - len(text.lstrip())  # Offsets are stored for the stripped text, which rows share.
            evidence = None if start is None else Evidence(start=start + indent, end=end + indent)
            ids = [category] if category else []
            yield LabelledRow(
                row=row,
                input=json.loads(given),
                category=names.get(category),
                category_id=category,
                category_ids=ids,
                status=status or "empty",
                decided_by=decider,
                labels=[Label(id=one, confidence=confidence, decided_by=decider, evidence=evidence) for one in ids],
            )


def _offsets(evidence: Evidence | None) -> tuple[int | None, int | None]:
    return (evidence.start, evidence.end) if evidence else (None, None)


def _note(connection: Any, facts: dict[str, object]) -> None:
    values = [(name, json.dumps(value)) for name, value in facts.items()]
    connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", values)
