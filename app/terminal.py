"""What the command line prints. Results go to standard output; progress and errors, to standard error."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..core.errors import GoalsortError

if TYPE_CHECKING:
    from ..api.estimate import Estimate
    from ..core.progress import Progress
    from ..core.summary import Count, Summary

EXAMPLE_CHARACTERS = 90


def plain(text: str, style: str = "") -> Text:
    """A user's or a model's words, with no markup or terminal escape left live."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "�", " ".join(text.split())), style)


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


@contextmanager
def live_progress() -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal; in a log, a line for each new piece of work."""
    console, said = _console(stderr=True), set()
    columns = (bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False), bars.BarColumn(20))
    bar = bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
    )
    task = bar.add_task("starting", total=None)

    def show(progress: "Progress") -> None:
        line = Text.assemble((f"{progress.stage:<8}", "bold"), plain(progress.message))
        bar.update(task, description=line.plain, completed=(progress.done or 0) / (progress.total or 1), total=1.001)
        if progress.finished:
            said.clear()
        if progress.finished or not (console.is_terminal or line.plain in said):
            said.add(line.plain)
            console.print(line, soft_wrap=True)

    try:
        with bar:
            yield show
    except KeyboardInterrupt:
        raise GoalsortError("Interrupted. Finished work is saved: run the same command to go on.") from None


def show_error(message: str) -> None:
    _console(stderr=True).print(Text.assemble(("goalsort: ", "bold red"), plain(message)), soft_wrap=True)


def show_json(model: BaseModel) -> None:
    print(model.model_dump_json(indent=2, ensure_ascii=True))


def show_summary(summary: "Summary", folder: Path) -> None:
    console, audit, usage = _console(), summary.audit, summary.usage
    numbers = ["Count", "Share", *(["95% range"] if audit.rows else [])]
    table = Table(
        Column("Category", style="bold", overflow="fold"),
        Column("Predicate", overflow="fold"),
        *(Column(header, justify="right", no_wrap=True) for header in numbers),
        Column("Example", overflow="fold"),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    for category in summary.categories:
        example = plain(category.example or "", "dim")
        example.truncate(EXAMPLE_CHARACTERS, overflow="ellipsis")
        table.add_row(plain(category.name), plain(category.predicate), *_numbers(category)[: len(numbers)], example)
    table.add_row("(uncovered)", "", *_numbers(summary.uncovered)[: len(numbers)], style="dim")
    console.print(table)

    others = "".join(f", {summary.statuses[s]:,} {s}" for s in ("empty", "failed", "pending") if summary.statuses[s])
    lines = [f"{summary.rows:,} rows from {' and '.join(map(repr, summary.text_columns))}{others}."]
    if summary.decided_by["student"]:
        lines[0] += (
            f" The judge decided {summary.decided_by['judge']:,} and the student {summary.decided_by['student']:,}."
        )
    elif summary.decided_by["judge"] and summary.complete:
        lines[0] += " The judge read every text."
    if audit.rows:
        lines.append(
            f"On {audit.rows} random rows the student agreed with the judge {audit.agreement:.0%} of the time "
            f"({audit.low:.0%}–{audit.high:.0%}). The ranges allow for that."
        )
    cost = "price unknown" if usage.usd is None else _dollars(usage.usd)
    lines.append(
        f"{usage.judge_pairs:,} judge pairs, {usage.llm_calls:,} LLM calls, {cost}, {_duration(usage.seconds)}."
    )
    lines.append(f"Wrote taxonomy.yaml, labels.csv, labels.jsonl and summary.json to {folder}")
    for line in lines:
        console.print(plain(line), soft_wrap=True)
    for note in summary.notes:
        console.print(plain(note, "yellow"), soft_wrap=True)


def show_estimate(estimate: "Estimate") -> None:
    table = Table(Column(style="bold"), Column(overflow="fold"), box=None, show_header=False, pad_edge=False)
    table.add_row("Rows", f"{estimate.rows:,} ({estimate.distinct_texts:,} distinct texts)")
    table.add_row("LLM calls", f"about {estimate.llm_calls:,}")
    table.add_row("Tokens", f"about {estimate.input_tokens:,} in and {estimate.output_tokens:,} out")
    table.add_row("Judge pairs", f"about {estimate.judge_pairs:,}")
    table.add_row("Price", "unknown: give it with --price IN,OUT" if estimate.usd is None else _dollars(estimate.usd))
    table.add_row("Time", f"about {_duration(estimate.seconds)}")
    table.add_row("Texts go to", plain(", ".join(estimate.destinations) or "no one: they stay on this machine"))
    _console().print(table, "Nothing was sent or written.")


def _numbers(count: "Count") -> list[str]:
    interval = "too rare" if count.too_rare_to_estimate and count.count else f"{count.low:,}–{count.high:,}"
    return [f"{count.count:,}", f"{count.share:.0%}" if count.share >= 0.01 or not count.count else "<1%", interval]


def _dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
