"""What each category's clear members are like, from how the judge scored the sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .corpus import Flags, Floats, Ints, unit
from .cover import core_cuts

LEAST_RESEMBLANCE = 0.6  # Of a typical member's likeness to the category's other members.
LIKENESS_LOG_ODDS = 15.0  # What a unit of cosine to a category's clear members is worth, beside a verdict.
DOUBTFUL = 0.25  # Weak yeses for each plain one. A real majority has fewer, and a catch-all trails off gradually.
HIGHEST_BAR = 3.0
SWEEPING = {"share": 1 / 3, "average categories": 3}


def sweeping_share(categories: int) -> float:
    """The share of the texts above which one of so many categories may be a catch-all."""
    return max(SWEEPING["share"], SWEEPING["average categories"] / categories)


def sweeping(scores: Floats, threshold: float, expected: int) -> Flags:
    """The categories that the judge grants to much of the sample, and half grants to more."""
    plain, allowed = (scores > 0).sum(0), (scores > threshold).sum(0)
    return (plain > sweeping_share(expected) * len(scores)) & (allowed - plain >= DOUBTFUL * plain)


def bars(features: Floats, centres: Floats, strangers: Floats) -> Floats:
    """The score that each text needs for each category: `strangers`, less the more it is like the category's texts.

    A category with no centre sets no bar.
    """
    likeness = np.maximum(features @ unit(centres).T, 0)
    return np.where(centres.any(1), strangers, -np.inf) - LIKENESS_LOG_ODDS * likeness


@dataclass(frozen=True)
class Calibration:
    """`strangers` is the score needed of a text that is unlike a category's core. A yes under even odds is then mostly
    wrong, and so is any but a clear one from a predicate such as "ineffective", which the judge grants to most texts.
    """

    cuts: Floats
    members: Floats
    typical: Floats
    strangers: Floats

    @classmethod
    def of(cls, scores: Floats, features: Floats, threshold: float, expected: int) -> Self:
        """`scores` is the sample by the categories, of which about `expected` will stand."""
        cuts = core_cuts(scores)
        members, typical = np.zeros((len(cuts), features.shape[1]), np.float32), np.full(len(cuts), -np.inf)
        for category, core in enumerate((scores > cuts).T):
            if size := int(core.sum()):
                members[category] = features[core].mean(0)
            if size >= 3:
                typical[category] = np.median((size * features[core] @ members[category] - 1) / (size - 1))
        strangers = sweeping(scores, threshold, expected) * np.minimum(cuts, HIGHEST_BAR)
        return cls(cuts, members, typical, strangers.astype(np.float32))

    def bars(self, features: Floats) -> Floats:
        return bars(features, self.members, self.strangers)

    def clear(self, scores: Floats, categories: Ints) -> Flags:
        """Which verdicts lie in their category's core."""
        return scores > self.cuts[categories]

    def unlike(self, features: Floats, categories: Ints) -> Flags:
        """Which texts do not resemble their category's core."""
        return (features * self.members[categories]).sum(1) < LEAST_RESEMBLANCE * self.typical[categories]
