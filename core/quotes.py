"""Choosing which of a category's rows to show."""

from heapq import nlargest, nsmallest

from .record import Record
from .sorting import Mark

NO_MARK = Mark("", 0.0, "student")


def _marked(record: Record, category: str | None) -> list[tuple[int, Mark]]:
    """One row for each distinct text."""
    first = {record.rows[number - 1].key: number for number in reversed(record.members.get(category, []))}
    numbers = [first[key] for key in sorted(first, key=lambda key: key or b"")]
    return [(number, record.decisions[number - 1].mark(category or "") or NO_MARK) for number in numbers]


def typical(record: Record, category: str, count: int) -> list[int]:
    """Of the texts that the judge was surest of, the most like the rest."""
    marked = _marked(record, category)
    judged = [pair for pair in marked if pair[1].decided_by == "judge"]
    openings = [pair for pair in judged if not pair[1].start]  # A passage from the middle reads badly alone.
    eligible = next((some for some in (openings, judged) if len(some) >= count), marked)
    surest = nlargest(max(count, 1 + len(eligible) // 3), eligible, key=lambda pair: pair[1].confidence)
    return [number for number, _ in nlargest(count, surest, key=lambda pair: pair[1].typicality)]


def borderline(record: Record, category: str, count: int) -> list[int]:
    return [number for number, _ in nsmallest(count, _marked(record, category), key=lambda pair: pair[1].confidence)]


def at_random(record: Record, category: str | None, count: int) -> list[int]:
    """In the order of a hash that nothing else is drawn by."""
    marked = _marked(record, category)
    return [number for number, _ in nsmallest(count, marked, key=lambda p: (record.rows[p[0] - 1].key or b"")[::-1])]
