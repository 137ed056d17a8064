"""Strong model as judge: which of these predicates are true of each of these texts?"""

from collections.abc import Sequence

from pydantic import BaseModel

from ..core.taxonomy import Candidate
from .prompt import Request, in_order, numbered

INSTRUCTION = """\
For each text, list the ids of the predicates that are true of it. Judge each text by itself, and each predicate by \
itself: several may be true, or none. When in doubt, leave a predicate out.
Reply in JSON, with every text's id once: {"verdicts":[{"id":1,"true":[2]},{"id":2,"true":[]}]}"""


class Verdict(BaseModel):
    id: int
    true: list[int]


class Verdicts(BaseModel):
    """The predicates that are true of each text."""

    verdicts: list[Verdict]


def described(candidates: Sequence[Candidate]) -> list[dict[str, object]]:
    details = {"predicate", "clarification", "example"}
    return [
        {"id": number, **candidate.model_dump(include=details, exclude_defaults=True)}
        for number, candidate in enumerate(candidates, 1)
    ]


def request(texts: Sequence[str], candidates: Sequence[Candidate]) -> Request[Verdicts]:
    def accept(reply: Verdicts) -> list[set[int]]:
        true = [{number - 1 for number in verdict.true} for verdict in in_order(reply.verdicts, len(texts))]
        if not set().union(*true) <= set(range(len(candidates))):
            raise ValueError("the reply names a predicate that was not asked about")
        return true

    data: dict[str, object] = {"predicates": described(candidates), "texts": numbered("text", texts)}
    return Request(INSTRUCTION, data, Verdicts, 40 + len(texts) * (20 + 2 * min(len(candidates), 6)), accept)
