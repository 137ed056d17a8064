"""Strong model: GoalEx's commitment. Which one category suits each text best, if any does?"""

from collections.abc import Sequence

from pydantic import BaseModel

from ..core.taxonomy import Candidate
from .prompt import Request, in_order, numbered
from .verdicts import described

INSTRUCTION = """\
For each text, choose the id of the one category that suits it best, given the goal. Choose 0 if none suits it.
Reply in JSON, with every text's id once: {"choices":[{"id":1,"category":2},{"id":2,"category":0}]}"""


class Choice(BaseModel):
    id: int
    category: int


class Choices(BaseModel):
    """The best category for each text."""

    choices: list[Choice]


def request(goal: str, texts: Sequence[str], categories: Sequence[Candidate]) -> Request[Choices]:
    """The answer is an index into `categories` for each text, or -1 for none."""

    def accept(reply: Choices) -> list[int]:
        chosen = [choice.category - 1 for choice in in_order(reply.choices, len(texts))]
        if not all(-1 <= index < len(categories) for index in chosen):
            raise ValueError("the reply names a category that was not offered")
        return chosen

    data: dict[str, object] = {"goal": goal, "categories": described(categories), "texts": numbered("text", texts)}
    return Request(INSTRUCTION, data, Choices, 40 + 20 * len(texts), accept)
