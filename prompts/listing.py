"""Small model: the opening of a list of a goal's categories. It is not continued; names are scored as its next item."""

from .prompt import Messages, few_shot

BY_SUBJECT = "Sort these texts by subject."
QUESTION = "Goal: {}\nList the categories."
EXAMPLES = [
    ("Group these recipes by cuisine.", "Italian, Chinese, Mexican, Thai, Greek"),
    ("why did people cancel", "high price, missing features, moving house"),
]


def prompt(goal: str) -> Messages:
    examples = [(QUESTION.format(asked), f"Categories: {answer}") for asked, answer in EXAMPLES]
    question = QUESTION.format(" ".join(goal.split()))
    return [*few_shot("Answer with one short list.", examples, question), ("assistant", "Categories:")]


def item(name: str) -> str:
    return f" {name},"
