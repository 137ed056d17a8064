"""An input's rows beside what was decided of them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .errors import InputError
from .sorting import Decision, Mark, Sorting
from .table import Row

EMPTY, PENDING = Decision("empty"), Decision("pending")


class StoredRow(NamedTuple):
    """`fields` is the row's own, as JSON. `key` is the digest of its stripped text, or None if that is blank."""

    fields: str
    text: str
    key: bytes | None

    @property
    def indent(self) -> int:
        """Offsets are kept for the stripped text, which several rows may share."""
        return len(self.text) - len(self.text.lstrip())

    def passage(self, mark: Mark | None) -> str:
        return self.text.strip()[mark.start : mark.end] if mark else self.text.strip()


@dataclass(frozen=True)
class Record:
    """Rows are numbered from 1. `by` is the column that counts are broken down by."""

    rows: list[StoredRow]
    text_columns: list[str]
    sorting: Sorting
    by: str | None = None

    @cached_property
    def inputs(self) -> list[Row]:
        return json.loads(f"[{','.join(row.fields for row in self.rows)}]")

    @cached_property
    def decisions(self) -> list[Decision]:
        """One for each row."""
        return [self.sorting.decisions.get(row.key, PENDING) if row.key else EMPTY for row in self.rows]

    @cached_property
    def weights(self) -> Counter[bytes]:
        return Counter(row.key for row in self.rows if row.key)

    @cached_property
    def members(self) -> dict[str | None, list[int]]:
        """The numbers of each category's rows, and under None those of the rows that fit none."""
        found: dict[str | None, list[int]] = defaultdict(list)
        for number, decision in enumerate(self.decisions, 1):
            for mark in decision.marks:
                found[mark.category].append(number)
            if decision.status == "none":
                found[None].append(number)
        return found

    def row(self, number: int) -> StoredRow:
        if not 1 <= number <= len(self.rows):
            raise InputError(f"There is no row {number}. The rows are numbered from 1 to {len(self.rows):,}.")
        return self.rows[number - 1]

    def lines(self) -> Iterator[dict[str, Any]]:
        """labels.jsonl's lines."""
        categories, parents = self.sorting.taxonomy.by_id(), self.sorting.taxonomy.parents()
        for number, (row, fields, decision) in enumerate(zip(self.rows, self.inputs, self.decisions, strict=True), 1):
            marks = decision.ranked(parents)
            yield {
                "row": number,
                "input": fields,
                "category": categories[marks[0].category].name if marks else None,
                "category_id": marks[0].category if marks else None,
                "category_ids": [mark.category for mark in marks],
                "status": decision.status,
                "decided_by": marks[0].decided_by if marks else decision.decided_by,
                "labels": [label(mark, row.indent) for mark in marks],
            }


def label(mark: Mark, indent: int) -> dict[str, Any]:
    spanned = mark.start is not None and mark.end is not None
    return {
        "id": mark.category,
        "confidence": round(mark.confidence, 3),
        "decided_by": mark.decided_by,
        "evidence": {"start": (mark.start or 0) + indent, "end": (mark.end or 0) + indent} if spanned else None,
    }
