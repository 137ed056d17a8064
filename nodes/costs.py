"""What each candidate costs in the selection, beyond the texts that it misses or shares."""

import re
from dataclasses import replace

import numpy as np

from ..core.calibration import sweeping_share
from ..core.corpus import Flags, Floats
from ..core.cover import Cover, core_cuts, looseness, twins
from ..core.search import Search
from ..core.structure import nearness, tightness
from ..core.taxonomy import Candidate
from .assign import accepted
from .scope import Scope

DOUBT_COST = 0.15  # For each text of a candidate that the review flagged.
# For each text that has nothing in common with a candidate's others.
# It is lower when K is free, where nothing else stops a category from being split.
LOOSENESS_COST = {"k given": 1.0, "k free": 0.7}
VOTE_REBATE = 0.2  # Of an average category's texts, each time a candidate's proposals grow by a factor of e.
FEWEST_TO_COMPARE = {"candidates": 8, "texts": 30}
NATURAL = (0.42, 0.53)  # Between these median tightnesses, a goal goes from cutting across subjects to following them.
PULL = 2.0  # In texts covered, for each unit of cosine between a text and the nearest selected category.
BREADTH_COST = 1.0  # For each text, by the log of a candidate's size over an average one's, up to twice that size.
OVERSIZE = 1.5  # With K free, breadth costs from this many times the median category's size.
SPARED = 0.05  # But only if the finer categories leave out no more than this share of the texts besides.
VAGUE = 0.5  # Of the pool's median tightness.
VAGUE_IF_BROAD = 0.85
BROAD_SHARE = 0.15
FEWEST_YESES = 1 / 6  # Of the texts that the judge allows a candidate. With fewer, it is guessing.
NEGATED = re.compile(r"(?i)(no|not|\w+n['’]t) ")  # To an NLI judge, a broken razor is "not creamy".
WELL_PROPOSED = 5  # Votes. What was named for several texts or groups is a real theme, however varied.
# The proposer reads dozens of texts. If it gave a broad name only once, that is not what it saw in them: "expository".
PROPOSED_ONCE = 2
MANY_TEXTS = 24
ALIKE_NAMES = 0.65
MOST_OF_A_CORE = 0.6
BY_NAME_LOG_ODDS = 1.5
SHARED_CORE = 1 / 3  # Of each one's core, accepted by the other.
NAMES_AND_CORE = 1.15  # The two together: the more texts that they share, the less alike the names need be.


def best_cover(scope: Scope, search: Search) -> list[int]:
    """The candidates to select, given the verdicts so far."""
    active, weights, k = search.active, np.array(search.weights), scope.settings.k
    candidates, scores = [search.pool[j] for j in active], search.scores(active)
    accepts, allows = accepted(scope, search, active), scores > scope.roles.judge.threshold
    cores = scores > core_cuts(scores)
    features, sizes = scope.space.features[search.sample], weights @ cores
    votes = np.array([candidate.votes for candidate in candidates])

    relative, natural = np.ones(len(active)), 0.0
    if not scope.roles.strong:  # A strong model names abstract kinds on purpose, and reviews what is selected.
        relative, natural = _against_the_pool(tightness(features, cores), len(weights), closed=search.plan.closed)
    broad = (weights @ (scores > 0) >= BROAD_SHARE * weights.sum()) & (natural < 1)
    vague = relative < np.where(broad, VAGUE_IF_BROAD, VAGUE)
    if not (scope.roles.strong or search.plan.closed):
        vague |= _diffuse(weights @ accepts / weights.sum(), sizes / weights.sum(), scope.expected)
        vague |= broad & np.array([bool(NEGATED.match(one.name)) for one in candidates], dtype=bool)
        once = (votes <= PROPOSED_ONCE) & np.array([one.source != "goal" for one in candidates], dtype=bool)
        vague |= broad & once & ((scores > 0).sum(0) >= MANY_TEXTS)
    guessed = (relative < 0) | ((scores > 0).sum(0) < FEWEST_YESES * allows.sum(0))
    loose = LOOSENESS_COST["k given" if k else "k free"] * weights @ looseness(features, cores)
    favour = VOTE_REBATE * np.log(votes) * np.minimum(weights.sum() / scope.expected, 2 * sizes)
    breadth = natural * _breadth(sizes, weights.sum() / k) if k else 0
    alike = twins(features, cores)
    if natural < 1 and not search.plan.closed:
        alike |= _paraphrases(scope.name_vectors([one.name for one in candidates]), cores, allows)
        if not (scope.roles.strong or scope.roles.judge.in_bulk):
            alike |= _kinds_of_another(scope, candidates, cores, allows)
    pull = None
    if natural and k:  # With K free there are no places to fill, and it would only split categories.
        pull = natural * PULL * nearness(scope.space.laid_out(np.array(search.sample)), cores)
    cover = Cover(
        accepts,
        cores,
        weights,
        scope.settings.overlap_penalty,
        surcharges=DOUBT_COST * sizes * np.array([one.doubted for one in candidates]) + loose + breadth - favour,
        forced=[column for column, candidate in enumerate(candidates) if candidate.source == "user"],
        twins=alike,
        barred=(vague & (votes < WELL_PROPOSED)) | (guessed & (not search.plan.closed)),
        pull=pull,
    )
    chosen = cover.solve(k)
    if k and len(chosen) < k and natural == 1:  # The judge runs fine kinds together that the layout keeps apart.
        chosen = replace(cover, may_nest=True).solve(k)
    if not k and natural and len(chosen) > 2:
        oversize = natural * _breadth(sizes, OVERSIZE * float(np.median(sizes[chosen])))
        finer = replace(cover, surcharges=cover.surcharges + oversize).solve(k) if oversize[chosen].any() else chosen
        if weights @ accepts[:, finer].any(1) >= weights @ accepts[:, chosen].any(1) - SPARED * weights.sum():
            chosen = finer
    return [active[column] for column in chosen]


def _breadth(sizes: Floats, usual: float) -> Floats:
    return BREADTH_COST * sizes * np.log(np.clip(sizes / max(usual, 1e-9), 1, 2))


def naturalness(scope: Scope, search: Search) -> float:
    """From 0 to 1, how far the goal's categories are groups of similar texts."""
    scores = search.scores(search.active)
    tight = tightness(scope.space.features[search.sample], scores > core_cuts(scores))
    return _against_the_pool(tight, len(search.sample), closed=search.plan.closed)[1]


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


def _paraphrases(names: Floats, cores: Flags, accepts: Flags) -> Flags:
    """Pairs such as "teaching style" and "lecturing style", which the judge tells apart mostly by chance."""
    shared = cores.T.astype(float) @ accepts / np.maximum(cores.sum(0), 1)[:, None]
    alike, mutual = names @ names.T, np.minimum(shared, shared.T)
    return ((alike >= ALIKE_NAMES) & (mutual >= SHARED_CORE)) | (alike + mutual >= NAMES_AND_CORE)


def _kinds_of_another(scope: Scope, candidates: list[Candidate], cores: Flags, accepts: Flags) -> Flags:
    """Pairs such as "tough grader" and "grading": the second is true of the first's name, and of most of its texts."""
    inside = cores.T.astype(float) @ accepts >= MOST_OF_A_CORE * np.maximum(cores.sum(0), 3)[:, None]
    own = np.array([one.source == "user" for one in candidates], dtype=bool)
    inside &= ~np.outer(own, own) & ~np.eye(len(own), dtype=bool)
    pairs = [(candidates[kind].name, candidates[broad]) for kind, broad in np.argwhere(inside).tolist()]
    inside[inside] = scope.roles.judge(pairs, lambda *_: None) > BY_NAME_LOG_ODDS if pairs else []
    return inside | inside.T
