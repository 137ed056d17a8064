"""Keeping the pool on the goal. The selection cannot: a clean split by the wrong aspect covers the texts as well."""

import re

import numpy as np

from ..core import names
from ..core.taxonomy import Candidate, Plan
from .scope import Scope

LISTS_VALUES = re.compile(r"\b(or|vs|versus|like|such as|e\.g|into|from)\b|[:(/]|,.*(,| and )", re.I)
OFF_KIND_LOG_ODDS = -1.5
FAR_FROM_USUAL = 8.5  # In log-odds, below the aspect's usual values.
RESTATES_ASPECT = 0.75  # The cosine at which a name is the question given back.


def is_a(kind: str) -> str:
    return f"This is {'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}."


def on_goal(scope: Scope, plan: Plan, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that are values of the aspect. The judge is asked: a small proposer says yes to anything."""
    if not candidates:
        return []
    scope.step("propose", "checking candidates against the goal")
    phrases = [candidate.name for candidate in candidates]
    fit = scope.is_true(is_a(plan.aspect), phrases)
    if plan.closed:
        keep = fit > OFF_KIND_LOG_ODDS
    else:
        # It cannot tell a reason or a topic from its name, but it can tell what is something else.
        vectors = scope.name_vectors([plan.aspect, *phrases])
        keep = vectors[1:] @ vectors[0] < RESTATES_ASPECT
        if not LISTS_VALUES.search(goal := scope.settings.goal):  # What the goal takes for granted holds every text.
            keep &= np.array([not names.says_nothing(phrase, goal) for phrase in phrases])
        if plan.usual:
            keep &= fit > np.median(scope.is_true(is_a(plan.aspect), plan.usual)) - FAR_FROM_USUAL
        keep &= scope.is_true("This is a brand name.", phrases) < np.maximum(fit, 0)
        one_word = np.array([" " not in phrase for phrase in phrases])
        keep &= ~one_word | (scope.is_true("This is an emotion or an opinion.", phrases) < np.maximum(fit, 0))
    if plan.ignore:
        keep &= scope.is_true(is_a(plan.ignore), phrases) < np.maximum(fit, 0)
    return [candidate for candidate, kept in zip(candidates, keep, strict=True) if kept]
