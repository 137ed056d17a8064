"""What a request in a chat asks for, and the parts of one that need no model to find."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Literal

from pydantic import BaseModel

from . import names
from .taxonomy import Category

Wish = Literal[
    "refine", "fewer", "more", "merge", "split", "rename", "add", "drop", "move", "undo",
    "explain", "show", "leftovers", "overview", "unclear",
]  # fmt: skip

ROW = re.compile(
    r"(?:\b(?:row|line|ticket|tweet|text|message|item|entry|record|review|number|no\.?)\s*#?|#)\s*(\d[\d,]*)", re.I
)
NUMBER = re.compile(r"(?<![\w.])\d+\b")
WORD = re.compile(r"[^\W_]+")
NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
VAGUE_WORDS = (
    "a all analyse analysis analyze anything categorise categorize classify cluster data do dunno everything explore "
    "file find give help i idea in insight interesting into is it just know look make me my no of on or organise "
    "organize out pattern row sense show some something summarise summarize sure tell text theme there thing to up "
    "whatever"
)


class Intent(BaseModel):
    """`categories` holds ids. `question` is what to ask back when the request is unclear."""

    action: Wish
    categories: list[str] = []
    row: int | None = None
    name: str | None = None
    parts: list[str] = []
    k: int | None = None
    goal: str | None = None
    question: str | None = None


def is_vague(goal: str) -> bool:
    """True of "analyse this" and "find some insights", which do not say what to sort by."""
    return set(names.stems(goal)) <= set(names.stems(f"{VAGUE_WORDS} {names.GRAMMAR_WORDS}"))


def row_in(request: str) -> int | None:
    found = ROW.search(request)
    return int(found[1].replace(",", "")[:12]) if found else None


def count_in(request: str, present: int) -> int | None:
    """The number of categories asked for: the first that is not the present one."""
    spelled = re.sub(
        "|".join(rf"\b{w}\b" for w in NUMBER_WORDS), lambda m: str(NUMBER_WORDS.index(m[0]) + 2), request.lower()
    )
    return next((n for n in (int(digits[:6]) for digits in NUMBER.findall(spelled)) if n != present and n >= 2), None)


def _alike(word: str, other: str) -> bool:
    """The same but for an ending or a slip of the finger."""
    word, other = names.key(word), names.key(other)
    return word == other or (
        min(len(word), len(other)) >= 5 and word[0] == other[0] and SequenceMatcher(None, word, other).ratio() >= 0.8
    )


class Mention(BaseModel):
    """`words` are places in the request's words. `whole` is true of an id or of a full name."""

    category: str
    words: list[int]
    whole: bool


def spelled_out(words: Sequence[str], categories: Sequence[Category]) -> list[Mention]:
    """Categories named by id or in full, and then, among the words left, by a word of their names."""
    lowered, found, used = [word.casefold() for word in words], [], set[int]()
    for alike, category in product((str.__eq__, _alike), sorted(categories, key=lambda one: -len(one.name))):
        for parts in ([category.id], WORD.findall(category.name.casefold())):
            for start in range(len(words) - len(parts) + 1):
                places = list(range(start, start + len(parts)))
                same = all(alike(lowered[place], part) for place, part in zip(places, parts, strict=True))
                if parts and same and used.isdisjoint(places):
                    found.append(Mention(category=category.id, words=places, whole=True))
                    used.update(places)
    for category in categories:
        parts = [part for part in names.content_words(category.name) if not names.says_nothing(part, "")]
        places = [p for p, word in enumerate(lowered) if p not in used and any(_alike(word, part) for part in parts)]
        if places and all(mention.category != category.id for mention in found):
            found.append(Mention(category=category.id, words=places, whole=False))
    return sorted(found, key=lambda mention: mention.words[0])
