"""Small model: what form is a text written in? It keeps its line breaks. The reply continues "Format:"."""

from .prompt import Messages, few_shot

MAX_TOKENS = 6
LINES = 4
BYTES = 200  # Shared out among the lines.
FORMS = ("prose", "letter", "essay", "list", "report")  # Only to see whether a goal would have such categories.
INSTRUCTION = "Name the format of each text, whatever it is about."
EXAMPLES = [
    ("Dear Ms Hale,\n\nThank you for your letter of 3 May.", "letter"),
    ("Q: Can I pay by card?\nA: Yes.\nQ: Is there a fee?", "question and answer"),
    ("The river rose overnight, and by morning the lower fields were under water.", "prose paragraph"),
    ("* passport\n* tickets and a map of the town", "bulleted list"),
    ("name | age\nAda | 36", "table"),
]


def _shown(text: str) -> str:
    lines = [line.rstrip().encode() for line in text.splitlines()[:LINES]]
    room = BYTES // max(1, sum(map(bool, lines)))
    return "\n".join(["Text:", *(line[:room].decode(errors="ignore") for line in lines)])


def prompt(text: str) -> Messages:
    examples = [(_shown(shown), f"Format: {answer}") for shown, answer in EXAMPLES]
    return [*few_shot(INSTRUCTION, examples, _shown(text)), ("assistant", "Format:")]


def ending(name: str) -> str:
    """To score a name in place of the reply."""
    return f" {name}"
