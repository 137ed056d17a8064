"""Benchmark tasks: a folder with tasks.json and one JSON Lines file for each corpus."""

import json
from pathlib import Path

from pydantic import BaseModel

from ..core.errors import InputError
from ..core.table import Row
from ..stores.readers import read_rows, read_text


class Task(BaseModel):
    folder: Path
    name: str
    corpus: str
    rows: int | None = None
    gold: str | None
    goal: str
    k: int | None
    floor: float | None = None

    def read(self) -> list[Row]:
        return read_rows(self.folder / f"{self.corpus}.jsonl")[: self.rows]

    def texts(self) -> list[str]:
        """All that the product is given, beside the goal."""
        return [str(row["text"]) for row in self.read()]

    def truth(self) -> list[str]:
        return [str(row[self.gold or ""]) for row in self.read()]


def read_tasks(folder: Path, names: list[str] | None) -> list[Task]:
    """The named single-label or open-ended tasks, or else every single-label one."""
    listed = json.loads(read_text(folder / "tasks.json"))
    kinds = ("single_label", "open_ended") if names else ("single_label",)
    tasks = {entry["name"]: Task(folder=folder, **entry) for kind in kinds for entry in listed.get(kind, [])}
    if unknown := set(names or ()) - tasks.keys():
        raise InputError(f"There is no task {min(unknown)!r}. The tasks are: {', '.join(tasks)}.")
    return [tasks[name] for name in names or tasks]
