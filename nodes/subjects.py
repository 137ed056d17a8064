"""Telling a goal's categories from mere subjects. Similar texts share a subject, so the proposer offers subjects
whatever was asked.

A name's *lift* is its log-likelihood as a category of the goal, less that under "sort by subject".
"""

import numpy as np

from ..core import names
from ..core.corpus import Floats
from ..core.taxonomy import Candidate, Plan
from ..prompts import listing
from .scope import Scope

NOT_BY_SUBJECT = 3.0  # With this lift in its names, a goal is not about subjects.
FAR_FROM_SUBJECTS = 7.5  # With this in its usual values, as a writing style has, every name must owe it something.
MERE_SUBJECT = -1.5  # For the goals in between, the lift at which a name is dropped.


def by_subject(scope: Scope, plan: Plan) -> bool:
    return bool(plan.usual) and _usual_lift(scope, plan) < NOT_BY_SUBJECT


def belie(scope: Scope, plan: Plan, values: list[str]) -> bool:
    """Whether the texts' own values show that the usual ones are misread. A "model error" is not "battery"."""
    return bool(values) and by_subject(scope, plan) and float(np.median(_lifts(scope, values))) >= 2 * NOT_BY_SUBJECT


def without_mere_subjects(scope: Scope, plan: Plan, fresh: list[Candidate], pool: list[Candidate]) -> list[Candidate]:
    if not fresh or plan.reasons:  # A reason is named by its subject, as "safety" is.
        return fresh
    lifts = _lifts(scope, [candidate.name for candidate in fresh + pool])
    if np.quantile(lifts, 0.75) < NOT_BY_SUBJECT:
        return fresh
    least = 0 if _usual_lift(scope, plan) >= FAR_FROM_SUBJECTS else MERE_SUBJECT
    return [candidate for candidate, lift in zip(fresh, lifts, strict=False) if lift > least]


def _usual_lift(scope: Scope, plan: Plan) -> float:
    return float(np.median(_lifts(scope, plan.usual))) if plan.usual else 0.0


def _lifts(scope: Scope, phrases: list[str]) -> Floats:
    # Any name that has one of these looks to be on the goal, though "hotel experience" says no more than "hotel".
    granted = [*names.content_words(scope.goal), "experience"]
    return as_categories(scope, [names.without(phrase, granted) for phrase in phrases])[1]


def as_categories(scope: Scope, phrases: list[str]) -> tuple[Floats, Floats]:
    """Each phrase's log-likelihood as a category of the goal, and its lift."""
    items = [listing.item(phrase) for phrase in phrases]
    asked, plain = (
        scope.roles.small.likelihoods(listing.prompt(goal), items) for goal in (scope.goal, listing.BY_SUBJECT)
    )
    return asked, asked - plain
