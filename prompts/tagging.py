"""Strong model: the dominant keyphrases of many chunks, from coarse to fine."""

from collections.abc import Sequence

from pydantic import BaseModel

from ..core import names
from .prompt import Request, in_order, numbered

INSTRUCTION = """\
For each text, give its one to four dominant keyphrases for the goal, from broadest to most specific. Each is \
a standard category name of one to four words, in the goal's language. Give none if the goal does not apply.
Reply with a JSON object whose key "texts" lists every text once, with its "id" and its list of "keyphrases"."""


class Tagged(BaseModel):
    id: int
    keyphrases: list[str]


class Tagging(BaseModel):
    """Each text's keyphrases."""

    texts: list[Tagged]


def request(goal: str, chunks: Sequence[str]) -> Request[Tagging]:
    def accept(reply: Tagging) -> list[list[str]]:
        return [
            [name for phrase in tagged.keyphrases[:4] for name in names.parse(phrase, cut_off=False, limit=1)]
            for tagged in in_order(reply.texts, len(chunks))
        ]

    data: dict[str, object] = {"goal": goal, "chunks": numbered("text", chunks)}
    return Request(INSTRUCTION, data, Tagging, 40 + 45 * len(chunks), accept)
