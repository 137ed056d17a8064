"""Small model: the categories that a goal would have, seeing a few texts. The reply is a list with commas."""

from collections.abc import Sequence

from ..core.names import snippet
from .prompt import Messages, few_shot

MAX_TOKENS = 28
WORDS = 30
TEXTS = 4
INSTRUCTION = "Answer with one list of short, specific categories for sorting texts like these."
EXAMPLE = (
    "What did the guests dislike?",
    [
        "The soup was cold and we waited an hour for it.",
        "Lovely terrace, but 30 euros for a salad is silly.",
        "Our waiter rolled his eyes when we asked for water.",
    ],
    "Categories: cold food, long wait, high price, rude staff, noise, small portions, dirty tables",
)


def _question(goal: str, texts: Sequence[str]) -> str:
    listed = "".join(f"- {snippet(text, WORDS)}\n" for text in texts)
    return f"{listed}Goal: {' '.join(goal.split())}\nList the categories."


def prompt(goal: str, texts: Sequence[str]) -> Messages:
    examples = [(_question(*EXAMPLE[:2]), EXAMPLE[2])]
    return [*few_shot(INSTRUCTION, examples, _question(goal, texts)), ("assistant", "Categories:")]
