"""Small model: what does a goal ask to sort by? The reply continues "Sort by:" with `aspect | Ignore: aspect`."""

import re

from ..core import names
from .prompt import Messages, few_shot

MAX_TOKENS = 20
EXAMPLES = [
    ("Group these recipes by cuisine, not by course.", "cuisine", "course"),
    ("why did people cancel", "reason for cancelling", "nothing"),
    ("I want to cluster the posts based on the subjects they are discussing", "subject", "nothing"),
    ("Which city is the listing in?", "city", "nothing"),
    ("What broke? Ignore the brand.", "kind of defect", "brand"),
    ("sort by tone", "tone", "nothing"),
    ("what is the caller after, whatever their accent", "request", "accent"),
    ("Who is the letter addressed to?", "recipient", "nothing"),
]


def prompt(goal: str) -> Messages:
    examples = [(f"Goal: {asked}", f"Sort by: {aspect} | Ignore: {ignore}") for asked, aspect, ignore in EXAMPLES]
    question = f"Goal: {' '.join(goal.split())}"
    return [*few_shot("Say what each goal sorts texts by.", examples, question), ("assistant", "Sort by:")]


def parse(reply: str) -> tuple[str, str]:
    """The aspect and what to ignore; each is empty if the reply does not give it."""
    aspect, _, rest = reply.partition("|")
    aspect = re.sub(r" (with|of|to|for|about)\s*$", "", aspect)
    ignore = re.sub(r"^\s*Ignore:\s*(nothing|none)?", "", rest) if rest.strip().startswith("Ignore:") else ""
    return "".join(names.parse(aspect, cut_off=False, limit=1)), "".join(names.parse(ignore, cut_off=False, limit=1))
