"""Choosing which of a category's rows to show."""

from heapq import nlargest, nsmallest

from .entry import Entry
from .sorting import Mark
from .taxonomy import Decider

NO_MARK = Mark("", 0.0, "student")
QUOTABLE = 500  # Of a category's texts, those that its quotes are chosen among.


class Sample:
    """A random few of the texts offered, each by its first row. They are drawn by a hash that nothing else uses."""

    def __init__(self, size: int = QUOTABLE) -> None:
        self._size, self._kept, self._last = size, dict[bytes, Entry](), b"\xff" * 17

    def offer(self, entry: Entry) -> None:
        if (place := (entry.row.key or b"")[::-1]) < self._last:
            self._kept.setdefault(place, entry)
            if len(self._kept) > 2 * self._size:
                self._kept = dict(sorted(self._kept.items())[: self._size])
                self._last = max(self._kept)

    def drawn(self) -> list[Entry]:
        return [self._kept[place] for place in sorted(self._kept)[: self._size]]


class Quotable:
    """A category's texts, or with None the leftovers. The judge's are few in a large run, so they are drawn apart."""

    def __init__(self, category: str | None, size: int = QUOTABLE) -> None:
        self._category, self._any, self._judged = category or "", Sample(size), Sample()

    def offer(self, entry: Entry, decider: Decider | None) -> None:
        self._any.offer(entry)
        if decider == "judge":
            self._judged.offer(entry)

    def at_random(self, count: int) -> list[Entry]:
        return self._any.drawn()[:count]

    def typical(self, count: int) -> list[Entry]:
        """Of the texts that the judge was surest of, the most like the rest."""
        judged = self._marked(self._judged)
        openings = [pair for pair in judged if not pair[1].start]  # A passage from the middle reads badly alone.
        eligible = next((some for some in (openings, judged) if len(some) >= count), None) or self._marked(self._any)
        surest = nlargest(max(count, 1 + len(eligible) // 3), eligible, key=lambda pair: pair[1].confidence)
        return [entry for entry, _ in nlargest(count, surest, key=lambda pair: pair[1].typicality)]

    def borderline(self, count: int) -> list[Entry]:
        return [entry for entry, _ in nsmallest(count, self._marked(self._any), key=lambda pair: pair[1].confidence)]

    def _marked(self, sample: Sample) -> list[tuple[Entry, Mark]]:
        return [(entry, entry.decision.mark(self._category) or NO_MARK) for entry in sample.drawn()[:QUOTABLE]]
