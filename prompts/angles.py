"""What could these texts be sorted by? A small model replies with a list with commas; a strong one, in JSON."""

from collections.abc import Sequence

from pydantic import BaseModel

from ..core.names import snippet
from .prompt import Messages, Request, few_shot

MAX_TOKENS = 24
TEXTS, WORDS = 8, 22
INSTRUCTION = "Give three different things that these texts could usefully be sorted by, each as a short noun phrase."
EXAMPLES = [
    (
        ["Simmer the lentils, then add cumin", "A quick pasta for two", "This cake takes all day but is worth it"],
        "cuisine, main ingredient, difficulty",
    ),
    (
        ["They doubled the fee so I left", "Moving abroad, sad to go", "The gym was always full"],
        "reason for cancelling, sentiment, chance of returning",
    ),
]


class Angles(BaseModel):
    """Things to sort by."""

    aspects: list[str]


def _listed(texts: Sequence[str]) -> str:
    return "".join(f"- {snippet(text, WORDS)}\n" for text in texts) + "Sort by:"


def prompt(texts: Sequence[str]) -> Messages:
    return few_shot(INSTRUCTION, [(_listed(shown), answer) for shown, answer in EXAMPLES], _listed(texts[:TEXTS]))


def request(texts: Sequence[str]) -> Request[Angles]:
    instruction = f'{INSTRUCTION} Reply with a JSON object whose key "aspects" lists them.'
    data: dict[str, object] = {"sample": [snippet(text, 3 * WORDS) for text in texts[: 5 * TEXTS]]}
    return Request(instruction, data, Angles, 120, lambda reply: ", ".join(reply.aspects))
