"""Commit (GoalEx, Appendix D): give each text its category, or its several labels."""

from dataclasses import replace

from ..core.errors import BudgetReached
from ..core.search import Search
from ..core.sorting import Decision, Outcome
from .long_tail import commit_labels
from .scope import Scope
from .shape_cascade import cascade_for


def commit(scope: Scope, search: Search, *, stopped: bool = False) -> Outcome:
    """`stopped` asks for the best that can be had once the budget is spent."""
    if not search.selected:
        return _nothing(scope, search, stopped=stopped)
    outcome = (commit_labels if scope.settings.multi_label else _commit_one)(scope, search, stopped=stopped)
    others = sum(len(known) for j, known in enumerate(search.verdicts) if j not in search.selected)
    return replace(outcome, verdicts=outcome.verdicts + others)


def _commit_one(scope: Scope, search: Search, *, stopped: bool) -> Outcome:
    cascade = cascade_for(scope, [search.pool[j] for j in search.selected], search.plan, stopped=stopped)
    try:
        cascade.run(search)
    except BudgetReached:
        if not stopped:
            raise
        cascade.teach()
    return cascade.outcome()


def _nothing(scope: Scope, search: Search, *, stopped: bool) -> Outcome:
    failed = {row for verdicts in search.verdicts for row, score in verdicts.items() if score is None}
    texts = failed if scope.settings.multi_label else {search.sample[row] for row in failed}
    hopeless = bool(failed) and len(failed) == len(search.sample)
    decisions = [
        Decision("pending" if stopped else "failed" if hopeless or text in texts else "none")
        for text in range(len(scope.corpus))
    ]
    return Outcome(decisions, [], sum(map(len, search.verdicts)))
