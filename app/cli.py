"""The command line."""

import io
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import BudgetReached, GoalsortError, InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _option(help: str, *names: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, metavar=metavar, show_default=False)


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
def run(
    file: Annotated[Path, typer.Argument(help="A .csv, .tsv, .json, .jsonl or .txt file.")],
    goal: Annotated[str, _option("What to sort by, in your own words.")],
    out: Annotated[Path | None, _option("The run's folder. The same command resumes it.", metavar="DIR")] = None,
    text: Annotated[list[str] | None, _option("The column of texts. Repeat to join several.", metavar="COLUMN")] = None,
    encoding: Annotated[str | None, _option("The file's encoding, if not UTF-8 or marked UTF-16.")] = None,
    k: Annotated[int | None, _option("How many categories. Found if left out.", "-k", metavar="N")] = None,
    categories: Annotated[Path | None, _option("Your own categories, kept word for word.", metavar="FILE")] = None,
    assign_all: Annotated[bool, _option("Give a text that fits nothing its closest category.", "--assign-all")] = False,
    exhaustive: Annotated[bool, _option("Have the judge read every text, whole.", "--exhaustive")] = False,
    seed: Annotated[int, _option("Another seed draws other samples. Default 0.", metavar="N")] = 0,
    as_json: Annotated[bool, _option("Print the summary as JSON.", "--json")] = False,
    dry_run: Annotated[bool, _option("Estimate cost and time. Send and write nothing.", "--dry-run")] = False,
    llm: Annotated[
        str | None,
        _option("Proposer: openai:MODEL, anthropic:MODEL, a hub id or a folder.", panel="Models", metavar="SPEC"),
    ] = None,
    assigner: Annotated[
        str | None, _option("Judge: an NLI or flan-t5 model, or a hosted one.", panel="Models", metavar="SPEC")
    ] = None,
    embedder: Annotated[str | None, _option("A sentence-transformers model.", panel="Models", metavar="SPEC")] = None,
    base_url: Annotated[str | None, _option("Your own server's address.", panel="Models", metavar="URL")] = None,
    max_cost: Annotated[float | None, _option("A hard cap on the whole run.", panel="Models", metavar="USD")] = None,
    price: Annotated[
        str | None, _option("Dollars for a million tokens, if not known.", panel="Models", metavar="IN,OUT")
    ] = None,
    concurrency: Annotated[int | None, _option("Calls at once. Default 8.", panel="Models", metavar="N")] = None,
    timeout: Annotated[float | None, _option("Seconds for one call. Default 120.", panel="Models")] = None,
    overlap_penalty: Annotated[float | None, _option("GoalEx's λ. Default 0.3.", panel="Tuning")] = None,
    max_rounds: Annotated[int | None, _option("Rounds of proposals. Default 3.", panel="Tuning", metavar="N")] = None,
    cache: Annotated[
        Path | None, _option("Share models' answers between runs.", panel="Tuning", metavar="FILE")
    ] = None,
) -> None:
    """Find the categories that answer a goal, and label every row."""
    from . import terminal

    options: Any = {
        "text": text,
        "encoding": encoding,
        "k": k,
        "categories": categories,
        "assign_all": assign_all,
        "exhaustive": exhaustive,
        "seed": seed,
        "llm": llm,
        "assigner": assigner,
        "embedder": embedder,
        "base_url": base_url,
        "max_cost": max_cost,
        "price": _price(price),
        "concurrency": concurrency,
        "timeout": timeout,
        "overlap_penalty": overlap_penalty,
        "max_rounds": max_rounds,
    }
    if dry_run:
        from ..api.estimate import estimate

        forecast = estimate(file, goal, **options)
        terminal.show_json(forecast) if as_json else terminal.show_estimate(forecast)
        return
    if out is None:
        raise InputError("Name a folder for the run, such as --out runs/first.")
    from ..api.discover import discover

    with terminal.live_progress() as progress:
        result = discover(file, goal, out=out, cache=cache, progress=progress, **options)
    terminal.show_json(result.summary) if as_json else terminal.show_summary(result.summary, out)
    if not result.summary.complete:
        raise typer.Exit(BudgetReached.exit_status)


def _price(given: str | None) -> tuple[float, ...] | None:
    try:
        return None if given is None else tuple(float(part) for part in given.split(","))
    except ValueError:
        raise InputError("--price takes two numbers, such as --price 0.5,2.") from None


def main(commands: typer.Typer = app) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that cannot show a character is no reason to fail.
    try:
        commands()
    except GoalsortError as error:
        from . import terminal

        terminal.show_error(str(error))
        sys.exit(error.exit_status)
