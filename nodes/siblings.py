"""More labels of the kinds already found. A slow proposer reads few chunks, but it knows that silver goes with gold."""

from collections import Counter
from math import ceil

import numpy as np
from sklearn.cluster import KMeans

from ..core import names
from ..core.search import Keyphrase, Search
from ..core.tagger import MENTION_COSINE
from ..prompts import more_labels
from .scope import Scope

LABELS_A_LIST = 3
LISTS_A_PLACE = 0.8
MOST_VOTES = 2  # A name that turns up in every list is a vague one.


def add_siblings(scope: Scope, search: Search, room: int) -> None:
    """Each becomes a keyphrase of the chunk that suits it best, and then has to recur like any other."""
    labels = [search.pool[j].name for j in [j for j in search.selected if j not in search.set_aside] or search.selected]
    lists = _lists(scope, labels, min(ceil(LISTS_A_PLACE * room), len(labels) // 2), len(search.rounds))
    prompts = [more_labels.prompt(scope.goal, some) for some in lists]
    lines = scope.roles.small.lines(prompts, more_labels.MAX_TOKENS, scope.step("propose", "listing like labels"))
    votes = Counter(name for line in lines for name in names.parse(line.text, cut_off=line.cut_off, limit=8))
    known = {names.key(one.phrase): one for one in search.keyphrases}
    for (name, count), vector in zip(votes.items(), scope.name_vectors(list(votes)), strict=True):
        closeness = scope.space.passages @ vector
        closeness[scope.space.mentions(name)] += MENTION_COSINE
        keyphrase = known.setdefault(names.key(name), Keyphrase(phrase=name, chunks=[]))
        best = [chunk for chunk in np.argsort(-closeness, kind="stable")[:8].tolist() if chunk not in keyphrase.chunks]
        keyphrase.chunks += best[: min(count, MOST_VOTES)]
    search.keyphrases = list(known.values())


def _lists(scope: Scope, labels: list[str], count: int, round_number: int) -> list[list[str]]:
    if not count:
        return []
    vectors = scope.name_vectors(labels)
    centres = KMeans(count, n_init=1, random_state=scope.settings.seed + round_number).fit(vectors).cluster_centers_  # pyright: ignore[reportArgumentType]
    nearest = np.argsort(-centres @ vectors.T, axis=1, kind="stable")[:, :LABELS_A_LIST]
    return [[labels[index] for index in some] for some in nearest.tolist()]
