"""Asking a small local model for one line at a time."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel

from ..core.corpus import digest
from ..core.usage import Usage
from ..prompts.prompt import Messages
from ..stores.cache import Cache

PROMPTS_A_BATCH = 12  # Each holds over 100 MB of attention cache while it is decoded.


@dataclass(frozen=True)
class Line:
    text: str
    cut_off: bool


class SmallProposer:
    """A model that cannot be trusted with JSON or long prompts, and whose every token takes time."""

    def __init__(self, model: BaseChatModel, identity: str, store: Cache, usage: Usage) -> None:
        self._model, self._identity, self._store, self._usage = model, identity, store, usage

    def lines(self, prompts: Sequence[Messages], max_tokens: int, progress: Callable[[int, int], None]) -> list[Line]:
        keys = [digest("line", self._identity, json.dumps([prompt, max_tokens])) for prompt in prompts]
        known = self._store.get(keys)
        missing = list({key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in known}.items())
        for start in range(0, len(missing), PROMPTS_A_BATCH):
            progress(start, len(missing))
            batch = missing[start : start + PROMPTS_A_BATCH]
            fresh = {}
            replies = self._model.batch([prompt for _, prompt in batch], max_tokens=max_tokens)
            for (key, _), reply in zip(batch, replies, strict=True):
                fresh[key] = json.dumps([reply.text, reply.response_metadata.get("finish_reason") == "length"])
                tokens = reply.usage_metadata or {}
                self._usage.count_call(tokens.get("input_tokens", 0), tokens.get("output_tokens", 0), 0.0)
            self._store.put(fresh.items())
            known |= fresh
        return [Line(*json.loads(known[key])) for key in keys]
