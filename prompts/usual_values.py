"""Small model: which values does an aspect usually take? The reply is a list with commas."""

from .prompt import Messages, few_shot

MAX_TOKENS = 24
QUESTION = "Texts are sorted by {}. List the usual categories."
EXAMPLES = [
    ("urgency", "urgent, soon, not urgent"),
    ("cuisine", "Italian, Chinese, Mexican, Indian, Thai, Greek"),
    ("reason for cancelling", "high price, missing features, moving house, poor quality"),
]


def prompt(aspect: str) -> Messages:
    examples = [(QUESTION.format(asked), answer) for asked, answer in EXAMPLES]
    return few_shot("Answer with one short list.", examples, QUESTION.format(aspect))
