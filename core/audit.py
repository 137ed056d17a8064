"""Counts with intervals, from the student's labels and a random sample of them that the judge checked."""

from dataclasses import dataclass
from math import ceil, floor, sqrt

import numpy as np

from .corpus import Ints

Z = 1.96  # 95% intervals
RARE_SHARE = 0.005  # An audit of a few hundred rows says nothing about a category this small.


@dataclass(frozen=True)
class Estimate:
    """How many rows the judge would put in a category if it read them all."""

    value: int
    low: int
    high: int


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """An interval for a share."""
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    reach = Z * sqrt(successes * (trials - successes) / trials + Z**2 / 4) / (trials + Z**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def estimate(category: int, *, judged: int, predicted: int, unread: int, student: Ints, judge: Ints) -> Estimate:
    """A prediction-powered count.

    `judged` rows are known to be in the category. Of the `unread` rows the student puts `predicted` there. `student`
    and `judge` are the two answers on the audit, drawn from the same rows as the unread ones.
    """
    if not unread:
        return Estimate(judged, judged, judged)
    if not len(judge):
        return Estimate(judged + predicted, judged, judged + unread)
    errors = (judge == category).astype(float) - (student == category)
    # One made-up error each way: an audit that happens to see none would otherwise claim certainty.
    spread = float(np.append(errors, [1.0, -1.0]).std(ddof=1))
    reach = Z * spread * unread * sqrt(1 / (len(errors) + 2) + 1 / unread)
    centre = predicted + unread * float(errors.mean())

    def bounded(count: int) -> int:
        return judged + min(unread, max(0, count))

    # The interval is widened to hold the count of labelled rows, which is the figure shown beside it.
    low, high = min(predicted, floor(centre - reach)), max(predicted, ceil(centre + reach))
    return Estimate(bounded(round(centre)), bounded(low), bounded(high))
