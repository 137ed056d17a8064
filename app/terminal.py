"""Writing to a terminal. Results go to standard output; progress and errors, to standard error."""

import re
from collections.abc import Callable, Iterator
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


@contextmanager
def live_progress() -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal; in a log, a line for each new piece of work."""
    console, said = console_for(stderr=True), set()
    columns = (bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False), bars.BarColumn(20))
    bar = bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
    )
    task = bar.add_task("starting", total=None)

    def show(progress: "Progress") -> None:
        bar.start()  # Not before there is work to show.
        line = Text.assemble((f"{progress.stage:<8}", "bold"), plain(progress.message))
        bar.update(task, description=line.plain, completed=(progress.done or 0) / (progress.total or 1), total=1.001)
        if progress.finished:
            said.clear()
        if progress.finished or not (console.is_terminal or line.plain in said):
            said.add(line.plain)
            console.print(line, soft_wrap=True)

    try:
        yield show
    except KeyboardInterrupt:
        raise GoalsortError("Interrupted. Finished work is saved: run the same command to go on.") from None
    finally:
        if bar.live.is_started:
            bar.stop()


def show_error(message: str) -> None:
    console_for(stderr=True).print(Text.assemble(("goalsort: ", "bold red"), plain(message)), soft_wrap=True)


def show_json(model: BaseModel) -> None:
    print(model.model_dump_json(indent=2, ensure_ascii=True))


def say(message: str, style: str = "") -> None:
    console_for().print(plain(message, style), soft_wrap=True)


def loaded(folder: Path, options: dict[str, Any]) -> "Result":
    """Opening a run takes time only when its taxonomy.yaml has new predicates."""
    from ..api.result import load

    with live_progress() as progress:
        return load(folder, progress=progress, **options)
