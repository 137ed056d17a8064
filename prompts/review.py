"""Strong model: review a selected set. No matrix of verdicts shows whether a category is too broad for its user."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from .prompt import Request, in_order

Finding = Literal["good", "too_broad", "too_narrow", "off_goal", "duplicate"]

INSTRUCTION = """\
These categories were selected for a goal; `share` is the part of the texts that each holds. Judge each beside the \
others: "off_goal" if it sorts by something the goal does not ask for, "too_broad" if it is vague or a catch-all, \
"too_narrow" if it is much finer than the rest, "duplicate" if it restates an earlier one, otherwise "good".
Reply in JSON, with every id once: {"findings":[{"id":1,"finding":"good"}]}"""


class Reviewed(BaseModel):
    id: int
    finding: Finding


class Review(BaseModel):
    """A finding for each category."""

    findings: list[Reviewed]


def request(goal: str, predicates: Sequence[tuple[str, float]]) -> Request[Review]:
    categories = [
        {"id": number, "predicate": predicate, "share": round(share, 2)}
        for number, (predicate, share) in enumerate(predicates, 1)
    ]

    def accept(review: Review) -> list[Finding]:
        return [reviewed.finding for reviewed in in_order(review.findings, len(predicates))]

    return Request(INSTRUCTION, {"goal": goal, "categories": categories}, Review, 40 + 24 * len(predicates), accept)
