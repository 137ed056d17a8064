"""The student for labels that are true or false each on its own: one linear score a label, on chunks' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from .corpus import Flags, Floats, Ints
from .space import Space
from .taxonomy import Candidate

UNLIKE = 0.8  # A name from the tail is no nearer than this to any label.
NEAREST_CHUNKS = 12  # Those nearest a name show how this corpus words it.
# Before any verdict, a chunk is even odds when it is this many deviations nearer the label than most.
PRIOR_DEVIATIONS = 2.7
PRIOR_SLOPE = 2.0
PRIOR_LITERAL, MENTION_COSINE = 3.0, 0.2  # What holding the name itself is worth, in log-odds and in closeness.
# How far verdicts may move each part of the score, as variances in log-odds.
OFFSET_VARIANCE, SLOPE_VARIANCE, LITERAL_VARIANCE, DIRECTION_VARIANCE = 9.0, 0.05, 4.0, 20.0
CUT_DEPTH = 5.0  # A label's cut-off lies this far below its best verdicts, in log-odds,
CUT_RANGES = {True: (-1.0, 1.0), False: (-3.0, -1.0)}  # within these. Among many labels, weak ones would pile up.
SAMPLED_CHUNKS = 20_000


@dataclass(frozen=True)
class Tagger:
    """`literal` is what a chunk gains by holding a label's name, and `cuts` are the judge's cut-offs, in log-odds."""

    names: NDArray[np.str_]
    weights: Floats
    offsets: Floats
    literal: Floats
    cuts: Floats

    @classmethod
    def blank(cls, count: int, dimensions: int) -> Self:
        """One that gives no text any label."""
        weights = np.zeros((count, dimensions), np.float32)
        return cls(np.full(count, "", "U500"), weights, np.full(count, -30.0), np.zeros(count), np.zeros(count))

    @classmethod
    def untaught(cls, space: Space, labels: Sequence[Candidate], vectors: Floats) -> Self:
        """From the labels' names and their `vectors`, and the texts that each was proposed from."""
        mean, count = space.passages.mean(0), len(labels)
        some = space.passages[:: 1 + len(space.passages) // SAMPLED_CHUNKS] - mean
        directions = []
        for label, name in zip(labels, vectors, strict=True):
            closeness = space.passages @ name
            closeness[space.mentions(label.name)] += MENTION_COSINE
            nearest = np.argsort(-closeness, kind="stable")[: min(NEAREST_CHUNKS, 1 + len(some) // 10)]
            usage = np.vstack([space.passages[nearest], space.embeddings[label.origins]]).mean(0) - mean
            directions.append(sum(part / (np.std(some @ part) + 1e-6) for part in (name, usage)) * PRIOR_SLOPE / 2)
        weights = np.array(directions, dtype=np.float32).reshape(count, len(mean))
        offsets, names = -weights @ mean - PRIOR_SLOPE * PRIOR_DEVIATIONS, np.array([label.name for label in labels])
        return cls(names, weights, offsets, np.full(count, PRIOR_LITERAL), np.zeros(count))

    def taught(self, space: Space, lessons: Sequence[tuple[Ints, Flags]], cuts: Floats) -> Self:
        """Moved toward each label's judged texts and their answers: logistic regression with this as its prior."""
        weights, offsets, literal, mean = (
            self.weights.copy(),
            self.offsets.copy(),
            self.literal.copy(),
            space.passages.mean(0),
        )
        for label, (texts, answers) in enumerate(lessons):
            if not len(texts):
                continue
            scores = self.of_chunks(space, label)
            edges = [slice(*space.corpus.first_chunk[text : text + 2]) for text in texts.tolist()]
            read = np.array([edge.start + scores[edge].argmax() for edge in edges])
            prior, centred = scores[read], space.passages[read] - mean
            named = np.isin(read, space.mentions(self.names[label])).astype(float)
            kernel = (
                OFFSET_VARIANCE + SLOPE_VARIANCE * np.outer(prior, prior) + LITERAL_VARIANCE * np.outer(named, named)
            )
            pulls = _dual(kernel + DIRECTION_VARIANCE * centred @ centred.T, prior, answers)
            stretch, turn = SLOPE_VARIANCE * pulls @ prior, DIRECTION_VARIANCE * pulls @ centred
            weights[label] += stretch * self.weights[label] + turn
            literal[label] += stretch * self.literal[label] + LITERAL_VARIANCE * pulls @ named
            offsets[label] += stretch * self.offsets[label] - turn @ mean + OFFSET_VARIANCE * pulls.sum()
        return type(self)(self.names, weights, offsets, literal, cuts)

    def of_chunks(self, space: Space, label: int) -> Floats:
        """Every chunk's log-odds for one label."""
        scores = (space.passages @ self.weights[label] + self.offsets[label]).astype(np.float32)
        scores[space.mentions(self.names[label])] += self.literal[label]
        return scores

    def __call__(self, space: Space) -> Floats:
        """Texts by labels: the log-odds of each text's best chunk."""
        starts = space.corpus.first_chunk[:-1]
        return np.stack(
            [np.maximum.reduceat(self.of_chunks(space, label), starts) for label in range(len(self.names))], 1
        )

    def arrays(self) -> dict[str, Any]:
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


def cut_off(scores: Floats, threshold: float, *, several: bool) -> float:
    """The judge scores a broad or oddly worded label low even on its best texts, so each has its own bar."""
    best = np.sort(scores[~np.isnan(scores)])[-3:]
    return max(threshold, float(np.clip(best.mean() - CUT_DEPTH, *CUT_RANGES[several]))) if len(best) else 0.0


def by_rank(ballots: Sequence[Floats]) -> Ints:
    """X-MLClass's rank aggregation. Each ballot is one piece of a text's scores for its labels; best comes first."""
    ranks = np.argsort(np.argsort(-np.array(ballots), axis=1, kind="stable"), axis=1)
    return np.argsort(-(1 / (1 + ranks)).sum(0), kind="stable")
