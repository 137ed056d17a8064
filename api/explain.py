"""Reading a run: why a row has its label, and what is in a category. No model is loaded."""

from pydantic import BaseModel

from ..core.entry import Entry, label
from ..core.errors import InputError
from ..core.quotes import QUOTABLE, Quotable
from ..core.record import Record
from ..core.sorting import Mark
from ..core.summary import CategorySummary, Summary
from ..core.taxonomy import Decider, Evidence, Status, Taxonomy

LEFTOVERS = ("none", "leftovers", "uncovered")
PASSAGE_CHARACTERS = 400


class Reason(BaseModel):
    """`passage` is the row's text from `evidence.start` to `evidence.end`. A label that the user gave may have none."""

    id: str
    name: str
    predicate: str
    confidence: float
    decided_by: Decider
    evidence: Evidence | None
    passage: str | None


class Explanation(BaseModel):
    row: int
    text: str
    status: Status
    decided_by: Decider | None
    labels: list[Reason]
    closest_rejected: Reason | None


class Example(BaseModel):
    row: int
    passage: str
    confidence: float | None
    decided_by: Decider | None


class Contents(BaseModel):
    """A category, or with `category` None the leftovers. `rows` counts all its rows, of which `examples` is a page."""

    category: CategorySummary | None
    children: list[CategorySummary]
    rows: int
    examples: list[Example]
    next_offset: int | None


def explain(entry: Entry, taxonomy: Taxonomy) -> Explanation:
    (row, stored, decision), categories, parents = entry, taxonomy.by_id(), taxonomy.parents()

    def reason(mark: Mark) -> Reason:
        details = categories[mark.category].model_dump(include={"name", "predicate"})
        return Reason(
            **label(mark, stored.indent), **details, passage=None if mark.end is None else stored.passage(mark)
        )

    labels = [reason(mark) for mark in decision.ranked(parents)]
    rival = decision.rival if decision.rival and not decision.mark(decision.rival.category) else None
    return Explanation(
        row=row,
        text=stored.text,
        status=decision.status,
        decided_by=decision.decider(parents),
        labels=labels,
        closest_rejected=rival and reason(rival),
    )


def contents(record: Record, summary: Summary, wanted: str, limit: int, offset: int) -> Contents:
    """The most typical rows come first, and the rest in a fixed random order. Identical texts are shown once."""
    if limit < 1 or offset < 0:
        raise InputError("`limit` must be 1 or more, and `offset` 0 or more.")
    names = {one.name.casefold() for one in summary.categories}
    leftovers = wanted.casefold() in LEFTOVERS and wanted.casefold() not in names
    category = None if leftovers else record.sorting.taxonomy.find(wanted).id
    quotable = Quotable(category, max(QUOTABLE, wanted_rows := offset + limit + 4))
    for entry in map(record.entry, record.members.get(category, ())):
        quotable.offer(entry, (entry.decision.mark(category or "") or entry.decision).decided_by)
    chosen = quotable.typical(3 if category else 0) + quotable.at_random(wanted_rows)
    numbers = list(dict.fromkeys(entry.number for entry in chosen))
    examples = []
    for number in numbers[offset : offset + limit]:
        decision = record.decisions[number - 1]
        mark = decision.mark(category or "")
        passage, confidence = record.row(number).passage(mark)[:PASSAGE_CHARACTERS], mark and round(mark.confidence, 3)
        examples.append(
            Example(row=number, passage=passage, confidence=confidence, decided_by=(mark or decision).decided_by)
        )
    return Contents(
        category=next((one for one in summary.categories if one.id == category), None),
        children=[one for one in summary.categories if category and one.parent == category],
        rows=len(record.members.get(category, ())),
        examples=examples,
        next_offset=offset + limit if len(numbers) > offset + limit else None,
    )
