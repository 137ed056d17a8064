"""Judging predicates that have been added to a finished taxonomy. No other predicate is asked about again."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from ..core.corpus import Floats
from ..core.errors import GoalsortError
from ..core.sorting import Mark, Outcome
from ..core.taxonomy import Candidate, Plan
from .scope import Scope
from .tagging import Tagging

FIRST_TRIES = 12
KEEPS_ITS_TEXT = 2.0  # In log-odds. A category that the judge prefers by this much loses nothing to a new one.
MOST_CONTESTED = 600
NEAR_MISSES = 48


def tried(scope: Scope, candidates: list[Candidate], stage: str) -> Tagging:
    """A classifier that has seen the judge's answers on each candidate's likeliest texts."""
    tagging = Tagging(scope, candidates)
    pairs = [(text, c) for c in range(len(candidates)) for text in tagging.unread(c)[:FIRST_TRIES].tolist()]
    tagging.ask(pairs, stage, f"trying {', '.join(candidate.name for candidate in candidates[:4])}")
    tagging.teach()
    return tagging


def _judge_near_misses(tagging: Tagging) -> None:
    """A text that is mostly about something else lies far from a new category, though it may belong there."""
    free = np.asarray(~tagging.holds().any(1))
    for label in range(len(tagging.labels)):
        unread = tagging.unread(label)
        nearest = unread[free[unread]][:NEAR_MISSES].tolist()
        tagging.ask([(text, label) for text in nearest], "commit", "judging the texts that nearly belong")


def _bars(tagging: Tagging, plan: Plan) -> Floats:
    scope, scores = tagging.scope, np.full(tagging.guesses.shape, np.nan)
    if scope.settings.assign_all or not scope.sets_bars(plan):
        return np.full(scores.shape, -np.inf)
    for label, known in enumerate(tagging.verdicts):
        scores[list(known), label] = list(known.values())
    return scope.calibration(scores, np.arange(len(scores))).bars(scope.space.features)


def claims(scope: Scope, candidates: list[Candidate], plan: Plan, held: list[Mark | None], modest: set[str]) -> Outcome:
    """The texts that new predicates take. `held` is the label that each text has at this level, if any.

    The `modest` predicates take only texts that have none, and only by a yes that would have counted in the run.
    """
    tagging = tried(scope, candidates, "commit")
    if scope.judged_in_full:
        tagging.run(thorough=True)
    else:
        tagging.judge_the_unsure()
        _judge_near_misses(tagging)
        tagging.run_audit()
    if all(np.isnan(score) for known in tagging.verdicts for score in known.values()):
        raise GoalsortError("The judge gave no usable answer about the new predicate, so nothing was changed.")
    if scope.settings.multi_label:
        return tagging.outcome()
    # The student does not overrule the judge.
    judged = np.array([bool(mark and mark.decided_by == "judge") for mark in held])
    contested = np.argwhere(
        tagging.holds() & judged[:, None] & np.array([c.predicate not in modest for c in candidates])
    )[:MOST_CONTESTED]
    tagging.ask(map(tuple, contested.tolist()), "commit", "judging texts that already have a category")
    outcome, column = tagging.outcome(), {candidate.predicate: c for c, candidate in enumerate(candidates)}
    bars = _bars(tagging, plan)

    def takes(text: int, mark: Mark) -> bool:
        old, score = held[text], tagging.verdicts[column[mark.category]].get(text)
        if mark.category in modest:
            return old is None and (score is None or score > bars[text, column[mark.category]])
        if old is None or score is None:
            return True
        theirs = float(logit(min(old.confidence, 1 - 1e-6))) + scope.roles.judge.threshold
        return score > (min(theirs, max(0.0, theirs - KEEPS_ITS_TEXT)) if judged[text] else 0.0)

    decisions = [
        decision.with_marks(mark for mark in decision.marks if takes(text, mark))
        for text, decision in enumerate(outcome.decisions)
    ]
    return replace(outcome, decisions=decisions)
