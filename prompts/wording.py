"""Small model: the opening of a sentence about a text. It is not continued; names are scored as its ending."""

from ..core.taxonomy import SLOT
from .prompt import Messages

ABOUT = f"This text is about {SLOT}."
ABOUT_THE = f"We had a talk about the {SLOT}."  # Takes a noun and no adjective. "About" alone takes "about helpful".
IS = f"This text says that something is {SLOT}."
# For a noun, an adjective, a verb and a clause.
FORMS = (ABOUT, IS, *(f"This text says that {words} {SLOT}." for words in ("something", "the")))


def prompt(form: str) -> Messages:
    return [("user", "Write one short sentence."), ("assistant", form.partition(SLOT)[0].rstrip())]


def ending(name: str) -> str:
    return f" {name}."
