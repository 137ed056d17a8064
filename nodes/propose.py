"""Propose (GoalEx 3.1): add candidates to the pool, from the texts in focus."""

from ..core import names
from ..core.search import Search
from ..core.taxonomy import SLOT, Candidate
from .goal_check import on_goal
from .in_context import in_context
from .label_space import propose_labels
from .naming import by_naming
from .recurse import new_to_the_tree
from .scope import Scope
from .word_class import forms

PARAPHRASE = 0.88  # The cosine at which two names are one. Opposites ("hot", "cold") stay below it.
CANDIDATES_A_CATEGORY = 3.5


def pool_size(categories: int) -> int:
    """Candidates in the first round; later rounds add half as many."""
    return max(24, int(CANDIDATES_A_CATEGORY * categories))


def propose(scope: Scope, search: Search) -> None:
    if len(scope.settings.categories) == scope.settings.k:
        return
    if scope.settings.multi_label:
        return propose_labels(scope, search)
    room = round(pool_size(scope.expected) * scope.effort**0.5) // (2 if search.rounds else 1)
    strong = scope.roles.strong
    admit(scope, search, in_context(scope, search, strong, room) if strong else by_naming(scope, search), room)


def admit(scope: Scope, search: Search, proposed: list[Candidate], room: int) -> None:
    """Add to the pool up to `room` of the proposals that are new and on the goal."""
    proposed = [one for one in proposed if scope.roles.strong or not names.is_a_clause(one.name)]
    seen = {*search.refused, *(names.key(candidate.name) for candidate in search.pool)}
    fresh = _tally([candidate for candidate in proposed if names.key(candidate.name) not in seen])
    passed = [one for one in fresh if not names.says_nothing(one.name, search.plan.aspect, scope.goal)]
    passed = new_to_the_tree(scope, search.plan, passed)
    if not scope.roles.strong:  # A strong model keeps to the goal, and reviews what is selected.
        passed = _tally(on_goal(scope, search.plan, passed, search.pool))
    search.refused += [names.key(candidate.name) for candidate in fresh if candidate not in passed]
    kept = _without_paraphrases(scope, search.pool, passed)[:room]
    for candidate, form in zip(kept, forms(scope, search.plan, kept), strict=True):
        candidate.predicate = candidate.predicate or form.replace(SLOT, candidate.name, 1)
        if all(candidate.predicate != other.predicate for other in search.pool):
            search.pool.append(candidate)


def _absorb(kept: Candidate, other: Candidate) -> None:
    kept.votes += other.votes
    kept.origins = list(dict.fromkeys(kept.origins + other.origins))


def _tally(candidates: list[Candidate]) -> list[Candidate]:
    """One candidate for each name, the most proposed first."""
    by_key: dict[str, Candidate] = {}
    for candidate in candidates:
        kept = by_key.setdefault(names.key(candidate.name), candidate)
        if kept is not candidate:
            _absorb(kept, candidate)
    return sorted(by_key.values(), key=lambda candidate: -candidate.votes)


def _fragment(candidate: Candidate, other: Candidate) -> bool:
    """As "late" is of "late delivery", when that was proposed more often."""
    words, others = (set(names.key(one.name).split()) for one in (candidate, other))
    return words < others and candidate.votes < other.votes


def _without_paraphrases(scope: Scope, pool: list[Candidate], fresh: list[Candidate]) -> list[Candidate]:
    if not fresh:
        return []
    everyone = pool + fresh
    vectors = scope.name_vectors([candidate.name for candidate in everyone])
    kept = list(range(len(pool)))
    for index in range(len(pool), len(everyone)):
        alike = vectors[kept] @ vectors[index] >= PARAPHRASE
        twins = (j for j, near in zip(kept, alike, strict=True) if near or _fragment(everyone[index], everyone[j]))
        twin = next(twins, None)
        if twin is None:
            kept.append(index)
        elif twin >= len(pool):
            _absorb(everyone[twin], everyone[index])
    return sorted((everyone[index] for index in kept[len(pool) :]), key=lambda candidate: -candidate.votes)
