"""Small model: one text's value on the aspect. The reply is a short phrase."""

from ..core.names import snippet
from .prompt import Messages, few_shot

MAX_TOKENS = 8
WORDS = 32
QUESTION = "What is the {} of this text?"
EXAMPLES = [
    ("Simmer the lentils until soft, then add cumin and salt.", "subject", "cooking"),
    ("Oh great, another meeting that could have been an email.", "tone", "sarcastic"),
    ("Flat for rent, five minutes from the Colosseum.", "city", "Rome"),
    ("They doubled the fee this year so I left.", "reason for cancelling", "high price"),
]


def prompt(aspect: str, text: str, question: str = "") -> Messages:
    """`question` is the goal's own, to be asked in place of the usual one."""
    examples = [(f"Text: {shown}\n{QUESTION.format(asked)}", answer) for shown, asked, answer in EXAMPLES]
    asked = f"Text: {snippet(text, WORDS)}\n{question or QUESTION.format(aspect)}"
    return few_shot("Answer in one to three English words.", examples, asked)
