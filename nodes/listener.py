"""Understanding a request in a chat. Local models never write the answer: they score the few that are possible."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, get_args

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from ..core import names
from ..core.corpus import Floats
from ..core.intent import NUMBER, ROW, WORD, Intent, Mention, Wish, count_in, row_in, spelled_out
from ..core.taxonomy import Candidate, Category
from ..models.roles import Roles
from ..models.tasks import Whole
from ..prompts import angles, new_names, understanding, wish
from ..prompts.phrasings import phrasings

ACTIONS: list[Wish] = sorted(get_args(Wish))
TAKES = {"merge": 2, "split": 1, "rename": 1, "drop": 1, "show": 1, "move": 1}  # The fewest categories of each.
VERBS = ("merge", "split", "rename", "add", "drop", "move", "undo", "explain")  # A request may open with one.
ASKING = re.compile(r"(?i)\?|\b(why|how|what|which|expla|reason|justif|understand|evidence|tell|walk|curious|wonder)")
PLAIN = 0.85  # Likeness to known phrasings settles a request at this chance, and the judge is not loaded.
JUDGE_WEIGHT = 0.3
SURE = 0.4  # Under this, the user is asked.
DESCRIBES = 0.42  # The cosine at which a few words of a request describe a category.
MISFIT = 3.0  # In log-odds, against an action that the request has the wrong arguments for.
MAX_CHARACTERS = 600
SAID = {
    "refine": "sort by something else", "fewer": "have fewer categories", "more": "have more categories",
    "merge": "merge categories", "split": "split a category", "rename": "rename a category", "add": "add a category",
    "drop": "drop a category", "move": "move a row", "explain": "know why a row has its label", "undo": "undo",
    "show": "see a category's examples", "leftovers": "see the leftovers", "overview": "see all the counts",
}  # fmt: skip
LOST = "I did not follow that. Say what to change or to look at, or type /help."


def offers(roles: Roles, texts: Sequence[str]) -> list[str]:
    """Two or three things that these texts could be sorted by."""
    if roles.strong:
        said, cut_off = roles.strong.require(Whole(angles.request(texts))), False
    else:
        (line,) = roles.small.lines([angles.prompt(texts)], angles.MAX_TOKENS, lambda *_: None)
        said, cut_off = line.text, line.cut_off
    found = names.parse(said, cut_off=cut_off, limit=3)
    return found if len(found) > 1 else list(dict.fromkeys([*found, "topic", "sentiment"]))


def understand(roles: Roles, request: str, goal: str, categories: Sequence[Category]) -> Intent:
    if roles.strong:
        ((_, intent),) = roles.strong.run([Whole(understanding.request(request, goal, categories))], lambda *_: None)
        return _complete(intent or Intent(action="unclear"))
    whole, request = request, " ".join(request.split())[:MAX_CHARACTERS]
    words, row = WORD.findall(request), row_in(request)
    mentions = spelled_out(words, categories)
    described = _described(roles, words, mentions, categories)
    chances = _actions(roles, request, mentions, described, row)
    second, action = (ACTIONS[index] for index in np.argsort(chances, kind="stable")[-2:])
    if action != "unclear" and chances.max() < SURE:
        options = " or to ".join(SAID[one] for one in (action, second) if one in SAID)
        return Intent(action="unclear", question=f"Do you want to {options}? Please say it another way.")
    intent = Intent(action=action, categories=_meant(action, words, mentions, described))
    if action in ("move", "explain"):
        intent.row = row or next((int(digits[:12]) for digits in NUMBER.findall(request)), None)
    if action in ("fewer", "more", "split"):
        intent.k = count_in(request, 0 if action == "split" else len(categories))
    if action in ("rename", "add", "split", "merge"):
        given = _new_names(roles, request, action, [one.name for one in categories if one.id in intent.categories])
        intent.parts, intent.name = (
            (given * (len(given) > 1), None) if action == "split" else ([], next(iter(given), None))
        )
    if action == "move" and not intent.categories and re.search(r"\b(none|nothing|no category)\b", request, re.I):
        return intent
    intent.goal = whole if action == "refine" else None
    return _complete(intent, placed=action != "move" or bool(intent.categories))


def _complete(intent: Intent, *, placed: bool = True) -> Intent:
    """The intent, or a question about what it lacks."""
    action, question = intent.action, None
    if action == "unclear":
        question = intent.question or LOST
    elif action in ("move", "explain") and not intent.row:
        question = "Which row? Say it with its number, such as “row 12”."
    elif not placed or (action != "move" and len(intent.categories) < TAKES.get(action, 0)):
        question = f"To {SAID[action]}, I need to know which. Say it again with the names or ids."
    elif action in ("rename", "add") and not intent.name:
        question = "What should it be called? Say it again with the name in quotes."
    elif action == "refine" and not intent.goal:
        question = "What should I sort by?"
    return intent.model_copy(update={"question": question})


def _masked(request: str, mentions: Sequence[Mention]) -> str:
    """The request with its names and row taken out, so that only the asking is left."""
    letters = {m.words[0]: "XY"[min(i, 1)] for i, m in enumerate(m for m in mentions if m.whole)}
    hidden, places = {place for m in mentions if m.whole for place in m.words}, iter(range(len(request)))
    masked = WORD.sub(lambda word: letters.get(place, "") if (place := next(places)) in hidden else word[0], request)
    masked = re.sub(r'["“]([^"”]+)["”]', lambda m: m[1] if m[1].strip() in ("X", "Y") else "payments", masked)
    return " ".join(ROW.sub("row 12", masked).split())


@lru_cache(maxsize=1)
def _classifier(vectors: bytes) -> tuple[Any, Any]:
    texts, actions = zip(*phrasings(), strict=True)
    spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit(texts)
    meaning = np.frombuffer(vectors, np.float32).reshape(len(texts), -1)
    features = np.hstack([meaning, spelling.transform(texts).toarray()])  # pyright: ignore[reportAttributeAccessIssue]
    return spelling, LogisticRegression(alpha=1 / 60, max_iter=200).fit(features, actions)


def _actions(
    roles: Roles, request: str, mentions: list[Mention], described: dict[str, float], row: int | None
) -> Floats:
    """The chance of each of ACTIONS."""
    spelling, model = _classifier(roles.embedder([text for text, _ in phrasings()]).tobytes())
    masked = _masked(request, mentions)
    scores = model.predict_log_proba(np.hstack([roles.embedder([masked]), spelling.transform([masked]).toarray()]))[0]
    named, possible = {m.category for m in mentions if m.whole}, {m.category for m in mentions} | described.keys()
    for index, action in enumerate(ACTIONS):
        about_a_row = action in ("move", "explain")
        scores[index] -= MISFIT * (
            (len(possible) < TAKES.get(action, 0))
            + (not (row or NUMBER.search(request)) if about_a_row else bool(row))
            + (bool(named) and action in ("refine", "fewer", "more", "leftovers", "overview", "unclear")) / 2
            + (action == "explain" and not ASKING.search(request)) / 2
            + (len(named) > 1 and action in ("split", "rename", "show")) / 2
        )
    scores += MISFIT * np.array([request.casefold().startswith(f"{action} ") and action in VERBS for action in ACTIONS])
    if softmax(scores).max() < PLAIN:
        asked = [(request, Candidate(name=action, predicate=wish.PREDICATES[action])) for action in ACTIONS]
        scores = scores + JUDGE_WEIGHT * roles.judge(asked, lambda *_: None)
    return softmax(scores)


def _described(
    roles: Roles, words: list[str], mentions: list[Mention], categories: Sequence[Category]
) -> dict[str, float]:
    """Categories that some run of the request's other words is closest to, best first, with that cosine."""
    taken = {place for mention in mentions if mention.whole for place in mention.words}
    runs = (range(start, start + size) for size in (1, 2, 3, 4) for start in range(len(words) - size + 1))
    windows = [" ".join(words[place] for place in run) for run in runs if taken.isdisjoint(run)]
    windows = [window for window in windows if names.content_words(window)]
    if not (windows and categories):
        return {}
    alike = roles.embedder(windows) @ roles.embedder([one.name for one in categories]).T
    best = (alike * (alike >= alike.max(1, keepdims=True) - 0.03)).max(0)
    return {categories[i].id: float(best[i]) for i in np.argsort(-best, kind="stable") if best[i] >= DESCRIBES}


def _meant(action: str, words: list[str], mentions: list[Mention], described: dict[str, float]) -> list[str]:
    """The categories that an action is about: those named in full, then in part, then only described."""
    if not (fewest := TAKES.get(action)):
        return []
    if action == "move":  # In "row 3 isn't X, it's Y", X is where it comes from.
        lowered = [word.casefold() for word in words]
        left = [
            m
            for m in mentions
            if {"not", "t", "isnt", "from", "out", "than", "instead"} & {*lowered[max(0, m.words[0] - 2) : m.words[0]]}
        ]
        mentions = [mention for mention in mentions if mention not in left]
        described = {one: cosine for one, cosine in described.items() if one not in {m.category for m in left}}
    whole = list(dict.fromkeys(mention.category for mention in mentions if mention.whole))
    partly = sorted((m.category for m in mentions if not m.whole), key=lambda one: -described.get(one, 0))
    if action in ("merge", "drop"):
        clear = [one for one in partly if described.get(one, 0) >= DESCRIBES + 0.15 or not whole]
        whole += clear if action == "merge" or not whole else []
        if len(whole) >= fewest:
            return whole
    return list(dict.fromkeys([*whole, *partly, *described]))[:fewest]


def _new_names(roles: Roles, request: str, action: str, present: list[str]) -> list[str]:
    """Words of the request itself, so that no name is made up."""
    quoted = [a or b for a, b in re.findall(r"""["“]([^"”]+)["”]|(?<!\w)['‘]([^'’]+)['’](?!\w)""", request)]
    plain = re.fullmatch(r"(?i)rename .+? (?:to|as) ([^,]+?)(?: please)?[.!]?", request)
    hinted = re.search(
        r"(?i)\b(call|name|label|title)" if action == "merge" else r"(?i)\binto \D|\bfrom\b|\bvs\b|:", request
    )
    given = [name for name in quoted if name.casefold() not in map(str.casefold, present)]
    if given or plain:
        return given or [plain[1]] if plain else given
    if action in ("merge", "split") and not hinted:
        return []
    (line,) = roles.small.lines([new_names.prompt(request)], new_names.MAX_TOKENS, lambda *_: None)
    said = set(names.key(request).split())
    return [
        name
        for name in names.parse(line.text, cut_off=line.cut_off, limit=8)
        if set(names.key(name).split()) <= said
        and name.casefold() not in (new_names.NOTHING, *map(str.casefold, present))
    ]
