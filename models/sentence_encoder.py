"""A sentence-transformers model, in batches counted in tokens. Its own, of 32 texts, outgrow a CPU's cache."""

from functools import cache
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from ..core.corpus import Floats
from . import hardware, loading
from .batches import in_batches
from .int8 import quantise

FLOAT_CHANNELS = 4  # Of each int8 layer. Vectors stay within a cosine of 0.996 of float32's, and more costs time.
NARROWER = 4  # An embedder's layers are smaller than a judge's, so this many times the tokens fit.


@cache
def _load(name: str) -> Any:
    chosen = hardware.detect()
    with loading.plain_failures(name):
        model = SentenceTransformer(name, device=chosen.device, model_kwargs={"dtype": chosen.dtype})
    if chosen.precision == "int8":
        quantise(model, lambda: model.encode([loading.CALIBRATION_TEXT], show_progress_bar=False), FLOAT_CHANNELS)
    return model.eval()


@torch.inference_mode()
def encode(name: str, texts: list[str]) -> Floats:
    model = _load(name)
    inputs = model.preprocess(texts, prompt=model.prompts.get(model.default_prompt_name))
    if (mask := inputs.get("attention_mask")) is None:  # A table of static vectors
        return model.encode(texts, show_progress_bar=False)

    def work(batch: list[int]) -> Floats:
        used = mask[batch].any(0).bool()
        some = {key: part[batch][:, used].to(model.device) for key, part in inputs.items() if torch.is_tensor(part)}
        return model(dict(inputs) | some)["sentence_embedding"].float().cpu().numpy()

    batches, vectors = zip(
        *in_batches(mask.sum(1).tolist(), NARROWER * hardware.detect().batch_tokens, work), strict=True
    )
    return np.vstack(vectors)[np.argsort(np.concatenate(batches))]
