"""goalsort beside embedding and k-means, and with unrelated rows mixed in."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from ..api.discover import discover
from ..api.result import Result
from ..models.embedder import Embedder
from ..stores.cache import Cache
from .metrics import score
from .tasks import Task

KMEANS_SEEDS = 3
KMEANS_STARTS: Any = 10
UNRELATED_SHARE = 0.1


def measure(task: Task, result: Result, cache: Path | None) -> dict[str, object]:
    summary, line = result.summary, dict[str, object](task=task.name)
    if task.gold:
        scores = score(task.truth(), [row.category_id for row in result.labels])
        line |= {"macro-F1": scores.macro_f1, "floor": task.floor}
        line |= {
            "k-means": kmeans(task, summary.models["embedder"], cache),
            "accuracy": scores.accuracy,
            "NMI": scores.nmi,
        }
    return line | {
        "K": len(summary.categories),
        "coverage": 100 * summary.fitting,
        "agreement": summary.audit.agreement and 100 * summary.audit.agreement,
        "judge pairs": summary.verdicts,
        "seconds": round(summary.usage.seconds),
    }


def kmeans(task: Task, embedder: str, cache: Path | None) -> float:
    """Macro-F1 of k-means at the true K, on the embedder that the run used."""
    truth = task.truth()
    with closing(Cache(cache or ":memory:")) as store:
        vectors = Embedder(embedder, store)(task.texts())
    fits: Any = (
        KMeans(len(set(truth)), n_init=KMEANS_STARTS, random_state=seed).fit_predict(vectors)
        for seed in range(KMEANS_SEEDS)
    )
    return float(np.mean([score(truth, [str(label) for label in fit]).macro_f1 for fit in fits]))


def with_unrelated(task: Task, others: Sequence[Task], **options: Any) -> dict[str, object]:
    """Add rows from other corpora, in equal parts, and see which rows get a label."""
    texts = task.texts()
    each = round(len(texts) * UNRELATED_SHARE / (1 - UNRELATED_SHARE) / len(others))
    unrelated = [text for other in others for text in other.texts()[:each]]
    statuses = [row.status for row in discover(texts + unrelated, task.goal, k=task.k, **options).labels]
    return {
        "task": task.name,
        "own rows labelled": 100 * statuses[: len(texts)].count("labelled") / len(texts),
        "unrelated rows none": 100 * statuses[len(texts) :].count("none") / len(unrelated),
    }
