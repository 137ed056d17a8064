"""What the texts' own layout says about categories, beside what the judge says."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.neighbors import kneighbors_graph

from .corpus import Flags, Floats, unit

NEIGHBOURS = 12
OWN_WEIGHT = 0.3
PULL = 10.0  # The log-odds that a unit of cosine to a category's centre is worth, against the student's own.
LARGEST_SHARE = 0.8  # Features are centred, so a core of nearly every text has no likeness left to show.
SETTLING_STEPS = 10


def smoothed(features: Floats) -> Floats:
    """Each text, moved most of the way to its neighbours. What is peculiar to it cancels out."""
    if len(features) < 10 * NEIGHBOURS:
        return features
    near: Any = kneighbors_graph(features, NEIGHBOURS)
    near = (near + near.T).astype(np.float32)
    return unit(unit(near @ features) + OWN_WEIGHT * features)


def placed(features: Floats, among: Floats) -> Floats:
    """The same for further texts, whose neighbours are `among` the first."""
    near = np.argpartition(features @ among.T, -NEIGHBOURS)[:, -NEIGHBOURS:]
    return unit(unit(among[near].sum(1)) + OWN_WEIGHT * features)


def settle(chances: Floats, layout: Floats) -> Floats:
    """Soft k-means that starts from a student's chances and stays tied to them: borders move to the gaps."""
    prior, settled = np.log(chances + 1e-9), chances / chances.sum(1, keepdims=True)
    for _ in range(SETTLING_STEPS):
        settled = softmax(prior + PULL * layout @ unit(settled.T @ layout).T, axis=1)
    return settled


def tightness(features: Floats, cores: Flags) -> Floats:
    """How alike each core's texts are, against as many of their nearest neighbours: about 0 for a random draw, 1 for a
    natural group. NaN for a core too small or too large to tell."""
    alike, sizes = features @ features.T, cores.sum(0)
    np.fill_diagonal(alike, 0)
    nearest = np.cumsum(-np.sort(-alike, axis=1), axis=1)[:, np.maximum(sizes - 2, 0)]
    telling = (sizes >= 3) & (sizes <= LARGEST_SHARE * len(features))
    return np.where(telling, (alike @ cores * cores).sum(0) / np.maximum((nearest * cores).sum(0), 1e-9), np.nan)


def nearness(layout: Floats, cores: Flags) -> Floats:
    """Each text's cosine to each core's centre, which is worked out without that text."""
    sums, own = layout.T @ cores, (layout**2).sum(1, keepdims=True)
    products = layout @ sums
    lengths = (sums**2).sum(0) - cores * (2 * products - own)
    return (products - cores * own) / np.sqrt(np.maximum(lengths, 1e-3))
