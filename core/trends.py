"""Which categories grew or shrank since the run that was applied."""

from math import sqrt
from statistics import NormalDist

from .audit import Count, Z
from .sorting import Earlier
from .summary import Summary, Trend

FALSE_ALARMS = 0.05  # The chance that any category at all is marked when nothing has changed.


def mark_trends(summary: Summary, earlier: Earlier) -> None:
    rows, summary.earlier_rows = summary.rows - summary.statuses["empty"], earlier.rows
    bar = NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / max(1, len(summary.categories)))
    for category in summary.categories:
        if before := earlier.counts.get(category.predicate):
            category.earlier_share = before.share
            category.trend = _trend(before, earlier.rows, category, rows, bar) if summary.complete else None
        elif category.id not in earlier.ids:
            category.trend = "new"


def _trend(before: Count, rows_before: int, now: Count, rows: int, bar: float) -> Trend:
    """The labels must move by more than chance. The audited estimates must move the same way, because the judge may
    have read more of one batch than of the other."""
    pooled = (before.count + now.count) / (rows_before + rows)
    noise = sqrt(pooled * (1 - pooled) * (1 / rows_before + 1 / rows))
    moved = now.count / rows - before.count / rows_before
    correction = (1 / rows_before + 1 / rows) / 2  # For counts too small for the normal curve.
    if abs(moved) - correction <= bar * noise:
        return "steady"
    doubt = sqrt(
        sum((((c.high or 0) - (c.low or 0)) / (2 * Z * n)) ** 2 for c, n in ((before, rows_before), (now, rows)))
    )
    estimated = now.estimate / rows - before.estimate / rows_before
    if estimated * moved <= 0 or abs(estimated) < doubt:
        return "steady"
    return "grew" if moved > 0 else "shrank"
