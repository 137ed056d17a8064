"""A run's rows in order, each with its decision, and what one pass over them counts. Neither holds every row."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .entry import Entry, label
from .quotes import Quotable
from .sorting import Head
from .table import as_text
from .taxonomy import Decider, Status

BLANK = "(blank)"


class Place(NamedTuple):
    """A category, or None for the rows that fit none, within one value of the `by` column."""

    group: str
    category: str | None


@dataclass
class Census:
    """`sizes`, `guessed` and `quotable` are keyed by category, and by None for the rows that fit none."""

    quotable: dict[str | None, Quotable]
    statuses: Counter[Status] = field(default_factory=Counter)
    deciders: Counter[Decider | None] = field(default_factory=Counter)
    sizes: Counter[str | None] = field(default_factory=Counter)
    guessed: Counter[str | None] = field(default_factory=Counter)
    groups: Counter[str] = field(default_factory=Counter)
    places: Counter[Place] = field(default_factory=Counter)

    @property
    def rows(self) -> int:
        return self.statuses.total()

    @property
    def with_text(self) -> int:
        return self.rows - self.statuses["empty"]


@dataclass(frozen=True)
class Listing:
    """`columns` are the input's own, and `by` is the one that counts are broken down by."""

    head: Head
    entries: Callable[[], Iterator[Entry]]
    distinct_texts: int
    columns: list[str]
    text_columns: list[str]
    by: str | None

    @cached_property
    def census(self) -> Census:
        parents = self.head.taxonomy.parents()
        census = Census({category: Quotable(category) for category in (None, *parents)})
        for entry in self.entries():
            decision = entry.decision
            census.statuses[decision.status] += 1
            census.deciders[decision.decider(parents)] += 1
            if not entry.row.key:
                continue
            if group := self.group_of(entry):
                census.groups[group] += 1
            for mark in [None] if decision.status == "none" else decision.marks:
                category, decider = mark and mark.category, (mark or decision).decided_by
                census.sizes[category] += 1
                census.guessed[category] += decider == "student"
                census.quotable[category].offer(entry, decider)
                if group:
                    census.places[Place(group, category)] += 1
        return census

    def group_of(self, entry: Entry) -> str | None:
        return None if self.by is None else as_text(entry.row.input().get(self.by)).strip() or BLANK

    def lines(self) -> Iterator[dict[str, Any]]:
        """labels.jsonl's lines."""
        categories, parents = self.head.taxonomy.by_id(), self.head.taxonomy.parents()
        for number, row, decision in self.entries():
            marks = decision.ranked(parents)
            yield {
                "row": number,
                "input": row.input(),
                "category": categories[marks[0].category].name if marks else None,
                "category_id": marks[0].category if marks else None,
                "category_ids": [mark.category for mark in marks],
                "status": decision.status,
                "decided_by": decision.decider(parents),
                "labels": [label(mark, row.indent) for mark in marks],
            }
