"""Dominant keyphrases (X-MLClass 5.1), from a sample of chunks that grows until new labels stop appearing."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from ..core import names
from ..core.search import Keyphrase, Search
from ..core.spread import spokesmen
from ..core.taxonomy import Candidate
from ..models.tasks import Block, batches
from ..prompts import tagging, tags
from ..prompts.prompt import Request
from .scope import Scope

WAVE = 24  # Chunks read between two looks at whether new phrases still appear.
FEWEST_NEW = 0.3  # New phrases for each chunk of a wave, under which the sample has stopped teaching.
CHUNKS_A_LABEL = {"first": 0.8, "tail": 1.6, "strong": 4.0}  # A strong model reads forty in one call.
LEAST_NEED = 0.6  # Of the best-explained chunk that is revisited, against the worst.
HEAD_REACH, TAIL_REACH = 40, 8


def gather(scope: Scope, search: Search, room: int) -> None:
    """Read chunks of the texts in focus, enough to find `room` labels."""
    rate = CHUNKS_A_LABEL["strong" if scope.roles.strong else "tail" if search.rounds else "first"]
    wave = ceil(WAVE * scope.effort) * (5 if scope.roles.strong else 1)
    reach = TAIL_REACH if search.rounds else HEAD_REACH
    needs = np.linspace(1, LEAST_NEED if search.rounds else 1, len(search.focus))
    chunks = spokesmen(scope.space, np.array(search.focus), search.read, max(wave, round(rate * room)), reach, needs)
    for start in range(0, len(chunks), wave):
        some, known = chunks[start : start + wave], len(search.keyphrases)
        message = f"reading keyphrases from chunks ({start + len(some)} of at most {len(chunks)})"
        note(search, some, _read(scope, [scope.corpus.chunk(chunk) for chunk in some], message))
        if len(search.keyphrases) - known < FEWEST_NEW * len(some):
            break
    index(scope, search)


def note(search: Search, chunks: Sequence[int], replies: Sequence[Sequence[str]]) -> None:
    by_key = {names.key(keyphrase.phrase): keyphrase for keyphrase in search.keyphrases}
    for chunk, phrases in zip(chunks, replies, strict=True):
        for level, phrase in enumerate(phrases):
            keyphrase = by_key.setdefault(names.key(phrase), Keyphrase(phrase=phrase, chunks=[]))
            keyphrase.chunks.append(chunk)
            keyphrase.fineness += level
    search.keyphrases, search.read = list(by_key.values()), [*search.read, *chunks]


def index(scope: Scope, search: Search) -> None:
    if search.keyphrases and not scope.roles.vectors_given:
        scope.keyphrases.replace(search.keyphrases, scope.name_vectors([one.phrase for one in search.keyphrases]))


def _read(scope: Scope, chunks: list[str], message: str) -> list[list[str]]:
    goal, progress = scope.settings.goal, scope.step("propose", message)
    if not (strong := scope.roles.strong):
        lines = scope.roles.small.lines([tags.prompt(goal, chunk) for chunk in chunks], tags.MAX_TOKENS, progress)
        return [tags.parse(line.text, cut_off=line.cut_off) for line in lines]

    def build(texts: Sequence[str], _: Sequence[Candidate]) -> Request[Any]:
        return tagging.request(goal, texts)

    replies = strong.run([Block(build, batch) for batch in batches(chunks)], progress)
    if all(answer is None for _, answer in replies):
        raise strong.hopeless()
    return [phrases for block, answer in replies for phrases in answer or [[]] * len(block.texts)]
