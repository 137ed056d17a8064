"""Reading the user's own categories."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from ..core.errors import InputError
from ..core.settings import explain
from ..core.taxonomy import Candidate, folded
from .readers import read_rows
from .source import read_text
from .taxonomy_file import NULLS

FIELDS = ("name", "predicate", "clarification", "example")


def read_categories(source: str | os.PathLike[str] | Sequence[Any]) -> list[Candidate]:
    """From a list, a text file (one a line), a CSV with a `name` column, or YAML or JSON such as a taxonomy.yaml."""
    entries = _entries(Path(source)) if isinstance(source, str | os.PathLike) else source
    if not isinstance(entries, list | tuple) or not entries:
        raise InputError("The categories must be a list of names, or of entries with a `name` and a `predicate`.")
    categories = [_category(entry, number) for number, entry in enumerate(entries, 1)]
    for field in ("name", "predicate"):
        seen: set[str] = set()
        for value in filter(None, (getattr(category, field) for category in categories)):
            if (key := folded(value) if field == "name" else value) in seen:
                raise InputError(f"Two categories have the {field} {value!r}. Keep one.")
            seen.add(key)
    return categories


def _entries(path: Path) -> Any:
    if path.suffix.lower() in (".csv", ".tsv", ".jsonl"):
        rows = [{key.strip().lower(): value for key, value in row.items()} for row in read_rows(path)]
        return [row for row in rows if any(row.values())]
    text = read_text(path)
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return [line.strip() for line in text.splitlines() if line.strip()]
    kind = "JSON" if path.suffix.lower() == ".json" else "YAML"
    try:  # Strings only: a category called "no" or "007" stays so.
        document = (
            json.loads(text, parse_int=str, parse_float=str) if kind == "JSON" else yaml.load(text, yaml.BaseLoader)
        )
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {kind}: {' '.join(str(error).split())}") from None
    return document.get("categories") if isinstance(document, dict) else document


def _category(entry: Any, number: int) -> Candidate:
    if isinstance(entry, str):  # A whole sentence is its own predicate.
        entry = {"name": entry, "predicate": entry if entry.endswith(".") and entry.count(" ") >= 2 else ""}
    if not isinstance(entry, dict):
        raise InputError(f"Category {number} must be a name, or an entry with a `name` and a `predicate`.")
    if entry.get("any_of") not in (None, "", [], *NULLS):
        raise InputError(
            f"Category {number} is a merged one. Give it one `predicate` in place of `any_of`, or use `goalsort apply` "
            "to label new texts with its run."
        )
    given = {field: entry[field] for field in FIELDS if str(entry.get(field) or "").strip()}
    given = {field: value for field, value in given.items() if field == "name" or value not in NULLS}
    try:
        return Candidate.model_validate({"name": given.get("predicate"), **given} if "predicate" in given else given)
    except ValidationError as error:
        raise InputError(f"Category {number}: {explain(error)}.") from None
