"""Small model: a chunk's dominant keyphrases, from coarse to fine. The reply is `broad > narrower > specific`."""

from ..core import names
from .prompt import Messages, few_shot

MAX_TOKENS = 15
WORDS = 40
LEVELS = 3
EXAMPLES = [
    (
        "Tag each post with the dishes and cuisines it covers.",
        "Simmer the lentils until soft, then add cumin and garam masala.",
        "Indian food > curries > lentil dal",
    ),
    (
        "Tag each ticket with what went wrong.",
        "You doubled the fee this year without telling me.",
        "billing > fees > price increase",
    ),
    (
        "Tag these stories by subject.",
        "Smith scored twice as United won the cup final on Saturday.",
        "sports > football > cup final",
    ),
]


def prompt(goal: str, chunk: str) -> Messages:
    examples = [(f"{asked}\nText: {shown}", answer) for asked, shown, answer in EXAMPLES]
    instruction = "Give each text three standard category names, in English: broad > narrower > specific"
    return few_shot(instruction, examples, f"{' '.join(goal.split())}\nText: {names.snippet(chunk, WORDS)}")


def parse(reply: str, *, cut_off: bool) -> list[str]:
    return names.parse(reply.replace(">", "|"), cut_off=cut_off, limit=LEVELS + 1)
