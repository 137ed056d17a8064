"""Texts of a kind that an earlier corpus lacked. No label is used, so what a student misfiles is seen too."""

import numpy as np
from scipy.stats import binom

from .corpus import Floats, Ints, unit

REFERENCE_TEXTS = 5000
NEIGHBOURHOODS = (10, 30)  # The first sees a small theme; the second, one that was rare before.
CHANCE = 0.004


def novel(embeddings: Floats, earlier: Floats) -> Ints:
    """The texts whose nearest neighbours come from their own batch far more often than the two sizes explain."""
    earlier = earlier[:REFERENCE_TEXTS]
    own = embeddings[: len(earlier)]
    mean = earlier.mean(0)
    reference, found = unit(np.vstack([own, earlier]) - mean), []
    widest = min(max(NEIGHBOURHOODS), len(reference) - 1)
    for start in range(0, len(embeddings), 1024):
        alike = unit(embeddings[start : start + 1024] - mean) @ reference.T
        inside = np.arange(start, min(len(own), start + len(alike)))
        alike[inside - start, inside] = -2
        nearest = np.argpartition(-alike, widest - 1)[:, :widest]
        nearest = np.take_along_axis(nearest, np.argsort(-np.take_along_axis(alike, nearest, 1)), 1)
        tails = [
            binom.sf((nearest[:, :size] < len(own)).sum(1) - 1, min(size, widest), len(own) / len(reference))
            for size in NEIGHBOURHOODS
        ]
        found.append(np.minimum(*tails) < CHANCE)
    return np.flatnonzero(np.concatenate(found))
