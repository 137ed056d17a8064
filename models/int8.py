"""8-bit linear layers for x86 processors, where they beat float32, and bfloat16 unless it runs on AMX.

torch's own dynamic quantisation takes one scale for a whole batch, so a text's score would depend on its neighbours,
and a few very large channels would drown the rest. Here each token has its own scale, the largest channels stay in
float32, and the others hand half their range to the weights.
"""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

FLOAT_CHANNELS = 24  # With none the judge's logits move five times as far; more buys little.
WEIGHT_RANGE = 63  # AVX2 adds pairs of products in 16 bits, which full-range weights would overflow.
SMALLEST_SIDE = 256  # Below this a layer is too small to gain.


class Int8Linear(nn.Module):
    """Stands in for a linear layer. Its first call runs in float32 and measures the channels."""

    def __init__(self, linear: nn.Linear, float_channels: int, packers: ThreadPoolExecutor, scratch: Tensor) -> None:
        super().__init__()
        self._float_channels = float_channels
        self._pending: tuple[Tensor, ThreadPoolExecutor, Tensor] | None = (linear.weight.data, packers, scratch)
        self.offset = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.data.float()

    def forward(self, states: Tensor) -> Tensor:
        tokens = states.flatten(0, -2)
        if self._pending:
            pending, self._pending = self._pending, None
            return self._calibrate(tokens, *pending).view(*states.shape[:-1], -1)
        scaled = tokens * self.shrink
        reach = torch.maximum(scaled.amax(1, keepdim=True), -scaled.amin(1, keepdim=True)).clamp_(min=1e-9)
        multiply: Any = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        out = multiply(scaled.div_(reach), 1 / 127, 128, self.packed.result())
        torch.addcmul(self.offset, out, reach, out=out).addmm_(tokens[:, self.large], self.large_weights)
        return out.view(*states.shape[:-1], -1)

    def _calibrate(self, tokens: Tensor, stored: Tensor, packers: ThreadPoolExecutor, scratch: Tensor) -> Tensor:
        weight = scratch[: stored.numel()].view_as(stored).copy_(stored)
        out = nn.functional.linear(tokens, weight, self.offset)
        size = (tokens / tokens.abs().amax(1, keepdim=True).clamp(min=1e-9)).pow(4).mean(0).pow(0.25)
        stretch = size.clamp(min=float(size.median()) / 2 + 1e-6).sqrt()
        self.large = size.topk(self._float_channels).indices
        self.large_weights = weight[:, self.large].T.contiguous()
        self.shrink = (1 / stretch).index_fill(0, self.large, 0)
        weight *= stretch.index_fill(0, self.large, 0)
        step = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-9) / WEIGHT_RANGE
        whole = weight.div_(step[:, None]).round_().to(torch.int8)
        wrap = torch._make_per_channel_quantized_tensor  # pyright: ignore[reportPrivateImportUsage]
        quantised = wrap(whole, step.double(), torch.zeros(len(step)).long(), 0)
        self.packed: Future[Any] = packers.submit(torch.ops.quantized.linear_prepack, quantised, None)
        return out


@contextmanager
def _packers() -> Iterator[ThreadPoolExecutor]:
    """Packing takes most of the time and one core a layer. Meanwhile torch's own threads would only spin."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(threads) as packers:
            yield packers
    finally:
        torch.set_num_threads(threads)


@torch.no_grad()
def quantise(model: nn.Module, calibrate: Callable[[], object], float_channels: int = FLOAT_CHANNELS) -> None:
    """Convert `model` in place. `calibrate` runs it once on a fixed text, so that no user's text shapes the weights."""
    layers = [
        (parent, name)
        for parent in model.modules()
        for name, child in parent.named_children()
        if type(child) is nn.Linear and min(child.weight.shape) >= SMALLEST_SIDE
    ]
    scratch = torch.empty(max((getattr(parent, name).weight.numel() for parent, name in layers), default=0))
    with _packers() as packers, warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*quantiz.*")
        for parent, name in layers:
            setattr(parent, name, Int8Linear(getattr(parent, name), float_channels, packers, scratch))
        model.float()
        calibrate()
