"""Rare labels that the corpus spells out: words that say more about their texts than any label does."""

import re
from collections import Counter

import numpy as np

from ..core import names
from ..core.basis import FIT_TEXTS
from ..core.search import Search
from ..core.tagger import UNLIKE
from ..core.taxonomy import Candidate
from .scope import Scope
from .subjects import as_categories

RARE_SHARE = 0.02
BEST_TEXTS = 3
WEIGHED = 120  # The words that the proposer is asked about.
LIKELIHOOD_WEIGHT = 0.04  # Its log-probability as a category, against a gain in cosine. This keeps verbs out.
LEAST_LIKELIHOOD = -15.0
COMPARED_LABELS = 24


def mined(scope: Scope, search: Search, count: int, fewest_texts: int) -> list[Candidate]:
    labels = [search.pool[j].name for j in search.selected]
    seen = {*search.refused, *(names.key(candidate.name) for candidate in search.pool)}
    words = [word for word in _rare_words(scope, fewest_texts + 1) if names.key(word) not in seen]
    if not (words and labels):
        return []
    vectors, known, embeddings = scope.name_vectors(words), scope.name_vectors(labels), scope.space.embeddings
    explained, gains = (embeddings @ known.T).max(1), np.zeros(len(words))
    for index in np.flatnonzero((vectors @ known.T).max(1) < UNLIKE):
        texts = np.unique(scope.corpus.text_of_chunk[scope.space.mentions(words[index])])
        if len(texts):
            gains[index] = np.sort(embeddings[texts] @ vectors[index] - explained[texts])[-BEST_TEXTS:].mean()
    best = np.argsort(-gains, kind="stable")[: min(WEIGHED, int((gains > 0).sum()))]
    scope.step("propose", f"weighing {len(best)} rare words as labels")
    asked, lifts = as_categories(scope, [*(words[index] for index in best), *labels[:COMPARED_LABELS]])
    # The goal must make a word likelier about as much as it does the labels, or any noun would do.
    chances = asked[: len(best)]
    fits = (lifts[: len(best)] >= np.quantile(lifts[len(best) :], 0.25)) & (chances > LEAST_LIKELIHOOD)
    taken: list[int] = []
    for index in best[fits][np.argsort(-(gains[best] + LIKELIHOOD_WEIGHT * chances)[fits], kind="stable")].tolist():
        if (vectors[taken] @ vectors[index]).max(initial=0) < UNLIKE:
            taken.append(index)
    return [Candidate(name=words[index], source="keyphrase") for index in taken[:count]]


def _rare_words(scope: Scope, fewest: int) -> list[str]:
    """Not those mostly capitalised inside a sentence, which name a firm or a person."""
    texts = scope.corpus.texts[:FIT_TEXTS]
    uses = Counter(word for text in texts for word in set(re.findall(r"(?<=[\w,]\s)[^\W\d_]{3,24}\b", text)))
    most = max(3 * fewest, RARE_SHARE * len(texts))
    return sorted(w for w, n in uses.items() if w.islower() and fewest <= n <= most and n >= uses[w.capitalize()])
