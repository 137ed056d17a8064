"""Commit (GoalEx, Appendix D): give each text one category, and count them."""

import numpy as np

from ..core import audit
from ..core.corpus import Ints
from ..core.errors import BudgetReached
from ..core.search import Search
from ..core.student import NONE
from ..core.summary import Assignment, AuditSummary, Count, Outcome
from ..core.taxonomy import Evidence
from .cascade import FAILED, UNREAD, Cascade
from .scope import Scope

EXAMPLE_CHARACTERS = 300


def commit(scope: Scope, search: Search, *, stopped: bool = False) -> Outcome:
    """`stopped` asks for the best that can be had once the budget is spent."""
    categories = [search.pool[j] for j in search.selected]
    cascade = Cascade(scope, categories, stopped=stopped)
    known = [(search.sample[row], column) for column, j in enumerate(search.selected) for row in search.verdicts[j]]
    try:
        if categories:
            cascade.run(search.sample, known, search.outsiders)
        elif not stopped:
            cascade.answers[:] = NONE
            failed = {row for verdicts in search.verdicts for row, score in verdicts.items() if score is None}
            cascade.answers[
                slice(None) if len(failed) == len(search.sample) else [search.sample[r] for r in failed]
            ] = FAILED
    except BudgetReached:
        if not stopped:
            raise
        cascade.teach()
    labels, weights = cascade.labels(), scope.corpus.weights
    order = sorted(range(len(categories)), key=lambda c: (-weights[labels == c].sum(), categories[c].name))
    return Outcome(
        complete=not stopped,
        categories=[categories[c] for c in order],
        counts=[_count(cascade, labels, c) for c in order],
        examples=[_example(cascade, labels, c) for c in order],
        uncovered=_count(cascade, labels, NONE),
        assignments=[_assignment(cascade, text, label, order) for text, label in enumerate(labels.tolist())],
        audit=_agreement(cascade),
        verdicts=sum(map(len, search.verdicts)) + int(np.isfinite(cascade.scores).sum()) - len(known),
    )


def _assignment(cascade: Cascade, text: int, label: int, order: list[int]) -> Assignment:
    if label in (FAILED, UNREAD):
        return Assignment("failed" if label == FAILED else "pending")
    by_judge = cascade.answers[text] == label
    decider = ("judge" if by_judge else "student") if cascade.categories else None
    if label == NONE:
        return Assignment("none", decider)
    start, end = cascade.spans.get((text, label), (0, 0))
    evidence = Evidence(start=start, end=end) if by_judge else None
    return Assignment("labelled", decider, order.index(label), round(cascade.confidence(text, label), 3), evidence)


def _count(cascade: Cascade, labels: Ints, category: int) -> Count:
    weights, unread = cascade.scope.corpus.weights, cascade.answers == UNREAD
    judged, predicted = (int(weights[(labels == category) & rows].sum()) for rows in (~unread, unread))
    estimate = audit.estimate(
        category,
        judged=judged,
        predicted=predicted,
        unread=0 if category == NONE and cascade.scope.settings.assign_all else int(weights[unread].sum()),
        student=cascade.audit.student,
        judge=cascade.audit.judge,
    )
    share = (judged + predicted) / int(weights.sum())
    return Count(
        count=judged + predicted,
        share=round(share, 4),
        estimate=estimate.value,
        low=estimate.low,
        high=estimate.high,
        too_rare_to_estimate=bool(unread.any()) and share <= audit.RARE_SHARE,
    )


def _example(cascade: Cascade, labels: Ints, category: int) -> str | None:
    """Of the texts the judge was surest of, the most typical."""
    members = np.flatnonzero((cascade.answers == category) & (labels == category))
    if not len(members):
        return None
    openings = members[[cascade.spans[text, category][0] == 0 for text in members.tolist()]]
    members = openings if len(openings) else members  # A passage from the middle of a text reads badly alone.
    surest = members[np.argsort(-cascade.scores[members, category], kind="stable")[: 1 + len(members) // 3]]
    meaning = cascade.scope.space.meaning
    text = int(surest[np.argmax(meaning[surest] @ meaning[labels == category].sum(0))])
    start, end = cascade.spans[text, category]
    return cascade.scope.corpus.texts[text][start:end][:EXAMPLE_CHARACTERS]


def _agreement(cascade: Cascade) -> AuditSummary:
    rows, agreed = len(cascade.audit.judge), cascade.audit.agreed
    if not rows:
        return AuditSummary()
    low, high = audit.wilson(agreed, rows)
    return AuditSummary(rows=rows, agreement=round(agreed / rows, 4), low=round(low, 4), high=round(high, 4))
