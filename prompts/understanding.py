"""Strong model: read a request in a chat into one action and its arguments."""

from collections.abc import Sequence

from pydantic import BaseModel

from ..core.intent import Intent, Wish
from ..core.taxonomy import Category
from .prompt import Request

INSTRUCTION = """\
Texts were sorted into `categories` by a `goal`. Choose the one action that the user's `request` asks for.
refine: sort by something else (give the whole new `goal`). fewer, more: change how many categories there are (`k`).
merge, split, rename, drop, show: act on `categories`, given by id. add: a new category, under `categories` if named.
move: put `row` in `categories`, or in none. explain: why `row` has its label. leftovers: texts that fit nothing.
overview: all the counts. undo: take back the last change. unclear: anything else, or when in doubt.
`name` is a new name, and `parts` the names a split should have. Leave what does not apply empty, or 0.
Reply with a JSON object that has the keys action, categories, row, name, parts, k and goal."""


class Understanding(BaseModel):
    """An action and its arguments."""

    action: Wish
    categories: list[str]
    row: int
    name: str
    parts: list[str]
    k: int
    goal: str


def request(typed: str, goal: str, categories: Sequence[Category]) -> Request[Understanding]:
    def accept(reply: Understanding) -> Intent:
        if not {*reply.categories} <= {one.id for one in categories}:
            raise ValueError("the reply names a category that does not exist")
        return Intent.model_validate({name: value for name, value in reply if value})

    listed = [one.model_dump(include={"id", "name"}) for one in categories]
    return Request(INSTRUCTION, {"request": typed, "goal": goal, "categories": listed}, Understanding, 300, accept)
