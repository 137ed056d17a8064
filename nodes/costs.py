"""What each candidate costs in the selection, beyond the texts that it misses or shares."""

from dataclasses import replace

import numpy as np

from ..core.corpus import Flags
from ..core.cover import Cover, breadth, core_cuts, looseness, twins
from ..core.search import Search
from ..core.structure import nearness
from .assign import accepted
from .kinship import kinds_of_another, paraphrases, worded_within
from .scope import Scope
from .vagueness import appraise, catch_alls

DOUBT_COST = 0.15  # For each text of a candidate that the review flagged.
# For each text that has nothing in common with a candidate's others.
# It is lower when K is free, where nothing else stops a category from being split.
LOOSENESS_COST = {"k given": 1.0, "k free": 0.7}
# Of an average category's texts, each time a candidate's proposals grow by a factor of e.
# With K given there are places to fill. With K free, more would buy a place for a vague name.
VOTE_REBATE = {"k given": 0.4, "k free": 0.2}
PULL = 2.0  # In texts covered, for each unit of cosine between a text and the nearest selected category.
OVERSIZE = 1.5  # With K free, breadth costs from this many times the median category's size.
SPARED = 0.05  # But only if the finer categories leave out no more than this share of the texts besides.
PARTS_HOLD = 0.75  # Of the texts that a selection with a catch-all holds.
PART_OF_A_CORE = 1 / 3


def best_cover(scope: Scope, search: Search) -> list[int]:
    """The candidates to select, given the verdicts so far."""
    active, weights, k = search.active, np.array(search.weights), scope.settings.k
    candidates, scores = [search.pool[j] for j in active], search.scores(active)
    accepts, allows = accepted(scope, search, active), scores > scope.roles.judge.threshold
    cores = scores > core_cuts(scores)
    features, sizes = scope.space.features[search.sample], weights @ cores
    votes = np.array([candidate.votes for candidate in candidates])

    barred, natural = appraise(scope, search)
    mode = "k given" if k else "k free"
    loose = LOOSENESS_COST[mode] * weights @ looseness(features, cores)
    favour = VOTE_REBATE[mode] * np.log(votes) * np.minimum(weights.sum() / scope.expected, 2 * sizes)
    wide = natural * breadth(sizes, weights.sum() / k) if k else 0
    alike = twins(features, cores)
    if not search.plan.closed:
        inside = worded_within([one.name for one in candidates])
        if natural < 1:
            alike |= paraphrases(scope.name_vectors([one.name for one in candidates]), cores, allows)
            inside |= cores.T.astype(float) @ allows >= PART_OF_A_CORE * np.maximum(cores.sum(0), 3)[:, None]
        if not (scope.roles.strong or scope.roles.judge.in_bulk):
            alike |= kinds_of_another(scope, candidates, inside)
    pull = None
    if natural and k:  # With K free there are no places to fill, and it would only split categories.
        pull = natural * PULL * nearness(scope.space.laid_out(np.array(search.sample)), cores)
    cover = Cover(
        accepts,
        cores,
        weights,
        scope.settings.overlap_penalty,
        surcharges=DOUBT_COST * sizes * np.array([one.doubted for one in candidates]) + loose + wide - favour,
        forced=[column for column, candidate in enumerate(candidates) if candidate.source == "user"],
        twins=alike,
        barred=barred,
        pull=pull,
    )
    cover, chosen = _in_parts(cover, cover.solve(k), k, catch_alls(scope, search, accepts))
    if k and len(chosen) < k and natural == 1:  # The judge runs fine kinds together that the layout keeps apart.
        chosen = replace(cover, may_nest=True).solve(k)
    elif k and (len(chosen) < k or not (natural or search.plan.closed)):
        # "Family" need not give way to two of its members, if K is out of reach or reaching it leaves texts out.
        fewer = replace(cover, may_fall_short=True).solve(k)
        if len(chosen) < k or cover.held(chosen) < (1 - SPARED) * cover.held(fewer):
            chosen = fewer
    if not k and natural and len(chosen) > 2:
        oversize = natural * breadth(sizes, OVERSIZE * float(np.median(sizes[chosen])))
        finer = replace(cover, surcharges=cover.surcharges + oversize).solve(k) if oversize[chosen].any() else chosen
        if cover.held(finer) >= cover.held(chosen) - SPARED * weights.sum():
            chosen = finer
    return [active[column] for column in chosen]


def _in_parts(cover: Cover, chosen: list[int], k: int | None, wholes: Flags) -> tuple[Cover, list[int]]:
    """The selection without any of `wholes`, if that still holds most of the texts."""
    if not wholes[chosen].any():
        return cover, chosen
    finer = replace(cover, barred=wholes if cover.barred is None else wholes | cover.barred)
    parts = finer.solve(k)
    return (finer, parts) if cover.held(parts) >= PARTS_HOLD * cover.held(chosen) else (cover, chosen)
