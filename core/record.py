"""A whole run in memory, for edits and for looking rows up."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from .entry import EMPTY, PENDING, Entry, StoredRow
from .errors import InputError
from .listing import Listing
from .sorting import Decision, Sorting


@dataclass(frozen=True)
class Record:
    """Rows are numbered from 1. `by` is the column that counts are broken down by."""

    rows: list[StoredRow]
    sorting: Sorting
    columns: list[str]
    text_columns: list[str]
    by: str | None = None

    @cached_property
    def decisions(self) -> list[Decision]:
        """One for each row."""
        return [self.sorting.decisions.get(row.key, PENDING) if row.key else EMPTY for row in self.rows]

    @cached_property
    def listing(self) -> Listing:
        rows, decisions = self.rows, self.decisions

        def entries() -> Iterator[Entry]:
            return map(Entry, count(1), rows, decisions)

        distinct = len({row.key for row in rows} - {None})
        return Listing(self.sorting.head, entries, distinct, self.columns, self.text_columns, self.by)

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

    def entry(self, number: int) -> Entry:
        return Entry(number, self.row(number), self.decisions[number - 1])

    def row(self, number: int) -> StoredRow:
        if not 1 <= number <= len(self.rows):
            raise InputError(f"There is no row {number}. The rows are numbered from 1 to {len(self.rows):,}.")
        return self.rows[number - 1]
