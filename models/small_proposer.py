"""Asking a small local model for one line at a time."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..core.corpus import Floats, digest
from ..core.usage import Usage
from ..prompts.prompt import Messages
from ..stores.cache import Cache

if TYPE_CHECKING:
    from .local_chat import LocalChat

PROMPTS_A_BATCH = 12  # On a CPU. Their replies are stored, and progress is shown, after each batch.


@dataclass(frozen=True)
class Line:
    text: str
    cut_off: bool


class SmallProposer:
    """A model that cannot be trusted with JSON or long prompts, and whose every token takes time."""

    def __init__(self, model: LocalChat, identity: str, store: Cache, usage: Usage, effort: float = 1) -> None:
        self._at_once = round(PROMPTS_A_BATCH * effort)
        self._model, self._identity, self._store, self._usage = model, identity, store, usage

    def lines(self, prompts: Sequence[Messages], max_tokens: int, progress: Callable[[int, int], None]) -> list[Line]:
        keys = [digest("line", self._identity, json.dumps([prompt, max_tokens])) for prompt in prompts]
        known = self._store.get(keys)
        missing = list({key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in known}.items())
        for start in range(0, len(missing), self._at_once):
            progress(start, len(missing))
            batch = missing[start : start + self._at_once]
            fresh = {}
            replies = self._model.batch([prompt for _, prompt in batch], max_tokens=max_tokens)
            for (key, _), reply in zip(batch, replies, strict=True):
                fresh[key] = json.dumps([reply.text, reply.response_metadata.get("finish_reason") == "length"])
                tokens = reply.usage_metadata or {}
                self._usage.count_call(tokens.get("input_tokens", 0), tokens.get("output_tokens", 0), 0.0)
            self._store.put(fresh.items())
            known |= fresh
        return [Line(*json.loads(known[key])) for key in keys]

    def likelihoods(self, prompt: Messages, endings: Sequence[str]) -> Floats:
        """The log-probability of each ending. Choosing a reply is surer and quicker than writing one."""
        keys = {ending: digest("likelihood", self._identity, json.dumps(prompt), ending) for ending in endings}
        known = self._store.get(list(keys.values()))
        if missing := [ending for ending, key in keys.items() if key not in known]:
            fresh = dict(zip(map(keys.__getitem__, missing), self._model.likelihoods(prompt, missing), strict=True))
            self._store.put(fresh.items())
            self._usage.count_call(sum(map(len, [*(content for _, content in prompt), *missing])) // 4, 0, 0.0)
            known |= fresh
        return np.array([known[keys[ending]] for ending in endings], dtype=float)
