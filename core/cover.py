"""GoalEx's selection: the candidates that cover each text about once, by integer programming.

The paper's loss is 1 for a text in no selected candidate and λ for each candidate beyond its first. Up to a constant
that is `λ·Σ size_j·s_j + (1 + λ)·Σ missed_x`, which needs one constraint a text and solves far faster.

A judge half-accepts many predicates of one text, so verdicts come in two grades. A candidate's *core* is the texts it
scores nearly as high as its best. Overlap is counted between cores, and a text accepted only outside a core is half
missed. With a judge that says only yes or no, the two grades are one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .corpus import Flags, Floats
from .program import Program

CORE_DEPTH = 3.0  # In log-odds below the mean of a candidate's five best scores.
NESTED_SHARE = 0.8  # A candidate this far inside another is its paraphrase or its child, not its sibling.
ROOM = 0.03  # The share of the texts that a candidate must leave for each other one of K.
CATCH_ALL_SHARES = (0.75, 0.93)  # The range of that bar. Above it, a candidate tells no texts apart.
TWIN_LIKENESS = 0.85  # Two cores this alike, against each with itself, are one kind of text under two names.
LEAST_LIKENESS = 0.05  # Below this mean cosine, as between texts of one tone, likeness is noise.
FEWEST_TO_LINK = 6  # A smaller core is the twin of two unlike others by chance.
PRICE = 0.045  # When K is to be found, the share of the texts that a category must gain.
PULL_RANKS = (0, 2, 5, 11, 23)  # Pull is counted in these steps, down the ranking of a text's candidates.


def core_cut(scores: Floats) -> float:
    """The score above which a text is in a candidate's core. It is never under even odds."""
    best = np.sort(scores[~np.isnan(scores)])[-5:]
    return max(0.0, float(best.mean()) - CORE_DEPTH) if len(best) else 0.0


def core_cuts(scores: Floats) -> Floats:
    """For each column."""
    return np.array([core_cut(column) for column in scores.T])


def breadth(sizes: Floats, usual: float) -> Floats:
    """Each size times the log of its ratio to the usual one. The ratio counts from one up to two."""
    return sizes * np.log(np.clip(sizes / max(usual, 1e-9), 1, 2))


def looseness(features: Floats, cores: Flags) -> Floats:
    """For each text in each core: how much less it is like that core's other texts than like its best core's, 0 to 1.

    A vague candidate, or one that joins two kinds of text, covers as well as a good one. This tells them apart.
    """
    sizes = cores.sum(0)
    alike = features @ (features.T @ cores) - (features**2).sum(1, keepdims=True)
    alike = cores * (sizes >= 3) * alike / (sizes + 1)
    best = alike.max(1, keepdims=True, initial=0)
    return cores * (best > 0) * np.clip(1 - alike / np.maximum(best, 1e-9), 0, 1)


def twins(features: Floats, cores: Flags) -> Flags:
    """Pairs of candidates whose texts cannot be told apart, even if the judge accepts different ones for each."""
    inside, sums = cores.astype(float), features.T @ cores
    itself = (inside * (features**2).sum(1, keepdims=True)).T @ inside
    alike = (sums.T @ sums - itself) / np.maximum(np.outer(inside.sum(0), inside.sum(0)) - inside.T @ inside, 1)
    within = np.sqrt(np.maximum(alike.diagonal(), 0))
    sizes = inside.sum(0)
    direct = (alike >= np.maximum(LEAST_LIKENESS, TWIN_LIKENESS * np.outer(within, within))) & (sizes >= 3)
    direct &= direct.T
    # Two twins of a third that is no broader than they are: "late" and "shipping delays", through "late delivery".
    through = (direct & (sizes <= 1.3 * sizes[:, None]) & (sizes >= FEWEST_TO_LINK)).astype(float) @ direct > 0
    return direct | through | through.T


@dataclass(frozen=True)
class Cover:
    """One selection problem. `accepts`, `cores` and `pull` are texts by candidates; `surcharges` are in texts.

    Each text earns the greatest `pull` that a selected candidate has on it.
    """

    accepts: Flags
    cores: Flags
    weights: Floats
    overlap_penalty: float
    surcharges: Floats
    forced: Sequence[int] = ()
    twins: Flags | None = None
    barred: Flags | None = None
    pull: Floats | None = None
    may_nest: bool = False
    may_fall_short: bool = False

    def solve(self, k: int | None) -> list[int]:
        """The best `k` candidates, or as many as pay for themselves. Fewer than `k` if no more can stand together."""
        total, sizes, eligible = float(self.weights.sum()), self.weights @ self.cores, self._eligible(k)
        if not eligible:
            return []
        # Left alone, the paper's optimum is a catch-all and empty fillers. So a category has a price, and a
        # specific one earns a rebate on each text it holds.
        price = 0.0 if k else PRICE * total
        rebate = sizes * np.minimum(self.overlap_penalty, 0.1 * np.log(total / np.maximum(sizes, 1e-9)))
        costs = self.overlap_penalty * sizes + price - rebate + self.surcharges
        forced = np.isin(eligible, self.forced)
        shortfall = float(self.weights.mean()) if self.may_fall_short else total
        program = Program(*self._stakes(eligible), costs[eligible], self._rivals(eligible), forced, shortfall)
        return [eligible[j] for j in program.solve(k)]

    def held(self, chosen: Sequence[int] | Flags) -> float:
        """The texts that any of these candidates accepts."""
        return float(self.weights @ self.accepts[:, chosen].any(1))

    def _stakes(self, eligible: list[int]) -> tuple[Flags, Floats]:
        """Sets of candidates, and what is lost if none of a set is selected."""
        grades = [(self.cores[:, eligible], 0.5 + self.overlap_penalty), (self.accepts[:, eligible], 0.5)]
        if self.pull is not None:
            pull = self.pull[:, eligible]
            steps = -np.sort(-pull, axis=1)[:, [rank for rank in PULL_RANKS if rank < len(eligible)]].T
            grades += [(pull > lower[:, None], upper - lower) for upper, lower in pairwise(steps)]
        return np.vstack([sets for sets, _ in grades]), np.concatenate([self.weights * lost for _, lost in grades])

    def _eligible(self, k: int | None) -> list[int]:
        total = float(self.weights.sum())
        large_enough = self.weights @ self.cores >= (3 - 1e-6 if len(self.weights) >= 60 else 1e-9)
        large_enough &= True if self.barred is None else ~self.barred
        most = np.clip(1 - ROOM * ((k or 1) - 1), *CATCH_ALL_SHARES)
        telling = large_enough & (self.weights @ self.accepts <= most * total)
        # When the others leave most texts out, those texts do all say one thing, and its category may stand.
        enough = self.held(telling) >= total / 2
        return sorted({*np.flatnonzero(telling if enough else large_enough).tolist(), *self.forced})

    def _rivals(self, eligible: list[int]) -> Flags:
        """Twins, and pairs where one lies in the other or each accepts the other's core. Not the user's own."""
        weighted = (self.cores[:, eligible] * self.weights[:, None]).T
        most = np.maximum(NESTED_SHARE * weighted.sum(1, keepdims=True), 1e-9)
        in_core, accepted = weighted @ self.cores[:, eligible] >= most, weighted @ self.accepts[:, eligible] >= most
        alike = False if self.twins is None else self.twins[np.ix_(eligible, eligible)]
        nested = in_core & in_core.T if self.may_nest else in_core | in_core.T | (accepted & accepted.T)
        forced = np.isin(eligible, self.forced)
        return (nested | alike) & ~np.outer(forced, forced) & ~np.eye(len(eligible), dtype=bool)
