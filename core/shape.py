"""How texts look with their words blanked out: lines, capitals, numbers and punctuation. Embedders drop all of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, softmax
from sklearn.cluster import KMeans
from sklearn.feature_extraction import FeatureHasher
from sklearn.metrics import silhouette_score

from .corpus import Floats, Ints, unit

CHARACTERS = 2000  # Of each text.
DIMENSIONS = 512
MOST_FOUND = 8
FEWEST_IN_A_GROUP = 12
TELLING = 3.0  # In standard errors. Of a few dozen names, the best reaches about two by chance.
VOTE = 2.5  # In log-likelihood, for each time that the proposer gave a group that name.
TEXTS_AT_ONCE = 2048
SHARPNESS = 12.0  # The log-odds that a unit of cosine to a group is worth.
LEAST_LIKENESS = 0.5  # The cosine to its group that 99% of texts have, and texts in other forms seldom do.


def outline(text: str) -> str:
    """For instance, "Dear Ms Hale,\\nRE: flat 12" becomes "a,\\nA: a 0"."""
    marks = re.sub(r"[^\W\d_]+", lambda word: "A" if len(word[0]) > 1 and word[0].isupper() else "a", text[:CHARACTERS])
    lines = (" ".join(line.split()) for line in re.sub(r"\d+", "0", marks).splitlines())
    return re.sub(r"a( a)+", "a", "\n".join(lines))


def _runs(marks: str) -> list[str]:
    return [marks[start : start + size] for size in (1, 2, 3) for start in range(len(marks) - size + 1)]


def _edges(marks: str) -> list[str]:
    """How the text opens, whether it has several lines, and how each begins and ends."""
    lines = marks.split("\n")
    ends = [edge for line in lines for edge in (f"begins {line[:1]}", f"ends {line[-1:]}")]
    return [f"opens {marks[:1]}", f"lines {min(len(lines), 3)}", *ends]


def shapes(texts: Sequence[str]) -> Floats:
    """A vector for each text. Nothing is fitted, so later texts are described alike."""
    outlines = list(map(outline, texts))
    hasher = FeatureHasher(DIMENSIONS, input_type="string", alternate_sign=False, dtype=np.float32)  # pyright: ignore[reportArgumentType]
    counts: list[Any] = [hasher.transform(map(features, outlines)) for features in (_runs, _edges)]
    return np.hstack([unit(part.log1p().toarray()) for part in counts])


def shape_groups(vectors: Floats, count: int | None, seed: int) -> Ints | None:
    """`count` groups, or as many as stand apart best. Those too small to name join the nearest, if two are left."""
    different = min(len(np.unique(vectors.round(3), axis=0)), len(vectors) - 1)
    counts = [one for one in ([count] if count else range(2, MOST_FOUND + 1)) if 1 < one <= different]
    tries: list[Any] = [KMeans(one, n_init=5, random_state=seed).fit_predict(vectors) for one in counts]  # pyright: ignore[reportArgumentType]
    if not tries:
        return None
    groups = max(tries, key=lambda groups: silhouette_score(vectors, groups))
    large = np.flatnonzero(np.bincount(groups) >= FEWEST_IN_A_GROUP)
    if len(large) < 2:
        return None
    nearest = (vectors @ unit((groups == large[:, None]) @ vectors).T).argmax(1)
    return np.where(np.isin(groups, large), np.searchsorted(large, groups), nearest)


def named_groups(vectors: Floats, groups: Ints, sample: Ints, likely: Floats, votes: Floats) -> tuple[Ints, list[int]]:
    """The groups, joined until each has a name of its own that tells it from the rest, and those names, if any.

    `likely` is the `sample` by the names, in log-likelihood, and `votes` is the groups by the names.
    """
    while (count := len(votes)) > 1:
        leads, inside = _leads(likely, groups[sample]), np.eye(count)[groups[sample]]
        worth = inside.T @ likely / inside.sum(0)[:, None] + VOTE * votes
        named, chosen = linear_sum_assignment(np.where(leads >= TELLING, worth, leads - 1e6), maximize=True)
        own = np.full(count, -np.inf)
        own[named] = leads[named, chosen]
        if own.min() >= TELLING:
            return groups, chosen.tolist()
        centres, lost = unit(np.eye(count)[groups].T @ vectors), own.argmin()
        heirs = np.arange(count) - (np.arange(count) > lost)
        heirs[lost] = np.delete(centres @ centres[lost], lost).argmax()
        groups, votes = heirs[groups], np.eye(count - 1)[heirs].T @ votes
    return groups, []


def _leads(likely: Floats, groups: Ints) -> Floats:
    """The groups by the names: how much likelier each is of that group's texts than of others, in standard errors."""
    likely = likely - likely.mean(1, keepdims=True)
    sides = [(likely[groups == group], likely[groups != group]) for group in np.unique(groups)]
    errors = [np.sqrt(sum(side.var(0) / len(side) for side in pair)) for pair in sides]
    return np.array([inside.mean(0) - outside.mean(0) for inside, outside in sides]) / np.maximum(errors, 1e-9)


@dataclass(frozen=True)
class ShapeStudent:
    """Which group a text's shape is nearest, by what sets the groups apart, and whether it is at all like it."""

    mean: Floats
    centres: Floats
    typical: Floats

    @classmethod
    def fit(cls, texts: Sequence[str], groups: Sequence[Sequence[int]]) -> Self:
        vectors = [shapes([texts[text] for text in group]) for group in groups]
        mean = np.vstack(vectors).mean(0)
        centres = np.stack([unit(group - mean).sum(0) for group in vectors])
        return cls(mean, unit(centres), unit(np.stack([group.sum(0) for group in vectors])))

    def arrays(self) -> dict[str, Floats]:
        return vars(self)

    def __call__(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """Each text's probability for each group if it has one, and the probability that it has one."""
        pieces = [self._nearness(shapes(some)) for some in batched(texts, TEXTS_AT_ONCE, strict=False)]
        nearness, likeness = map(np.concatenate, zip(*pieces, strict=True))
        return softmax(SHARPNESS * nearness, axis=1), expit(2 * SHARPNESS * (likeness - LEAST_LIKENESS))

    def _nearness(self, vectors: Floats) -> tuple[Floats, Floats]:
        nearness = unit(vectors - self.mean) @ self.centres.T
        return nearness, (unit(vectors) * self.typical[nearness.argmax(1)]).sum(1)
