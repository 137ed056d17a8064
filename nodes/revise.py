"""Revise (GoalEx, Appendix D): turn the next round toward what the categories miss."""

import numpy as np

from ..core.corpus import Floats, Ints
from ..core.cover import core_cuts
from ..core.search import Search
from .assign import accepted
from .grain import finer_count, start_again
from .long_tail import revise_labels, tail_is_worth_another_round
from .scope import Scope

FEWEST_MISSED = 0.03  # A smaller share of the sample holds no further category.
CLEAR_LOG_ODDS = 2.0
LOOKALIKES = 3  # Texts from the whole corpus for each missed one, so that a theme shows as a group.


def worth_revising(scope: Scope, search: Search) -> bool:
    settings = scope.settings
    if settings.multi_label:
        return tail_is_worth_another_round(scope, search)
    if len(search.rounds) >= settings.max_rounds or search.converged() or len(settings.categories) == settings.k:
        return False
    if finer_count(scope, search):
        return True
    accepts, fewest = accepted(scope, search, search.selected), FEWEST_MISSED * len(search.sample)
    if settings.k and search.selected:  # A new category would have to push out the smallest.
        fewest = max(fewest, accepts.sum(0).min() / 2)
    # Weakly covered texts are worth one round. After it, only those that nothing accepts count.
    missed = len(_missed(scope, search)) if len(search.rounds) == 1 else np.sum(~accepts.any(1))
    return _short(scope, search) or bool(missed > fewest)


def revise(scope: Scope, search: Search) -> None:
    if scope.settings.multi_label:
        return revise_labels(scope, search)
    if count := finer_count(scope, search):
        return start_again(scope, search, count)
    missed = _missed(scope, search)
    if len(missed) <= FEWEST_MISSED * len(search.sample):
        missed = _in_largest(scope, search)  # All is covered, by too few categories.
    texts = np.array(search.sample)[missed]
    meaning = scope.space.meaning
    lookalikes = [_nearest(meaning @ meaning[text]) for text in texts]
    search.focus = np.union1d(texts, np.setdiff1d(np.concatenate(lookalikes), search.outsiders)).tolist()
    holds_a_text = np.any(search.scores(list(range(len(search.pool)))) > scope.roles.judge.threshold, axis=0)
    search.retired = sorted({*search.retired, *np.flatnonzero(~holds_a_text).tolist()} - {*search.selected})


def _nearest(closeness: Floats) -> Ints:
    """The text itself and its lookalikes."""
    count = min(LOOKALIKES + 1, len(closeness))
    return np.argpartition(closeness, -count)[-count:].copy()


def _short(scope: Scope, search: Search) -> bool:
    return scope.settings.k is not None and len(search.selected) < scope.expected


def _missed(scope: Scope, search: Search) -> Ints:
    """Sampled texts that are uncovered, or only weakly: in no core, and with no verdict clearly in their favour."""
    scores = search.scores(search.selected)
    cuts = np.minimum(core_cuts(scores), CLEAR_LOG_ODDS)
    return np.flatnonzero(~np.any((scores > cuts) & accepted(scope, search, search.selected), axis=1))


def _in_largest(scope: Scope, search: Search) -> Ints:
    accepts = accepted(scope, search, search.selected)
    return np.flatnonzero(accepts[:, accepts.sum(0).argmax()])
