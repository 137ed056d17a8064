"""The student for labels that are true or false each on its own: one linear score a label, on chunks' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from .corpus import Flags, Floats, Ints
from .space import Space

NEAREST_CHUNKS = 12  # Those nearest a name show how this corpus words it.
# Before any verdict, a chunk is even odds when it is this many deviations nearer the label than most.
PRIOR_DEVIATIONS = 2.7
PRIOR_SLOPE = 2.0
# How far verdicts may move each part of the score, as variances in log-odds.
OFFSET_VARIANCE, SLOPE_VARIANCE, DIRECTION_VARIANCE = 9.0, 0.05, 20.0
CUT_DEPTH = 6.0  # A label's cut-off lies this far below its best verdicts,
LOWEST_CUT = -2.0  # but between this and even odds.
TEXTS_A_BLOCK = 4096
SAMPLED_CHUNKS = 20_000


@dataclass(frozen=True)
class Tagger:
    """`cuts` are the judge's log-odds above which each label holds."""

    weights: Floats
    offsets: Floats
    cuts: Floats

    @classmethod
    def untaught(cls, space: Space, names: Floats, origins: Sequence[Sequence[int]]) -> Self:
        """From the labels' names, and the texts that each was proposed from."""
        mean = space.passages.mean(0)
        some = space.passages[:: 1 + len(space.passages) // SAMPLED_CHUNKS] - mean
        directions = []
        for name, texts in zip(names, origins, strict=True):
            nearest = np.argsort(-(space.passages @ name), kind="stable")[: min(NEAREST_CHUNKS, 1 + len(some) // 10)]
            usage = np.vstack([space.passages[nearest], space.embeddings[list(texts)]]).mean(0) - mean
            directions.append(sum(part / (np.std(some @ part) + 1e-6) for part in (name, usage)) * PRIOR_SLOPE / 2)
        weights = np.array(directions, dtype=np.float32).reshape(len(names), len(mean))
        return cls(weights, -weights @ mean - PRIOR_SLOPE * PRIOR_DEVIATIONS, np.zeros(len(names)))

    def taught(self, space: Space, lessons: Sequence[tuple[Ints, Flags]], cuts: Floats) -> Self:
        """Moved toward each label's judged texts and their answers: logistic regression with this as its prior."""
        weights, offsets, mean = self.weights.copy(), self.offsets.copy(), space.passages.mean(0)
        for label, (texts, answers) in enumerate(lessons):
            if not len(texts):
                continue
            read = space.passages[[self.best_chunk(space, text, label) for text in texts.tolist()]]
            prior, centred = read @ self.weights[label] + self.offsets[label], read - mean
            kernel = (
                OFFSET_VARIANCE + SLOPE_VARIANCE * np.outer(prior, prior) + DIRECTION_VARIANCE * centred @ centred.T
            )
            pulls = _dual(kernel, prior, answers)
            stretch, turn = SLOPE_VARIANCE * pulls @ prior, DIRECTION_VARIANCE * pulls @ centred
            weights[label] += stretch * self.weights[label] + turn
            offsets[label] += stretch * self.offsets[label] - turn @ mean + OFFSET_VARIANCE * pulls.sum()
        return type(self)(weights, offsets, cuts)

    def __call__(self, space: Space) -> Floats:
        """Texts by labels: the log-odds of each text's best chunk."""
        first, blocks = space.corpus.first_chunk, []
        for start in range(0, len(space.corpus), TEXTS_A_BLOCK):
            edges = first[start : start + TEXTS_A_BLOCK + 1]
            scores = space.passages[edges[0] : edges[-1]] @ self.weights.T + self.offsets
            blocks.append(np.maximum.reduceat(scores, edges[:-1] - edges[0]))
        return np.concatenate(blocks).astype(np.float32)

    def of_chunks(self, space: Space, text: int, labels: Sequence[int]) -> Floats:
        """One text's chunks by `labels`."""
        chunks = slice(*space.corpus.first_chunk[text : text + 2])
        return space.passages[chunks] @ self.weights[list(labels)].T + self.offsets[list(labels)]

    def best_chunk(self, space: Space, text: int, label: int) -> int:
        return int(space.corpus.first_chunk[text] + self.of_chunks(space, text, [label]).argmax())

    def arrays(self) -> dict[str, Floats]:
        return vars(self)


def _dual(kernel: Floats, prior: Floats, answers: Flags) -> Floats:
    """Each example's pull at the posterior's mode, by Newton's method with its steps held short."""
    pulls = np.zeros(len(prior))
    for _ in range(40):
        chances = expit(prior + kernel @ pulls)
        curvature = chances * (1 - chances)
        step = np.linalg.solve(np.eye(len(prior)) + curvature[:, None] * kernel, answers - chances - pulls)
        reach = float(np.abs(kernel @ step).max())
        pulls += step / max(1.0, reach / 2)
        if reach < 1e-3:
            break
    return pulls


def cut_off(scores: Floats, threshold: float) -> float:
    """The judge scores a broad or oddly worded label low even on its best texts, so each has its own bar."""
    best = np.sort(scores[~np.isnan(scores)])[-3:]
    return max(threshold, float(np.clip(best.mean() - CUT_DEPTH, LOWEST_CUT, 0))) if len(best) else 0.0


def by_rank(ballots: Sequence[Floats]) -> Ints:
    """X-MLClass's rank aggregation. Each ballot is one piece of a text's scores for its labels; best comes first."""
    ranks = np.argsort(np.argsort(-np.array(ballots), axis=1, kind="stable"), axis=1)
    return np.argsort(-(1 / (1 + ranks)).sum(0), kind="stable")
