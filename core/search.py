"""What discovery knows so far. Each node takes one of these and leaves the next."""

import numpy as np
from pydantic import BaseModel

from .corpus import Floats
from .taxonomy import Candidate, Plan

WORTHWHILE_COVERAGE = 0.01  # What a round has to gain.


class Round(BaseModel):
    """`categories` is how many stood at its end. `torn` is the share of the covered texts with no one clear answer."""

    coverage: float
    categories: int
    added: list[str]
    retired: list[str] = []
    torn: float = 0.0


class Keyphrase(BaseModel):
    """A proposer's words for some chunks. `fineness` adds up its places in replies that run from broad (0) to fine."""

    phrase: str
    chunks: list[int]
    fineness: int = 0


class Search(BaseModel):
    """Texts are indexes into the scope's corpus; `selected`, `retired` and `set_aside` are indexes into the pool.

    With several labels a text, `focus` holds chunks, and verdicts are keyed by text: the tail lies outside any sample.
    """

    plan: Plan = Plan(aspect="", form="")
    k: int | None = None  # How many categories to look for, if the search has worked that out itself.
    sample: list[int] = []
    weights: list[float] = []
    outsiders: list[int] = []
    focus: list[int] = []
    keyphrases: list[Keyphrase] = []
    whole: list[str] = []  # Phrases with an "and" that were found to be one label.
    read: list[int] = []  # The chunks that keyphrases were asked for.
    pool: list[Candidate] = []
    refused: list[str] = []
    # For each candidate, the judge's log-odds by position in the sample; None where the judge failed on the text.
    verdicts: list[dict[int, float | None]] = []
    selected: list[int] = []
    retired: list[int] = []
    set_aside: list[int] = []
    groups: dict[int, list[int]] = {}  # After regrouping, the texts that each selected candidate was chosen to name.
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
        """The last round added no category, or under a point of coverage."""
        if len(self.rounds) < 2:
            return False
        before, last = self.rounds[-2:]
        return not last.added or last.coverage - before.coverage < WORTHWHILE_COVERAGE
