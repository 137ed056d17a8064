"""What the cascade saves a hosted judge, measured against a loopback judge that answers from the gold labels."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..api.discover import discover
from ..api.estimate import estimate
from ..core.names import snippet
from ..core.taxonomy import Candidate
from ..models.access import Access
from ..nodes.in_context import WORDS_A_TEXT
from ..prompts import verdicts
from .loopback import Call, Loopback, Oracle
from .tasks import Task

LATENCY = 0.3
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def hosted_cost(task: Task, cache: Path | None) -> dict[str, object]:
    from transformers import AutoTokenizer

    task = task.model_copy(update={"rows": None})
    texts, truth = task.texts(), task.truth()
    gold = {snippet(text, WORDS_A_TEXT): [name] for text, name in zip(texts, truth, strict=True)}
    oracle = Oracle(sorted(set(truth)), lambda text: gold.get(snippet(text, WORDS_A_TEXT), []))
    tokenizer: Any = AutoTokenizer.from_pretrained(TOKENIZER)
    with Loopback(oracle, lambda text: len(tokenizer.backend_tokenizer.encode(text))) as server:
        server.tamper = lambda call: setattr(call, "delay", LATENCY)
        options: Any = {"k": task.k, "llm": "openai:gold", "assigner": "openai:gold", "base_url": server.url}
        forecast = estimate(texts, task.goal, **options)
        result = discover(texts, task.goal, cache=cache, **options)
    categories = [Candidate(**category.model_dump()) for category in result.taxonomy.categories]
    one_by_one = 0
    for text in set(texts):
        request = verdicts.request([text], categories)
        reply = json.dumps(oracle.answer(request.data), separators=(",", ":"))
        one_by_one += sum(server.count_tokens(part) for part in (reply, *(content for _, content in request.messages)))
    tokens = sum(call.input_tokens + call.output_tokens for call in server.calls)
    agreed = sum([row.category] == oracle.classes_of(text) for row, text in zip(result.labels, texts, strict=True))
    return {
        "task": task.name,
        "rows": len(texts),
        "calls": len(server.calls),
        "estimated calls": forecast.llm_calls,
        "tokens": tokens,
        "estimated tokens": forecast.input_tokens + forecast.output_tokens,
        "tokens, one call a text": one_by_one,
        "times fewer": one_by_one / tokens,
        "agreement": 100 * agreed / len(texts),
        "seconds in calls": _busy_seconds(server.calls),
        "seconds the limit allows": len(server.calls) * LATENCY / Access.concurrency,
    }


def _busy_seconds(calls: Sequence[Call]) -> float:
    """The time during which at least one call was in flight."""
    total = reached = 0.0
    for call in sorted(calls, key=lambda call: call.started):
        total += max(0.0, call.ended - max(call.started, reached))
        reached = max(reached, call.ended)
    return total
