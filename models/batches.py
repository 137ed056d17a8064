"""Batches of similar length, within a budget of tokens that shrinks when the device runs out of memory."""

from collections.abc import Callable, Iterator, Sequence

import torch

from ..core.errors import GoalsortError


def in_batches[Answer](
    lengths: Sequence[int], budget: int, work: Callable[[list[int]], Answer]
) -> Iterator[tuple[list[int], Answer]]:
    """Each batch of indexes into `lengths`, shortest first, with what `work` made of it. Padding counts as tokens."""
    order, start = sorted(range(len(lengths)), key=lengths.__getitem__), 0
    while start < len(order):
        end = start + 1
        while end < len(order) and (end + 1 - start) * lengths[order[end]] <= budget:
            end += 1
        batch = order[start:end]
        try:
            answer = work(batch)
        except RuntimeError as error:
            if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):  # MPS has no class.
                raise
            if len(batch) == 1:
                raise GoalsortError(
                    "The GPU has no memory left for even one text. Free some, or set GOALSORT_DEVICE=cpu."
                ) from None
            budget = len(batch) * lengths[batch[-1]] // 2
        else:
            yield batch, answer
            start = end
