"""Strong model: settle pairs of labels that may be one, and labels that may be two."""

from collections.abc import Sequence

from pydantic import BaseModel

from .prompt import Request, in_order, numbered

INSTRUCTION = """\
These are candidate labels for a goal. For each of `pairs`, say whether the two labels mean the same; a broader and a \
narrower label do not. For each of `compounds`, give its parts if it joins two separate labels, and otherwise no parts.
Reply with a JSON object: "pairs" lists each pair's "id" and "same"; "compounds" lists each one's "id" and "parts"."""


class Pair(BaseModel):
    id: int
    same: bool


class Compound(BaseModel):
    id: int
    parts: list[str]


class Tidying(BaseModel):
    """A ruling on each pair and each compound."""

    pairs: list[Pair]
    compounds: list[Compound]


def request(goal: str, pairs: Sequence[tuple[str, str]], compounds: Sequence[str]) -> Request[Tidying]:
    def accept(reply: Tidying) -> tuple[list[bool], list[list[str]]]:
        same = [pair.same for pair in in_order(reply.pairs, len(pairs))]
        return same, [compound.parts[:3] for compound in in_order(reply.compounds, len(compounds))]

    data: dict[str, object] = {
        "goal": goal,
        "pairs": numbered("labels", pairs),
        "compounds": numbered("label", compounds),
    }
    return Request(INSTRUCTION, data, Tidying, 60 + 16 * len(pairs) + 30 * len(compounds), accept)
