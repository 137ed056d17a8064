"""Recurse (GoalEx 5.2): which category to divide next, and what keeps the tree coherent."""

from collections import Counter

import numpy as np

from ..core import names
from ..core.corpus import Corpus, Flags
from ..core.search import Search
from ..core.sorting import Sorting
from ..core.taxonomy import Candidate, Plan
from .goal_check import with_their_jobs
from .scope import Scope

FEWEST_TEXTS = 30
SMALLEST_SHARE = 0.02  # Among hundreds of labels, only the large are worth a search of their own.
RESTATES = 0.85  # The cosine at which a name repeats another category's.
RESTATES_PARENT = 0.8  # The share of its parent's texts at which a child is the parent again.
FEWEST_COVERED = 0.35  # Children that hold less than this together are no division of their parent.


def next_branch(sorting: Sorting, corpus: Corpus) -> str | None:
    """The largest undivided category on the highest level. Earlier branches have first call on a name."""
    head, sizes = sorting.head, Counter[str]()
    for key in corpus.keys:
        sizes.update(mark.category for mark in sorting.decisions[key].marks)
    fewest = max(FEWEST_TEXTS, SMALLEST_SHARE * len(corpus) * head.settings.multi_label)
    waiting = [
        (len(path), -sizes[path[-1].id], path[-1].id)
        for path in sorting.taxonomy.paths()
        if len(path) < head.settings.depth and not path[-1].children and path[-1].id not in head.explored
        if sizes[path[-1].id] >= fewest
    ]
    return min(waiting)[-1] if waiting else None


def new_to_the_tree(scope: Scope, plan: Plan, candidates: list[Candidate]) -> list[Candidate]:
    """Those that restate no category that is already there, in this branch or any other."""
    if not (scope.taken and candidates):
        return candidates
    taken = [one.name for one in scope.taken]
    alike = scope.name_vectors([one.name for one in candidates]) @ scope.name_vectors(taken).T
    keys, predicates = set(map(names.key, taken)), {predicate for one in scope.taken for predicate in one.predicates}
    above = with_their_jobs(scope, [word for one in scope.ancestors for word in one.name.split()])
    return [
        candidate
        for candidate, cosines in zip(candidates, alike, strict=True)
        if cosines.max() < RESTATES
        and names.key(candidate.name) not in keys
        and (candidate.predicate or plan.predicate(candidate.name)) not in predicates
        and not (above and names.only_appraises(candidate.name, above))
    ]


def restates_parent(scope: Scope, search: Search, candidates: list[int]) -> Flags:
    """In a branch, the candidates that are true of nearly all their parent's texts."""
    clear = max(0.0, scope.roles.judge.threshold)
    shares = np.average(search.scores(candidates) > clear, axis=0, weights=search.weights)
    return (shares > RESTATES_PARENT) & bool(scope.ancestors)


def retire_the_parent_again(scope: Scope, search: Search) -> bool:
    """Retire selected children that restate their parent. Returns whether there were any."""
    if not (scope.ancestors and search.selected):
        return False
    wide = np.array(search.selected)[restates_parent(scope, search, search.selected)].tolist()
    search.retired += (wide := [j for j in wide if search.pool[j].source != "user"])
    return bool(wide)


def divides(search: Search) -> bool:
    """Whether a branch's search found real subdivisions."""
    named = any(search.pool[j].source == "user" for j in search.selected)
    return named or (len(search.selected) > 1 and search.rounds[-1].coverage >= FEWEST_COVERED)
