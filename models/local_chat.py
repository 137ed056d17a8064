"""An instruction-tuned transformers model behind LangChain's chat-model interface."""

import copy
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import torch
import transformers
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult

from ..core.errors import InputError
from . import hardware
from .batches import in_batches

CACHED_TOKENS = {"cpu": 6000, "mps": 6000}  # In one batch. Each holds 200 KB or more while it is decoded.
CACHED_TOKENS_ON_A_GPU = 32_000


@cache
def _load(name: str) -> tuple[Any, Any]:
    chosen = hardware.detect()
    # Read as stored, the weights stay mapped from disk and are converted a layer at a time.
    dtype = "auto" if chosen.precision == "int8" else chosen.dtype
    model, tokenizer = hardware.load(transformers.AutoModelForCausalLM, name, dtype)
    if not tokenizer.chat_template:
        raise InputError(f"{name!r} has no chat template. Give --llm an instruction-tuned model.")
    sample = [{"role": "user", "content": hardware.CALIBRATION_TEXT}]
    hardware.speed_up(model, tokenizer.apply_chat_template(sample, add_generation_prompt=True, return_tensors="pt"))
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
        (model, tokenizer), max_tokens = _load(self.model), options.get("max_tokens", 64)
        prompts = [_tokens(tokenizer, self._convert_input(item).to_messages()) for item in inputs]
        replies: list[list[int]] = [[] for _ in prompts]

        def work(batch: list[int]) -> list[list[int]]:
            return _continue(model, tokenizer, [prompts[index] for index in batch], max_tokens)

        for batch, some in in_batches([len(prompt) + max_tokens for prompt in prompts], _room(), work):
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
        model, tokenizer = _load(self.model)
        opening = _tokens(tokenizer, self._convert_input(prompt).to_messages())
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return _score(
            model, _read(self.model, tuple(opening[:-1])), opening[-1:], tokenizer(list(endings), **options).input_ids
        )


def _room() -> int:
    return CACHED_TOKENS.get(hardware.detect().device, CACHED_TOKENS_ON_A_GPU)


@lru_cache(maxsize=2)
@torch.inference_mode()
def _read(name: str, opening: tuple[int, ...]) -> Any:
    """The attention cache of an opening that many calls share."""
    model, past = _load(name)[0], transformers.DynamicCache()
    model.base_model(torch.tensor([opening], device=model.device), cache=past)
    return past


@torch.inference_mode()
def _score(model: Any, opening: Any, begun: list[int], endings: list[list[int]]) -> list[float]:
    shared = copy.deepcopy(opening)
    read = model.base_model(torch.tensor([begun], device=model.device), cache=shared).last_hidden_state
    first = model.get_output_embeddings()(read[0, -1:])[0].float().log_softmax(-1)
    scores = first[[ending[0] for ending in endings]].tolist()
    longer = [index for index, ending in enumerate(endings) if len(ending) > 1]

    def work(places: list[int]) -> list[list[float]]:
        """Each ending holds its own copy of the opening's attention cache."""
        batch, past = [longer[place] for place in places], copy.deepcopy(shared)
        width = max(len(endings[index]) for index in batch)
        past.batch_repeat_interleave(len(batch))
        tokens = torch.tensor([[*endings[index], *[0] * width][:width] for index in batch], device=model.device)
        each = model(tokens[:, :-1], cache=past).logits.float().log_softmax(-1).gather(-1, tokens[:, 1:, None])
        return each[..., 0].tolist()

    for places, rows in in_batches([shared.get_seq_length() + len(endings[i]) for i in longer], _room() // 3, work):
        for index, row in zip((longer[place] for place in places), rows, strict=True):
            scores[index] += sum(row[: len(endings[index]) - 1])
    return scores


def _tokens(tokenizer: Any, messages: list[BaseMessage]) -> list[int]:
    turns = convert_to_openai_messages(messages)
    for turn in turns:  # A text that spells out a control token must not end its turn.
        for token in tokenizer.all_special_tokens:
            turn["content"] = turn["content"].replace(token, " ")
    begun = turns[-1]["role"] == "assistant"
    options = {"add_generation_prompt": not begun, "continue_final_message": begun, "enable_thinking": False}
    return tokenizer.apply_chat_template(turns, **options).input_ids


@torch.inference_mode()
def _continue(model: Any, tokenizer: Any, prompts: list[list[int]], limit: int) -> list[list[int]]:
    """Read each prompt unpadded from the shared opening, then decode them together, dropping each as it ends."""
    columns = list(zip(*(prompt[:-1] for prompt in prompts), strict=False))
    shared = next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))
    opening = transformers.DynamicCache()
    if shared:
        model.base_model(torch.tensor([prompts[0][:shared]], device=model.device), cache=opening)
    pasts = [copy.deepcopy(opening) for _ in prompts]
    for prompt, past in zip(prompts, pasts, strict=True):
        if rest := prompt[shared:-1]:
            model.base_model(torch.tensor([rest], device=model.device), cache=past)
    past = _stack(pasts)
    del pasts
    position = torch.tensor([[len(prompt) - 1] for prompt in prompts], device=model.device)
    mask = (torch.arange(int(position.max()), -1, -1, device=model.device) <= position).long()
    last = torch.tensor([prompt[-1:] for prompt in prompts], device=model.device)
    replies: list[list[int]] = [[] for _ in prompts]
    active = list(range(len(prompts)))
    for _ in range(limit):
        last = model(last, attention_mask=mask, position_ids=position, cache=past).logits.argmax(-1)
        going = []
        for slot, token in enumerate(last[:, 0].tolist()):
            if token not in tokenizer.all_special_ids and "\n" not in tokenizer.decode(token):
                replies[active[slot]].append(token)
                going.append(slot)
        if not going:
            break
        if len(going) < len(active):
            past.batch_select_indices(torch.tensor(going, device=model.device))
        active = [active[slot] for slot in going]
        last, position, mask = last[going], position[going] + 1, torch.nn.functional.pad(mask[going], (0, 1), value=1)
    return replies


def _stack(pasts: list[Any]) -> Any:
    """One left-padded cache from a cache per prompt."""
    longest = max(past.get_seq_length() for past in pasts)

    def padded(parts: list[torch.Tensor]) -> torch.Tensor:
        return torch.cat([torch.nn.functional.pad(part, (0, 0, longest - part.shape[2], 0)) for part in parts])

    stacked = transformers.DynamicCache()
    for depth, layers in enumerate(zip(*(past.layers for past in pasts), strict=True)):
        stacked.update(padded([layer.keys for layer in layers]), padded([layer.values for layer in layers]), depth)
        for layer in layers:
            layer.keys = layer.values = None
    return stacked
