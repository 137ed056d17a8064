"""A weighted set cover with conflicts, as an integer program."""

from dataclasses import dataclass

import numpy as np
import pulp

from .corpus import Flags, Floats

NODE_LIMIT = 100  # A limit in nodes gives the same answer on every run; one in seconds would not.
LARGEST_WHOLE = 150_000  # Sets times columns. A larger program is solved among the likeliest columns.
SHORTLIST_ROOM = 24  # Columns beside those that swapping arrived at.


@dataclass(frozen=True)
class Program:
    """Choose columns at their `costs`. Each row of `sets` loses its stake if it holds no chosen column.

    No two `rivals` may be chosen, and `shortfall` is lost for each column short of the number asked for.
    """

    sets: Flags
    stakes: Floats
    costs: Floats
    rivals: Flags
    forced: Flags
    shortfall: float

    def solve(self, k: int | None) -> list[int]:
        columns = self._shortlist(k) if self.sets.size > LARGEST_WHOLE else list(range(len(self.costs)))
        if not columns:
            return []
        problem = pulp.LpProblem("cover", pulp.LpMinimize)
        chosen = [problem.add_variable(f"s{j:05}", int(self.forced[j]), 1, cat="Integer") for j in columns]
        loss = [float(self.costs[j]) * one for j, one in zip(columns, chosen, strict=True)]
        for index, (members, stake) in enumerate(self._distinct(columns)):
            if len(members) == 1:
                loss.append(-stake * chosen[members[0]])
            elif members:
                missed = problem.add_variable(f"u{index:06}", 0, 1)
                problem += missed + pulp.lpSum(chosen[j] for j in members) >= 1
                loss.append(stake * missed)
        for first, second in np.argwhere(np.triu(self.rivals[np.ix_(columns, columns)])):
            problem += chosen[first] + chosen[second] <= 1
        short = problem.add_variable("short", 0)
        problem += pulp.lpSum(chosen) + short == (len(columns) if k is None else k)
        problem += pulp.lpSum(loss) + (0 if k is None else self.shortfall) * short
        problem.solve(pulp.HiGHS(msg=False, threads=1, mip_max_nodes=NODE_LIMIT))
        return [j for j, one in zip(columns, chosen, strict=True) if (one.value() or 0) > 0.5]

    def _distinct(self, columns: list[int]) -> list[tuple[list[int], float]]:
        """Each distinct set, as places in `columns`, with its total stake."""
        sets = self.sets[:, columns]
        packed = np.ascontiguousarray(np.packbits(sets, axis=1))
        _, first, which = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        stakes = np.bincount(which, self.stakes).tolist()
        return [(np.flatnonzero(sets[row]).tolist(), stake) for row, stake in zip(first, stakes, strict=True)]

    def _shortlist(self, k: int | None) -> list[int]:
        """Add and swap columns while that helps. The shortlist is that choice and the columns nearest to joining it."""
        sets, stakes = self.sets.astype(np.float32), self.stakes.astype(np.float32)
        chosen = np.flatnonzero(self.forced).tolist()
        while True:
            held, conflicts = sets[:, chosen].sum(1), self.rivals[chosen]
            gains = (stakes * (held == 0)) @ sets - self.costs
            gains[chosen] = -np.inf
            additions = np.where(conflicts.any(0), -np.inf, gains)
            if additions.max() > (0 if k is None else -np.inf) and len(chosen) != k:
                chosen.append(int(additions.argmax()))
                continue
            alone = sets[held == 1]
            at_stake = alone[:, chosen].T * stakes[held == 1]
            swaps = gains + at_stake @ alone + (self.costs[chosen] - at_stake.sum(1))[:, None]
            swaps[self.forced[chosen]] = -np.inf
            allowed = np.where(conflicts.sum(0) > conflicts, -np.inf, swaps)
            if allowed.max(initial=0) <= 1e-4 * self.shortfall:
                break
            place, column = np.unravel_index(allowed.argmax(), allowed.shape)
            chosen[place] = int(column)
        # When rivals block the way to k, the program needs the columns that could replace them.
        room = SHORTLIST_ROOM + 3 * ((k or len(chosen)) - len(chosen))
        return sorted({*chosen, *np.argsort(-swaps.max(0, initial=-np.inf), kind="stable")[:room].tolist()})
