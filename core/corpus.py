"""The distinct texts of an input, their chunks, and samples of them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from semantic_text_splitter import TextSplitter

from .settings import CHUNK_BYTES

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

PAGE_BYTES = 3200  # Under 1,000 tokens, which leaves room for the predicates in a context of 2,048.


def digest(*parts: str) -> bytes:
    """A hash of strings that is the same in every process."""
    return digest_of(parts)


def digest_of(parts: Iterable[str]) -> bytes:
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        encoded = part.encode(errors="surrogatepass")
        hashed.update(len(encoded).to_bytes(8) + encoded)
    return hashed.digest()


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def distinct(texts: Iterable[str]) -> list[tuple[str, int]]:
    """Each non-blank text and its count, in content-hash order, so that the order of rows changes nothing."""
    counts = Counter(stripped for text in texts if (stripped := text.strip()))
    return sorted(counts.items(), key=lambda item: digest(item[0]))


def without_handles(text: str) -> str:
    """An embedder groups posts by whom they address, and a student then ties its categories to the addressee."""
    return re.sub(r"(?<!\w)@\w+", "", text).strip() or text


def split(text: str, limit: int = CHUNK_BYTES) -> list[tuple[int, int]]:
    """The start and end of each chunk, broken at sentences where it can be."""
    size = len(text.encode())
    if size <= limit:
        return [(0, len(text))]
    # Hard-wrapped lines are not paragraphs. The swap keeps every offset.
    flat = text.replace("\n", " ").replace("\r", " ")
    splitter = TextSplitter(limit * len(text) // size)
    return [(start, start + len(chunk)) for start, chunk in splitter.chunk_indices(flat)]


@dataclass(frozen=True)
class Corpus:
    """Distinct texts, each weighted by the rows that hold it. A short text is one chunk."""

    texts: list[str]
    weights: Ints
    spans: list[list[tuple[int, int]]]
    chunk_bytes: int

    @classmethod
    def of(cls, texts: Iterable[str], chunk_bytes: int = CHUNK_BYTES) -> Self:
        counted = distinct(texts)
        weights = np.array([count for _, count in counted], dtype=np.int64)
        return cls(
            [text for text, _ in counted], weights, [split(text, chunk_bytes) for text, _ in counted], chunk_bytes
        )

    def within(self, texts: Ints) -> Self:
        chosen = texts.tolist()
        return type(self)(
            [self.texts[i] for i in chosen], self.weights[texts], [self.spans[i] for i in chosen], self.chunk_bytes
        )

    @cached_property
    def keys(self) -> list[bytes]:
        return [digest(text) for text in self.texts]

    @cached_property
    def text_of_chunk(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.first_chunk))

    def span(self, chunk: int) -> tuple[int, int]:
        text = int(self.text_of_chunk[chunk])
        return self.spans[text][chunk - self.first_chunk[text]]

    def chunk(self, chunk: int) -> str:
        return self.texts[self.text_of_chunk[chunk]][slice(*self.span(chunk))]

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
        spans, count = self.spans[text], PAGE_BYTES // self.chunk_bytes
        return [(spans[i][0], spans[i : i + count][-1][1]) for i in range(0, len(spans), count)]

    def sample(self, size: int, seed: int) -> tuple[Ints, Floats]:
        """Distinct texts drawn in proportion to their rows, with weights that average 1 (priority sampling)."""
        priority = self.weights / (1 - np.random.default_rng(seed).random(len(self)))
        order = np.argsort(-priority, kind="stable")
        floor = priority[order[size]] if size < len(self) else 0
        weights = np.maximum(self.weights[order[:size]], floor)
        return order[:size], weights / weights.mean()
