"""A sentence-transformers model, in batches counted in tokens. Its own, of 32 texts, outgrow a CPU's cache."""

from functools import cache
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer

from ..core.corpus import Floats
from . import hardware
from .batches import in_batches

NARROWER = 3  # An embedder's layers are smaller than a judge's, so this many times the tokens fit.
BYTES_A_TOKEN = 4


@cache
def _load(name: str) -> Any:
    chosen = hardware.detect()
    with hardware.loading(name):
        return SentenceTransformer(name, device=chosen.device, model_kwargs={"dtype": chosen.dtype})


def encode(name: str, texts: list[str]) -> Floats:
    model = _load(name)
    if callable(model.tokenizer):
        tokens: Any = model.tokenizer(texts, truncation=True)
        lengths = list(map(len, tokens.input_ids))
    else:  # A table of static vectors
        lengths = [1 + len(text.encode()) // BYTES_A_TOKEN for text in texts]

    def work(batch: list[int]) -> Floats:
        return model.encode([texts[i] for i in batch], batch_size=len(batch), show_progress_bar=False)

    batches, vectors = zip(*in_batches(lengths, NARROWER * hardware.detect().batch_tokens, work), strict=True)
    return np.vstack(vectors)[np.argsort(np.concatenate(batches))]
