"""The questions of `goalsort check`."""

from ..api.check import Question
from ..api.result import Result
from .terminal import say
from .views import share_in_words

ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "s": None, "skip": None}
TEXT_CHARACTERS = 1200


def ask_about(result: Result, count: int) -> None:
    questions, answers = result.questions(count), []
    if not questions:
        return say("There is no label left to check.")
    try:
        for number, question in enumerate(questions, 1):
            print()
            say(f"{number} of {len(questions)}, row {question.row}", "dim")
            say(question.text if len(question.text) <= TEXT_CHARACTERS else f"… {question.passage} …")
            if (right := _answer(question)) is not None:
                answers.append((question, right))
    except EOFError, KeyboardInterrupt:
        pass  # The answers so far are kept.
    print()
    result.check(answers)
    if not (precision := result.summary.precision):
        return say("No answers were given.")
    say(f"Precision: {share_in_words(precision)} were right, over all your checks.", "bold")
    for category in result.summary.categories:
        if category.precision:
            say(f"{category.name}: {share_in_words(category.precision)}")
    say("Your answers are kept as corrections. To put a row where it belongs: goalsort edit DIR move ROW CATEGORY")


def _answer(question: Question) -> bool | None:
    say(f"{question.name}: {question.predicate}", "bold")
    while (typed := input("Is that right? [y]es, [n]o, [s]kip, [q]uit: ").strip().lower()) not in ANSWERS:
        if typed in ("q", "quit"):
            raise EOFError
    return ANSWERS[typed]
