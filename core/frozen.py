"""A finished taxonomy's students, as one function of any batch of texts.

Students answer for predicates, so edits need no refit: a merged category sums its predicates' chances, and a dropped
one's go to `none`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from .basis import shifted
from .calibration import bars
from .corpus import Floats, unit
from .shape import ShapeStudent
from .sorting import FrozenStudent
from .space import Space
from .student import Student
from .tagger import Tagger

HOME_SHARPNESS = 20.0
Arrays = Callable[[str], dict[str, Any]]


def _speaking_for(
    students: Sequence[FrozenStudent], predicates: Sequence[str]
) -> list[tuple[FrozenStudent, list[int]]]:
    """The students in use, oldest first, each with its columns' places among `predicates`, or -1."""
    latest = {predicate: number for number, student in enumerate(students) for predicate in student.predicates}
    places = {predicate: place for place, predicate in enumerate(predicates)}
    columns = [[places.get(p, -1) if latest[p] == n else -1 for p in one.predicates] for n, one in enumerate(students)]
    return [(student, own) for student, own in zip(students, columns, strict=True) if max(own) >= 0]


def choose(
    students: Sequence[FrozenStudent], arrays: Arrays, predicates: Sequence[str], space: Space, *, assign_all: bool
) -> tuple[Floats, Floats, Floats]:
    """Each text's chance of each predicate if it has one, the chance that it has one, and the score that it needs from
    the judge for each. Later additions overrule."""
    chances = np.zeros((len(space.corpus), len(predicates) + 1), dtype=np.float32)
    needed = np.full_like(chances, -np.inf)
    speaking = [(one.kind, arrays(one.arrays), columns) for one, columns in _speaking_for(students, predicates)]
    if choosers := [(stored, columns) for kind, stored, columns in speaking if kind == "chooser"]:
        whole = space.basis(space.corpus.texts, space.embeddings)
        # Merged parents bring a chooser each, and each knows only its own parent's texts.
        homes = np.stack([unit(stored.get("origin", whole[0])) for stored, _ in choosers])
        for (stored, columns), say in zip(choosers, softmax(HOME_SHARPNESS * homes @ whole.T, axis=0), strict=True):
            which, fits = Student.of(stored)(features := shifted(whole, stored.get("origin")))
            if "members" in stored:
                needed[:, columns] = bars(features, stored["members"], stored["strangers"])
            np.add.at(chances.T, columns, which.T * say * (1 if assign_all else fits))
    for kind, stored, columns in speaking:
        if kind == "shape":
            which, fits = ShapeStudent(**stored)(space.corpus.texts)
            np.add.at(chances.T, columns, which.T * (1 if assign_all else fits))
    chances[:, -1] = 1 - chances[:, :-1].sum(1)
    for kind, stored, columns in speaking:
        if kind == "tagger":
            each = expit(Tagger(**stored)(space)) * (np.array(columns) >= 0)
            chances *= 1 - each.max(1, keepdims=True)
            np.add.at(chances.T, columns, each.T * each.max(1) / np.maximum(each.sum(1), 1e-9))
    some = chances[:, :-1] + 1e-9
    return some / some.sum(1, keepdims=True), 1 - chances[:, -1], needed[:, :-1]


def tagger_for(students: Sequence[FrozenStudent], arrays: Arrays, predicates: Sequence[str], dimensions: int) -> Tagger:
    joined = Tagger.blank(len(predicates), dimensions)
    for student, columns in _speaking_for(students, predicates):
        places = np.array(columns)
        for name, values in arrays(student.arrays).items():
            joined.arrays()[name][places[places >= 0]] = values[places >= 0]
    return joined
