"""Which candidates may not be selected, because their verdicts show that they pick out no kind of text."""

import re

import numpy as np

from ..core.calibration import sweeping, sweeping_share
from ..core.corpus import Flags, Floats, Ints
from ..core.cover import core_cuts
from ..core.search import Search
from ..core.structure import tightness
from ..core.taxonomy import Plan
from .assign import accepted
from .goal_check import CLOSED_LOG_ODDS, usual_fit
from .reasons import given_by_few
from .scope import Scope

FEWEST_TO_COMPARE = {"candidates": 8, "texts": 30}
NATURAL = (0.42, 0.53)  # Between these median tightnesses, a goal goes from cutting across subjects to following them.
VAGUE = 0.5  # Of the pool's median tightness.
VAGUE_IF_BROAD = 0.85
SCATTERED = 0.25  # Below this, it does not help to have been proposed often.
BROAD_SHARE = 0.15
FEWEST_YESES = 1 / 6  # Of the texts that the judge allows a candidate. With fewer, it is guessing.
NEGATED = re.compile(r"(?i)(no|not|\w+n['’]t) ")  # To an NLI judge, a broken razor is "not creamy".
WELL_PROPOSED = 5  # Votes. What was named for several texts or groups is a real theme, however varied.
# The proposer reads dozens of texts. If it gave a broad name only once, that is not what it saw in them: "expository".
PROPOSED_ONCE = 2
MANY_TEXTS = 24
UNNAMED = 1 / 3  # Of the votes that a value would have, if the proposer saw it in the texts as the judge does.


def appraise(scope: Scope, search: Search) -> tuple[Flags, float]:
    """The active candidates that are barred, and from 0 to 1 how far the goal's categories are natural groups."""
    candidates, scores = [search.pool[j] for j in search.active], search.scores(search.active)
    weights, votes = np.array(search.weights), np.array([one.votes for one in candidates])
    cores, yeses = scores > core_cuts(scores), (scores > 0).sum(0)
    from_texts = np.array([one.source != "goal" for one in candidates], dtype=bool)
    relative, natural = np.ones(len(candidates)), 0.0
    # A strong model names abstract kinds on purpose, and reviews them. Texts that give one reason need not be alike.
    if not (scope.roles.strong or search.plan.reasons):
        tight = tightness(scope.space.features[search.sample], cores)
        relative, natural = _against_the_pool(tight, len(weights), closed=search.plan.closed)
    broad = (weights @ (scores > 0) >= BROAD_SHARE * weights.sum()) & (natural < 1)
    vague = relative < np.where(broad, VAGUE_IF_BROAD, VAGUE)
    if not (scope.roles.strong or search.plan.closed):
        accepts = accepted(scope, search, search.active)
        vague |= _diffuse(weights @ accepts / weights.sum(), weights @ cores / weights.sum(), scope.expected)
        vague |= broad & np.array([bool(NEGATED.match(one.name)) for one in candidates], dtype=bool)
        vague |= broad & from_texts & (votes <= PROPOSED_ONCE) & (yeses >= MANY_TEXTS)
    elif not (scope.roles.strong or scope.settings.k):  # With K given, the named values take the places first.
        vague |= from_texts & _seldom_named(votes, cores.sum(0))
    guessed = (relative < SCATTERED) | (yeses < FEWEST_YESES * (scores > scope.roles.judge.threshold).sum(0))
    if search.plan.reasons:
        guessed |= given_by_few(scope, search, candidates, cores)
    guessed |= ~from_texts & _misread(scope, search.plan, votes[~from_texts])
    return (vague & (votes < WELL_PROPOSED)) | (guessed & (not search.plan.closed)), natural


def catch_alls(scope: Scope, search: Search, accepts: Flags) -> Flags:
    """Active candidates that hold most of the texts, with no clear edge. The whole corpus's subject is one."""
    if scope.roles.strong or search.plan.closed or search.plan.reasons:
        return np.zeros(len(search.active), dtype=bool)
    most = np.average(accepts, axis=0, weights=search.weights) > 0.5
    return most & sweeping(search.scores(search.active), scope.roles.judge.threshold, scope.expected)


def _misread(scope: Scope, plan: Plan, votes: Ints) -> bool:
    """No text suggested any usual value, and the judge does not know them. A "model error" is not "battery"."""
    return set(votes.tolist()) == {1} and (usual_fit(scope, plan.aspect, plan.usual) or 0) < CLOSED_LOG_ODDS


def _seldom_named(votes: Ints, sizes: Ints) -> Flags:
    """Values of a closed aspect that hold far more texts than the proposer's readings bear out.

    It names French about as often as texts are French. So "scientific terminology", named twice, is not the language
    of as many texts. A small value may have been missed by chance, and so each is lent one vote.
    """
    known = (votes >= WELL_PROPOSED) & (sizes > 0)
    return votes + 1 < UNNAMED * sizes * votes[known].sum() / max(sizes[known].sum(), 1)


def _against_the_pool(tight: Floats, texts: int, *, closed: bool) -> tuple[Floats, float]:
    """Each candidate's tightness over the pool's median, and from 0 to 1 how far the pool's groups are natural ones.

    The judge accepts "unfulfilled promise" of texts that have nothing in common, and that shows here.
    """
    enough = np.isfinite(tight).sum() >= FEWEST_TO_COMPARE["candidates"] and texts >= FEWEST_TO_COMPARE["texts"]
    usual = float(np.nanmedian(tight)) if enough else 0.0
    natural = float(np.interp(usual, NATURAL, (0, 1)))
    if usual <= 0 or (closed and natural < 1):  # Texts of one tone, or from one country, need not be alike.
        return np.ones(len(tight)), 0.0
    return np.nan_to_num(tight / usual, nan=1), natural


def _diffuse(accepted: Floats, core: Floats, expected: int) -> Flags:
    """Half true of much of the sample, and clearly true of little: "stock market event", among business news."""
    return (accepted > sweeping_share(expected)) & (core < accepted / 2)
