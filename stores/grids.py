"""Cells under a header: delimited text and Excel sheets."""

import csv
import re
import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.table import Row
from .source import Source

Line = tuple[int, list[Any]]  # A row's number in its file, and its cells.

LINES_SEEN = 30  # In choosing a separator, and in looking for a title.
LONGEST_HEADING = 4  # In words. A longer one that is no question, alone in its row, may be a text.
MAX_UNPACKED_BYTES = 4 * 2**30


def delimited(source: Source, separators: str, header_row: int | None) -> Iterator[Line]:
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    path = source.path
    if declared := re.fullmatch(r"sep=(.)\r?\n", next(source.lines(), "")):  # Excel's own way to name the separator.
        separators = declared[1]

    def text() -> Iterator[str]:
        return chain(["\n"], islice(source.lines(), 1, None)) if declared else source.lines()

    def fit(separator: str) -> tuple[bool, float, int]:
        """A separator splits the header, and the rows below into as many cells."""
        reader = csv.reader(text(), delimiter=separator)
        header, *rows = [*islice(filter(None, islice(reader, max(0, (header_row or 1) - 1), None)), LINES_SEEN)] or [[]]
        return len(header) > 1, sum(len(row) == len(header) for row in rows) / max(len(rows), 1), len(header)

    separator = max(separators, key=lambda one: found if (found := fit(one))[0] else (False, 0, 0))
    splits_header, unsplit, _ = fit(separator)
    # Where its separator is the semicolon, Excel leaves commas unquoted. Under a title, though, most rows are split.
    if ";" in separators and not splits_header and unsplit < 1 and (header_row is not None or unsplit > 0.3):
        separator = ";"
    quoting = csv.QUOTE_NONE if separator == "\t" and _quotes_are_text(text()) else csv.QUOTE_MINIMAL
    reader = csv.reader(text(), delimiter=separator, quoting=quoting, strict=True)
    try:
        lines = enumerate(reader, 1)
        first = list(islice(lines, LINES_SEEN))
        _refuse_another_separator(first, separators.replace(",", ""), path, header_row)
        yield from chain(first, lines)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: a quotation mark is not closed or not doubled ({error}). If there is a "
            "title above the header, give --header-row."
        ) from None


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Many tab-separated files quote nothing. Then each line is a whole row, and a quotation mark may stand alone."""
    widths, stray = set(), False
    for cells in (line.rstrip("\r\n").split("\t") for line in lines if line.strip()):
        widths.add(len(cells))
        stray = stray or any(cell.startswith('"') and not re.fullmatch('"([^"]|"")*"', cell) for cell in cells)
    return stray and len(widths) == 1 and widths != {1}


def _refuse_another_separator(first: list[Line], separators: str, path: Path, header_row: int | None) -> None:
    """A title has no separator in it, so the table under it would pass for one column."""
    filled = [(number, cells) for number, cells in first if any(cells)]
    if header_row is not None or len(filled) < 4 or len(filled[0][1]) > 1:
        return
    for separator in separators:
        split = [number for number, cells in filled[1:] if separator in "".join(cells)]
        if len(split) >= max(3, 0.7 * len(filled)):
            raise _title(path, split[0])


def worksheet(source: Source, wanted: str | None) -> Iterator[Line]:
    from openpyxl import load_workbook

    path = source.path
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(source.file).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            book: Any = load_workbook(source.file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some exporters state a size of one cell.
        filled = [s for s in book.worksheets if any(any(c is not None for c in row) for row in s.values)]
        chosen = [
            s for s in filled if (s.title.casefold() == wanted.casefold() if wanted else s.sheet_state == "visible")
        ]
        if filled and len(chosen) != 1:
            raise InputError(
                f"Say which sheet of {path} to read with --sheet: {', '.join(repr(s.title) for s in filled)}."
            )
        for sheet in chosen:
            last = 0  # Formatting alone can run on for a thousand rows below the table.
            for number, row in enumerate(sheet.iter_rows(), 1):
                if _filled(cells := list(map(_shown, row))):
                    yield from ((blank, []) for blank in range(last + 1, number))
                    yield (last := number), cells
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError(
            f"{path} is not an Excel workbook that can be read; it may have a password ({error})."
        ) from None


def _shown(cell: Any) -> object:
    """A cell as its sheet shows it, where that loses nothing: 007 under the format 000, a date without its midnight."""
    value = cell.value
    if isinstance(value, str):
        return re.sub(r"_x(00[01][0-9A-Fa-f])_", lambda code: chr(int(code[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return "" if value is None else value


def with_header(lines: Iterable[Line], path: Path, header_row: int | None) -> Iterator[Row]:
    if header_row is not None and header_row < 0:
        raise InputError("--header-row is the header's row, from 1, or 0 if there is none.")
    rest = dropwhile(lambda line: not _filled(line[1]), islice(lines, max(0, (header_row or 1) - 1), None))
    first = list(islice(rest, LINES_SEEN))
    if not first:
        return
    if header_row is None:
        _refuse_a_doubtful_header(first, path)
    if header_row == 0:
        header = [f"column {number}" for number in range(1, 1 + max(len(cells) for _, cells in first))]
    else:
        header = distinct([str(name) for name in first.pop(0)[1]])
    for number, cells in chain(first, rest):
        if _filled(cells[len(header) :]):
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells under a header of {len(header)}. Give every column a "
                "name, and in a CSV file put quotes, with no space before, around texts that hold the separator."
            )
        yield dict(zip(header, cells + [""] * len(header), strict=False))


def _refuse_a_doubtful_header(first: list[Line], path: Path) -> None:
    (_, names), below = first[0], [(number, _filled(cells)) for number, cells in first[1:] if _filled(cells)]
    wider = [number for number, count in below if count > _filled(names)]
    widest = max((count for _, count in below), default=0)
    # Pandas leaves the first heading blank; a title fills the first cell and no more than one other.
    margin = min(next(at for at, cell in enumerate(cells) if _filled([cell])) for _, cells in first if _filled(cells))
    titled = (_filled([names[margin]]) and _filled(names) <= max(1, widest // 2)) or (
        _filled(names) == 1 and widest > 2
    )
    if titled and len(wider) > len(below) * 0.7:
        raise _title(path, next(number for number, count in below if count == widest))
    sentences = [name for name in map(str, names) if len(name.split()) > LONGEST_HEADING]
    by_pandas = [*map(str, names)] == [*map(str, range(len(names)))]
    alone = len(names) == 1 and sentences and not sentences[0].rstrip().endswith(("?", ":"))
    if alone or (not by_pandas and (str(names[0]).isdecimal() or _like_its_rows(names, first[1:]))):
        raise InputError(
            f"{path} may have no header. Give --header-row 0 if its first row is a text, or --header-row 1."
        )


def _like_its_rows(names: list[Any], below: list[Line]) -> bool:
    """A phrase, beside a number, code or date with more of the same form under it."""
    header, *rows = ([re.sub(r"\d+", "0", str(cell)) for cell in cells] for cells in (names, *(c for _, c in below)))
    return any(" " in name.strip() for name in header) and any(
        "0" in name and 2 * sum(row[column : column + 1] == [name] for row in rows) > len(rows)
        for column, name in enumerate(header)
    )


def _title(path: Path, line: int) -> InputError:
    return InputError(
        f"{path} seems to have a title above its header. Give --header-row {line} if the header is on that row, or "
        "--header-row 1 if it is not a title."
    )


def _filled(cells: list[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def distinct(names: list[str]) -> list[str]:
    """Number a repeated column name, so that neither column is lost."""
    header: dict[str, None] = {}
    given, copies = set(names), dict.fromkeys(names, 1)
    for name in names:
        free = name
        while free in header or (free != name and free in given):
            copies[name] += 1
            free = f"{name}_{copies[name]}"
        header[free] = None
    return list(header)
