"""Small model: is a name with "and" in it one category or two? The reply is the name, or `first | second`."""

from .prompt import Messages, few_shot

MAX_TOKENS = 12
EXAMPLES = [
    ("sports and politics", "sports | politics"),
    ("research and development", "research and development"),
    ("red and white wine", "red wine | white wine"),
    ("bed & breakfast", "bed & breakfast"),
]


def prompt(name: str) -> Messages:
    return few_shot("Split a name that joins two categories. Repeat a name that is one set phrase.", EXAMPLES, name)
