"""The distinct texts of an input, their chunks, and samples of them."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from semantic_text_splitter import TextSplitter

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

CHUNK_BYTES = 400  # About 90 tokens in any script: a short news item stays whole, and no model's limit is near.
CHUNKS_A_PAGE = 8  # Under 1,000 tokens, which leaves room for the predicates in a context of 2,048.


def digest(*parts: str) -> bytes:
    """A hash of strings that is the same in every process."""
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        encoded = part.encode(errors="surrogatepass")
        hashed.update(len(encoded).to_bytes(8) + encoded)
    return hashed.digest()


def distinct(texts: Iterable[str]) -> list[tuple[str, int]]:
    """Each non-blank text and its count, in content-hash order, so that the order of rows changes nothing."""
    counts = Counter(stripped for text in texts if (stripped := text.strip()))
    return sorted(counts.items(), key=lambda item: digest(item[0]))


def split(text: str) -> list[tuple[int, int]]:
    """The start and end of each chunk, broken at sentences where it can be."""
    size = len(text.encode())
    if size <= CHUNK_BYTES:
        return [(0, len(text))]
    # Hard-wrapped lines are not paragraphs. The swap keeps every offset.
    flat = text.replace("\n", " ").replace("\r", " ")
    splitter = TextSplitter(CHUNK_BYTES * len(text) // size)
    return [(start, start + len(chunk)) for start, chunk in splitter.chunk_indices(flat)]


@dataclass(frozen=True)
class Corpus:
    """Distinct texts, each weighted by the rows that hold it. A short text is one chunk."""

    texts: list[str]
    weights: Ints
    spans: list[list[tuple[int, int]]]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        counted = distinct(texts)
        weights = np.array([count for _, count in counted], dtype=np.int64)
        return cls([text for text, _ in counted], weights, [split(text) for text, _ in counted])

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def first_chunk(self) -> Ints:
        """Where each text's chunks begin in `chunks()`, and one past the last."""
        return np.cumsum([0, *map(len, self.spans)])

    def chunks(self) -> list[str]:
        return [text[start:end] for text, spans in zip(self.texts, self.spans, strict=True) for start, end in spans]

    def pages(self, text: int) -> list[tuple[int, int]]:
        """Runs of chunks, for a judge that reads more at a time."""
        spans = self.spans[text]
        return [(spans[i][0], spans[i : i + CHUNKS_A_PAGE][-1][1]) for i in range(0, len(spans), CHUNKS_A_PAGE)]

    def sample(self, size: int, seed: int) -> tuple[Ints, Floats]:
        """Distinct texts drawn in proportion to their rows, with weights that average 1 (priority sampling)."""
        priority = self.weights / (1 - np.random.default_rng(seed).random(len(self)))
        order = np.argsort(-priority, kind="stable")
        floor = priority[order[size]] if size < len(self) else 0
        weights = np.maximum(self.weights[order[:size]], floor)
        return order[:size], weights / weights.mean()
