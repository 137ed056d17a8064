"""Scoring clusters against known classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score


@dataclass(frozen=True)
class Scores:
    """Each from 0 to 100."""

    macro_f1: float
    accuracy: float
    nmi: float


def score(truth: Sequence[str], clusters: Sequence[str | None]) -> Scores:
    """Match clusters to classes one to one by overlap. Every row counts: one in no cluster is wrong."""
    _, classes = np.unique(list(truth), return_inverse=True)
    index = {cluster: column for column, cluster in enumerate(sorted({*clusters} - {None}, key=str))}
    columns = [index.get(cluster, len(index)) for cluster in clusters]
    overlap = np.zeros((classes.max() + 1, len(index) + 1))
    np.add.at(overlap, (classes, np.array(columns)), 1)
    matched = linear_sum_assignment(overlap[:, :-1], maximize=True)
    f1 = 2 * overlap[matched] / (overlap.sum(1)[matched[0]] + overlap.sum(0)[matched[1]])
    return Scores(
        macro_f1=float(100 * f1.sum() / len(overlap)),
        accuracy=float(100 * overlap[matched].sum() / len(truth)),
        nmi=100 * float(normalized_mutual_info_score(classes, columns)),
    )
