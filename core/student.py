"""The cheap classifier that learns the judge's answers."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from .corpus import Flags, Floats, Ints, unit

NONE = -1
POOL_TEXTS = 5000  # Unjudged texts used for self-training; more cost time and add nothing.
SELF_TRAINING = (0.4, 0.7)  # The surest share of each category's unjudged texts taken as true, by round.
STRENGTH = 10.0


@dataclass(frozen=True)
class Linear:
    """A fitted softmax classifier over classes 0..n-1, as arrays."""

    weights: Floats
    offsets: Floats

    @classmethod
    def fit(cls, features: Floats, classes: Ints, count: int, emphasis: Floats, strength: float = STRENGTH) -> Self:
        """A class with no example gets no probability."""
        weights, offsets = np.zeros((count, features.shape[1]), np.float32), np.full(count, -30, np.float32)
        seen = np.unique(classes)
        offsets[seen] = 0
        if len(seen) > 1:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                model: Any = LogisticRegression(C=strength, max_iter=60).fit(features, classes, emphasis)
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
    def fit(cls, features: Floats, judged: Ints, answers: Ints, clear: Flags, count: int) -> Self:
        """Learn from `answers` (a category or NONE) on the `judged` rows of `features`, and from the rest's shape.

        Which category is learnt only from the `clear` answers: a judge's weak ones are often wrong the same way.
        """
        taught, classes = judged[clear], answers[clear]
        pool = np.setdiff1d(np.arange(min(len(features), POOL_TEXTS)), judged)
        chooser = Linear.fit(features[taught], classes, count, _balanced(classes))
        rows, labels = taught, classes
        for share in SELF_TRAINING if len(pool) and len(taught) else ():
            guessed, guesses = _surest(chooser(features[pool]), share)
            rows, labels = np.append(taught, pool[guessed]), np.append(classes, guesses)
            # Together the guesses count for as much as the judge's answers, however many they are.
            trust = min(1.0, len(taught) / max(len(guesses), 1))
            emphasis = np.append(_balanced(classes), trust * _balanced(guesses))
            chooser = Linear.fit(features[rows], labels, count, emphasis)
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
        return self.chooser(features), self.gate(_with_familiarity(features, self.centres))[:, 1]


def _balanced(classes: Ints) -> Floats:
    _, index, counts = np.unique(classes, return_inverse=True, return_counts=True)
    return len(classes) / (len(counts) * counts[index])


def _surest(probabilities: Floats, share: float) -> tuple[Ints, Ints]:
    guesses, sureness = probabilities.argmax(1), probabilities.max(1)
    kept = []
    for category in np.unique(guesses):
        members = np.flatnonzero(guesses == category)
        kept += members[np.argsort(-sureness[members], kind="stable")][: int(share * len(members))].tolist()
    rows = np.array(kept, dtype=int)
    return rows, guesses[rows]


def _with_familiarity(features: Floats, centres: Floats) -> Floats:
    """Add how near each text is to its nearest category, so that kinds of text never seen can be turned away."""
    return np.hstack([features, 2 * (features @ centres.T).max(1, keepdims=True)])
