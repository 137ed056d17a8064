"""A run as an Excel workbook."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font

from ..core.errors import InputError
from ..core.listing import Listing
from ..core.summary import Summary
from .exports import flat, header

MAX_LINES, MAX_CELL = 1_048_575, 32_767  # Excel's own.
LARGEST_EXACT = 10**15
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
CUT = " […cut: see labels.jsonl]"
LABEL_COLUMNS = ("row", "category", "category_id", "parent", "level", "confidence", "decided_by", "passage")


def write_workbook(path: Path, listing: Listing, summary: Summary) -> None:
    if path.suffix.lower() != ".xlsx" or path.exists():
        raise InputError(f"Give a new file that ends in .xlsx. {path} {'exists' if path.exists() else 'does not'}.")
    if sum(max(1, len(decision.marks)) for *_, decision in listing.entries()) > MAX_LINES:
        raise InputError(f"An Excel sheet holds {MAX_LINES:,} rows, and this run has more labels. Use labels.csv.")
    try:
        file = path.open("xb")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    with file:
        book = Workbook(write_only=True)
        fields = ("id", "name", "parent", "predicate", "count", "share", "low", "high", "example")
        _sheet(book, "Categories", [fields, *([getattr(one, field) for field in fields] for one in summary.categories)])
        _sheet(book, "Rows", flat(listing))
        _sheet(book, "Labels", _labels(listing))
        book.save(file)


def _labels(listing: Listing) -> Iterator[list[object]]:
    """One line for each label, and for each row that has none."""
    paths = {path[-1].id: path for path in listing.head.taxonomy.paths()}
    theirs, ours = header(listing, LABEL_COLUMNS)
    yield [*ours, *theirs]
    for number, row, decision in listing.entries():
        own = list(map(row.input().get, theirs))
        if not decision.marks:
            yield [number, f"({decision.status})", None, None, 1, None, decision.decided_by, None, *own]
        for mark in decision.marks:
            *above, category = paths[mark.category]
            place = [category.name, category.id, above[-1].name if above else None, len(above) + 1]
            yield [number, *place, round(mark.confidence, 3), mark.decided_by, row.passage(mark), *own]


def _sheet(book: Workbook, title: str, lines: Iterable[Iterable[object]]) -> None:
    sheet: Any = book.create_sheet(title)
    sheet.freeze_panes, sheet.sheet_format.defaultColWidth = "A2", 20
    for number, line in enumerate(lines):
        sheet.append([_cell(sheet, value, heading=not number) for value in line])


def _cell(sheet: Any, value: object, *, heading: bool) -> Any:
    """Text is typed as text, so that none of it runs as a formula. So is a number too long for Excel to keep."""
    if isinstance(value, dict | list) or (isinstance(value, int) and abs(value) >= LARGEST_EXACT):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = NOT_IN_XML.sub("\ufffd", value if len(value) <= MAX_CELL else value[: MAX_CELL - len(CUT)] + CUT)
    if not (heading or text.startswith(("=", "#"))):  # openpyxl takes these for formulas and error values.
        return text
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    if heading:
        cell.font = Font(bold=True)
    return cell
