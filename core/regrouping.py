"""Moving categories to where the texts are: join two that crowd one group, and divide one that spans two.

A grouping is worth each text's cosine to its group's centre, and a little more for each text that its name is true of.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from .corpus import Flags, Floats, Ints, unit
from .cover import breadth

NAMED = 0.4  # What it is worth, in cosine, that the judge accepts a text's category.
EVEN = 0.15  # With K given, what each text costs, by the log of its group's size over an average one's.
FEWEST_IN_A_HALF = 5
STEPS = 8
ECHO = 0.6  # The cosine above which two names begin to read as one.
ECHO_COST = 1.0


@dataclass
class Grouping:
    """`vectors` are texts' places in the layout, scaled by their weights, and `groups` holds each one's group.

    `held` is the texts by the groups: 1 where the judge accepts the group's name. Each of the texts that it has read
    stands for `reach` of them all, and the others for none.
    """

    vectors: Floats
    groups: Ints
    held: Floats
    reach: Floats
    average: float = np.inf  # The texts in an average group, if the number of groups was given.
    changed: set[int] = field(default_factory=set)  # The groups that are new, or that took another in.

    @property
    def count(self) -> int:
        return self.held.shape[1]

    def improve(self, count: int, margin: float) -> bool:
        """Make `count` groups, by moves that gain `margin` times their cost. Returns whether there were any."""
        for move in range(count):
            self._settle()
            splits = [self._split(group) for group in range(self.count)]
            gains = np.array([gain for gain, _ in splits])
            cost, kept, lost = self._cheapest_join() if self.count >= count else (0.0, None, None)
            gains[[group for group in (kept, lost) if group is not None]] = 0
            if gains.max() <= max(margin * cost, 1e-3):
                return move > 0
            if kept is None or lost is None:
                lost, self.held = self.count, np.pad(self.held, ((0, 0), (0, 1)))
            else:
                self.groups[self.groups == lost] = kept
                self.changed.add(kept)
            self.groups[splits[gains.argmax()][1]] = lost
            self.changed.add(lost)
            self.held[:, lost] = self.groups == lost  # Its name is yet to be found.
        return True

    def _breadth(self, sizes: Floats) -> Floats:
        return EVEN * breadth(sizes, self.average)

    def _settle(self) -> None:
        self.groups = _lloyd(self.vectors, self.groups, self.count)

    def _split(self, group: int) -> tuple[float, Ints]:
        """The gain from halving a group, and the half that its name fits less."""
        texts = np.flatnonzero(self.groups == group)
        if len(texts) < 2 * FEWEST_IN_A_HALF:
            return 0.0, texts
        vectors = self.vectors[texts]
        spread = unit(vectors) - unit(vectors).mean(0)
        axis = spread[np.linalg.norm(spread, axis=1).argmax()]
        for _ in range(2 * STEPS):
            axis = unit(spread @ axis @ spread)
        sides = _lloyd(vectors, (spread @ axis > 0).astype(int), 2)
        if np.bincount(sides, minlength=2).min() < FEWEST_IN_A_HALF:
            return 0.0, texts
        gain = np.linalg.norm(_sums(vectors, sides, 2), axis=1).sum() - np.linalg.norm(vectors.sum(0))
        reach, held = self.reach[texts], self.held[texts, group]
        sizes, named = np.bincount(sides, reach, 2), np.bincount(sides, reach * held, 2)
        shares = (named + self.reach.max()) / (sizes + 2 * self.reach.max())
        worse = int(shares.argmin())
        halves = np.bincount(sides, np.linalg.norm(vectors, axis=1), 2)
        gain += self._breadth(halves.sum(keepdims=True)).sum() - self._breadth(halves).sum()
        return float(gain + NAMED * np.ptp(shares) * sizes[worse]), texts[sides == worse]

    def _cheapest_join(self) -> tuple[float, int, int]:
        """Its cost, the group whose name is kept, and the other."""
        count = self.count
        sums = _sums(self.vectors, self.groups, count)
        lengths = np.linalg.norm(sums, axis=1)
        joined = np.sqrt(np.maximum(lengths[:, None] ** 2 + lengths**2 + 2 * sums @ sums.T, 0))
        named = _sums(self.held * self.reach[:, None], self.groups, count).T
        costs = lengths[:, None] + lengths - joined + NAMED * np.maximum(named.diagonal() - named, 0)
        sizes = np.bincount(self.groups, np.linalg.norm(self.vectors, axis=1), count)
        costs += self._breadth(sizes[:, None] + sizes) - self._breadth(sizes)[:, None] - self._breadth(sizes)
        np.fill_diagonal(costs, np.inf)
        kept, lost = np.unravel_index(costs.argmin(), costs.shape)
        return float(costs[kept, lost]), int(kept), int(lost)


def distinct_names(worth: Floats, alike: Floats, rivals: Flags) -> dict[int, int]:
    """A name for each group that can have one. `worth` is groups by names, and -inf where a name will not do.

    A name that is `alike` another group's gives way to one that fits nearly as well. Of two `rivals`, the one
    that fits its group less must give way.
    """
    rows, columns = linear_sum_assignment(np.maximum(worth, -len(worth)), maximize=True)
    chosen = {int(row): int(column) for row, column in zip(rows, columns, strict=True) if worth[row, column] > -np.inf}
    for group in sorted(chosen, key=lambda group: worth[group, chosen[group]]):
        taken = [name for other, name in chosen.items() if other != group]
        left = worth[group] - ECHO_COST * (alike[:, taken].max(1, initial=ECHO) - ECHO)
        left[taken] = left[rivals[:, taken].any(1)] = -np.inf
        chosen[group] = int(left.argmax())
        if left.max() == -np.inf:
            del chosen[group]
    return chosen


def _sums(vectors: Floats, groups: Ints, count: int) -> Floats:
    return np.eye(count, dtype=vectors.dtype)[groups].T @ vectors


def _lloyd(vectors: Floats, groups: Ints, count: int) -> Ints:
    for _ in range(STEPS):
        before, groups = groups, (vectors @ unit(_sums(vectors, groups, count)).T).argmax(1)
        if np.array_equal(before, groups):
            break
    return groups
