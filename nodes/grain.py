"""Finding K when a few categories will not do. The first round looks for about ten, since that is quick to try."""

import re

from ..core.progress import Progress
from ..core.search import Search
from ..core.settings import MANY_CATEGORIES
from .plan import draw_sample
from .scope import Scope
from .vagueness import appraise

WELL_SORTED = 0.7  # The share of the texts that should have one clear category.
MOST_FOUND = 50  # A table that can still be read through. Each category also adds to the time.
BROAD = re.compile(r"(?i)\b((broad|rough)(er|ly)?|coarser?|(high|top)[ -]level|main|major|general|a few)\b")


def finer_count(scope: Scope, search: Search) -> int | None:
    """How many categories to look for instead, if the texts fall into natural groups that no few names hold.

    In a tree, or with the user's own categories or word for it, the grain is not ours to choose.
    """
    settings = scope.settings
    if settings.k or settings.categories or settings.depth > 1 or scope.plan or search.plan.closed:
        return None
    count = min(MOST_FOUND, round(len(scope.corpus) ** 0.5))
    if len(search.rounds) != 1 or count < MANY_CATEGORIES or BROAD.search(scope.goal) or not search.active:
        return None
    (first,) = search.rounds
    return count if first.coverage * (1 - first.torn) < WELL_SORTED and appraise(scope, search)[1] > 0 else None


def start_again(scope: Scope, search: Search, count: int) -> None:
    """As if K had been given. What was asked of the models is cached."""
    message = f"a few categories do not fit these texts, so looking for {count}"
    scope.report(Progress(stage="revise", message=message, finished=True))
    vars(search).update(vars(Search(plan=search.plan, k=count)))
    draw_sample(scope.sized_for(search), search)
