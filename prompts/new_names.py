"""Small model: the new names that a request gives. The reply is a list with bars, kept only if the request says so."""

from .prompt import Messages, few_shot

MAX_TOKENS = 16
NOTHING = "none"
EXAMPLES = [
    ("rename fees to Extra charges please", "Extra charges"),
    ("parking deserves a category too", "parking"),
    ("split fees into late fees and service fees", "late fees | service fees"),
    ("fees is too big, break it up", NOTHING),
    ("merge fees and prices and call it money", "money"),
    ("combine fees with prices", NOTHING),
]


def prompt(request: str) -> Messages:
    return few_shot("Copy the names of the new categories from each request.", EXAMPLES, request)
