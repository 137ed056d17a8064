"""Tree tasks: each level against its classes, and the tree's coherence, beside recursive k-means of the same shape."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from ..api.discover import discover
from ..api.result import Result
from ..core import names
from ..core.corpus import Floats
from ..models.embedder import Embedder
from ..stores.cache import Cache
from .metrics import score
from .tasks import Task

RESTATES = 0.85
KMEANS_SEEDS = 3
KMEANS_STARTS: Any = 5


def measure_tree(task: Task, **options: Any) -> list[dict[str, object]]:
    """Every row is assigned, as k-means assigns them. A row that stops at a parent stays there on the next level."""
    result = discover(task.texts(), task.goal, depth=task.depth, assign_all=True, **options)
    paths = [row.category_ids[::-1] for row in result.labels]
    with closing(Cache(options.get("cache") or ":memory:")) as store:
        embed = Embedder(result.summary.models["embedder"], store)
        vectors, faults = embed(task.texts()), _faults(result, embed([one.name for one in result.summary.categories]))
    shape = [len(category.children) for category in result.taxonomy.categories]
    peers = [_kmeans(vectors, shape, seed) for seed in range(KMEANS_SEEDS)]
    lines = []
    for level in range(2):
        truth = task.truth(level)
        ours, *theirs = (["/".join(path[: level + 1]) or None for path in some] for some in (paths, *peers))
        lines.append(
            {
                "task": task.name,
                "level": level + 1,
                "clusters": len(set(ours)),
                "classes": len(set(truth)),
                "macro-F1": score(truth, ours).macro_f1,
                "k-means": float(np.mean([score(truth, some).macro_f1 for some in theirs])),
                "purity": _purity(truth, ours),
                "k-means purity": float(np.mean([_purity(truth, some) for some in theirs])),
            }
        )
    lines[-1] |= {
        "faults": faults,
        "judge pairs": result.summary.verdicts,
        "seconds": round(result.summary.usage.seconds),
    }
    return lines


def _kmeans(vectors: Floats, shape: list[int], seed: int) -> list[list[str]]:
    """Its largest cluster gets as many children as our largest category, and so on."""

    def fit(some: Floats, count: int) -> Any:
        return KMeans(min(max(count, 1), len(some)), n_init=KMEANS_STARTS, random_state=seed).fit_predict(some)

    top, below = fit(vectors, len(shape)), np.zeros(len(vectors), dtype=int)
    for (cluster, _), children in zip(Counter(top.tolist()).most_common(), shape, strict=False):
        below[top == cluster] = fit(vectors[top == cluster], children)
    return [[str(first), str(second)] for first, second in zip(top, below, strict=True)]


def _purity(truth: Sequence[str], clusters: Sequence[str | None]) -> float:
    largest: dict[str | None, int] = {}
    for (cluster, _), count in Counter(zip(clusters, truth, strict=True)).items():
        largest[cluster] = max(count, largest.get(cluster, 0))
    return 100 * sum(largest.values()) / len(truth)


def _faults(result: Result, vectors: Floats) -> int:
    """Rows outside their parent, only children, and pairs of categories whose names restate each other."""
    everyone, parents = result.summary.categories, result.taxonomy.parents()
    strays = sum(parents[one] not in (None, *row.category_ids) for row in result.labels for one in row.category_ids)
    chains = sum(len(category.children) == 1 for category in result.taxonomy.by_id().values())
    repeats = sum(
        names.key(everyone[i].name) == names.key(everyone[j].name) or float(vectors[i] @ vectors[j]) >= RESTATES
        for i, j in combinations(range(len(everyone)), 2)
    )
    return strays + chains + repeats
