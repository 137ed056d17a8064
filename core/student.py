"""The cheap classifier that learns the judge's answers."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from .corpus import Flags, Floats, Ints, unit
from .space import Space
from .structure import settle

NONE = -1
STRENGTH = 10.0
NAME_WEIGHT = 7.0  # The log-odds that a unit of cosine to a category's name is worth.
GROUP_WEIGHT = 3.0  # And those of lying in the group that it was chosen to name.
TYPICAL_SHARE = 0.7  # The surest share of a category's texts, which mark its centre.
FOLDS = 3
TEXTS_AT_ONCE = 2048  # Their features are copied.
FEWEST_TO_TEST = 30
# How much less often the judge may accept the layout's answers than the plain student's. A judge that accepts several
# categories for each text draws poor borders itself, so it is given less say.
LEEWAY = {"always": 0.03, "undecided judge": 0.15}


@dataclass(frozen=True)
class Linear:
    """A fitted softmax classifier over classes 0..n-1, as arrays."""

    weights: Floats
    offsets: Floats

    @classmethod
    def fit(cls, features: Floats, classes: Ints, count: int, emphasis: Floats) -> Self:
        """A class with no example gets no probability."""
        weights, offsets = np.zeros((count, features.shape[1]), np.float32), np.full(count, -30, np.float32)
        seen = np.unique(classes)
        offsets[seen] = 0
        if len(seen) > 1:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                model: Any = LogisticRegression(alpha=1 / STRENGTH, max_iter=60).fit(features, classes, emphasis)
            fitted = seen[1:] if len(seen) == 2 else seen
            weights[fitted], offsets[fitted] = model.coef_, model.intercept_
        return cls(weights, offsets)

    def __call__(self, features: Floats) -> Floats:
        return softmax(features @ self.weights.T + self.offsets, axis=1)


@dataclass(frozen=True)
class Student:
    """Which category a text is closest to, and whether it belongs in any."""

    chooser: Linear
    centres: Floats
    gate: Linear

    @classmethod
    def fit(
        cls,
        space: Space,
        names: Floats,
        judged: Ints,
        answers: Ints,
        clear: Flags,
        accepted: Flags,
        groups: Sequence[Sequence[int]] = (),
        hard: Sequence[int] = (),
    ) -> Self:
        """Learn from `answers` (a category or NONE) on the `judged` texts, and from the layout of the rest.

        Which category is learnt only from the `clear` answers: a judge's weak ones are often wrong the same way.
        `accepted` is the judged texts by the categories, and `names` holds the vectors of their names.
        `groups` holds the texts that each category was chosen to name, if it was chosen so.
        `hard` holds the texts that were judged because a student was unsure of them.
        """
        features, count, taught, classes = space.features, accepted.shape[1], judged[clear], answers[clear]
        chooser = Linear.fit(features[taught], classes, count, _balanced(classes))
        texts = np.union1d(np.arange(len(space.layout)), taught)
        shown, layout = features[texts], space.laid_out(texts)
        places, fair = np.searchsorted(texts, taught), ~np.isin(taught, hard)
        if any(groups) or _layout_agrees(shown, layout, places[fair], classes[fair], accepted[clear][fair]):
            leaning = NAME_WEIGHT * space.meaning[texts] @ unit(names - names.mean(0)).T
            for category, group in enumerate(groups):
                leaning[np.isin(texts, group), category] += GROUP_WEIGHT
            settled = settle(chooser(shown) * np.exp(leaning), layout).argmax(1)
            # A category too rare to draw any text keeps those that the judge gave it.
            lost = ~np.isin(classes, settled)
            labels = np.append(settled, classes[lost])
            chooser = Linear.fit(np.vstack([shown, features[taught[lost]]]), labels, count, np.sqrt(_balanced(labels)))
        guessed, guesses = _surest(chooser(shown))
        rows, labels = np.append(taught, texts[guessed]), np.append(classes, guesses)
        centres = unit(np.stack([features[rows[labels == category]].sum(0) for category in range(count)]))
        fits = (answers != NONE).astype(int)
        gate = Linear.fit(_with_familiarity(features[judged], centres), fits, 2, np.sqrt(_balanced(fits)))
        return cls(chooser, centres, gate)

    def arrays(self) -> dict[str, Floats]:
        parts = {"chooser": self.chooser, "gate": self.gate}
        return {f"{n}_{k}": v for n, part in parts.items() for k, v in vars(part).items()} | {"centres": self.centres}

    @classmethod
    def of(cls, arrays: dict[str, Floats]) -> Self:
        chooser, gate = (Linear(arrays[f"{part}_weights"], arrays[f"{part}_offsets"]) for part in ("chooser", "gate"))
        return cls(chooser, arrays["centres"], gate)

    def __call__(self, features: Floats) -> tuple[Floats, Floats]:
        """Each text's probability for each category if it has one, and the probability that it has one."""
        pieces = np.array_split(features, 1 + len(features) // TEXTS_AT_ONCE)
        fits = np.concatenate([self.gate(_with_familiarity(piece, self.centres))[:, 1] for piece in pieces])
        return self.chooser(features), fits


def _balanced(classes: Ints) -> Floats:
    _, index, counts = np.unique(classes, return_inverse=True, return_counts=True)
    return len(classes) / (len(counts) * counts[index])


def _layout_agrees(features: Floats, layout: Floats, taught: Ints, classes: Ints, accepted: Flags) -> bool:
    """Whether the categories are natural groups, as subjects are and tones are not. Tested on verdicts held out.

    Hard texts must not be among them: any method is near chance on those, which would hide a difference.
    """
    if len(taught) < FEWEST_TO_TEST or len(np.unique(classes)) < 2:
        return False
    right = np.zeros(2)
    for fold in range(FOLDS):
        held = np.arange(len(taught)) % FOLDS == fold
        chooser = Linear.fit(features[taught[~held]], classes[~held], accepted.shape[1], _balanced(classes[~held]))
        plain = chooser(features)
        right += [accepted[held, one[taught[held]].argmax(1)].sum() for one in (plain, settle(plain, layout))]
    leeway = LEEWAY["always"] + LEEWAY["undecided judge"] * np.mean(accepted.sum(1) > 1)
    return bool(right[1] >= right[0] - leeway * len(taught))


def _surest(probabilities: Floats) -> tuple[Ints, Ints]:
    guesses, sureness = probabilities.argmax(1), probabilities.max(1)
    kept = []
    for category in np.unique(guesses):
        members = np.flatnonzero(guesses == category)
        kept += members[np.argsort(-sureness[members], kind="stable")][: int(TYPICAL_SHARE * len(members))].tolist()
    rows = np.array(kept, dtype=int)
    return rows, guesses[rows]


def _with_familiarity(features: Floats, centres: Floats) -> Floats:
    """Add how near each text is to its nearest category, so that kinds of text never seen can be turned away."""
    return np.hstack([features, 2 * (features @ centres.T).max(1, keepdims=True)])
