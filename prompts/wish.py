"""Small model: which action does a request ask for? The reply is not written; each action's word is scored."""

from .prompt import Messages, few_shot

WORDS = {
    "refine": "resort", "fewer": "fewer", "more": "more", "merge": "merge", "split": "split", "rename": "rename",
    "add": "add", "drop": "delete", "move": "move", "explain": "explain", "show": "examples", "leftovers": "leftovers",
    "overview": "overview", "undo": "undo", "unclear": "other",
}  # fmt: skip
INSTRUCTION = "Texts were sorted into categories. Name the action that each request asks for."
EXAMPLES = [
    ("group them by mood instead of by subject", "refine"),
    ("that's too many groups, keep it general", "fewer"),
    ("no need to tell fees and prices apart", "merge"),
    ("tell the two kinds of fees apart", "split"),
    ("all of these are too coarse", "more"),
    ("fees reads oddly, go with charges", "rename"),
    ("parking deserves a category too", "add"),
    ("I have no use for fees", "drop"),
    ("row 4 is really about fees", "move"),
    ("what is row 4 doing in fees?", "explain"),
    ("what do the fees ones say?", "show"),
    ("which ones didn't fit?", "leftovers"),
    ("how big is each group?", "overview"),
    ("I liked it better before", "undo"),
    ("good morning", "unclear"),
]


def prompt() -> Messages:
    """One opening for every request, so that the model reads it once."""
    listed = "".join(f"Request: {request}\nAction: {WORDS[action]}\n" for request, action in EXAMPLES)
    return [
        *few_shot(INSTRUCTION, [], f"The actions: {', '.join(WORDS.values())}."),
        ("assistant", f"{listed}Request:"),
    ]


def lead(request: str) -> str:
    return f" {request}\nAction:"


def ending(action: str) -> str:
    return f" {WORDS[action]}"
