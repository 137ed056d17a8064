"""Turning a model's reply into category names, and nothing else into one."""

import re

MAX_WORDS = 5
# Words that name no category on their own, whatever the goal.
EMPTY_WORDS = (
    "answer bad broad category complaint content data error general generic group information "
    "issue kind misc miscellaneous mixed n/a name narrow news none other problem reason sentence something specific "
    "story subject text thing topic type unclear unknown unspecified various"
)
# Words that say how good a thing was, or that the writer was there, and not what happened.
APPRAISING_WORDS = (
    "ability awful excellent experience good great low me myself negative overall performance poor positive quality "
    "self terrible herself himself garbage horrible junk rubbish useless worthless"
)
GRAMMAR_WORDS = (
    "about and are based but can did does each for from group has have how into its like not please should sort that "
    "the their them these they this want was were what when where which who why with would you"
)
QUESTION_WORDS = "how what when where which who whom whose why many much"
# "late, damaged or missing", "such as refunds", "(hardware/software)"
LISTS = re.compile(
    r"(?:\b(?:such as|e\.g\.|(?<!would )(?<!'d )(?<!’d )like|into)|[:(])([^.?;!]+)"
    r"|((?:[\w-]+ ?[\w-]*, )*[\w-]+ ?[\w-]*,?(?: (?:or|vs\.?|versus) |/)[\w-]+ ?[\w-]*)",
    re.IGNORECASE,
)


def stems(phrase: str) -> list[str]:
    return [re.sub(r"ies$", "y", word).removesuffix("s") for word in re.findall(r"[\w/+#]+", phrase.casefold())]


def key(name: str) -> str:
    """The same for names that differ only in case, articles, plurals or word order."""
    return " ".join(sorted(stem for stem in stems(name) if stem not in ("a", "an", "the", "of")))


def says_nothing(name: str, aspect: str, goal: str = "") -> bool:
    """True of "other", "various issues", and of the aspect given back. Not of "complaint" in "praise or complaint?"."""
    if name.lower() in QUESTION_WORDS.split() and (name.isupper() or "word" in stems(goal)):  # "WHO", "by first word"
        return False
    if key(name) in listed_in(goal) - {*stems(f"other misc miscellaneous none something {aspect}")}:
        return False
    empty = set(stems(f"{EMPTY_WORDS} {QUESTION_WORDS} {aspect} and or not no a the of in with"))
    return empty.issuperset(stems(name))


def only_appraises(name: str, granted: str) -> bool:
    """True of "poor quality", and of "bad hotel" when hotels are taken for granted."""
    return says_nothing(name, f"{granted} {APPRAISING_WORDS}")


def listed_in(goal: str) -> set[str]:
    """The stems of the values that a goal names."""
    return {stem for match in LISTS.finditer(goal) for stem in stems(match[1] or match[2])}


def content_words(goal: str) -> list[str]:
    """The words for what a goal takes for granted."""
    skipped = {*GRAMMAR_WORDS.split(), *stems(GRAMMAR_WORDS), *listed_in(goal)}
    return list(dict.fromkeys(stem for stem in stems(goal) if len(stem) > 2 and stem not in skipped))


def without(name: str, words: list[str]) -> str:
    """A name less some words, unless it has no others."""
    return " ".join(word for word in name.split() if key(word) not in words) or name


def parse(reply: str, *, cut_off: bool, limit: int) -> list[str]:
    """The short, well-formed names in a one-line list. Rambling, looping and empty replies give none."""
    pieces = re.split(r"[|,;]", reply.strip().partition("\n")[0])
    if cut_off:
        pieces.pop()
    names: dict[str, str] = {}
    for piece in pieces:
        name = re.sub(r"^(and|or) ", "", piece.strip(" \t\"'`*-.“”"))
        if _well_formed(name):
            names.setdefault(key(name), name)
        elif name:
            break  # What follows a sentence's first comma is more of the sentence.
    return list(names.values())[:limit]


def _well_formed(name: str) -> bool:
    words = name.casefold().split()
    sentence = words and (words[0] in ("i", "i'm", "it", "this", "these", "there", "sorry", "sure", "as", "here"))
    return (
        0 < len(words) <= MAX_WORDS
        and len(name) <= 60
        and not (sentence and name.split()[0] != "IT")
        and len(set(words)) == len(words)
        and not re.search(r"(\D+?)\1{3}|[^\w\s&/'’+.()-]", name)
        and any(character.isalpha() for character in name)
        and words[-1] not in ("a", "an", "the", "of", "and", "or", "to", "with", "is", "are", "that")
    )


def is_a_clause(name: str) -> bool:
    """A name such as "box was crushed" does not fit a predicate's slot."""
    return bool({"is", "are", "was", "were"} & set(name.casefold().split()))


def without_echo(name: str, question: str) -> str:
    """Asked "Why are they unhappy?", a model answers "unhappy with the food". The name is "food"."""
    echo = re.fullmatch(r"(\w+) (?:with|about|due to|because of) (?:the )?(.+)", name)
    return echo[2] if echo and echo[1].casefold() in question.casefold() else name


def snippet(text: str, words: int) -> str:
    """The opening of a text on one line. Unspaced scripts are cut by bytes."""
    return " ".join(text.split(maxsplit=words)[:words]).encode()[: 9 * words].decode(errors="ignore")
