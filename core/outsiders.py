"""Texts that do not belong to the corpus: spam, test messages, rows from another export."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from .corpus import Flags, Floats, unit
from .space import Space

REFERENCE_TEXTS = 4000
NEIGHBOURS = 8
COMMON_TOKENS = 60  # Function words and punctuation: how a text is written, whatever it is about.
# In standard deviations below the corpus's median. A real theme of its own is odd in meaning but not in wording.
ODD_ON_AVERAGE = -1.2
ODD_IN_WORDING = -0.8


def find_outsiders(space: Space) -> Flags:
    """Texts that, together with their neighbours, are unlike the corpus in both meaning and wording."""
    vectoriser = CountVectorizer(binary=True, token_pattern=r"\w+|[^\w\s]", lowercase=False, max_features=COMMON_TOKENS)
    counts: Any = vectoriser.fit(space.corpus.texts[:REFERENCE_TEXTS]).transform(space.corpus.texts)
    typicality = np.stack([_typicality(space.embeddings), _typicality(unit(counts.toarray().astype(np.float32)))], 1)
    reference, around = space.meaning[:REFERENCE_TEXTS], []
    for start in range(0, len(typicality), 1024):
        nearest = np.argpartition(space.meaning[start : start + 1024] @ reference.T, -NEIGHBOURS - 1)
        around.append(typicality[nearest[:, -NEIGHBOURS - 1 :]].mean(1))
    smoothed = 0.25 * typicality + 0.75 * np.concatenate(around)
    return (smoothed.mean(1) < ODD_ON_AVERAGE) & (smoothed[:, 1] < ODD_IN_WORDING)


def _typicality(vectors: Floats) -> Floats:
    """Each vector's likeness to the mean, in robust standard deviations from the median."""
    likeness = vectors @ vectors.mean(0)
    likeness -= np.median(likeness)
    return likeness / max(1.48 * float(np.median(np.abs(likeness))), 0.01)
