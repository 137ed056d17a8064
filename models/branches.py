"""Many continuations of one opening, read by a causal model as a single sequence.

A batch would pad them, and copy the opening's attention cache for each at every step. Here a mask keeps them apart.
"""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

import torch
import transformers
from torch import Tensor

from . import hardware

OPENING = -1


class Branches:
    """`owners` holds the branch of each token read so far."""

    def __init__(self, model: Any, opening: Sequence[int]) -> None:
        self._model, self._past = model, transformers.DynamicCache()
        self._owners, self._lengths = torch.empty(0, dtype=torch.long, device=model.device), Counter[int]()
        if opening:
            self.read({OPENING: opening})

    def copy(self) -> Self:
        return copy.deepcopy(self, {id(self._model): self._model})

    def read(self, branches: Mapping[int, Sequence[int]]) -> Tensor:
        """Add tokens to some branches. Returns the hidden state of each token, in the order given."""
        entries = []
        for branch, tokens in branches.items():
            start = self._lengths[OPENING] + (branch != OPENING) * self._lengths[branch]
            entries += [(token, branch, place) for place, token in enumerate(tokens, start)]
            self._lengths[branch] += len(tokens)
        pieces = torch.tensor(entries, device=self._model.device).split(hardware.detect().batch_tokens)
        return torch.cat([self._read(*piece.T) for piece in pieces])

    def logits(self, states: Tensor) -> Tensor:
        """With the scale and the soft cap that some architectures apply after their head."""
        config = vars(self._model.config.get_text_config())
        logits = self._model.get_output_embeddings()(states).float()
        logits *= (config.get("logit_scale") or 1) / (config.get("logits_scaling") or 1)
        return cap * (logits / cap).tanh() if (cap := config.get("final_logit_softcapping")) else logits

    def _read(self, tokens: Tensor, owners: Tensor, places: Tensor) -> Tensor:
        earlier, self._owners = len(self._owners), torch.cat([self._owners, owners])
        seen = ((self._owners == owners[:, None]) | (self._owners == OPENING)).tril(earlier)
        mask = torch.where(seen, 0, torch.finfo(self._model.dtype).min).to(self._model.dtype)
        options = {"attention_mask": mask[None, None], "position_ids": places[None], "cache": self._past}
        return self._model.base_model(tokens[None], **options).last_hidden_state[0]
