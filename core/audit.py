"""Counts with intervals, from the student's labels and random samples of them that the judge checked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil, floor, sqrt
from statistics import fmean, stdev

from pydantic import BaseModel

Z = 1.96  # 95% intervals
RARE_SHARE = 0.005  # An audit of a few hundred rows says nothing about a category this small.


class Audit(BaseModel):
    """The student's and the judge's answers on rows drawn at random from `unread` more that only the student labelled.

    An answer is an index into `predicates`, or -1 for none of them. `texts` holds each row's digest, in hex.
    """

    predicates: list[str]
    unread: int
    student: list[int] = []
    judge: list[int] = []
    texts: list[str] = []
    agreed: int = 0

    def cede(self, texts: Collection[str]) -> None:
        """Another category has taken these texts and their like, so they are errors no longer."""
        for place, text in enumerate(self.texts):
            if text in texts:
                self.student[place] = self.judge[place] = -1

    def errors(self, predicates: Collection[str]) -> list[int]:
        """For each audited row: 1 if the student missed it for these predicates, -1 if it wrongly took it in."""
        columns = {column for column, predicate in enumerate(self.predicates) if predicate in predicates}
        return [(true in columns) - (guess in columns) for guess, true in zip(self.student, self.judge, strict=True)]


class Count(BaseModel):
    """`count` rows carry the label. Had the judge read every row, it would be about `estimate`, `low` to `high`."""

    count: int
    share: float
    estimate: int
    low: int | None
    high: int | None
    too_rare_to_estimate: bool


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


def estimate(*, judged: int, predicted: int, strata: Sequence[tuple[int, Sequence[int]]]) -> Estimate:
    """A prediction-powered count.

    `judged` rows are known to be in the category, and the student puts `predicted` more there. Each of `strata` is a
    number of unread rows, and the errors on an audit of them.
    """
    strata = [(unread, errors) for unread, errors in strata if unread]
    most = max(predicted, sum(unread for unread, _ in strata))
    if not strata:
        return Estimate(*[judged + predicted] * 3)
    if not all(errors for _, errors in strata):
        return Estimate(judged + predicted, judged, judged + most)
    centre = predicted + sum(unread * fmean(errors) for unread, errors in strata)
    # One made-up error each way: an audit that happens to see none would otherwise claim certainty.
    variances = ((stdev([*errors, 1, -1]) * n) ** 2 * (1 / (len(errors) + 2) + 1 / n) for n, errors in strata)
    reach = Z * sqrt(sum(variances))

    def bounded(count: int) -> int:
        return judged + min(most, max(0, count))

    # The interval is widened to hold the count of labelled rows, which is the figure shown beside it.
    low, high = min(predicted, floor(centre - reach)), max(predicted, ceil(centre + reach))
    return Estimate(bounded(round(centre)), bounded(low), bounded(high))
