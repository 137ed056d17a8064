"""Small model: names for a group of similar texts. The reply is `narrow name | broad name`."""

from collections.abc import Sequence

from ..core.names import snippet
from .prompt import Messages, few_shot

MAX_TOKENS = 12
WORDS = 16
TEXTS = 4
EXAMPLES = [
    (
        "subject",
        ["Simmer the lentils until soft, then add cumin", "How long should I roast a chicken?"],
        ["oven", "recipe", "salt", "minutes"],
        "cooking | food",
    ),
    (
        "reason for cancelling",
        ["Too expensive for what you get", "Acme doubled the fee this year"],
        ["acme", "fee", "afford", "month"],
        "price rise | cost",
    ),
    (
        "kind",
        ["The Lark is a fiddle made in Cremona", "Il Cannone is a violin built in 1743"],
        ["violin", "strings", "maker", "cello"],
        "violin | musical instrument",
    ),
]


def _question(aspect: str, texts: Sequence[str], keywords: Sequence[str] | None, question: str = "") -> str:
    listed = "".join(f"- {snippet(text, WORDS)}\n" for text in texts)
    if keywords is None:
        return listed + (question or f"What {aspect} do these texts share?")
    return f"{listed}Common words: {', '.join(keywords)}\nName this group by its {aspect}."


def prompt(aspect: str, texts: Sequence[str], keywords: Sequence[str] | None, question: str = "") -> Messages:
    """Keywords give the better name for what texts are about; without them the model keeps closer to the aspect.

    `question` is the goal's own, to be asked in place of the usual one.
    """
    examples = [
        (_question(asked, shown, None if keywords is None else words), answer)
        for asked, shown, words, answer in EXAMPLES
    ]
    instruction = "Name each group of texts twice: narrow name | broad name"
    return few_shot(instruction, examples, _question(aspect, texts, keywords, question))
