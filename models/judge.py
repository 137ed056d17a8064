"""The judge: how likely is it that a predicate is true of a text?"""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ..core.corpus import Floats, digest
from ..core.taxonomy import Candidate
from ..core.usage import Usage
from ..stores.cache import Cache

Pair = tuple[str, Candidate]

GPU_EFFORT = 4.0  # Twice the sample, and eight times the unsure texts and the audit.


def local_effort() -> float:
    from .hardware import detect

    return GPU_EFFORT if detect().device.startswith("cuda") else 1.0


class Judge(Protocol):
    """`in_bulk` judges read whole texts and answer for every predicate at about the price of one."""

    in_bulk: bool
    threshold: float

    @property
    def effort(self) -> float:
        """How much larger than on a laptop the samples and budgets may be."""
        ...

    def __call__(self, pairs: Sequence[Pair], progress: Callable[[int, int], None], /) -> Floats:
        """The log-odds of each pair, or NaN where the model failed."""
        ...


class LocalJudge:
    """An NLI or flan-t5 model, loaded when a verdict is first missing from the cache."""

    in_bulk = False
    # NLI models rank well but deny broad names too readily: true pairs trail down to about here, false ones lie below.
    threshold = -3.0

    def __init__(self, name: str, store: Cache, usage: Usage) -> None:
        self._name, self._store, self._usage = name, store, usage

    @property
    def effort(self) -> float:
        return local_effort()

    def __call__(self, pairs: Sequence[Pair], progress: Callable[[int, int], None], /) -> Floats:
        from . import entailment
        from .revision import fingerprint

        identity = fingerprint(self._name)
        plain = [(" ".join(text.split()), candidate.predicate) for text, candidate in pairs]
        keys = {pair: digest("verdict", identity, *pair) for pair in plain}
        known = self._store.get(list(keys.values()))
        missing = [pair for pair, key in keys.items() if key not in known]
        for batch, scores in entailment.load(self._name).score(missing) if missing else ():
            fresh = {keys[missing[index]]: score for index, score in zip(batch, scores, strict=True)}
            self._store.put(fresh.items())
            known |= fresh
            self._usage.judge_pairs += len(batch)
            progress(len(known), len(keys))
        return np.array([known[keys[pair]] for pair in plain], dtype=float)
