"""The files a user reads: taxonomy.yaml, labels.jsonl, labels.csv and summary.json."""

import csv
import json
import re
from collections.abc import Iterator, Sequence

import yaml

from ..core.summary import Summary
from ..core.table import columns_of
from ..core.taxonomy import Category, LabelledRow, Taxonomy
from .folder import RunFolder

OUR_COLUMNS = ("category", "category_id", "status", "confidence", "decided_by")
NUMBER = re.compile(r"[+-]\d[\d.,]*(e[+-]?\d+)?%?", re.IGNORECASE)


def export(
    folder: RunFolder, taxonomy: Taxonomy, rows: Sequence[LabelledRow], summary: Summary, *, keep_existing: bool
) -> None:
    """With `keep_existing`, only missing files are written again: the user may have edited the others."""

    def wanted(name: str) -> bool:
        return not (keep_existing and (folder.path / name).exists())

    if wanted("taxonomy.yaml"):
        document = taxonomy.model_dump() | {"categories": [_entry(category) for category in taxonomy.categories]}
        with folder.writing("taxonomy.yaml") as file:
            yaml.safe_dump(document, file, sort_keys=False, allow_unicode=True, width=120)
    if wanted("labels.jsonl"):
        with folder.writing("labels.jsonl") as file:
            file.writelines(_line(row) for row in rows)
    if wanted("labels.csv"):
        with folder.writing("labels.csv", "utf-8-sig") as file:  # Excel reads UTF-8 only after a byte-order mark.
            csv.writer(file).writerows(map(_inert, line) for line in flat(rows))
    with folder.writing("summary.json") as file:
        file.write(summary.model_dump_json(indent=2) + "\n")


def flat(rows: Sequence[LabelledRow]) -> Iterator[list[object]]:
    """A header, then a line for each row: the input's columns, then ours under names the input does not use."""
    theirs, prefix = columns_of([row.input for row in rows]), ""
    taken = {column.casefold() for column in theirs}
    while any(prefix + column in taken for column in OUR_COLUMNS):
        prefix += "goalsort_"
    yield [*theirs, *(prefix + column for column in OUR_COLUMNS)]
    for row in rows:
        confidence = row.labels[0].confidence if row.labels else None
        yield [*map(row.input.get, theirs), row.category, row.category_id, row.status, confidence, row.decided_by]


def _entry(category: Category) -> dict[str, object]:
    return {key: value for key, value in category.model_dump().items() if value != ""}


def _line(row: LabelledRow) -> str:
    line = json.dumps(row.model_dump(), ensure_ascii=False)
    # Some readers take these for line ends.
    return re.sub("[\x85\u2028\u2029]", lambda mark: f"\\u{ord(mark[0]):04x}", line) + "\n"


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts with one of `=+-@`, unless an apostrophe comes first."""
    if isinstance(cell, dict | list | bool):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
