"""Where a task loses, stage by stage, as in GoalEx's Appendix F. The true classes are used only after the run."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..api.discover import discover
from ..api.options import ModelOptions, Models, among
from ..api.workspace import claimed
from ..core.corpus import Floats
from ..core.cover import core_cuts
from ..core.search import Search
from ..core.taxonomy import Candidate
from ..nodes.assign import ask
from ..nodes.scope import Scope
from ..stores.folder import RunFolder
from .metrics import score
from .tasks import Task


def by_stage(task: Task, out: Path, **options: Any) -> dict[str, object]:
    """Macro-F1 on the discovery sample for the first three, and on the rows that each decided for the last two."""
    texts, truth = task.texts(), task.truth()
    labels = discover(texts, task.goal, k=task.k, assign_all=True, out=out, **options).labels
    line, classes = dict[str, object](task=task.name), dict(zip(map(str.strip, texts), truth, strict=True))
    models = Models.of(among(options, ModelOptions.__optional_keys__))
    with (
        claimed(RunFolder(out), models) as workspace,
        workspace.running(workspace.database.sorting(), proposing=False) as run,
    ):
        search = run.database.search((scope := run.scope()).key)
        sampled = [classes[scope.corpus.texts[text]] for text in search.sample]
        verdicts = {"judge, true names": _on_true_names(scope, search, sorted(set(truth)))}
        if search.plan.shapes:  # The groups are the pool, and every one is selected.
            verdicts["pool's best"] = verdicts["selection"] = search.scores(search.selected)
        else:
            verdicts["pool's best"] = _completed(scope, search, _best_in_pool(search, sampled))
            verdicts["selection"] = _completed(scope, search, search.selected)
    for stage, scores in verdicts.items():
        line[stage] = score(sampled, list(map(str, np.nanargmax(scores, axis=1)))).macro_f1
    for decider in ("judge", "student"):
        rows = [row for row, label in enumerate(labels) if label.decided_by == decider]
        found = score([truth[row] for row in rows], [labels[row].category_id for row in rows]) if rows else None
        line[f"rows by the {decider}"] = found and found.macro_f1
    return line | {"all rows": score(truth, [label.category_id for label in labels]).macro_f1}


def _on_true_names(scope: Scope, search: Search, names: list[str]) -> Floats:
    true = [Candidate(name=name, predicate=search.plan.predicate(name.replace("_", " "))) for name in names]
    scores, _ = scope.judge([(text, one) for text in search.sample for one in true], lambda *_: None)
    return scores.reshape(len(search.sample), len(true))


def _completed(scope: Scope, search: Search, chosen: list[int]) -> Floats:
    """The search's verdicts, and the missing ones for each text that has no plain yes."""
    open_rows = np.flatnonzero(~np.any(search.scores(chosen) > 0, axis=1)).tolist()
    ask(scope, search, [(row, j) for row in open_rows for j in chosen])
    return search.scores(chosen)


def _best_in_pool(search: Search, truth: list[str]) -> list[int]:
    """For each class, the candidate whose core matches it best."""
    scores = search.scores(list(range(len(search.pool))))
    cores = scores > core_cuts(scores)
    members = (np.array(truth) == np.unique(truth)[:, None]).astype(float)
    matches = members @ cores / (members.sum(1, keepdims=True) + cores.sum(0))
    return linear_sum_assignment(matches, maximize=True)[1].tolist()
