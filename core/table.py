"""An input: its rows exactly as given, and the text of each."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from .corpus import digest
from .errors import InputError

Row = dict[str, object]

MAX_ROWS = 2_000_000
MAX_TEXT_CHARACTERS = 2_000_000
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")  # Thai, Japanese and Chinese
USUAL_TEXT_COLUMNS = ("text", "message", "comment", "review", "body", "content", "feedback", "response", "tweet")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    text_columns: list[str]
    texts: list[str]

    @classmethod
    def of(cls, rows: list[Row], wanted: Sequence[str] = ()) -> Self:
        """Find the text in `rows`. Several `wanted` columns are joined by a line break."""
        if not rows:
            raise InputError("The input has no rows.")
        if len(rows) > MAX_ROWS:
            raise InputError(f"The input has more than {MAX_ROWS:,} rows, which is the limit. Run on a sample of it.")
        columns = columns_of(rows)
        chosen = [named_column(name, columns) for name in wanted] or [_obvious(rows, columns)]
        texts = ["\n".join(filter(None, (as_text(row.get(column)) for column in chosen))) for row in rows]
        for number, text in enumerate(texts, 1):
            if len(text) > MAX_TEXT_CHARACTERS:
                raise InputError(f"Row {number} is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if not any(text.strip() for text in texts):
            raise InputError(f"Every row is empty in {_listed(chosen)}. Name the column of texts with --text.")
        return cls(rows, chosen, texts)

    def fingerprint(self) -> str:
        return digest(*(json.dumps(row, sort_keys=True) for row in self.rows)).hex()


def columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def as_text(cell: object) -> str:
    if cell is None:
        return ""
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # Half an emoji, cut by an export, is not valid Unicode.


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(map(repr, columns[:40])) or "none"


def named_column(name: str, columns: list[str]) -> str:
    alike = [column for column in columns if column.strip().casefold() == name.strip().casefold()]
    if name in columns or len(alike) == 1:
        return name if name in columns else alike[0]
    raise InputError(f"There is no column {name!r}. The columns are: {_listed(columns)}.")


def _obvious(rows: list[Row], columns: list[str]) -> str:
    """The only column, the one called `text`, or the only one that holds sentences."""
    usual = [column for column in columns if column.strip().casefold() in USUAL_TEXT_COLUMNS]
    prose = [column for column in columns if _words_a_cell(rows, column) >= 4]
    called_text = [column for column in usual if column.strip().casefold() == "text"]
    # Beside a column with a usual name, the only wordy one may be dates or products' names.
    sure = prose if not usual or set(prose) <= set(usual) else []
    for found in (columns, called_text, sure, [column for column in usual if column in prose or not prose]):
        if len(found) == 1:
            return found[0]
    raise InputError(f"Say which column holds the texts with --text. The columns are: {_listed(columns)}.")


def _words_a_cell(rows: list[Row], column: str) -> float:
    counts = [
        cell.count(" ") + 1 + len(UNSPACED.findall(cell)) // 2
        for row in rows[:: 1 + len(rows) // 5000]
        if isinstance(cell := row.get(column), str) and cell.strip()
    ]
    return sum(counts) / max(len(counts), 1)
