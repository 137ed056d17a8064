"""Strong model: read a goal into a plan."""

from pydantic import BaseModel

from ..core.taxonomy import SLOT, Plan
from .prompt import Request

INSTRUCTION = """\
Someone wants texts sorted into categories, and has stated a goal. Work out:
- aspect: what to sort by, as a short noun phrase, such as "reason for cancelling".
- form: one short, plain sentence about a single text, with {} where a category's name goes, such as "The writer \
cancelled because of {}." If the goal spells out a form, keep to it.
- ignore: what the goal says not to sort by, or "".
Reply in JSON: {"aspect":"...","form":"...","ignore":"..."}"""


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
