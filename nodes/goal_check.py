"""Keeping the pool on the goal. The selection cannot: a clean split by the wrong aspect covers the texts as well."""

import re

import numpy as np

from ..core import names
from ..core.corpus import Flags, Floats
from ..core.taxonomy import Candidate, Plan
from .scope import Scope
from .subjects import by_subject, without_mere_subjects
from .word_class import qualities, ratings

CLOSED_LOG_ODDS = 1.5  # The judge is this sure that "French" is a language, and never that "late bus" is a reason.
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
    "This is so annoying. It has been a real hassle.",
)


def is_a(kind: str) -> str:
    return f"This is {'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}."


def usual_fit(scope: Scope, aspect: str, usual: list[str]) -> float | None:
    """The median log-odds that the aspect's usual values are of its kind.

    Yes to "request for a refund" does not show that the judge knows a request, so such values are left out.
    """
    fits = zip(usual, scope.is_true(is_a(aspect), usual).tolist() if usual else [], strict=True)
    telling = [fit for value, fit in fits if fit < 0 or not _spells_out(value, aspect)]
    return float(np.median(telling)) if telling else None


def kind_fit(scope: Scope, aspect: str, phrases: list[str]) -> Floats:
    """Without the aspect's own words: "scientific language" is a language to the judge, and "scientific" is not."""
    return scope.is_true(is_a(aspect), [names.without(phrase, names.stems(aspect)) for phrase in phrases])


def _spells_out(name: str, aspect: str) -> bool:
    return any(word[:ROOT_LETTERS] in name.casefold() for word in names.content_words(aspect))


def on_goal(scope: Scope, plan: Plan, candidates: list[Candidate], pool: list[Candidate]) -> list[Candidate]:
    """The candidates that are values of the aspect. A small proposer is never asked outright: it says yes to all."""
    if not candidates:
        return []
    scope.step("propose", "checking candidates against the goal")
    phrases = [candidate.name for candidate in candidates]
    fit = kind_fit(scope, plan.aspect, phrases) if plan.closed else scope.is_true(is_a(plan.aspect), phrases)
    if plan.closed:
        keep = fit > OFF_KIND_LOG_ODDS
    else:
        # The judge cannot tell a reason or a topic from its name, but it can tell what is something else.
        keep = ~restates_goal(scope, plan, phrases)
        usual = usual_fit(scope, plan.aspect, plan.usual)
        if usual is not None and (usual >= CLOSED_LOG_ODDS or not by_subject(scope, plan)):
            # An aspect that is open in spite of its usual values has others here, which the judge does not know.
            known = usual < CLOSED_LOG_ODDS and _knows_the_kind(scope, plan, candidates + pool)
            least = usual if known else min(usual, CLOSED_LOG_ODDS) - FAR_FROM_USUAL
            keep &= (fit >= least) | np.isin([*map(names.key, phrases)], [*map(names.key, plan.usual)])
        keep &= scope.is_true("This is a brand name.", phrases) < np.maximum(fit, 0)
        if re.match(r"(?i)whom?\b", scope.goal):  # To the judge, "talking" is as much a person as "friends" is.
            keep &= scope.is_true("This is an activity.", phrases) < np.maximum(fit, 0)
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
    return kept if plan.closed else _as_asked_for(scope, plan, kept, pool)


def _as_asked_for(scope: Scope, plan: Plan, fresh: list[Candidate], pool: list[Candidate]) -> list[Candidate]:
    """No mere subjects, and no ratings in place of qualities. A quality may also be a subject, as "humor" is."""
    rated = ratings(scope, plan, fresh)
    kept = without_mere_subjects(scope, plan, [one for one in fresh if one not in rated], pool)
    if not (rated and (named := qualities(scope, plan, rated))):
        return kept
    phrases = [one.name for one in named]
    vague = restates_goal(scope, plan, phrases) | _fits_an_empty_text(scope, plan, phrases)
    return kept + [one for one, refused in zip(named, vague, strict=True) if not refused]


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
    given = with_their_jobs(scope, granted)
    restates |= np.array([names.only_appraises(phrase, given) for phrase in phrases], dtype=bool)
    return restates & ~_listed(scope.goal, phrases)


def with_their_jobs(scope: Scope, words: list[str]) -> str:
    """All that is said of drivers is about "driving". But "poor printing" is one fault of a printer among many."""
    doers = [word for word in words if re.fullmatch(r"\w{4,}er", word)]
    people = scope.is_true(is_a("person"), doers) > scope.is_true(is_a("device"), doers) if doers else []
    return " ".join(words + [f"{word[:-2]}ing" for word, person in zip(doers, people, strict=True) if person])
