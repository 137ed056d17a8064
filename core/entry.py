"""One row of an input beside what was decided of it."""

import json
from typing import Any, NamedTuple

from .sorting import Decision, Mark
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

    def input(self) -> Row:
        return json.loads(self.fields)

    def passage(self, mark: Mark | None) -> str:
        return self.text.strip()[mark.start : mark.end] if mark else self.text.strip()


class Entry(NamedTuple):
    """Rows are numbered from 1."""

    number: int
    row: StoredRow
    decision: Decision


def label(mark: Mark, indent: int) -> dict[str, Any]:
    spanned = mark.start is not None and mark.end is not None
    return {
        "id": mark.category,
        "confidence": round(mark.confidence, 3),
        "decided_by": mark.decided_by,
        "evidence": {"start": (mark.start or 0) + indent, "end": (mark.end or 0) + indent} if spanned else None,
    }
