"""Reading rows from a file, a folder, standard input, a list or a data frame."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.table import MAX_ROWS, Row
from . import grids
from .source import STANDARD_INPUT, Source, opened, read_text

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "txt")
ALIASES = {"ndjson": "jsonl", "xlsm": "xlsx", "tab": "tsv"}
FOLDER_TEXTS = (".txt", ".md", ".markdown")
NO_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".db", ".ini")  # Pictures, and a file browser's litter.
MAX_NESTING = 100
PARQUET_ROWS = 4096


@dataclass(frozen=True)
class Layout:
    """What settles a file that could be read in more than one way. `header_row` counts from 1; 0 is no header."""

    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    format: str | None = None


def read_rows(source: Any) -> list[Row]:
    return list(each_row(source))


def each_row(source: Any, layout: Layout | None = None) -> Iterator[Row]:
    """Rows whose values are all plain JSON."""
    if isinstance(source, str | os.PathLike):
        records = _path(Path(source), layout or Layout())
    elif hasattr(source, "to_dicts"):
        records = source.to_dicts()
    elif hasattr(source, "columns") and hasattr(source, "to_dict"):
        header = grids.distinct([str(column) for column in source.columns])
        records = (dict(zip(header, row, strict=True)) for row in source.itertuples(index=False, name=None))
    elif isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        records = source
    else:
        raise InputError(f"Give a list of texts, a data frame or a file's path, not {type(source).__name__}.")
    return (plain(one if isinstance(one, Mapping) else {"text": one}) for one in islice(records, MAX_ROWS + 1))


def plain(value: Any, depth: int = 0) -> Any:
    """A cell as JSON holds it. A missing one is None."""
    if value is None or isinstance(value, str | bool | int):
        return value
    if isinstance(value, float):
        return float(value) if abs(value) < float("inf") else None
    if depth > MAX_NESTING:
        raise InputError(f"A value is nested more than {MAX_NESTING} deep, which is the limit.")
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if hasattr(value, "tolist"):
        return plain(value.tolist(), depth + 1)
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _path(path: Path, layout: Layout) -> Iterable[Any]:
    if os.path.isdir(path) and str(path) != STANDARD_INPUT:
        return _folder(path, layout.encoding)
    named = (layout.format or ("txt" if str(path) == STANDARD_INPUT else path.suffix)).lower().removeprefix(".")
    kind = ALIASES.get(named, named)
    if kind not in FORMATS:
        remedy = "Save it as .xlsx" if kind in ("xls", "ods", "numbers") else "If it is one, give --format"
        raise InputError(f"Cannot read {str(path)[:200]}: goalsort reads {', '.join(FORMATS)} and folders. {remedy}.")
    return _file(path, kind, layout)


def _file(path: Path, kind: str, layout: Layout) -> Iterator[Any]:
    with opened(path, layout.encoding) as source:
        if kind == "parquet":
            yield from _parquet(source)
        elif kind == "xlsx":
            yield from grids.with_header(grids.worksheet(source, layout.sheet), path, layout.header_row)
        elif kind in ("csv", "tsv"):
            lines = grids.delimited(source, "\t" if kind == "tsv" else ",;\t|", layout.header_row)
            yield from grids.with_header(lines, path, layout.header_row)
        elif kind == "json":
            yield from _listed(_json("".join(source.lines()), path, 0), path)
        elif kind == "jsonl":
            yield from (_json(line, path, before) for before, line in enumerate(_lines(source)) if line.strip())
        else:
            if not layout.format:
                _refuse_a_table(list(islice(_lines(source), 20)), path)
            yield from _lines(source)


def _lines(source: Source) -> Iterator[str]:
    return (line.removesuffix("\n") for line in source.lines(None))


def _refuse_a_table(lines: list[str], path: Path) -> None:
    """Excel saves tab-separated files as .txt, and standard input has no ending at all."""
    first = [line for line in lines if line.strip()]
    marks = {"\t": "tsv"} | ({",": "csv", ";": "csv", '":': "jsonl"} if str(path) == STANDARD_INPUT else {})
    for mark, kind in reversed(marks.items()):
        if len(first) > 1 and mark in first[0] and sum(mark in line for line in first) >= 0.8 * len(first):
            name = "The input" if str(path) == STANDARD_INPUT else path
            raise InputError(f"{name} may be a table. Give --format {kind} if so, or --format txt for a text a line.")


def _folder(path: Path, encoding: str | None) -> Iterator[Row]:
    files = sorted(
        (file.relative_to(path).as_posix(), file)
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if unread := [name for name, file in files if file.suffix.lower() not in FOLDER_TEXTS + NO_TEXT]:
        raise InputError(f"{path} holds {unread[0]}, which would be left out. A folder is read as .txt and .md files.")
    for name, file in files:
        if file.suffix.lower() in FOLDER_TEXTS:
            yield {"file": name, "text": read_text(file, encoding, None)}


def _parquet(source: Source) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    path = source.path
    try:
        file = parquet.ParquetFile(source.file)
        if file.metadata.num_rows > MAX_ROWS:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Run on a sample of it.")
        header = grids.distinct(file.schema_arrow.names)
        for batch in file.iter_batches(PARQUET_ROWS):
            yield from batch.rename_columns(header).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a Parquet file that can be read ({str(error).strip()[:200]}).") from None


def _listed(document: Any, path: Path) -> list[Any]:
    """A list, or the one list in an object such as {"data": [...], "total": 9}."""
    lists = [
        value for value in (document.values() if isinstance(document, dict) else [document]) if type(value) is list
    ]
    lists = [one for one in lists if one] or lists[:1]
    # A list of strings beside a text of its own may be one row's tags.
    one_row = isinstance(document, dict) and any(isinstance(value, str) for value in document.values())
    if len(lists) != 1 or (one_row and not all(isinstance(item, dict) for item in lists[0])):
        raise InputError(f"{path} must hold a list of texts or of objects.")
    return lists[0]


def _json(text: str, path: Path, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        hint = " If it holds one object a line, give --format jsonl." * (error.msg == "Extra data")
        raise InputError(f"{path}, line {lines_before + error.lineno}: not valid JSON ({error.msg}).{hint}") from None
    except RecursionError, ValueError:
        raise InputError(f"{path}, line {lines_before + 1}: a value is too deeply nested or too large.") from None
