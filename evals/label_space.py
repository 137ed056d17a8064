"""The first label space beside X-MLClass's UMAP and Gaussian mixture, on the same keyphrases and at the same size."""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture

from ..api.workspace import reading
from ..models.embedder import ENGLISH, Embedder
from ..stores.cache import Cache
from ..stores.folder import RunFolder
from .tags import SAME_NAME, matched
from .tasks import Task

FIRST_PROPOSAL = 2  # The step after plan and propose.
SEEDS = 3


def compare(task: Task, run: Path) -> dict[str, object]:
    """Coverage by name. A component is named by its commonest phrase, and of those the most central."""
    from umap import UMAP  # pyright: ignore[reportMissingImports]

    with reading(RunFolder(run)) as database:
        ((root,),) = database.query("SELECT scope FROM searches ORDER BY rowid LIMIT 1")
        search = database.search(root, FIRST_PROPOSAL)
    counts = np.array([len(one.chunks) for one in search.keyphrases])
    with closing(Cache(":memory:")) as store:
        embed = Embedder(ENGLISH, store)
        gold = embed(sorted({label for labels in task.truth() for label in labels}))
        phrases, ours = embed([one.phrase for one in search.keyphrases]), embed([one.name for one in search.pool])
    theirs = []
    for seed in range(SEEDS):
        reduced: Any = UMAP(n_components=5, n_neighbors=5, metric="cosine", random_state=seed).fit_transform(phrases)
        components = GaussianMixture(len(ours), random_state=seed).fit_predict(reduced)
        groups = (np.flatnonzero(components == component) for component in np.unique(components))
        names = [some[np.argmax(counts[some] + phrases[some] @ phrases[some].mean(0) / 2)] for some in groups]
        theirs.append(matched(phrases[names] @ gold.T >= SAME_NAME))
    return {
        "task": task.name,
        "keyphrases": len(phrases),
        "labels": len(ours),
        "goalsort": matched(ours @ gold.T >= SAME_NAME),
        "UMAP and GMM": float(np.mean(theirs)),
    }
