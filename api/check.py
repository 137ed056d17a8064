"""Measuring precision by the user's own answers, which are kept as corrections."""

import random
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from ..core import corrections
from ..core.errors import InputError
from ..core.record import Record
from ..core.sorting import Check
from .workspace import Workspace, require_complete


class Question(BaseModel):
    """Is `predicate` true of `text`? `passage` is the part that the label rests on."""

    row: int
    category: str
    name: str
    predicate: str
    text: str
    passage: str


def questions(record: Record, count: int) -> list[Question]:
    """Labels drawn at random from those that a model gave. Asked again after answers, it draws others."""
    if count < 1:
        raise InputError("Ask for at least one label to check.")
    head = record.sorting.head
    categories, parents = head.taxonomy.by_id(), head.taxonomy.parents()
    labels = [
        (number, mark)
        for number, decision in enumerate(record.decisions, 1)
        for mark in decision.marks
        if mark.decided_by != "user" and all(parents[other.category] != mark.category for other in decision.marks)
    ]
    random.Random(f"{head.settings.seed} {len(head.checks)}").shuffle(labels)
    drawn: dict[object, Question] = {}
    for number, mark in labels:
        if len(drawn) == count:
            break
        row, details = record.row(number), categories[mark.category].model_dump(include={"name", "predicate"})
        question = Question(row=number, category=mark.category, text=row.text, passage=row.passage(mark), **details)
        drawn.setdefault((row.key, mark.category), question)
    return list(drawn.values())


def answer(workspace: Workspace, answers: Sequence[tuple[Question, bool]]) -> Record:
    require_complete(workspace.folder, workspace.database.head())
    workspace.take_in_hand_edits()
    record = workspace.database.record()
    after = record.sorting.copy()
    categories = after.taxonomy.by_id()
    for question, right in answers:
        key = record.row(question.row).key
        if not key or question.category not in categories:  # The category was dropped while the user was answering.
            continue
        after.head.checks.append(Check(row=question.row, category=question.category, right=right))
        if right:
            corrections.affirm(after, key, question.category, alone=not after.head.settings.multi_label)
        else:
            corrections.deny(after, key, question.category)
    if answers:
        workspace.database.save(record.sorting, after, f"check {len(answers)} labels")
    return replace(record, sorting=after)
