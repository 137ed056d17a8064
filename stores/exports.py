"""The files a user reads: taxonomy.yaml, labels.jsonl, labels.csv, report.html and summary.json."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from hashlib import file_digest
from itertools import count
from pathlib import Path
from typing import TextIO

from ..core.listing import Listing
from ..core.summary import Summary
from ..core.tally import counted
from . import report, taxonomy_file
from .folder import RunFolder

OUR_COLUMNS = ("category", "category_id", "status", "confidence", "decided_by")
NUMBER = re.compile(r"[+-]\d[\d.,]*(e[+-]?\d+)?%?", re.IGNORECASE)
LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # Some readers take these for line ends.
SEPARATOR = " | "
AS_JSON = json.JSONEncoder(ensure_ascii=False).encode


def fingerprint(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file_digest(file, "blake2b").hexdigest()[:32]


def export(folder: RunFolder, listing: Listing, summary: Summary, written: dict[str, str], *, changed: bool) -> None:
    """Write every file if the run has `changed`, and otherwise only the missing ones.

    `written` holds each file's fingerprint as last written, and is brought up to date. A file that someone has changed
    since is put aside, not overwritten.
    """
    writers: dict[str, Callable[[TextIO], object]] = {
        taxonomy_file.NAME: lambda file: file.write(taxonomy_file.render(counted(listing))),
        "labels.jsonl": lambda file: file.writelines(map(_line, listing.lines())),
        "labels.csv": lambda file: csv.writer(file).writerows(map(inert, line) for line in flat(listing)),
        "report.html": lambda file: file.write(report.render(listing, summary)),
    }
    for name, write in writers.items():
        path = folder.path / name
        if path.exists() and not changed:
            continue
        # Excel reads UTF-8 only after a byte-order mark.
        with folder.writing(name, "utf-8-sig" if name == "labels.csv" else "utf-8") as file:
            write(file)
            if name in written and fingerprint(path) not in (None, written[name]):
                copies = (path.with_stem(f"{path.stem}.yours{number if number > 1 else ''}") for number in count(1))
                path.rename(next(copy for copy in copies if not copy.exists()))
        written[name] = fingerprint(path) or ""
    with folder.writing("summary.json") as file:
        file.write(summary.model_dump_json(indent=2) + "\n")


def header(listing: Listing, ours: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The input's columns, and `ours` under names that the input does not use."""
    theirs, prefix = listing.columns, ""
    taken = {column.casefold() for column in theirs}
    while any(prefix + column in taken for column in ours):
        prefix += "goalsort_"
    return theirs, [prefix + column for column in ours]


def flat(listing: Listing) -> Iterator[list[object]]:
    """A header, then a line for each row. A tree adds each row's path, and tags add all its labels."""
    taxonomy, several = listing.head.taxonomy, listing.head.settings.multi_label
    categories, parents = taxonomy.by_id(), taxonomy.parents()
    paths = {path[-1].id: " > ".join(one.name for one in path) for path in taxonomy.paths()}
    deep = any(parents.values())
    theirs, ours = header(listing, OUR_COLUMNS + ("path",) * deep + ("categories",) * several)
    yield [*theirs, *ours]
    for _, row, decision in listing.entries():
        marks = decision.ranked(parents)
        best = next(iter(marks), None)
        line: list[object] = [best and categories[best.category].name, best and best.category, decision.status]
        line += [best and round(best.confidence, 3), decision.decider(parents)]
        line += [best and paths[best.category]] * deep
        line += [SEPARATOR.join(categories[mark.category].name for mark in marks)] if several else []
        yield [*map(row.input().get, theirs), *line]


def _line(row: dict[str, object]) -> str:
    return LINE_ENDS.sub(lambda mark: f"\\u{ord(mark[0]):04x}", AS_JSON(row)) + "\n"


def inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts with one of `=+-@`, unless an apostrophe comes first."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell) else cell
    return AS_JSON(cell) if isinstance(cell, dict | list | bool) else cell
