"""Reading rows from a file, a list or a data frame."""

import csv
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.table import MAX_ROWS, Row

FILE_TYPES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt")


def read_rows(source: Any, encoding: str | None = None) -> list[Row]:
    """Rows whose values are all plain JSON."""
    if isinstance(source, str | os.PathLike):
        records = _file(Path(source), encoding)
    elif hasattr(source, "to_dicts"):
        records = source.to_dicts()
    elif hasattr(source, "columns") and hasattr(source, "to_dict"):
        records = _frame(source)
    elif isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        records = source
    else:
        raise InputError(f"Give a list of texts, a data frame or a file's path, not {type(source).__name__}.")
    return [
        _plain(record if isinstance(record, Mapping) else {"text": record}) for record in islice(records, MAX_ROWS + 1)
    ]


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text: UTF-8, or what its byte-order mark says."""
    try:
        data = path.read_bytes()
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"Cannot read {str(path)[:200]}: {error.strerror}.") from None
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}. Try cp1252, utf-8 or utf-16.") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not {error.encoding} text (byte {error.start:,}). Save it as UTF-8, or name its encoding, "
            "such as --encoding cp1252."
        ) from None


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | bool | int):
        return value
    if isinstance(value, float):
        return float(value) if abs(value) < float("inf") else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _frame(frame: Any) -> Iterator[Row]:
    header = _distinct([str(column) for column in frame.columns])
    return (dict(zip(header, row, strict=True)) for row in frame.itertuples(index=False, name=None))


def _file(path: Path, encoding: str | None) -> Iterable[Any]:
    kind = path.suffix.lower()
    if kind not in FILE_TYPES:
        raise InputError(f"Cannot read {str(path)[:200]}: give a file that ends in {', '.join(FILE_TYPES)}.")
    text = read_text(path, encoding)
    if kind in (".csv", ".tsv"):
        return _delimited(text, path)
    if kind == ".json":
        records = _json(text, path, 0)
        if not isinstance(records, list):
            raise InputError(f"{path} must hold a list of texts or of objects.")
        return records
    lines = (line.removesuffix("\n") for line in io.StringIO(text, newline=None))
    if kind == ".txt":
        return lines
    return (_json(line, path, before) for before, line in enumerate(lines) if line.strip())


def _json(text: str, path: Path, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {lines_before + error.lineno}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}, line {lines_before + 1}: a value is too deeply nested or too large.") from None


def _delimited(text: str, path: Path) -> Iterator[Row]:
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    skipped = text[: len(text) - len(text.lstrip("\r\n"))].count("\n")
    text = text.lstrip("\r\n")
    # The separator is the one that splits the header.
    delimiter = max(
        "\t" if path.suffix.lower() == ".tsv" else ",;\t|",
        key=lambda mark: len(next(csv.reader(io.StringIO(text, newline=""), delimiter=mark), [])),
    )
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        names = next(reader, [])
        if len(names) > 2 and sum(bool(name.strip()) for name in names) <= 1 and not names[-1].strip():
            raise InputError(f"{path} seems to have a title or an empty row above its header. Remove it.")
        header = _distinct(names)
        for cells in reader:
            if any(cells[len(header) :]):
                raise InputError(
                    f"{path}, line {skipped + reader.line_num}: {len(cells)} cells under a header of {len(header)}. "
                    f"Remove any title above the header, and put quotes around texts that hold {delimiter!r}."
                )
            yield dict(zip(header, cells + [""] * len(header), strict=False))
    except csv.Error as error:
        raise InputError(
            f"{path}, line {skipped + reader.line_num}: a quotation mark is not closed or not doubled ({error})."
        ) from None


def _distinct(names: list[str]) -> list[str]:
    """Number a repeated column name, so that neither column is lost."""
    header: list[str] = []
    for name in names:
        free, copy = name, 1
        while free in header or (copy > 1 and free in names):
            copy += 1
            free = f"{name}_{copy}"
        header.append(free)
    return header
