"""Where local models run and in which number format."""

import os
from dataclasses import dataclass
from functools import cache

import torch

from ..core.errors import InputError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16, "int8": torch.float32}
LARGEST_REUSED_BYTES = 31 << 20


@dataclass(frozen=True)
class Hardware:
    """A device and the fastest number format that is safe on it."""

    device: str
    precision: str

    @property
    def dtype(self) -> torch.dtype:
        return PRECISIONS[self.precision]

    @property
    def attention_dtype(self) -> torch.dtype:
        """Attention has no weights to quantise, so beside int8 layers it takes the fastest float."""
        return torch.bfloat16 if self.precision == "int8" and cpu_has("avx512_bf16") else self.dtype

    @property
    def batch_tokens(self) -> int:
        """A CPU is fastest when a batch stays in its cache; an accelerator, when it is kept full."""
        return {"cpu": 384, "mps": 4096}.get(self.device, 16384)


@cache
def detect() -> Hardware:
    """Choose for this machine. `GOALSORT_DEVICE` and `GOALSORT_DTYPE` override the choice."""
    found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    device = os.environ.get("GOALSORT_DEVICE") or found
    precision = os.environ.get("GOALSORT_DTYPE") or _fastest_precision(device)
    if precision not in PRECISIONS or (precision == "int8" and device != "cpu"):
        raise InputError(f"GOALSORT_DTYPE is {precision!r}. Use float32, bfloat16, float16 or, on a CPU, int8.")
    _keep_freed_memory()
    return Hardware(device, precision)


def _keep_freed_memory() -> None:
    """glibc returns a freed block to the system unless it has freed a larger one. That costs a tenth of the time."""
    torch.empty(LARGEST_REUSED_BYTES, dtype=torch.uint8)


def _fastest_precision(device: str) -> str:
    if device.startswith("cuda"):
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device == "mps":
        return "float16"
    if cpu_has("amx_bf16"):
        return "bfloat16"
    return "int8" if torch.cpu.get_capabilities().get("avx2") else "float32"


def cpu_has(instructions: str) -> bool:
    """Whether the processor has a kind of bfloat16 instructions, and ONEDNN_MAX_CPU_ISA leaves them on."""
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "ALL").upper()
    allowed = ("ALL", "DEFAULT", "AMX", *["BF16"] * ("amx" not in instructions))
    return bool(torch.cpu.get_capabilities().get(instructions)) and any(word in limit for word in allowed)
