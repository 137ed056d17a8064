"""Scoring (text, statement) pairs with a local NLI or flan-t5 model."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
import transformers

from ..core.errors import InputError
from . import hardware, loading
from .batches import in_batches
from .deberta import cache_positions, finish_first_token_only

MAX_TOKENS = 512
T5_QUESTION = 'Does the text above support the statement "{}" Answer yes or no.'


def check(name: str) -> dict[str, int]:
    """An NLI model's labels, or none for flan-t5. Refuses any other model, without fetching its weights."""
    with loading.plain_failures(name):
        config = transformers.AutoConfig.from_pretrained(name)
    if config.model_type in ("t5", "mt5"):
        return {}
    labels = {str(label).lower(): int(index) for index, label in (config.id2label or {}).items()}
    if "entailment" not in labels or len(labels) < 2:
        raise InputError(f"{name!r} has no 'entailment' label. Give --assigner an NLI or flan-t5 model.")
    return labels


class Entailment:
    """Gives the log-odds that a statement is true of a text."""

    def __init__(self, name: str) -> None:
        self.hardware = hardware.detect()
        labels = check(name)
        self.generative = not labels
        if self.generative:  # T5 overflows in float16, and reads its layers' weights directly, which int8 hides.
            dtype = torch.bfloat16 if self.hardware.attention_dtype == torch.bfloat16 else torch.float32
            self.model, self.tokenizer = loading.load(transformers.AutoModelForSeq2SeqLM, name, dtype)
            self.yes, *self.no = (self.tokenizer.encode(word)[0] for word in ("yes", "no"))
            return
        self.yes = labels.pop("entailment")
        self.no = list(labels.values())
        self.model, self.tokenizer = loading.load(
            transformers.AutoModelForSequenceClassification, name, self.hardware.dtype
        )
        cache_positions(self.model, MAX_TOKENS, self.hardware.attention_dtype)
        sample = self.tokenizer(loading.CALIBRATION_TEXT, "This text is about a delivery.", return_tensors="pt")
        loading.speed_up(self.model.base_model, sample)
        finish_first_token_only(self.model)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[list[int], list[float]]]:
        """Indexes into `pairs` with their log-odds, a batch at a time."""
        # Control tokens spelled out in a text are split like any other characters.
        tokens: Any = self.tokenizer(
            [text for text, _ in pairs],
            [T5_QUESTION.format(statement) if self.generative else statement for _, statement in pairs],
            truncation=True,
            max_length=MAX_TOKENS,
            split_special_tokens=True,
        )

        multiple = 8 if self.hardware.device == "cuda" else None  # Its fast kernels need aligned rows.

        def work(batch: list[int]) -> list[float]:
            # Through NumPy: torch reads lists three times as slowly, and a GPU waits for it.
            some = {key: [tokens[key][i] for i in batch] for key in tokens}
            padded = self.tokenizer.pad(some, return_tensors="np", pad_to_multiple_of=multiple)
            inputs = {key: torch.from_numpy(part).to(self.hardware.device) for key, part in padded.items()}
            return self._log_odds(inputs).tolist()

        return in_batches([len(ids) for ids in tokens.input_ids], self.hardware.batch_tokens, work)

    @torch.inference_mode()
    def _log_odds(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        if self.generative:
            start = torch.full_like(inputs["input_ids"][:, :1], self.model.config.decoder_start_token_id)
            logits = self.model(**inputs, decoder_input_ids=start).logits[:, 0].float()
        else:
            logits = self.model(**inputs).logits.float()
        return logits[:, self.yes] - logits[:, self.no].logsumexp(1)


@cache
def load(name: str) -> Entailment:
    """The model, loaded once a process."""
    return Entailment(name)
