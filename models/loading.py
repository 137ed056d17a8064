"""Loading a local model onto this machine's device, in its number format."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from ..core.errors import InputError
from . import hardware
from .int8 import quantise

CALIBRATION_TEXT = (
    "The parcel came on Tuesday, two days late, and nobody answered my emails! Prices rose 3.5% in March as the "
    "council debated a new bridge.\n¿Dónde está la estación? She loves old songs and her dog. Can you help?"
)


@contextmanager
def plain_failures(name: str) -> Iterator[None]:
    """Load from the hub or a folder inside this, to get a plain message when that fails."""
    transformers.logging.set_verbosity_error()
    transformers.logging.set_tqdm_hook(lambda make, args, options: make(*args, **{**options, "disable": True}))
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the model {name!r}. Give a Hugging Face model id or a model folder; the first use of an "
            f"id needs the network. ({str(error).strip().splitlines()[0]})"
        ) from error


def load(auto_class: Any, name: str, dtype: torch.dtype | str) -> tuple[Any, Any]:
    """A model, ready for inference on this machine's device, and its tokenizer."""
    with plain_failures(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = auto_class.from_pretrained(name, dtype=dtype)
    return model.to(hardware.detect().device).eval().requires_grad_(False), tokenizer


def speed_up(model: Any, sample: Any) -> None:
    """Quantise where that is this machine's fastest format. `sample` is a tokenised `CALIBRATION_TEXT`."""
    if hardware.detect().precision == "int8":
        quantise(model, lambda: model(**sample))
