"""What an edit asks for, and what it does to the rows."""

from collections import defaultdict
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .names import snippet
from .record import Record
from .sorting import Decision, Sorting

Action = Literal["rename", "merge", "split", "add", "drop", "move", "refine", "undo"]
NONE = "none"
MOVES_SHOWN, EXAMPLES, EXAMPLE_WORDS = 12, 2, 30


class Edit(BaseModel):
    """One change to a run's taxonomy or labels."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    action: Action
    categories: list[str] = Field(
        default=[],
        description="Ids or names. One for rename and split; two or more for merge; one or more for drop; the parent, "
        "if any, for add; where the row goes, or 'none', for move.",
    )
    name: str | None = Field(default=None, description="For rename and add, and if wanted for merge.")
    predicate: str | None = Field(
        default=None, description="For add or rename: a sentence true of the category's texts."
    )
    into: list[str] = Field(default=[], description="For split: the parts' names. Left out, they are discovered.")
    k: int | None = Field(default=None, ge=1, le=500, description="For split and refine: how many categories.")
    row: int | None = Field(default=None, description="For move: the row's number, from 1.")
    goal: str | None = Field(default=None, description="For refine: a new goal, which replaces every category.")


class Quote(BaseModel):
    row: int
    text: str


class Move(BaseModel):
    """Rows that go from one label to another. With several labels a text, only those lost and gained are named."""

    source: str
    target: str
    rows: int
    examples: list[Quote]


class Change(BaseModel):
    """`moves` lists the largest. `applied` is false for a preview."""

    edit: str
    applied: bool
    rows_moved: int
    moves: list[Move]
    added: list[str]
    removed: list[str]


def change(record: Record, after: Sorting, edit: str, *, applied: bool) -> Change:
    before, several = record.sorting, after.head.settings.multi_label
    old, new = before.taxonomy.by_id(), after.taxonomy.by_id()
    old_parents, new_parents = before.taxonomy.parents(), after.taxonomy.parents()
    moved: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, (row, was) in enumerate(zip(record.rows, record.decisions, strict=True), 1):
        now = after.decisions.get(row.key or b"", was)
        if now is was or _ids(now) == _ids(was):
            continue
        lost = [old[m.category].name for m in was.ranked(old_parents) if not several or m.category not in _ids(now)]
        gained = [new[m.category].name for m in now.ranked(new_parents) if not several or m.category not in _ids(was)]
        nothing = "–" if several else f"({NONE})"
        source, target = (", ".join(names[: 3 if several else 1]) or nothing for names in (lost, gained))
        moved[source, target].append(number)
    moves = [
        Move(
            source=source,
            target=target,
            rows=len(numbers),
            examples=[Quote(row=n, text=snippet(record.row(n).text, EXAMPLE_WORDS)) for n in numbers[:EXAMPLES]],
        )
        for (source, target), numbers in sorted(moved.items(), key=lambda item: -len(item[1]))[:MOVES_SHOWN]
    ]
    return Change(
        edit=edit,
        applied=applied,
        rows_moved=sum(map(len, moved.values())),
        moves=moves,
        added=[f"{one.name} ({one.id})" for one in new.values() if one.id not in old],
        removed=[f"{one.name} ({one.id})" for one in old.values() if one.id not in new],
    )


def _ids(decision: Decision) -> set[str]:
    return {mark.category for mark in decision.marks}
