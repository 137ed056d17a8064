"""Strong model: GoalEx's in-context clustering. Many texts in, detailed predicates out."""

from collections.abc import Sequence

from pydantic import BaseModel

from ..core.taxonomy import Candidate, Plan
from .prompt import Request

TOKENS_A_CATEGORY = 90
INSTRUCTION = """\
Propose up to `wanted` categories for these texts, by the goal's aspect and nothing else. The whole collection will \
be split into about `final_count`, so pitch them that broad. Each should hold several texts. No catch-all, no vague \
category, none that joins two ideas. `earlier` categories exist already: match their breadth and do not repeat them.
- name: one to four words.
- predicate: one short sentence that is true or false of a single text, shaped like `form`.
- clarification: one sentence on what counts and what does not.
- example: a few words that such a text might say.
Reply with a JSON object whose key "categories" is a list of objects with those four keys."""


class Proposed(BaseModel):
    name: str
    predicate: str
    clarification: str
    example: str


class Proposal(BaseModel):
    """Candidate categories."""

    categories: list[Proposed]


def request(
    goal: str, plan: Plan, texts: Sequence[str], *, wanted: int, final_count: int, earlier: Sequence[str]
) -> Request[Proposal]:
    def accept(proposal: Proposal) -> list[Candidate]:
        usable = [
            Candidate.model_validate(
                {field: " ".join(value.split()) for field, value in proposed} | {"source": "context"}
            )
            for proposed in proposal.categories[: 2 * wanted]
            if all(any(map(str.isalpha, words)) for words in (proposed.name, proposed.predicate))
        ]
        if proposal.categories and not usable:
            raise ValueError("placeholders in place of categories")
        return usable

    data: dict[str, object] = {
        "goal": goal,
        **plan.model_dump(include={"aspect", "form", "ignore"}),
        "wanted": wanted,
        "final_count": final_count,
        "earlier": list(earlier),
        "texts": list(texts),
    }
    return Request(INSTRUCTION, data, Proposal, 40 + TOKENS_A_CATEGORY * wanted, accept)
