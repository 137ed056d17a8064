"""Small model: the reason that one text gives for its opinion. The reply is `the reason | a name for it`."""

from ..core import names
from .prompt import Messages, few_shot

MAX_TOKENS = 18
WORDS = 48
QUESTION = "Text: {}\nWhy does the writer think so?"
EXAMPLES = [
    (
        "I'd vote no on the stadium, we would be paying it off with our taxes for thirty years.",
        "it costs too much | high cost",
    ),
    (
        "Of course cars should be banned downtown! My asthma is so bad from the fumes.",
        "they pollute the air | air pollution",
    ),
    (
        "Don't shut the library, that would be wrong. Where else would pensioners get to meet anyone?",
        "it brings people together | social contact",
    ),
]


def prompt(text: str) -> Messages:
    examples = [(QUESTION.format(shown), answer) for shown, answer in EXAMPLES]
    instruction = "Give each text's reason, and then name it in two words: reason | name"
    return few_shot(instruction, examples, QUESTION.format(names.snippet(text, WORDS)))


def parse(reply: str, *, cut_off: bool) -> list[str]:
    return names.parse(reply.split("|", 1)[-1], cut_off=cut_off, limit=1)
