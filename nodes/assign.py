"""Assign (GoalEx 3.2): ask the judge which sampled texts each candidate is true of.

The paper judges every pair. Here each candidate is tried on its likeliest texts first and followed until it runs dry,
so it costs little more than the texts it holds.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from ..core.corpus import Flags, Floats, unit
from ..core.cover import core_cut
from ..core.search import Search
from .long_tail import assign_labels
from .scope import Scope

BLOCK = 8  # Texts tried before the order is worked out again.
PATIENCE = 12  # A candidate has run dry when at most one of its last this many texts was in its core.
FAIR_SHARES = 2  # Until it is selected, a candidate is followed to this many times an average category's size.


def assign(scope: Scope, search: Search) -> None:
    if scope.settings.multi_label:
        return assign_labels(scope, search)
    fresh = list(range(len(search.verdicts), len(search.pool)))
    search.verdicts += [{} for _ in fresh]
    follow(scope, search, fresh, ceil(FAIR_SHARES * len(search.sample) / scope.expected))


def follow(scope: Scope, search: Search, candidates: list[int], limit: int) -> bool:
    """Judge each candidate until it runs dry or holds `limit` texts. Returns whether anything was asked."""
    if not candidates:
        return False
    progress = scope.step("assign", f"trying {len(candidates)} candidates on {len(search.sample)} texts")
    if scope.roles.judge.in_bulk or scope.settings.exhaustive or len(search.sample) <= 2 * PATIENCE:
        return ask(scope, search, [(row, j) for row in range(len(search.sample)) for j in candidates])
    vectors = dict(zip(candidates, scope.name_vectors([search.pool[j].name for j in candidates]), strict=True))
    asked = False
    while going := [j for j in candidates if not _dry(search, j, limit)]:
        progress(len(candidates) - len(going), len(candidates))
        pairs = []
        for j in going:
            order = np.argsort(-likelihood(scope, search, j, vectors[j]), kind="stable").tolist()
            pairs += [(row, j) for row in order if row not in search.verdicts[j]][:BLOCK]
        asked |= ask(scope, search, pairs)
    return asked


def ask(scope: Scope, search: Search, pairs: Sequence[tuple[int, int]]) -> bool:
    """Judge the (position in the sample, candidate) pairs not yet judged. Returns whether there were any."""
    pairs = [(row, j) for row, j in pairs if row not in search.verdicts[j]]
    scores, _ = scope.judge([(search.sample[row], search.pool[j]) for row, j in pairs], lambda *_: None)
    for (row, j), score in zip(pairs, scores.tolist(), strict=True):
        search.verdicts[j][row] = None if np.isnan(score) else score
    return bool(pairs)


def accepted(scope: Scope, search: Search, candidates: list[int]) -> Flags:
    """The sample by `candidates`: the yeses that count."""
    scores, bars = search.scores(candidates), scope.roles.judge.threshold
    if scope.sets_bars(search.plan):
        bars = np.maximum(bars, scope.calibration(scores, search.sample).bars(scope.space.features[search.sample]))
    return scores > bars


def likelihood(scope: Scope, search: Search, candidate: int, name: Floats) -> Floats:
    """How likely each sampled text is to be accepted: near the name, its origins, and the texts accepted so far."""
    features = scope.space.features
    scores = search.scores([candidate])[:, 0]
    threshold, sample = scope.roles.judge.threshold, features[search.sample]
    accepted, rejected = sample[scores > threshold], sample[scores <= threshold]
    origins = features[search.pool[candidate].origins]
    # Origins are a guess worth two verdicts, and the judge's own answers soon outweigh them.
    direction = accepted.sum(0) + 2 * unit(origins.sum(0)) - 0.3 * rejected.sum(0)
    return _standard(scope.space.embeddings[search.sample] @ name) + 1.5 * _standard(sample @ direction)


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 1e-9)


def _dry(search: Search, candidate: int, limit: int) -> bool:
    scores = np.array(list(search.verdicts[candidate].values()), dtype=float)
    hits = (scores > core_cut(scores)).tolist()
    if len(hits) == len(search.sample) or sum(hits) >= limit:
        return True
    return sum(hits[-PATIENCE:]) <= 1 if len(hits) >= PATIENCE else len(hits) >= BLOCK and not any(hits)
