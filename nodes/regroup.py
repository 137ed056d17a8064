"""Regroup: where categories are groups of similar texts, let the whole corpus's layout correct the selection.

The selection sees a sample through the judge, so it can spend two categories on one group and none on another.
"""

import numpy as np

from ..core.corpus import Floats, Ints, unit
from ..core.cover import core_cuts
from ..core.progress import Progress
from ..core.regrouping import Grouping, distinct_names
from ..core.search import Search
from ..core.structure import settle
from ..core.student import NAME_WEIGHT
from .assign import accepted, ask, assign, follow
from .kinship import akin_by_name
from .naming import name_groups
from .propose import admit
from .recurse import restates_parent
from .scope import Scope
from .select import standing, try_on_leftovers
from .vagueness import appraise

# How many times its cost a move must gain. Among few categories, a large one is often rightly large.
MARGIN = {"many categories": 1.0, "few": 1.25}
FEWEST_TEXTS = {"in all": 120, "a category": 12}  # With fewer, the layout shows no more than the sample did.
WELL_NAMED = 0.55  # The fit under which a group is put to the proposer again.
MOSTLY = 0.65  # A name should be true of this share of its group, before it is false of other texts.
BARELY = 0.25  # With a name that is true of less, a group is no category.
NEARNESS = 0.5  # The fit that a unit of cosine between a name and a group is worth.
INCUMBENT = 0.1  # And that of having been selected for it.
LEAST_KEPT = 0.95  # Of the number selected. When fewer groups can be named, the selection stands.
SOLVES = 3


def regroup(scope: Scope, search: Search) -> None:
    if not _applies(scope, search):
        return
    # The sample is drawn by rows, so it has the much repeated texts that a large corpus's layout may lack.
    texts = np.setdiff1d(np.union1d(np.arange(len(scope.space.layout)), search.sample), search.outsiders)
    before = search.selected
    grouping = _by_selection(scope, search, texts)
    if not grouping.improve(_places(scope, search), MARGIN["many categories" if scope.settings.fine else "few"]):
        return
    kept = np.unique(grouping.groups)
    groups = [texts[grouping.groups == group] for group in kept]
    heirs = [before[group] if group < len(before) and group not in grouping.changed else None for group in kept]
    _propose_names(scope, search, groups, heirs)
    named = _match(scope, search, groups, heirs)
    if len(named) < LEAST_KEPT * len(before):
        return
    search.selected, search.groups = sorted(named), named
    try_on_leftovers(scope, search)
    _refill(scope, search, before)
    earlier = [j for j in before if search.pool[j].name not in search.rounds[-1].added]
    search.rounds[-1] = last = standing(scope, search, earlier)
    message = (
        f"{len({*named} - {*before})} of {len(named)} categories are new; all cover {last.coverage:.0%} of the sample"
    )
    scope.report(Progress(stage="regroup", message=message, finished=True))


def _applies(scope: Scope, search: Search) -> bool:
    """A strong model names kinds that are no groups on purpose, and the user's own categories stand as given."""
    settings = scope.settings
    if settings.multi_label or settings.categories or scope.roles.committer or search.plan.closed:
        return False
    enough = len(scope.corpus) >= max(FEWEST_TEXTS["in all"], FEWEST_TEXTS["a category"] * _places(scope, search))
    return enough and len(search.selected) > 1 and appraise(scope, search)[1] == 1


def _places(scope: Scope, search: Search) -> int:
    return scope.expected if scope.settings.k else len(search.selected)


def _by_selection(scope: Scope, search: Search, texts: Ints) -> Grouping:
    """Each text goes to the selected category whose core and name it lies nearest."""
    space, weights, scores = scope.space, scope.corpus.weights[texts], search.scores(search.selected)
    centres = unit((scores > core_cuts(scores)).T @ space.laid_out(np.array(search.sample)))
    layout = space.laid_out(texts)
    leaning = layout @ centres.T + space.meaning[texts] @ _bearings(scope, search, search.selected).T
    groups = settle(np.exp(NAME_WEIGHT * leaning), layout).argmax(1)
    seen = np.isin(search.sample, texts)
    rows = np.searchsorted(texts, np.array(search.sample)[seen])
    held, reach = np.zeros(leaning.shape), np.zeros(len(texts))
    held[rows], reach[rows] = (scores > scope.roles.judge.threshold)[seen], np.array(search.weights)[seen]
    reach *= weights.sum() / max(reach.sum(), 1)
    average = float(weights.sum()) / scope.expected if scope.settings.k else np.inf
    return Grouping(layout * weights[:, None].astype(np.float32), groups, held, reach, average)


def _bearings(scope: Scope, search: Search, candidates: list[int]) -> Floats:
    names = scope.name_vectors([search.pool[j].name for j in candidates])
    return unit(names - names.mean(0))


def _propose_names(scope: Scope, search: Search, groups: list[Ints], heirs: list[int | None]) -> None:
    fit, _ = _fit(scope, search, _inside(scope, search, groups))
    nameless = [scope.space.group(group) for group, heir in zip(groups, heirs, strict=True) if heir is None]
    misnamed = [
        scope.space.group(group)
        for group, heir, row in zip(groups, heirs, fit, strict=True)
        if heir is not None and row.max() < WELL_NAMED
    ]
    proposed = name_groups(scope, search, nameless + misnamed, with_keywords=True)
    proposed += name_groups(scope, search, nameless, with_keywords=False)
    admit(scope, search, proposed, len(proposed))
    assign(scope, search)


def _match(scope: Scope, search: Search, groups: list[Ints], heirs: list[int | None]) -> dict[int, list[int]]:
    """A candidate for each group: the one that is true of its sampled texts, and of few others."""
    active, inside = search.active, _inside(scope, search, groups)
    centres = unit(np.stack([scope.space.meaning[group].sum(0) for group in groups]))
    prior = NEARNESS * centres @ _bearings(scope, search, active).T
    prior += INCUMBENT * np.array([[j == heir for j in active] for heir in heirs])
    names = scope.name_vectors([search.pool[j].name for j in active])
    rivals = np.zeros((len(active), len(active)), dtype=bool)
    if not scope.settings.fine:  # Many categories cannot all have names that are far apart.
        rivals = akin_by_name(scope, [search.pool[j] for j in active])

    def matches() -> dict[int, int]:
        fit, shares = _fit(scope, search, inside)
        barred = appraise(scope, search)[0] | restates_parent(scope, search, active)
        return distinct_names(np.where((shares >= BARELY) & ~barred, fit + prior, -np.inf), names @ names.T, rivals)

    for _ in range(SOLVES):
        favourites = np.argsort(-(_fit(scope, search, inside)[0] + prior), axis=1, kind="stable")[:, :3].tolist()
        ask(scope, search, [(row, active[j]) for row, group in np.argwhere(inside).tolist() for j in favourites[group]])
        if not follow(scope, search, [active[j] for j in matches().values()], len(search.sample)):
            break
    return {active[column]: groups[group].tolist() for group, column in matches().items()}


def _refill(scope: Scope, search: Search, before: list[int]) -> None:
    """A place that went to a group with no name goes back to the category whose texts are left without one."""
    while len(search.selected) < len(before):
        left_out = np.array(search.weights) * ~accepted(scope, search, search.selected).any(1)
        scores = search.scores(before)
        gains = left_out @ (scores > core_cuts(scores)) * ~np.isin(before, search.selected)
        if gains.max() <= 0:
            break
        search.selected = sorted([*search.selected, before[gains.argmax()]])


def _inside(scope: Scope, search: Search, groups: list[Ints]) -> Floats:
    """The sample by the groups: each text's weight, in the group that it lies nearest."""
    centres = unit(np.stack([scope.space.laid_out(group).sum(0) for group in groups]))
    nearest = (scope.space.laid_out(np.array(search.sample)) @ centres.T).argmax(1)
    return np.eye(len(groups))[nearest] * np.array(search.weights)[:, None]


def _fit(scope: Scope, search: Search, inside: Floats) -> tuple[Floats, Floats]:
    """The groups by the candidates: their F1, where a yes outside the core counts half, and the share accepted."""
    scores, accepts, sizes = (
        search.scores(search.active),
        accepted(scope, search, search.active),
        inside.sum(0)[:, None],
    )
    holds = (1.0 * accepts + (scores > core_cuts(scores))) / 2
    shares = inside.T @ accepts / np.maximum(sizes, 1e-9)
    overlap = 2 * inside.T @ holds / np.maximum(sizes + inside.sum(1) @ holds, 1e-9)
    return overlap - np.maximum(MOSTLY - shares, 0), shares
