"""Less work for DeBERTa-v3, the default judge's architecture.

transformers projects all 512 relative positions in every layer of every call, and scores each token against all of
them. They are constants, and a pair of 60 tokens can reach only 119. With a row for each distance, the scores need no
gathering either.
"""

from typing import Any

import torch
from torch import Tensor, nn


class CachedAttention(nn.Module):
    """Disentangled attention. `positions` has a row for each distance from a query back to its key, rising."""

    positions_as_keys: Tensor
    positions_as_queries: Tensor

    def __init__(self, original: Any, positions: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        self.query, self.key, self.value = original.query_proj, original.key_proj, original.value_proj
        self.heads: int = original.num_attention_heads
        self.scale, self.format = (3 * original.attention_head_size) ** -0.5, dtype
        for name, states in (("keys", self.key(positions.flip(0))), ("queries", self.query(positions))):
            self.register_buffer(f"positions_as_{name}", self._by_head(states[None] * self.scale)[0].contiguous())

    def _by_head(self, states: Tensor) -> Tensor:
        return states.to(self.format).unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def forward(self, states: Tensor, mask: Tensor, *_: object, **__: object) -> tuple[Tensor, None]:
        query, key, value = (self._by_head(project(states)) for project in (self.query, self.key, self.value))
        padding = torch.where(mask[:, :, :1].bool(), 0, torch.finfo(self.format).min / 2).to(self.format)
        bias = query.new_empty(*query.shape[:3], query.shape[2])
        torch.add(_by_distance(query, self.positions_as_keys), padding, out=bias)
        bias += _by_distance(key, self.positions_as_queries).mT
        if bias.is_cuda:
            mixed = nn.functional.scaled_dot_product_attention(query, key, value, bias, scale=self.scale)
        else:
            bias.flatten(0, 1).baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT, alpha=self.scale)
            mixed = bias.softmax(-1) @ value
        return mixed.transpose(1, 2).flatten(2).to(states.dtype), None


def _by_distance(tokens: Tensor, positions: Tensor) -> Tensor:
    """Token i's product with the row that lies j - i past the middle of `positions`, for every i and j."""
    (batch, heads, length, _), middle = tokens.shape, positions.shape[1] // 2
    spare = int(tokens.is_cuda)  # A row that is never read. CUDA's fast products need an even number.
    near = positions[:, middle - length + 1 : middle + length + spare].to(tokens.dtype)
    products = tokens.transpose(0, 1).flatten(1, 2) @ near.mT
    width = near.shape[1]  # Each token's window starts one place before the last one's.
    strides = (length * width, batch * length * width, width - 1, 1)
    return products.as_strided((batch, heads, length, length), strides, length - 1)


@torch.no_grad()
def cache_positions(model: Any, longest: int, dtype: torch.dtype) -> None:
    """Swap the layer in, if `model` is laid out as DeBERTa-v3. Other models are left as they are."""
    config = model.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    if not config.relative_attention or set(config.pos_att_type) != {"c2p", "p2c"}:
        return
    encoder = model.base_model.encoder
    buckets = encoder.get_rel_pos(torch.empty(longest, 1, device=model.device))[0]
    buckets, span = torch.cat([buckets[0].flip(0), buckets[1:, 0]]), encoder.layer[0].attention.self.pos_ebd_size
    positions = encoder.get_rel_embedding()[(buckets + span).clamp(0, 2 * span - 1)]
    for layer in encoder.layer:
        layer.attention.self = CachedAttention(layer.attention.self, positions, dtype)


def finish_first_token_only(model: Any) -> None:
    """The classifier reads one token, so after the last attention the others are dropped."""
    if model.config.model_type == "deberta-v2":
        after_attention = model.base_model.encoder.layer[-1].attention.output
        after_attention.register_forward_pre_hook(lambda _, states: tuple(one[:, :1] for one in states))
