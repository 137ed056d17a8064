"""Multi-label tasks: how much of the true label space is found, and how well texts are tagged with it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..api.discover import discover
from ..api.result import Result
from ..core.corpus import Flags, Floats
from ..models.embedder import ENGLISH, Embedder
from ..stores.cache import Cache
from .tasks import Task

LEFT_OUT = 200  # The last rows are kept from discovery, for precision at k.
SAME_NAME = 0.6
FEWEST_RIGHT = 0.3
WHOLE_TEXTS = 400  # The largest chunk, in tokens. With a predicate it nearly fills the judge's window.


@dataclass(frozen=True)
class Tags:
    """`ranked` holds each row's labels, best first, as indexes into `names`."""

    names: list[str]
    ranked: list[list[int]]

    @classmethod
    def of(cls, result: Result, names: Sequence[str]) -> Self:
        places = {one.id: names.index(one.name) for one in result.summary.categories if one.name in names}
        return cls(list(names), [[places[i] for i in row.category_ids if i in places] for row in result.labels])

    def matrix(self) -> Flags:
        holds = np.zeros((len(self.ranked), len(self.names)), dtype=bool)
        for row, labels in enumerate(self.ranked):
            holds[row, labels] = True
        return holds


def matched(gains: Any) -> float:
    """The best one-to-one matching's mean gain over the true labels, from 0 to 100."""
    return float(100 * gains[linear_sum_assignment(gains, maximize=True)].sum() / gains.shape[1])


def score_tags(
    found: Tags, later: Tags, truth: list[list[str]], embed: Callable[[list[str]], Floats]
) -> dict[str, object]:
    """`later` labels the last rows of `truth`, and `found` those before.

    For precision at k, each label stands for the true label that it has the best F1 with on the earlier rows.
    """
    gold = sorted({label for labels in truth for label in labels})
    true = Tags(gold, [[gold.index(label) for label in labels] for labels in truth]).matrix()
    holds, earlier = found.matrix(), true[: len(found.ranked)]
    both = holds.T.astype(float) @ earlier
    f1 = 2 * both / np.maximum(holds.sum(0)[:, None] + earlier.sum(0), 1)
    named = embed(found.names) @ embed(gold).T >= SAME_NAME
    stands_for = f1.argmax(1)

    def precision(k: int) -> float:
        tops = [list(dict.fromkeys(stands_for[labels].tolist()))[:k] for labels in later.ranked]
        rows = zip(tops, true[len(found.ranked) :], strict=True)
        return float(100 * np.mean([row[top].sum() / min(k, row.sum()) for top, row in rows]))

    return {
        "labels": len(found.names),
        "true labels": len(gold),
        "coverage": matched(named & (both >= FEWEST_RIGHT * np.maximum(holds.sum(0), 1)[:, None])),
        "by name": matched(named),
        "macro-F1": matched(f1),
        "P@1": precision(1),
        "P@3": precision(3),
    }


def measure_tags(task: Task, *, chunking: bool, bertopic: bool, **options: Any) -> list[dict[str, object]]:
    texts, lines = task.texts(), []
    with closing(Cache(options.get("cache") or ":memory:")) as store:
        embed = Embedder(ENGLISH, store)
        if bertopic:
            scores = score_tags(*_bertopic(texts, embed), task.truth(), embed)
            return [{"task": task.name, "method": "BERTopic", **scores}]
        size = None if chunking else WHOLE_TEXTS
        result = discover(texts[:-LEFT_OUT], task.goal, multi_label=True, chunk_tokens=size, **options)
        later, summary = result.apply(texts[-LEFT_OUT:]), result.summary
        names = [one.name for one in summary.categories]
        stages = {"first round": [name for name in names if name in summary.rounds[0].added], "with the tail": names}
        for stage, some in stages.items():
            scores = score_tags(Tags.of(result, some), Tags.of(later, some), task.truth(), embed)
            lines.append({"task": task.name, "method": stage + ("" if chunking else ", unchunked"), **scores})
    agreement = summary.audit.agreement and 100 * summary.audit.agreement
    lines[-1] |= {"floor": task.floor, "agreement": agreement, "judge pairs": summary.verdicts}
    lines[-1]["seconds"] = round(summary.usage.seconds)
    return lines


def _bertopic(texts: list[str], embed: Embedder) -> tuple[Tags, Tags]:
    """Its defaults, seeded. A topic is named by its first word, as in X-MLClass, and a text has one topic or none."""
    from bertopic import BERTopic  # pyright: ignore[reportMissingImports]
    from sklearn.feature_extraction.text import CountVectorizer
    from umap import UMAP  # pyright: ignore[reportMissingImports]

    vectors = embed(texts)
    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    model: Any = BERTopic(umap_model=reducer, vectorizer_model=CountVectorizer(stop_words="english"))
    first = model.fit_transform(texts[:-LEFT_OUT], vectors[:-LEFT_OUT])[0]
    later = model.transform(texts[-LEFT_OUT:], vectors[-LEFT_OUT:])[0]
    names = [model.get_topic(topic)[0][0] for topic in range(max(first) + 1)]
    found, rest = (Tags(names, [[int(topic)] * int(topic >= 0) for topic in topics]) for topics in (first, later))
    return found, rest
