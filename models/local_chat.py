"""An instruction-tuned transformers model behind LangChain's chat-model interface."""

from collections.abc import Sequence
from functools import cache, lru_cache
from inspect import signature
from itertools import accumulate
from typing import Any

import torch
import transformers
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult

from ..core.errors import InputError
from . import hardware, loading
from .batches import in_batches
from .branches import OPENING, Branches

CACHED_TOKENS = 6000  # In one batch. Each holds 200 KB or more, and every new token is compared with them all.
SCORED_TOKENS = 512  # Each has a logit for the whole vocabulary.


@cache
def _load(name: str) -> tuple[Any, Any]:
    chosen = hardware.detect()
    # Read as stored, the weights stay mapped from disk and are converted a layer at a time.
    dtype = "auto" if chosen.precision == "int8" else chosen.dtype
    model, tokenizer = loading.load(transformers.AutoModelForCausalLM, name, dtype)
    if not tokenizer.chat_template:
        raise InputError(f"{name!r} has no chat template. Give --llm an instruction-tuned model.")
    if "position_ids" not in signature(model.base_model.forward).parameters or getattr(model.config, "alibi", False):
        raise InputError(f"{name!r} takes no position ids. Serve it with --base-url, or give --llm another model.")
    sample = [{"role": "user", "content": loading.CALIBRATION_TEXT}]
    loading.speed_up(model, tokenizer.apply_chat_template(sample, add_generation_prompt=True, return_tensors="pt"))
    return model, tokenizer


class LocalChat(BaseChatModel):
    """Greedy, one line a reply. A closing assistant message is continued, and a batch reads its shared opening once."""

    model: str

    @property
    def _llm_type(self) -> str:
        return "goalsort-local"

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self.batch([messages], **options)[0])])

    def batch(
        self,
        inputs: Sequence[LanguageModelInput],
        config: Any = None,
        *,
        return_exceptions: bool = False,
        **options: Any,
    ) -> list[AIMessage]:
        (_, tokenizer), max_tokens = _load(self.model), options.get("max_tokens", 64)
        prompts = [_tokens(tokenizer, self._convert_input(item).to_messages()) for item in inputs]
        replies: list[list[int]] = [[] for _ in prompts]

        def work(batch: list[int]) -> list[list[int]]:
            return _continue(self.model, [prompts[index] for index in batch], max_tokens)

        for batch, some in in_batches([len(prompt) + max_tokens for prompt in prompts], CACHED_TOKENS, work):
            for index, reply in zip(batch, some, strict=True):
                replies[index] = reply
        return [
            AIMessage(
                tokenizer.decode(reply, skip_special_tokens=True),
                response_metadata={"finish_reason": "length" if len(reply) == max_tokens else "stop"},
                usage_metadata={
                    "input_tokens": len(prompt),
                    "output_tokens": len(reply),
                    "total_tokens": len(prompt) + len(reply),
                },
            )
            for prompt, reply in zip(prompts, replies, strict=True)
        ]

    def likelihoods(self, prompt: LanguageModelInput, endings: Sequence[str]) -> list[float]:
        """The log-probability that the reply goes on with each ending."""
        _, tokenizer = _load(self.model)
        messages = self._convert_input(prompt).to_messages()
        opening, asked = _tokens(tokenizer, messages), max(i for i, one in enumerate(messages) if one.type == "human")
        # Prompts that differ only from their last question on share what comes before it.
        shared = _shared([opening, _tokens(tokenizer, [*messages[:asked], HumanMessage("")])])
        options = {"add_special_tokens": False, "split_special_tokens": True}
        tokens, scores = tokenizer(list(endings), **options).input_ids, [0.0] * len(endings)

        def work(batch: list[int]) -> list[float]:
            branches = _opened(self.model, tuple(opening[:shared]), tuple(opening[shared:-1])).copy()
            return _score(branches, opening[-1], [tokens[i] for i in batch])

        for batch, some in in_batches(list(map(len, tokens)), SCORED_TOKENS, work):
            for index, score in zip(batch, some, strict=True):
                scores[index] = score
        return scores


@lru_cache(maxsize=4)
@torch.inference_mode()
def _opened(name: str, opening: tuple[int, ...], rest: tuple[int, ...] = ()) -> Branches:
    """An opening that many calls share, and the `rest` of it that a few do."""
    if not rest:
        return Branches(_load(name)[0], opening)
    branches = _opened(name, opening).copy()
    branches.read({OPENING: rest})
    return branches


def _shared(prompts: list[list[int]]) -> int:
    """How many tokens they all open with. Each keeps at least one of its own."""
    columns = list(zip(*(prompt[:-1] for prompt in prompts), strict=False))
    return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))


@torch.inference_mode()
def _score(branches: Branches, last: int, endings: list[list[int]]) -> list[float]:
    """`last` is the opening's last token, which has yet to be read."""
    first = branches.logits(branches.read({OPENING: [last]}))[0].log_softmax(-1)
    scores = first[[ending[0] for ending in endings]]
    if rest := [(branch, token) for branch, ending in enumerate(endings) for token in ending[1:]]:
        states = branches.read({branch: ending[:-1] for branch, ending in enumerate(endings)})
        owners, tokens = torch.tensor(rest, device=scores.device).T
        scores.index_add_(0, owners, branches.logits(states).log_softmax(-1).gather(-1, tokens[:, None])[:, 0])
    return scores.tolist()


def _tokens(tokenizer: Any, messages: list[BaseMessage]) -> list[int]:
    turns = convert_to_openai_messages(messages)
    for turn in turns:  # A text that spells out a control token must not end its turn.
        for token in tokenizer.all_special_tokens:
            turn["content"] = turn["content"].replace(token, " ")
    begun = turns[-1]["role"] == "assistant"
    options = {"add_generation_prompt": not begun, "continue_final_message": begun, "enable_thinking": False}
    return tokenizer.apply_chat_template(turns, **options).input_ids


@torch.inference_mode()
def _continue(name: str, prompts: list[list[int]], limit: int) -> list[list[int]]:
    """Decode the prompts together from their shared opening, dropping each as it ends."""
    tokenizer, shared = _load(name)[1], _shared(prompts)
    branches = _opened(name, tuple(prompts[0][:shared])).copy()
    unread = {branch: prompt[shared:] for branch, prompt in enumerate(prompts)}
    replies: list[list[int]] = [[] for _ in prompts]
    for _ in range(limit):
        ends = [end - 1 for end in accumulate(map(len, unread.values()))]
        chosen = branches.logits(branches.read(unread)[ends]).argmax(-1).tolist()
        unread = {
            branch: [token]
            for branch, token in zip(unread, chosen, strict=True)
            if token not in tokenizer.all_special_ids and "\n" not in tokenizer.decode(token)
        }
        for branch, tokens in unread.items():
            replies[branch] += tokens
        if not unread:
            break
    return replies
