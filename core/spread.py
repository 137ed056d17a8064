"""Choosing the few chunks that a slow proposer gets to read."""

import numpy as np

from .corpus import Floats, Ints, unit
from .space import Space

RELIED_ON = 0.85  # A chunk read in an earlier round may have been named badly, so its kind gets a second chance.
MOST_CHUNKS = 8000
LATER_CHUNK = 0.5  # An opening says more of its text than a passage from the middle does.


def spokesmen(space: Space, chunks: Ints, read: list[int], count: int, reach: int, needs: Floats) -> list[int]:
    """Chunks that each speak for up to `reach` like ones which nothing read so far speaks for.

    This is greedy facility location. A short reach values a small theme as highly as a large one. `needs` weighs
    each chunk.
    """
    texts = space.corpus.text_of_chunk
    opening = space.corpus.first_chunk[texts[chunks]] == chunks
    kept = np.argsort(~opening, kind="stable")[:MOST_CHUNKS]
    chunks, worth = chunks[kept], needs[kept] * np.where(opening[kept], 1, LATER_CHUNK)
    mean = space.passages.mean(0)
    vectors, reach = unit(space.passages[chunks] - mean), min(reach, len(chunks))
    neighbours, likeness = [], []
    for start in range(0, len(chunks), 1024):
        block = slice(start, start + 1024)
        alike = vectors[block] @ vectors.T * (texts[chunks[block], None] != texts[chunks])
        neighbours.append(np.argpartition(alike, -reach)[:, -reach:].copy())
        likeness.append(np.take_along_axis(alike, neighbours[-1], 1))
    near, alike = np.concatenate(neighbours), np.concatenate(likeness)
    spoken_for: Floats = RELIED_ON * (vectors @ unit(space.passages[read] - mean).T).max(1, initial=0)
    unread, chosen = ~np.isin(chunks, read), []
    while len(chosen) < count and unread.any():
        gains = worth * (1 - spoken_for) * (1e-3 + (np.maximum(alike - spoken_for[near], 0) * worth[near]).sum(1))
        best = int(np.where(unread, gains, -np.inf).argmax())
        chosen.append(int(chunks[best]))
        unread[best], spoken_for = False, np.maximum(spoken_for, vectors @ vectors[best])
    return chosen
