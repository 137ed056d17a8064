"""Select (GoalEx 3.3): solve for the candidates that cover the sample about once."""

from collections.abc import Collection

import numpy as np

from ..core.corpus import Flags
from ..core.progress import Progress
from ..core.search import Round, Search
from ..models.caller import Caller
from ..models.tasks import Whole
from ..prompts import review
from .assign import BLOCK, accepted, ask, follow, likelihood
from .costs import best_cover
from .long_tail import select_labels
from .recurse import retire_the_parent_again
from .scope import Scope
from .tie_break import CLOSE_LOG_ODDS
from .vagueness import WELL_PROPOSED, appraise

SOLVES = 8  # Each completes the last one's columns; the choice has nearly always settled by the third.
REVIEWS = 2
LEFTOVER_TRIES = 6  # Selected candidates tried on a text that none has accepted.
RESERVE_TRIES = 24


def select(scope: Scope, search: Search) -> None:
    if scope.settings.multi_label:
        return select_labels(scope, search)
    before = set(search.selected)
    _settle(scope, search)
    while retire_the_parent_again(scope, search):
        _settle(scope, search)
    for _ in range(REVIEWS):
        if not (scope.roles.strong and _review(scope, search, scope.roles.strong)):
            break
        _settle(scope, search)
    search.rounds.append(last := standing(scope, search, before))
    message = (
        f"round {len(search.rounds)}: {len(search.selected)} of {len(search.pool)} candidates "
        f"cover {last.coverage:.0%} of the sample"
    )
    scope.report(Progress(stage="select", message=message, finished=True))


def standing(scope: Scope, search: Search, before: Collection[int]) -> Round:
    """How the selection does now. `before` is what was selected when the round began."""
    return Round(
        coverage=round(float(np.average(_covered(scope, search), weights=search.weights)), 4),
        categories=len(search.selected),
        added=[search.pool[j].name for j in search.selected if j not in before],
        torn=round(_torn(scope, search), 4),
    )


def _settle(scope: Scope, search: Search) -> None:
    for _ in range(SOLVES):
        search.selected = best_cover(scope, search)
        # Unjudged is not false: a vague candidate looks specific until it has been tried further afield.
        followed = follow(scope, search, search.selected, len(search.sample))
        followed |= _complete(scope, search)
        if not (try_on_leftovers(scope, search) or followed or _try_reserves(scope, search)):
            break


def _complete(scope: Scope, search: Search) -> bool:
    """A catch-all can run dry on its likeliest texts and still hold half of the others.

    So can a real kind that cuts across subjects. In a small corpus these verdicts cost little, since whatever stays
    selected is judged on every text.
    """
    if not (scope.judged_in_full and search.active):
        return False
    favourites = sorted(search.active, key=lambda j: -search.pool[j].votes)[: scope.expected]
    others = [j for j in favourites if search.pool[j].votes >= WELL_PROPOSED] if appraise(scope, search)[1] < 1 else []
    candidates = dict.fromkeys(search.selected + others)
    return ask(scope, search, [(row, j) for j in candidates for row in range(len(search.sample))])


def _covered(scope: Scope, search: Search) -> Flags:
    return np.any(accepted(scope, search, search.selected), axis=1)


def _torn(scope: Scope, search: Search) -> float:
    """The judge accepts several categories about equally, or says a plain yes to none."""
    scores = search.scores(search.selected)[_covered(scope, search)]
    best = np.fmax.reduce(scores, axis=1, initial=-np.inf)
    close = (scores > np.maximum(best - CLOSE_LOG_ODDS, scope.roles.judge.threshold)[:, None]).sum(1) > 1
    return float(np.mean(close | (best <= 0))) if len(best) else 0.0


def try_on_leftovers(scope: Scope, search: Search) -> bool:
    if not search.selected:
        return False
    vectors = scope.name_vectors([search.pool[j].name for j in search.selected])
    chances = np.stack([likelihood(scope, search, j, v) for j, v in zip(search.selected, vectors, strict=True)], axis=1)
    likeliest = np.argsort(-chances, axis=1, kind="stable")[:, :LEFTOVER_TRIES]
    asked = False
    for rank in range(likeliest.shape[1]):
        leftovers = np.flatnonzero(~_covered(scope, search)).tolist()
        asked |= ask(scope, search, [(row, search.selected[likeliest[row, rank]]) for row in leftovers])
    return asked


def _try_reserves(scope: Scope, search: Search) -> bool:
    """Try on the leftovers the candidates dropped after a weak start: any if short of K, else the well proposed."""
    scores, leftovers, pairs = search.scores(search.active), np.flatnonzero(~_covered(scope, search)), []
    short = len(search.selected) < (scope.settings.k or 0)
    if not short and len(leftovers) < len(search.sample) / scope.expected / 2:
        return False
    for j, column in zip(search.active, scores.T, strict=True):
        hopeful = np.any(column[leftovers] > scope.roles.judge.threshold)
        if j not in search.selected and ((short and hopeful) or search.pool[j].votes >= WELL_PROPOSED):
            (name,) = scope.name_vectors([search.pool[j].name])
            order = np.argsort(-likelihood(scope, search, j, name)[leftovers], kind="stable")
            pairs += [(row, j) for row in leftovers[order[: RESERVE_TRIES if hopeful else BLOCK]].tolist()]
    return ask(scope, search, pairs)


def _review(scope: Scope, search: Search, caller: Caller) -> bool:
    """Have a strong model flag what the verdicts cannot show. Returns whether anything new was flagged."""
    if all(search.pool[j].source == "user" for j in search.selected):
        return False
    shares = np.average(accepted(scope, search, search.selected), axis=0, weights=search.weights)
    shown = [(search.pool[j].predicate, share) for j, share in zip(search.selected, shares.tolist(), strict=True)]
    task = Whole(review.request(scope.settings.goal, shown))
    ((_, findings),) = caller.run([task], scope.step("select", "reviewing the selected categories"))
    flagged = False
    for j, finding in zip(search.selected, findings or (), strict=False):
        candidate = search.pool[j]
        if finding == "good" or candidate.source == "user":
            continue
        if finding in ("off_goal", "duplicate"):
            search.retired.append(j)
        flagged |= j in search.retired or not candidate.doubted
        candidate.doubted = True
    return flagged
