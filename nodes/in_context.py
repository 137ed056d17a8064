"""Candidates from a strong model, which reads many texts at once and clusters them in context."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from ..core.names import snippet
from ..core.search import Search
from ..core.taxonomy import Candidate
from ..models.caller import Caller
from ..models.tasks import Block
from ..prompts import proposal
from ..prompts.prompt import Request
from .scope import Scope

TEXTS_A_CALL = 100
WORDS_A_TEXT = 150
PROMPT_TOKENS = 8000  # More texts than fit in this bring no new categories, only cost.
CONTEXT_SHARE = 0.75  # The paper's: the rest is left for the reply.
EARLIER_SHOWN = 30


def wanted_a_call(categories: int) -> int:
    return int(np.clip(categories, 8, 30))


def prompt_texts(texts: Sequence[str], context: int | None) -> list[str]:
    """As many of `texts` as one prompt should hold."""
    room, shown = 4 * min(PROMPT_TOKENS, CONTEXT_SHARE * (context or PROMPT_TOKENS * 2)), []
    for text in texts[:TEXTS_A_CALL]:
        shown.append(snippet(text, WORDS_A_TEXT))
        if (room := room - len(shown[-1].encode())) <= 0:
            break
    return shown


def in_context(scope: Scope, search: Search, caller: Caller, room: int) -> list[Candidate]:
    """Each call sees a different random sample of the texts in focus."""
    wanted = wanted_a_call(scope.expected)
    earlier = [search.pool[j].predicate for j in search.selected or range(len(search.pool))][:EARLIER_SHOWN]
    rng = np.random.default_rng([scope.settings.seed, len(search.rounds)])
    orders = (rng.permutation(search.focus)[:TEXTS_A_CALL] for _ in range(ceil(room / wanted)))
    samples = [prompt_texts([scope.corpus.texts[text] for text in order], caller.context) for order in orders]

    def build(texts: Sequence[str], _: Sequence[Candidate]) -> Request[Any]:
        # A call that had to be divided asks for fewer, which leaves room for its reply in a small context.
        fewer = min(wanted, max(3, ceil(wanted * len(texts) / len(samples[0]))))
        goal, count = scope.settings.goal, scope.expected
        return proposal.request(goal, search.plan, texts, wanted=fewer, final_count=count, earlier=earlier[: 2 * fewer])

    distinct = {frozenset(texts): Block(build, texts) for texts in samples}
    replies = caller.run(list(distinct.values()), scope.step("propose", "reading samples of the texts"))
    if not search.pool and all(candidates is None for _, candidates in replies):
        raise caller.hopeless()
    return [candidate for _, candidates in replies for candidate in candidates or ()]
