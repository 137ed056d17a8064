"""Small model: more labels of the same kind as a few. The reply continues a list with commas."""

from collections.abc import Sequence

from .prompt import Messages, few_shot

MAX_TOKENS = 24
EXAMPLES = [
    ("Indian food, Thai food, curries,", "Chinese food, noodles, dumplings, rice dishes, Korean food, soups"),
    ("football, tennis,", "golf, rugby, cricket, swimming, cycling, boxing, ice hockey"),
]


def prompt(goal: str, labels: Sequence[str]) -> Messages:
    instruction = "Continue each list with more standard category names of the same kind. The goal: "
    return few_shot(instruction + " ".join(goal.split()), EXAMPLES, f"{', '.join(labels)},")
