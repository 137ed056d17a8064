"""Pairs of names that cannot stand side by side: paraphrases, and a kind beside what it is a kind of."""

import numpy as np

from ..core.corpus import Flags, Floats
from ..core.names import key
from ..core.taxonomy import Candidate
from .scope import Scope

ALIKE_NAMES = 0.65
NEARLY_THE_SAME = 0.8  # Two countries' names lie just below this cosine.
IMPLIED_LOG_ODDS = 1.5
SHARED_CORE = 1 / 3  # Of each one's core, accepted by the other.
NAMES_AND_CORE = 1.15  # The two together: the more texts that they share, the less alike the names need be.


def paraphrases(names: Floats, cores: Flags, accepts: Flags) -> Flags:
    """Pairs such as "teaching style" and "lecturing style", which the judge tells apart mostly by chance."""
    shared = cores.T.astype(float) @ accepts / np.maximum(cores.sum(0), 1)[:, None]
    alike, mutual = names @ names.T, np.minimum(shared, shared.T)
    return ((alike >= ALIKE_NAMES) & (mutual >= SHARED_CORE)) | (alike + mutual >= NAMES_AND_CORE)


def worded_within(phrases: list[str]) -> Flags:
    """Pairs such as "rude staff" and "staff": the first has every word of the second."""
    words = [set(key(phrase).split()) for phrase in phrases]
    return np.array([[one > other for other in words] for one in words], dtype=bool).reshape(len(words), len(words))


def kinds_of_another(scope: Scope, candidates: list[Candidate], suspects: Flags) -> Flags:
    """The `suspects` such as "tough grader" and "grading", where the second's predicate follows from the first's."""
    own = np.array([one.source == "user" for one in candidates], dtype=bool)
    inside = suspects & ~np.outer(own, own) & ~np.eye(len(own), dtype=bool)
    pairs = [(candidates[kind].predicate, candidates[broad]) for kind, broad in np.argwhere(inside).tolist()]
    inside[inside] = scope.roles.judge(pairs, lambda *_: None) > IMPLIED_LOG_ODDS if pairs else []
    return inside | inside.T


def akin_by_name(scope: Scope, candidates: list[Candidate]) -> Flags:
    """Pairs that read nearly the same, or that read alike and of which one follows from the other."""
    vectors = scope.name_vectors(phrases := [one.name for one in candidates])
    alike = vectors @ vectors.T
    kinds = kinds_of_another(scope, candidates, worded_within(phrases) | (alike >= ALIKE_NAMES))
    return kinds | (alike >= NEARLY_THE_SAME)
