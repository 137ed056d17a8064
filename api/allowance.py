"""One cap on what many operations spend, over every run that they touch."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.change import Action
from ..core.progress import Progress
from ..stores.folder import RunFolder
from .workspace import has_hand_edits, reading, spent_on


def may_use_models(path: Path, action: Action | None = None, predicate: str | None = None) -> bool:
    """Whether opening a run, and making an edit if one is named, can call a model."""
    if predicate or action in ("split", "add", "refine"):
        return True
    with reading(folder := RunFolder(path)) as database:
        return has_hand_edits(folder, database) or (action == "drop" and database.head().settings.assign_all)


class Allowance:
    """Operations that use models take turns; one that does not may spend nothing."""

    def __init__(self, cap: float | None) -> None:
        self._cap, self._spent, self._models = cap, 0.0, threading.Lock()

    @contextmanager
    def turn(
        self, folder: Path | None, progress: Callable[[Progress], None], *, needs_models: bool
    ) -> Iterator[float | None]:
        """The `max_cost` for one operation. That caps a whole run, so it includes what `folder` has cost already."""
        if not needs_models:
            yield None if self._cap is None else 0.0
            return
        while not self._models.acquire(timeout=0.2):
            progress(Progress(stage="wait", message="waiting for another job"))
        before = 0.0
        try:
            before = spent_on(folder) if folder else 0.0
            yield None if self._cap is None else before + max(0.0, self._cap - self._spent)
        finally:
            try:
                self._spent += spent_on(folder) - before if folder else 0.0
            finally:
                self._models.release()
