"""Counts by the values of another column."""

from collections import Counter

from .record import Record
from .summary import Breakdown, Group
from .table import as_text

MOST_GROUPS = 30  # Beyond these, the smallest are counted together.
BLANK = "(blank)"


def group_of_each_row(record: Record) -> list[str]:
    values = [as_text(fields.get(record.by or "")).strip() or BLANK for fields in record.inputs]
    sizes = Counter(value for value, row in zip(values, record.rows, strict=True) if row.key)
    if len(sizes) <= MOST_GROUPS:
        return values
    kept = set(sorted(sizes, key=lambda value: (-sizes[value], value))[: MOST_GROUPS - 1])
    return [value if value in kept else f"({len(sizes) - len(kept):,} others)" for value in values]


def breakdown(record: Record) -> Breakdown | None:
    if record.by is None:
        return None
    groups: dict[str, Group] = {}
    for value, decision in zip(group_of_each_row(record), record.decisions, strict=True):
        if decision.status == "empty":
            continue
        group = groups.get(value) or groups.setdefault(value, Group(value=value, rows=0, counts={}, uncovered=0))
        group.rows += 1
        group.uncovered += decision.status == "none"
        for mark in decision.marks:
            group.counts[mark.category] = group.counts.get(mark.category, 0) + 1
    return Breakdown(column=record.by, groups=sorted(groups.values(), key=lambda group: (-group.rows, group.value)))
