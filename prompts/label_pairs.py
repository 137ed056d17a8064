"""Small model: do two names mean one thing? The reply is not written; its two possible words are scored."""

from .prompt import Messages, few_shot

SAME, DIFFERENT = " = same", " = different"
EXAMPLES = [
    ("cars / automobiles", SAME),
    ("red wine / white wine", DIFFERENT),
    ("music / jazz music", DIFFERENT),
    ("late arrival / delayed arrivals", SAME),
    ("tennis rackets / tennis shoes", DIFFERENT),
    ("gardening supplies / garden products", SAME),
]


def prompt() -> Messages:
    listed = "".join(f"{pair}{answer}\n" for pair, answer in EXAMPLES)
    question = "Say whether the two names in each pair are the same category or different ones."
    return [*few_shot("Answer one pair a line.", [], question), ("assistant", f"{listed}-")]


def ending(first: str, second: str, answer: str) -> str:
    return f" {first} / {second}{answer}"
