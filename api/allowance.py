"""One cap on what many operations spend, over every run that they touch."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.progress import Progress
from .workspace import spent_on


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
