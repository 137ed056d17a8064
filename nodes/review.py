"""Showing the selected categories on the sample, before every text is labelled."""

import numpy as np

from ..core.names import snippet
from ..core.review import Draft, DraftCategory, Review
from ..core.search import Search
from .assign import accepted
from .long_tail import restored
from .scope import Scope

QUOTES = 2
QUOTE_WORDS = 30


def draft_of(scope: Scope, search: Search) -> Draft:
    scope = scope.sized_for(search)
    texts, several = np.array(search.sample), scope.settings.multi_label and bool(search.selected)
    if several:
        scores = restored(scope, search, search.selected, "select").log_odds()[texts]
        inside = scores > 0
    else:
        scores = np.where(accepted(scope, search, search.selected), search.scores(search.selected), -np.inf)
        inside = np.isfinite(scores) & (scores == scores.max(1, keepdims=True, initial=-np.inf))
        inside &= inside.cumsum(1) == 1
    categories = []
    for j, members, column in zip(search.selected, inside.T, scores.T, strict=True):
        surest = texts[members][np.argsort(-column[members], kind="stable")[:QUOTES]]
        quotes = [snippet(scope.corpus.texts[text], QUOTE_WORDS) for text in surest]
        details = search.pool[j].model_dump(include={"name", "predicate"})
        categories.append(DraftCategory(**details, count=int(members.sum()), quotes=quotes))
    categories.sort(key=lambda category: -category.count)
    return Draft(goal=scope.goal, texts=len(texts), uncovered=int((~inside.any(1)).sum()), categories=categories)


def take_review(_: Scope, search: Search, review: Review) -> None:
    selected = {search.pool[j].name: j for j in search.selected}
    for name, new in review.rename.items():
        search.pool[selected[name]].name = new.strip()[:500] or name
    search.selected = [j for name, j in selected.items() if name not in review.drop]
