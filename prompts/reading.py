"""Strong model: read a goal into a plan."""

from pydantic import BaseModel

from ..core.taxonomy import SLOT, Plan
from .prompt import Request

# No sample answers: a small model behind a compatible server copies them.
INSTRUCTION = """\
Someone wants texts sorted into categories, and has stated a goal. Reply with a JSON object that has these keys:
- aspect: what the goal asks to sort by, as a short noun phrase.
- form: one short, plain sentence about a single text, with {} where a category's name goes. If the goal spells out \
such a sentence, keep to it.
- ignore: what the goal says not to sort by, in its own words; an empty string if it says nothing of that."""


class Reading(BaseModel):
    """What a goal asks to sort by."""

    aspect: str
    form: str
    ignore: str


def request(goal: str) -> Request[Reading]:
    return Request(INSTRUCTION, {"goal": goal}, Reading, 150, _accept)


def _accept(reading: Reading) -> Plan:
    if not reading.aspect.strip():
        raise ValueError("no aspect")
    form = reading.form.strip() if reading.form.count(SLOT) == 1 and len(reading.form) <= 200 else ""
    return Plan(aspect=reading.aspect.strip()[:200], form=form, ignore=reading.ignore.strip()[:200])
