"""Themes in a new batch that the taxonomy lacks, and that the texts it was built on hardly had."""

from math import sqrt

import numpy as np

from ..core.corpus import Ints
from ..core.search import Search
from ..core.space import Space
from ..core.taxonomy import Candidate, Category, either
from .claim import tried
from .plan import plan
from .propose import propose
from .recurse import new_to_the_tree
from .scope import Scope

FEWEST_TEXTS = 4
TRIED = 12
GROWTH = 2.5  # How many times commoner a new theme is than it was.
DEVIATIONS = 3.5  # High, since the candidates came from wherever this batch happens to be dense.
SHARED = 0.3  # A candidate with this much of its texts in a theme is another wording of it.
WORDINGS = 4


def new_themes(whole: Scope, novel: Scope, places: Ints, earlier: Space) -> list[Category]:
    """`novel` holds the texts at `places` in `whole`."""
    search = Search()
    plan(novel, search)
    propose(novel, search)
    candidates = sorted(search.pool, key=lambda candidate: -candidate.votes)[:TRIED]
    if not candidates:
        return []
    for candidate in candidates:
        candidate.origins = places[candidate.origins].tolist()
    # A proposer's name for a theme is often narrower than the word that its texts share.
    words = [
        Candidate(name=w, predicate=search.plan.predicate(w), votes=0) for w in whole.space.keywords(places.tolist(), 2)
    ]
    known = {candidate.predicate for candidate in candidates}
    candidates += [word for word in new_to_the_tree(whole, search.plan, words) if word.predicate not in known]
    tagging = tried(whole, candidates, "select")
    tagging.run(thorough=False)
    # Both rates are the student's, so that its errors fall alike on the two.
    now, before = tagging.guesses > 0, (tagging.tagger(earlier) > 0).sum(0)
    expected, holds = (before + 1) * len(now) / len(earlier.corpus), tagging.holds()
    excess = now.sum(0) - expected
    themes: list[list[int]] = []
    for c in np.argsort(-excess, kind="stable").tolist():
        count, noise = int(now[:, c].sum()), sqrt(expected[c] * (1 + len(now) / len(earlier.corpus)))
        if count >= max(FEWEST_TEXTS, GROWTH * expected[c]) and excess[c] > DEVIATIONS * noise and holds[:, c].any():
            alike = (theme for theme in themes if holds[holds[:, c]][:, theme].any(1).mean() >= SHARED)
            if same := next(alike, None):
                same.append(c)
            else:
                themes.append([c])
    # A bare word is never a theme by itself.
    wordings = (sorted((candidates[c] for c in theme[:WORDINGS]), key=lambda one: not one.votes) for theme in themes)
    return [_category(some) for some in wordings if some[0].votes]


def _category(wordings: list[Candidate]) -> Category:
    predicates = [one.predicate for one in wordings]
    details = wordings[0].model_dump(include={"name", "clarification", "example"} if len(wordings) == 1 else {"name"})
    return Category(id="", predicate=either(predicates), any_of=predicates, **details)
