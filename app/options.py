"""Options that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import InputError


def option(help: str, *names: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, metavar=metavar, show_default=False)


def argument(help: str, metavar: str | None = None) -> Any:
    return typer.Argument(help=help, metavar=metavar, show_default=False)


def _group(panel: str, **options: tuple[Any, str, str]) -> dict[str, Any]:
    return {
        name: Annotated[kind | None, option(help, panel=panel, metavar=metavar)]
        for name, (kind, metavar, help) in options.items()
    }


Folder = Annotated[Path, argument("A run's folder.", "DIR")]
File = Annotated[Path, argument("CSV, TSV, Excel, JSON, JSON Lines, Parquet, text, a folder, or - for standard input.")]
AsJson = Annotated[bool, option("Print JSON.", "--json")]

INPUT = _group(
    "Input",
    text=(list[str], "COLUMN", "The column of texts. Repeat to join several."),
    by=(str, "COLUMN", "Also count by this column's values."),
    encoding=(str, "NAME", "The file's encoding, if not UTF-8 or marked UTF-16."),
    header_row=(int, "N", "The header's row, if a title is above it; 0 if there is none."),
    sheet=(str, "NAME", "The Excel sheet, if there are several."),
    format=(str, "KIND", "csv, tsv, xlsx, json, jsonl, parquet or txt, if the name does not say."),
)
MODELS = _group(
    "Models",
    llm=(str, "SPEC", "Proposer: openai:MODEL, anthropic:MODEL, a hub id or a folder."),
    assigner=(str, "SPEC", "Judge: an NLI or flan-t5 model, or a hosted one."),
    embedder=(str, "SPEC", "A sentence-transformers model."),
    base_url=(str, "URL", "Your own server's address."),
    max_cost=(float, "USD", "A hard cap on the whole run."),
    price=(str, "IN,OUT", "Dollars for a million tokens, if not known."),
    concurrency=(int, "N", "Calls at once. Default 8."),
    timeout=(float, "SECONDS", "For one call. Default 120."),
    cache=(Path, "FILE", "Share models' answers between runs."),
)
TUNING = _group(
    "Tuning",
    overlap_penalty=(float, "λ", "What a text in two categories costs. Default 0.3."),
    max_rounds=(int, "N", "Rounds of proposals. Default 3."),
    chunk_tokens=(int, "N", "A chunk's size. Default 80, or 50 with --multi-label."),
)


def taking(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. It receives those that were set in its `**options`."""
    shared = {name: kind for group in groups for name, kind in group.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapper(**given: Any) -> None:
            given["price"] = _price(given.get("price"))
            command(**{name: value for name, value in given.items() if value is not None or name not in shared})

        own = [one for one in inspect.signature(command).parameters.values() if one.kind is not one.VAR_KEYWORD]
        added = [
            inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=k) for n, k in shared.items()
        ]
        wrapper.__signature__ = inspect.Signature([*own, *added])  # pyright: ignore[reportAttributeAccessIssue]
        wrapper.__annotations__ = {one.name: one.annotation for one in (*own, *added)}
        return wrapper

    return decorate


def _price(given: str | None) -> tuple[float, ...] | None:
    try:
        return None if given is None else tuple(float(part) for part in given.split(","))
    except ValueError:
        raise InputError("--price takes two numbers, such as --price 0.5,2.") from None
