"""Packing work into calls, and dividing a call that failed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ..core.taxonomy import Candidate
from ..prompts.prompt import Request
from .faults import Fault

TEXTS_A_CALL = 40  # Models lose their place in longer lists, and the instructions are already a small share.
BYTES_A_CALL = 16_000


def batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and (len(batch) == TEXTS_A_CALL or size + len(text.encode()) > BYTES_A_CALL):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text.encode())
    if batch:
        yield batch


def _halves[T](items: Sequence[T]) -> list[Sequence[T]]:
    return [items[: len(items) // 2], items[len(items) // 2 :]] if len(items) > 1 else []


@dataclass(frozen=True)
class Whole:
    """A request that cannot be divided."""

    asked: Request[Any]

    def request(self) -> Request[Any]:
        return self.asked

    def parts(self, fault: Fault) -> list[Self]:
        return []


@dataclass(frozen=True)
class Block:
    """Texts and candidates. Halving the texts corners one that is refused; halving either fits a small context."""

    build: Callable[[Sequence[str], Sequence[Candidate]], Request[Any]]
    texts: Sequence[str]
    candidates: Sequence[Candidate] = ()
    keep_candidates: bool = False

    def request(self) -> Request[Any]:
        return self.build(self.texts, self.candidates)

    def parts(self, fault: Fault) -> list[Self]:
        if fault == "too long" and len(self.candidates) > 1 and not self.keep_candidates:
            bare = self.build([], self.candidates)
            if len(self.texts) == 1 or 2 * bare.tokens > self.request().tokens + self.request().max_tokens:
                return [replace(self, candidates=half) for half in _halves(self.candidates)]
        return [replace(self, texts=half) for half in _halves(self.texts)]
