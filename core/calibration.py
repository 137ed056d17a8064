"""What each category's clear members are like, from how the judge scored the sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .corpus import Flags, Floats, Ints
from .cover import core_cuts

LEAST_RESEMBLANCE = 0.6  # Of a typical member's likeness to the category's other members.


@dataclass(frozen=True)
class Calibration:
    cuts: Floats
    members: Floats
    typical: Floats

    @classmethod
    def of(cls, scores: Floats, features: Floats) -> Self:
        """`scores` is the sample by the categories."""
        cuts = core_cuts(scores)
        members, typical = np.zeros((len(cuts), features.shape[1])), np.full(len(cuts), -np.inf)
        for category, core in enumerate((scores > cuts).T):
            if (size := int(core.sum())) >= 3:
                members[category] = features[core].mean(0)
                typical[category] = np.median((size * features[core] @ members[category] - 1) / (size - 1))
        return cls(cuts, members, typical)

    def clear(self, scores: Floats, categories: Ints) -> Flags:
        """Which verdicts lie in their category's core."""
        return scores > self.cuts[categories]

    def unlike(self, features: Floats, categories: Ints) -> Flags:
        """Which texts do not resemble their category's core."""
        return (features * self.members[categories]).sum(1) < LEAST_RESEMBLANCE * self.typical[categories]
