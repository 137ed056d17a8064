"""What discovery knows so far. Each node takes one of these and leaves the next."""

import numpy as np
from pydantic import BaseModel

from .corpus import Floats
from .taxonomy import Candidate, Plan


class Round(BaseModel):
    coverage: float
    added: list[str]


class Search(BaseModel):
    """Texts are indexes into the scope's corpus; `selected` and `retired` are indexes into the pool."""

    plan: Plan = Plan(aspect="", form="")
    sample: list[int] = []
    weights: list[float] = []
    outsiders: list[int] = []
    focus: list[int] = []
    pool: list[Candidate] = []
    refused: list[str] = []
    # For each candidate, the judge's log-odds by position in the sample; None where the judge failed on the text.
    verdicts: list[dict[int, float | None]] = []
    selected: list[int] = []
    retired: list[int] = []
    rounds: list[Round] = []

    @property
    def active(self) -> list[int]:
        return sorted(set(range(len(self.pool))) - set(self.retired))

    def scores(self, candidates: list[int]) -> Floats:
        """Sample by `candidates`, with NaN where there is no verdict: unjudged is not false."""
        matrix = np.full((len(self.sample), len(candidates)), np.nan)
        for column, candidate in enumerate(candidates):
            known = self.verdicts[candidate]
            matrix[list(known), column] = np.array(list(known.values()), dtype=float)
        return matrix

    def converged(self) -> bool:
        """The last round gained under a point of coverage and left no more categories than it found."""
        if len(self.rounds) < 2:
            return False
        before, last = self.rounds[-2:]
        return not last.added or last.coverage - before.coverage < 0.01
