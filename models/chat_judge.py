"""A chat model as judge. One call carries many texts and all their predicates."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ..core.corpus import Floats, digest
from ..core.taxonomy import Candidate
from ..core.usage import Usage
from ..prompts import verdicts
from ..stores.cache import Cache
from .caller import Caller
from .judge import Pair
from .tasks import Block, batches

LOG_ODDS = 3.0  # A chat model says only yes or no. Either is taken as 95% sure.


class ChatJudge:
    in_bulk = True
    effort = 1.0
    threshold = 0.0

    def __init__(self, caller: Caller, store: Cache, usage: Usage) -> None:
        self._caller, self._store, self._usage = caller, store, usage

    def __call__(self, pairs: Sequence[Pair], progress: Callable[[int, int], None], /) -> Floats:
        keys = [self._key(*pair) for pair in pairs]
        known = self._store.get(keys)
        wanted: dict[str, dict[str, Candidate]] = defaultdict(dict)
        for (text, candidate), key in zip(pairs, keys, strict=True):
            if key not in known:
                wanted[text][candidate.predicate] = candidate
        together: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for text, candidates in wanted.items():
            together[tuple(sorted(candidates))].append(text)
        blocks = [
            Block(verdicts.request, batch, [wanted[batch[0]][predicate] for predicate in predicates])
            for predicates, texts in together.items()
            for batch in batches(texts)
        ]
        fresh = {
            self._key(text, candidate): None if true is None else LOG_ODDS if column in true[row] else -LOG_ODDS
            for block, true in self._caller.run(blocks, progress)
            for row, text in enumerate(block.texts)
            for column, candidate in enumerate(block.candidates)
        }
        # Stored together and last, so that a resumed run packs the same calls and finds their replies cached.
        self._store.put(fresh.items())
        self._usage.judge_pairs += len(fresh)
        known |= fresh
        return np.array([known[key] for key in keys], dtype=float)

    def _key(self, text: str, candidate: Candidate) -> bytes:
        asked = (candidate.predicate, candidate.clarification, candidate.example)
        return digest("verdict", self._caller.identity, verdicts.INSTRUCTION, text, *asked)
