"""Benchmark tasks: a folder with tasks.json and one JSON Lines file for each corpus."""

import json
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel

from ..core.errors import InputError
from ..core.table import Row
from ..stores.readers import read_rows
from ..stores.source import read_text

Kind = Literal["single_label", "open_ended", "multi_label", "tree"]


class Task(BaseModel):
    """A tree's `gold` names a column for each level."""

    folder: Path
    kind: Kind
    name: str
    corpus: str
    rows: int | None = None
    gold: str | list[str] | None
    goal: str
    k: int | None = None
    depth: int = 1
    floor: float | None = None

    def read(self) -> list[Row]:
        return read_corpus(self.folder, self.corpus)[: self.rows]

    def texts(self) -> list[str]:
        """All that the product is given, beside the goal."""
        return [str(row["text"]) for row in self.read()]

    def truth(self, level: int = 0) -> list[Any]:
        column = self.gold[level] if isinstance(self.gold, list) else self.gold
        return [row[column or ""] for row in self.read()]


def read_corpus(folder: Path, name: str) -> list[Row]:
    return read_rows(folder / f"{name}.jsonl")


def read_tasks(folder: Path, names: list[str] | None) -> list[Task]:
    """The tasks with these names or of these kinds, or else every single-label one."""
    listed = json.loads(read_text(folder / "tasks.json"))
    tasks = [Task(folder=folder, kind=kind, **entry) for kind in get_args(Kind) for entry in listed.get(kind, [])]
    chosen = {name: [task for task in tasks if name in (task.name, task.kind)] for name in names or ["single_label"]}
    if unknown := [name for name, found in chosen.items() if not found]:
        raise InputError(f"There is no task {unknown[0]!r}. The tasks are: {', '.join(task.name for task in tasks)}.")
    return [task for found in chosen.values() for task in found]
