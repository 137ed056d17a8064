"""The command line. Each command imports what it needs, so that help and light commands start at once."""

import gc
import io
import sys
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import BudgetReached, GoalsortError, InputError
from .edit_commands import edits
from .options import INPUT, MODELS, TUNING, AsJson, File, Folder, argument, option, taking

if TYPE_CHECKING:
    from ..api.result import Result

OBJECTS_A_COLLECTION = 50_000  # At the usual 700, a quarter of importing torch or reading a large run is collection.

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(edits, name="edit")

Out = Annotated[Path | None, option("The run's folder. The same command resumes it.", metavar="DIR")]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"goalsort {version('goalsort')}")
        raise typer.Exit


@app.callback()
def goalsort(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Sort texts by a goal into categories you can check, with counts you can trust."""


@app.command()
@taking(INPUT, MODELS, TUNING)
def run(
    file: File,
    goal: Annotated[str, option("What to sort by, in your own words.")],
    out: Out = None,
    k: Annotated[int | None, option("How many categories. Found if left out.", "-k", metavar="N")] = None,
    multi_label: Annotated[bool, option("Give each text every label that applies.", "--multi-label")] = False,
    depth: Annotated[int | None, option("Levels of subcategories. Default 1.", metavar="N")] = None,
    categories: Annotated[Path | None, option("Your own categories, kept word for word.", metavar="FILE")] = None,
    assign_all: Annotated[bool, option("Give a text that fits nothing its closest category.", "--assign-all")] = False,
    exhaustive: Annotated[bool, option("Have the judge read every text, whole.", "--exhaustive")] = False,
    seed: Annotated[int, option("Another seed draws other samples. Default 0.", metavar="N")] = 0,
    as_json: AsJson = False,
    dry_run: Annotated[bool, option("Estimate cost and time. Send and write nothing.", "--dry-run")] = False,
    **options: Any,
) -> None:
    """Find the categories that answer a goal, and label every row."""
    from . import terminal, views

    options |= {"k": k, "multi_label": multi_label, "depth": depth, "categories": categories, "seed": seed}
    options |= {"assign_all": assign_all, "exhaustive": exhaustive}
    if dry_run:
        from ..api.estimate import estimate

        forecast = estimate(file, goal, **options)
        terminal.show_json(forecast) if as_json else views.show_estimate(forecast)
        return
    from ..api.discover import discover

    with terminal.live_progress() as progress:
        result = discover(file, goal, out=_required(out), progress=progress, **options)
    _report(result, as_json)


@app.command()
@taking(INPUT, MODELS)
def apply(
    folder: Folder,
    file: File,
    out: Out = None,
    discover: Annotated[bool, option("Also add themes that are new in these texts.", "--discover")] = False,
    ray: Annotated[str | None, option("Label on this Ray cluster; auto for the one here.", metavar="ADDRESS")] = None,
    workers: Annotated[int | None, option("Ray's workers. Default: one a GPU, or a CPU.", metavar="N")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Label new texts with a run's taxonomy, and show what has changed."""
    from ..api.apply import apply
    from . import terminal

    options |= {"ray": ray, "workers": workers}
    with terminal.live_progress() as progress:
        result = apply(folder, file, out=_required(out), discover=discover, progress=progress, **options)
    _report(result, as_json)


@app.command()
@taking(MODELS)
def show(
    folder: Folder,
    category: Annotated[str | None, argument("An id or a name; 'none' for the leftovers.")] = None,
    limit: Annotated[int, option("How many examples. Default 10.", metavar="N")] = 10,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Print the tree with counts, or one category with examples."""
    from . import terminal, views

    result = terminal.loaded(folder, options)
    if category is None:
        terminal.show_json(result.summary) if as_json else views.show_tree(result.summary)
    else:
        (terminal.show_json if as_json else views.show_contents)(result.show(category, limit=limit))


@app.command()
@taking(MODELS)
def explain(
    folder: Folder, row: Annotated[int, argument("The row's number, from 1.")], as_json: AsJson = False, **options: Any
) -> None:
    """Say why a row has its label."""
    from . import terminal, views

    (terminal.show_json if as_json else views.show_explanation)(terminal.loaded(folder, options).explain(row))


@app.command()
@taking(MODELS)
def check(
    folder: Folder, rows: Annotated[int, option("How many labels. Default 20.", "-n", metavar="N")] = 20, **options: Any
) -> None:
    """Answer yes or no about random labels, to measure precision. The answers are kept as corrections."""
    from . import terminal
    from .checking import ask_about

    ask_about(terminal.loaded(folder, options), rows)


@app.command()
@taking(MODELS)
def export(folder: Folder, file: Annotated[Path, argument("A new .xlsx file.")], **options: Any) -> None:
    """Write an Excel workbook, with one line for each label for pivot tables."""
    from . import terminal

    terminal.loaded(folder, options).to_excel(file)
    terminal.say(f"Wrote {file}")


@app.command()
@taking(INPUT, MODELS)
def chat(
    source: Annotated[
        Path | None, argument("A file of texts, or the folder of a run or an earlier chat.", "[FILE|DIR]")
    ] = None,
    goal: Annotated[str | None, option("What to sort by. Left out, a few ways are offered.")] = None,
    out: Annotated[Path | None, option("The run's folder. Default: runs/ and the file's name.", metavar="DIR")] = None,
    **options: Any,
) -> None:
    """Find and refine categories in conversation."""
    from .chat import converse

    converse(source, goal, out, options)


@app.command()
@taking(MODELS)
def mcp(
    root: Annotated[
        Path, option("The only folder that tools may read or write. Default: this one.", metavar="DIR")
    ] = Path(),
    **options: Any,
) -> None:
    """Serve goalsort's tools to an agent over standard input and output."""
    from .server import make_server

    make_server(root, **options).run()


def _required(out: Path | None) -> Path:
    if out is None:
        raise InputError("Name a folder for the run, such as --out runs/first.")
    return out


def _report(result: Result, as_json: bool) -> None:
    from . import terminal, views

    terminal.show_json(result.summary) if as_json else views.show_summary(result.summary, result.path)
    if not result.summary.complete:
        raise typer.Exit(BudgetReached.exit_status)


def main(commands: typer.Typer = app) -> None:
    gc.set_threshold(OBJECTS_A_COLLECTION)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that cannot show a character is no reason to fail.
    try:
        commands()
    except GoalsortError as error:
        from . import terminal

        terminal.show_error(str(error))
        sys.exit(error.exit_status)
