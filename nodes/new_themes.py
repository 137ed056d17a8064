"""Themes in a new batch that the taxonomy lacks, and that the texts it was built on hardly had."""

from math import sqrt

import numpy as np

from ..core.corpus import Ints
from ..core.search import Search
from ..core.space import Space
from ..core.taxonomy import Candidate
from .claim import tried
from .plan import plan
from .propose import propose
from .scope import Scope

FEWEST_TEXTS = 4
TRIED = 12
GROWTH = 2.5  # How many times commoner a new theme is than it was.
DEVIATIONS = 3.5  # High, since the candidates came from wherever this batch happens to be dense.
SHARED = 0.3  # A theme with this much of its texts in another is that theme again.


def new_themes(whole: Scope, novel: Scope, places: Ints, earlier: Space) -> list[Candidate]:
    """`novel` holds the texts at `places` in `whole`."""
    search = Search()
    plan(novel, search)
    propose(novel, search)
    candidates = sorted(search.pool, key=lambda candidate: -candidate.votes)[:TRIED]
    if not candidates:
        return []
    for candidate in candidates:
        candidate.origins = places[candidate.origins].tolist()
    tagging = tried(whole, candidates, "select")
    tagging.run(thorough=False)
    # Both rates are the student's, so that its errors fall alike on the two.
    now, before = tagging.guesses > 0, (tagging.tagger(earlier) > 0).sum(0)
    expected, holds = (before + 1) * len(now) / len(earlier.corpus), tagging.holds()
    excess = now.sum(0) - expected
    themes, taken = [], np.zeros(len(now), dtype=bool)
    for c in np.argsort(-excess, kind="stable").tolist():
        count, noise = int(now[:, c].sum()), sqrt(expected[c] * (1 + len(now) / len(earlier.corpus)))
        grown = count >= max(FEWEST_TEXTS, GROWTH * expected[c]) and excess[c] > DEVIATIONS * noise
        if grown and holds[:, c].any() and taken[holds[:, c]].mean() < SHARED:
            themes.append(candidates[c])
            taken |= holds[:, c]
    return themes
