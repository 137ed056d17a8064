"""GoalEx's K-way commitment, for texts that several predicates accept about equally. It needs a strong model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.corpus import Floats, Ints
from ..core.names import snippet
from ..core.taxonomy import Candidate
from ..models.tasks import Block, batches
from ..prompts import choice
from ..prompts.prompt import Request
from .scope import Scope

CLOSE_LOG_ODDS = 2.0
WORDS_A_TEXT = 400


def break_ties(scope: Scope, categories: list[Candidate], texts: Ints, scores: Floats, best: Ints) -> Ints:
    """`best`, with the model's choice for each tie. It may choose none (-1); without an answer, `best` stands."""
    close = (scores > scope.roles.judge.threshold) & (scores >= scores.max(1, keepdims=True) - CLOSE_LOG_ODDS)
    tied = np.flatnonzero(close.sum(1) > 1)
    if not scope.roles.committer or not len(tied):
        return best

    def build(shown: Sequence[str], offered: Sequence[Candidate]) -> Request[Any]:
        return choice.request(scope.settings.goal, shown, offered)

    blocks, rows, offers = [], iter(tied), []
    for batch in batches([snippet(scope.corpus.texts[text], WORDS_A_TEXT) for text in texts[tied]]):
        offered = np.flatnonzero(close[[next(rows) for _ in batch]].any(0))
        blocks.append(Block(build, batch, [categories[index] for index in offered], keep_candidates=True))
        offers += [offered] * len(batch)
    replies = scope.roles.committer.run(blocks, scope.step("commit", "choosing between close categories"))
    choices = [chosen for block, answer in replies for chosen in answer or [None] * len(block.texts)]
    decided = best.copy()
    for row, offered, chosen in zip(tied, offers, choices, strict=True):
        if chosen is not None and chosen < 0:
            decided[row] = chosen
        elif chosen is not None and scores[row, offered[chosen]] > scope.roles.judge.threshold:
            decided[row] = offered[chosen]
    return decided
