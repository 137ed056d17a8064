"""Less work for DeBERTa-v3, the default judge's architecture.

transformers projects all 512 relative positions in every layer of every call, and scores each token against all of
them. They are constants, and a pair of 60 tokens can reach only 119.
"""

from typing import Any

import torch
from torch import Tensor, nn


class CachedAttention(nn.Module):
    """Disentangled attention with the relative positions projected once."""

    positions_as_keys: Tensor
    positions_as_queries: Tensor

    def __init__(self, original: Any, positions: Tensor) -> None:
        super().__init__()
        self.query, self.key, self.value = original.query_proj, original.key_proj, original.value_proj
        self.heads: int = original.num_attention_heads
        self.span: int = original.pos_ebd_size
        self.scale = (3 * original.attention_head_size) ** -0.5
        self.register_buffer("positions_as_keys", self._by_head(self.key(positions[None])) * self.scale)
        self.register_buffer("positions_as_queries", self._by_head(self.query(positions[None])) * self.scale)

    def _by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def forward(
        self, states: Tensor, mask: Tensor, *_: object, relative_pos: Tensor, **__: object
    ) -> tuple[Tensor, None]:
        query, key, value = (self._by_head(project(states)) for project in (self.query, self.key, self.value))
        length = states.shape[1]
        low, high = max(0, self.span - length + 1), min(2 * self.span, self.span + length)
        index = ((relative_pos + self.span).clamp(low, high - 1) - low).expand(len(states), self.heads, -1, -1)
        bias = torch.einsum("bhtd,hpd->bhtp", query, self.positions_as_keys[0, :, low:high]).gather(-1, index)
        bias += torch.einsum("bhtd,hpd->bhtp", key, self.positions_as_queries[0, :, low:high]).gather(-1, index.mT).mT
        bias.masked_fill_(~mask.bool(), torch.finfo(bias.dtype).min)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=bias, scale=self.scale)
        return mixed.transpose(1, 2).flatten(2), None


@torch.no_grad()
def cache_positions(model: Any) -> None:
    """Swap the layer in, if `model` is laid out as DeBERTa-v3. Other models are left as they are."""
    config = model.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    if not config.relative_attention or set(config.pos_att_type) != {"c2p", "p2c"}:
        return
    encoder = model.base_model.encoder
    positions = encoder.get_rel_embedding()
    for layer in encoder.layer:
        layer.attention.self = CachedAttention(layer.attention.self, positions)


def finish_first_token_only(model: Any) -> None:
    """The classifier reads one token, so after the last attention the others are dropped."""
    if model.config.model_type == "deberta-v2":
        after_attention = model.base_model.encoder.layer[-1].attention.output
        after_attention.register_forward_pre_hook(lambda _, states: tuple(one[:, :1] for one in states))
