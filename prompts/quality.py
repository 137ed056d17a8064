"""Small model: the quality that an adjective rates. The reply is a noun."""

from .prompt import Messages, few_shot

MAX_TOKENS = 4
EXAMPLES = [
    ("slow", "speed"),
    ("expensive", "price"),
    ("unreliable", "reliability"),
    ("noisy", "noise"),
    ("tasty", "taste"),
    ("unfriendly", "friendliness"),
]


def prompt(adjective: str) -> Messages:
    return few_shot("Give the noun for the quality that each adjective rates.", EXAMPLES, adjective)
