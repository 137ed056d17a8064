"""An input: its rows exactly as given, and the text of each."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, Self

from .corpus import digest_of
from .errors import InputError

Row = dict[str, object]

MAX_ROWS = 2_000_000
MAX_TEXT_CHARACTERS = 2_000_000
ROWS_SEEN = 5000  # In looking for the column of texts.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")  # Thai, Japanese and Chinese
USUAL_TEXT_COLUMNS = re.compile(
    r"(text|message|comment|review|body|content|feedback|response|tweet|complaint|answer)s?", re.IGNORECASE
)
SENTENCE_WORDS = 4


class Rows(Protocol):
    """Rows that can be gone through any number of times."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Row]: ...


@dataclass(frozen=True)
class Table:
    rows: Rows
    columns: list[str]
    text_columns: list[str]

    @classmethod
    def of(cls, rows: Rows, wanted: Sequence[str] = (), usual: Sequence[str] = ()) -> Self:
        """Find the text in `rows`: in the `wanted` columns, else in the `usual` ones if it has them all."""
        if not len(rows):
            raise InputError("The input has no rows.")
        if len(rows) > MAX_ROWS:
            raise InputError(f"The input has more than {MAX_ROWS:,} rows, which is the limit. Run on a sample of it.")
        columns = list(dict.fromkeys(column for row in rows for column in row))
        chosen = [named_column(name, columns) for name in wanted or (usual if set(usual) <= set(columns) else ())]
        table, filled = cls(rows, columns, chosen or [_obvious(_some(rows), columns)]), False
        for number, text in enumerate(table.texts(), 1):
            if len(text) > MAX_TEXT_CHARACTERS:
                raise InputError(f"Row {number} is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters.")
            filled = filled or bool(text.strip())
        if not filled:
            empty = _listed(table.text_columns)
            raise InputError(f"Every row is empty in {empty}. Name the column of texts with --text.")
        return table

    def text(self, row: Row) -> str:
        """Several columns are joined by a line break."""
        return "\n".join(filter(None, (as_text(row.get(column)) for column in self.text_columns)))

    def texts(self) -> Iterator[str]:
        return map(self.text, self.rows)

    def fingerprint(self) -> str:
        return digest_of(map(json.JSONEncoder(sort_keys=True).encode, self.rows)).hex()


def _some(rows: Rows) -> list[Row]:
    return list(islice(rows, 0, None, 1 + len(rows) // ROWS_SEEN))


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
    """The only column, the one called `text`, the only one that holds sentences, or one with a usual name."""
    usual = [column for column in columns if USUAL_TEXT_COLUMNS.fullmatch(column.strip())]
    words = {column: _words_a_cell(rows, column) for column in columns}
    prose = [column for column in columns if words[column] >= SENTENCE_WORDS]
    called_text = [column for column in usual if column.strip().casefold() == "text"]
    # Beside a column with a usual name, the only wordy one may be dates or products' names.
    sure = prose if not usual or set(prose) <= set(usual) else []
    if sum(count > max(words.values()) / 2 for count in words.values()) > 1:  # Nor is it clearly the wordiest.
        sure = []
    named = [column for column in usual if column in prose or not prose]
    if prose and any(words[column] < max(words.values()) for column in named):  # It may be the reply to the text.
        named = []
    for found in (columns, called_text, sure, named):
        if len(found) == 1:
            return found[0]
    raise InputError(f"Say which column holds the texts with --text. The columns are: {_listed(columns)}.")


def _words_a_cell(rows: list[Row], column: str) -> float:
    counts = [
        sum(not word[0].isdigit() for word in cell.split()) + len(UNSPACED.findall(cell)) // 2
        for row in rows
        if isinstance(cell := row.get(column), str) and cell.strip()
    ]
    return sum(counts) / max(len(counts), 1)
