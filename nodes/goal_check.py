"""Keeping the pool on the goal. The selection cannot: a clean split by the wrong aspect covers the texts as well."""

import re

import numpy as np

from ..core import names
from ..core.corpus import Flags, Floats
from ..core.taxonomy import Candidate, Plan
from ..prompts import listing
from .scope import Scope

OFF_KIND_LOG_ODDS = -1.5
FAR_FROM_USUAL = 8.5  # In log-odds, below the aspect's usual values.
CLEARLY = 1.5  # Log-odds. Nearer zero, the judge calls "baggage" an emotion.
KNOWN_KIND_SHARE = 0.15  # When it clearly accepts this share of the names, its no is worth something too.
RESTATES_ASPECT = 0.75  # The cosine at which a name is the question given back.
SYNONYM = 0.62  # And that at which one word stands for another, as "lecturer" does for "teacher".
ROOT_LETTERS = 5  # As "teaching" shares with "teacher".
HANDLE_TEXTS = 500
EMPTY_TEXTS = (
    "This is bad. I am very disappointed and would not recommend it.",
    "This is good. I am very pleased and would recommend it.",
)
MERE_SUBJECT = -1.5  # A name's log-likelihood under the goal, less that under "sort by subject".
NOT_BY_SUBJECT = 3.0  # When a quarter of the names gain this much from the goal, the goal is not about subjects.


def is_a(kind: str) -> str:
    return f"This is {'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}."


def usual_fit(scope: Scope, aspect: str, usual: list[str]) -> float | None:
    """The median log-odds that the aspect's usual values are of its kind.

    Yes to "request for a refund" does not show that the judge knows a request, so such values are left out.
    """
    fits = zip(usual, scope.is_true(is_a(aspect), usual).tolist() if usual else [], strict=True)
    telling = [fit for value, fit in fits if fit < 0 or not _spells_out(value, aspect)]
    return float(np.median(telling)) if telling else None


def _spells_out(name: str, aspect: str) -> bool:
    return any(word[:ROOT_LETTERS] in name.casefold() for word in names.content_words(aspect))


def on_goal(scope: Scope, plan: Plan, candidates: list[Candidate], pool: list[Candidate]) -> list[Candidate]:
    """The candidates that are values of the aspect. A small proposer is never asked outright: it says yes to all."""
    if not candidates:
        return []
    scope.step("propose", "checking candidates against the goal")
    phrases = [candidate.name for candidate in candidates]
    # "Scientific language" is a language to the judge, and "scientific" is not.
    bare = [names.without(phrase, names.stems(plan.aspect)) for phrase in phrases] if plan.closed else phrases
    fit = scope.is_true(is_a(plan.aspect), bare)
    if plan.closed:
        keep = fit > OFF_KIND_LOG_ODDS
    else:
        # The judge cannot tell a reason or a topic from its name, but it can tell what is something else.
        keep = ~restates_goal(scope, plan, phrases)
        if (usual := usual_fit(scope, plan.aspect, plan.usual)) is not None and not by_subject(scope, plan):
            least = usual if _knows_the_kind(scope, plan, candidates + pool) else usual - FAR_FROM_USUAL
            keep &= (fit >= least) | np.isin([*map(names.key, phrases)], [*map(names.key, plan.usual)])
        keep &= scope.is_true("This is a brand name.", phrases) < np.maximum(fit, 0)
        keep &= ~_fits_an_empty_text(scope, plan, phrases) | (fit > CLEARLY)
        keep &= ~np.array([_is_a_handle(scope, phrase) for phrase in phrases])
    if plan.ignore:
        # "Broken product" is a product to the judge, and a fault to the user.
        rest = [names.without(phrase, names.stems(plan.ignore)) for phrase in phrases]
        keep &= scope.is_true(is_a(plan.ignore), rest) < np.maximum(fit, 0)
        plainer = {names.key(one.name) for one, passed in zip(candidates, keep, strict=True) if passed}
        plainer |= {names.key(one.name) for one in pool}
        keep &= np.array(
            [less == name or names.key(less) not in plainer for less, name in zip(rest, phrases, strict=True)]
        )
    kept = [candidate for candidate, passed in zip(candidates, keep, strict=True) if passed]
    return kept if plan.closed else _without_mere_subjects(scope, kept, pool)


def _knows_the_kind(scope: Scope, plan: Plan, candidates: list[Candidate]) -> bool:
    """Whether the judge recognises values of the aspect, such as people, in names that do not spell the aspect out."""
    plain = [one.name for one in candidates if one.source != "list" and not _spells_out(one.name, plan.aspect)]
    plain = [name for name, restates in zip(plain, restates_goal(scope, plan, plain), strict=True) if not restates]
    return bool(plain and np.mean(scope.is_true(is_a(plan.aspect), plain) > CLEARLY) >= KNOWN_KIND_SHARE)


def _fits_an_empty_text(scope: Scope, plan: Plan, phrases: list[str]) -> Flags:
    """A predicate that is true of "This is bad" would hold every complaint. The goal may still ask for it by name."""
    claims = [Candidate(name=phrase, predicate=plan.predicate(phrase)) for phrase in phrases]
    scores = scope.roles.judge([(text, claim) for claim in claims for text in EMPTY_TEXTS], lambda *_: None)
    return (scores.reshape(len(phrases), -1).max(1) > 0) & ~_listed(scope.goal, phrases)


def _listed(goal: str, phrases: list[str]) -> Flags:
    listed = names.listed_in(goal)
    return np.array([set(names.key(phrase).split()) <= listed for phrase in phrases], dtype=bool)


def _is_a_handle(scope: Scope, phrase: str) -> bool:
    """Whether the texts mostly write it as @name. In lower case, the judge takes "united" for an ordinary word."""
    uses = re.findall(rf"(@?)\b{re.escape(phrase)}\b", " ".join(scope.corpus.texts[:HANDLE_TEXTS]), re.IGNORECASE)
    return 2 * uses.count("@") > len(uses)


def fit_for_tags(scope: Scope, plan: Plan, candidates: list[Candidate]) -> list[Candidate]:
    """A goal for tags often names several aspects, so no single one is required."""
    if not candidates or scope.roles.strong:
        return candidates
    scope.step("propose", "checking labels against the goal")
    phrases = [candidate.name for candidate in candidates]
    keep = ~restates_goal(scope, plan, phrases, RESTATES_ASPECT)
    proper = np.array([not phrase.islower() for phrase in phrases])
    keep &= scope.is_true("This is a brand name.", phrases) < np.where(proper, 0, CLEARLY)
    return [candidate for candidate, passed in zip(candidates, keep, strict=True) if passed]


def restates_goal(scope: Scope, plan: Plan, phrases: list[str], synonym: float = SYNONYM) -> Flags:
    """What a goal takes for granted holds every text: "teacher", "bad product". The values it lists do not."""
    granted = names.content_words(scope.goal)
    vectors = scope.name_vectors([plan.aspect, *granted, *phrases])
    alike = vectors[1 + len(granted) :] @ vectors[: 1 + len(granted)].T
    one_word = np.array([" " not in phrase for phrase in phrases], dtype=bool)
    restates = (alike[:, 0] >= RESTATES_ASPECT) | (one_word & np.any(alike[:, 1:] >= synonym, axis=1))
    restates |= np.array([names.only_appraises(phrase, " ".join(granted)) for phrase in phrases], dtype=bool)
    return restates & ~_listed(scope.goal, phrases)


def _without_mere_subjects(scope: Scope, candidates: list[Candidate], pool: list[Candidate]) -> list[Candidate]:
    """Similar texts share a subject, so the proposer offers subjects whatever was asked."""
    if not candidates:
        return []
    lifts = _lifts(scope, [candidate.name for candidate in candidates + pool])
    if np.quantile(lifts, 0.75) < NOT_BY_SUBJECT:
        return candidates
    return [candidate for candidate, lift in zip(candidates, lifts, strict=False) if lift > MERE_SUBJECT]


def by_subject(scope: Scope, plan: Plan) -> bool:
    """Whether the aspect's usual values are about as likely under "sort by subject" as under the goal."""
    return bool(plan.usual) and float(np.median(_lifts(scope, plan.usual))) < NOT_BY_SUBJECT


def _lifts(scope: Scope, phrases: list[str]) -> Floats:
    # Any name that has one of these looks to be on the goal, though "hotel experience" says no more than "hotel".
    granted = [*names.content_words(scope.goal), "experience"]
    return as_categories(scope, [names.without(phrase, granted) for phrase in phrases])[1]


def as_categories(scope: Scope, phrases: list[str]) -> tuple[Floats, Floats]:
    """Each phrase's log-likelihood as a category of the goal, and how much of that it owes to the goal."""
    items = [listing.item(phrase) for phrase in phrases]
    asked, plain = (
        scope.roles.small.likelihoods(listing.prompt(goal), items) for goal in (scope.goal, listing.BY_SUBJECT)
    )
    return asked, asked - plain
