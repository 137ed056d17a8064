"""Writing to a terminal. Results go to standard output; progress and errors, to standard error."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from rich import progress as bars
from rich.console import Console
from rich.text import Text

from ..core.errors import GoalsortError

if TYPE_CHECKING:
    from ..api.result import Result
    from ..core.progress import Progress


def plain(text: str, style: str = "") -> Text:
    """A user's or a model's words, with no markup or terminal escape left live."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "�", " ".join(text.split())), style)


def console_for(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


class LiveProgress:
    """A bar on a terminal; in a log, a line for each new piece of work."""

    def __init__(self) -> None:
        self._console, self._said = console_for(stderr=True), set[str]()
        columns = (bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False), bars.BarColumn(20))
        self._bar = bars.Progress(*columns, bars.TimeElapsedColumn(), console=self._console, transient=True)
        self._task = self._bar.add_task("starting", total=None)

    def __call__(self, progress: Progress) -> None:
        line = Text.assemble((f"{progress.stage:<8}", "bold"), plain(progress.message))
        if self._console.is_terminal:
            share = (progress.done or 0) / (progress.total or 1)
            self._bar.update(self._task, description=line.plain, completed=share, total=1.001)
            self._bar.start()
        if progress.finished:
            self._said.clear()
        if progress.finished or not (self._console.is_terminal or line.plain in self._said):
            self._said.add(line.plain)
            self._console.print(line, soft_wrap=True)

    def pause(self) -> None:
        """Clear the bar until there is more work."""
        if self._bar.live.is_started:
            self._bar.stop()
            self._bar.reset(self._task)


@contextmanager
def live_progress() -> Iterator[LiveProgress]:
    progress = LiveProgress()
    try:
        yield progress
    except KeyboardInterrupt:
        raise GoalsortError("Interrupted. Finished work is saved: run the same command to go on.") from None
    finally:
        progress.pause()


def show_error(message: str) -> None:
    console_for(stderr=True).print(Text.assemble(("goalsort: ", "bold red"), plain(message)), soft_wrap=True)


def show_json(model: BaseModel) -> None:
    print(model.model_dump_json(indent=2, ensure_ascii=True))


def say(message: str, style: str = "") -> None:
    console_for().print(plain(message, style), soft_wrap=True)


def loaded(folder: Path, options: dict[str, Any]) -> Result:
    """Opening a run takes time only when its taxonomy.yaml has new predicates."""
    from ..api.result import opened

    with live_progress() as progress:
        return opened(folder, options | {"progress": progress})
