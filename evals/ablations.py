"""What each mechanism is worth: the same task with it taken out. The product has no switches for this."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np

from ..api.discover import discover
from ..core import student
from ..core.program import Program
from ..core.search import Search
from ..nodes import propose, regroup, select
from ..nodes.scope import Scope
from .metrics import score
from .tasks import Task


def _greedy(scope: Scope, search: Search) -> list[int]:
    """Each step takes the candidate that covers the most texts still uncovered."""
    accepts = search.scores(search.active) > scope.roles.judge.threshold
    uncovered, chosen = np.array(search.weights), []
    for _ in range(min(scope.expected, len(search.active))):
        gains = uncovered @ accepts
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        uncovered[accepts[:, chosen[-1]]] = 0
    return [search.active[column] for column in sorted(chosen)]


def _papers_objective(scope: Scope, search: Search) -> list[int]:
    """Misses and overlaps, and nothing else."""
    accepts = search.scores(search.active) > scope.roles.judge.threshold
    weights, penalty, nobody = (
        np.array(search.weights),
        scope.settings.overlap_penalty,
        np.zeros(accepts.shape[1], bool),
    )
    costs, rivals = penalty * weights @ accepts, np.outer(nobody, nobody)
    program = Program(accepts, (1 + penalty) * weights, costs, rivals, nobody, shortfall=weights.sum())
    return [search.active[column] for column in program.solve(scope.settings.k)]


SETTINGS: dict[str, dict[str, Any]] = {"whole": {}, "one round": {"max_rounds": 1}, "λ = 0": {"overlap_penalty": 0}}
NO_REGROUPING = (regroup, "_applies", lambda *_: False)  # It would mend a worse selection, and it lays out the student.
SWAPS: dict[str, list[tuple[object, str, object]]] = {
    "no regrouping": [NO_REGROUPING],
    "greedy": [NO_REGROUPING, (select, "best_cover", _greedy)],
    "the paper's objective": [NO_REGROUPING, (select, "best_cover", _papers_objective)],
    "no layout in the student": [NO_REGROUPING, (student, "_layout_agrees", lambda *_: False)],
    "no goal check": [(propose, "on_goal", lambda _, __, candidates, ___: candidates)],
    "no cascade": [(Scope, "judged_in_full", True)],
}


def without_each(task: Task, **options: Any) -> dict[str, object]:
    line = dict[str, object](task=task.name)
    for name in (*SETTINGS, *SWAPS):
        with ExitStack() as swapped:
            for swap in SWAPS.get(name, ()):
                swapped.enter_context(patch.object(*swap))
            result = discover(task.texts(), task.goal, k=task.k, assign_all=True, **options | SETTINGS.get(name, {}))
        line[name] = score(task.truth(), [row.category_id for row in result.labels]).macro_f1
    return line


def imbalanced(task: Task, **options: Any) -> dict[str, object]:
    """GoalEx's Appendix M: half the classes lose half their rows, and about half of those lose half again."""
    texts, truth, rng = np.array(task.texts(), object), np.array(task.truth()), np.random.default_rng(options["seed"])
    classes, kept = rng.permutation(np.unique(truth)), np.ones(len(truth), dtype=bool)
    for one in (*classes[: len(classes) // 2], *classes[: len(classes) // 4]):
        rows = rng.permutation(np.flatnonzero(kept & (truth == one)))
        kept[rows[: len(rows) // 2]] = False
    line = dict[str, object](task=task.name)
    for name, rows in (("as it is", slice(None)), ("imbalanced", kept)):
        result = discover(texts[rows].tolist(), task.goal, k=task.k, assign_all=True, **options)
        line[name] = score(truth[rows].tolist(), [row.category_id for row in result.labels]).macro_f1
    return line
