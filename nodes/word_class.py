"""A name's part of speech: which sentence it fits, and whether the goal wants it as a noun."""

import numpy as np

from ..core import names
from ..core.taxonomy import Candidate, Plan
from ..prompts import listing, quality, wording
from .scope import Scope
from .subjects import by_subject

ABOUT_LEAD = 4.7  # In log-likelihood. Up to here, nouns too can be likelier in another form: "something is plastic".
NOUNS_LEAD = 2.7  # Likewise, of "speed" over "slow" as a category of the goal.


def _has_a_choice(scope: Scope, plan: Plan) -> bool:
    return not scope.roles.strong and plan.form == wording.ABOUT and not by_subject(scope, plan)


def forms(scope: Scope, plan: Plan, candidates: list[Candidate]) -> list[str]:
    """The sentence that each name fits. No text is "about broken"."""
    if not (candidates and _has_a_choice(scope, plan)):
        return [plan.form] * len(candidates)
    endings = [wording.ending(candidate.name) for candidate in candidates]
    likely = np.array([scope.roles.small.likelihoods(wording.prompt(form), endings) for form in wording.FORMS])
    likely[0] = ABOUT_LEAD + np.maximum(
        likely[0], scope.roles.small.likelihoods(wording.prompt(wording.ABOUT_THE), endings)
    )
    return [wording.FORMS[best] for best in likely.argmax(0)]


def ratings(scope: Scope, plan: Plan, candidates: list[Candidate]) -> list[Candidate]:
    """The adjectives, if the goal asks what is commented on. "Fast" and "slow" would sort by praise and blame."""
    if not _has_a_choice(scope, plan):
        return []
    items = [listing.item(word) for pair in quality.EXAMPLES for word in pair]
    adjectives, nouns = scope.roles.small.likelihoods(listing.prompt(scope.goal), items).reshape(-1, 2).T
    return _adjectives(scope, plan, candidates) if np.mean(nouns - adjectives) >= NOUNS_LEAD else []


def qualities(scope: Scope, plan: Plan, rated: list[Candidate]) -> list[Candidate]:
    """What each adjective rates, with its votes."""
    progress = scope.step("propose", "naming the qualities that are rated")
    lines = scope.roles.small.lines([quality.prompt(one.name) for one in rated], quality.MAX_TOKENS, progress)
    named = [
        one.model_copy(update={"name": name})
        for one, line in zip(rated, lines, strict=True)
        for name in names.parse(line.text, cut_off=line.cut_off, limit=1)
    ]
    unchanged = _adjectives(scope, plan, named)
    return [one for one in named if one not in unchanged]


def _adjectives(scope: Scope, plan: Plan, candidates: list[Candidate]) -> list[Candidate]:
    words = [one for one in candidates if " " not in one.name]
    return [one for one, form in zip(words, forms(scope, plan, words), strict=True) if form == wording.IS]
