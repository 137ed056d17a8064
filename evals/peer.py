"""What one round of the paper's method would take through transformers' zero-shot pipeline."""

import time
from typing import Any

from ..core.settings import DEFAULT_ASSIGNER
from ..models import hardware
from .tasks import Task

PAPER_CANDIDATES = 30
TEXTS = 24
LABELS = ["health", "travel", "food", "education"]


def one_round(task: Task) -> dict[str, object]:
    """Time the pipeline in each number format that the machine runs natively, at several batch sizes."""
    from transformers import pipeline

    chosen, texts, rates = hardware.detect(), task.texts(), {}
    for precision in sorted({"float32", chosen.precision} - {"int8"}):
        with hardware.loading(DEFAULT_ASSIGNER):
            options: Any = {"dtype": hardware.PRECISIONS[precision], "device": chosen.device}
            classify: Any = pipeline("zero-shot-classification", DEFAULT_ASSIGNER, **options)
        classify(texts[:2], LABELS)
        for batch_size in (8, 16, 32):
            started = time.perf_counter()
            classify(texts[:TEXTS], LABELS, multi_label=True, batch_size=batch_size)
            rates[f"{precision}, batch {batch_size}"] = (
                len(texts[:TEXTS]) * len(LABELS) / (time.perf_counter() - started)
            )
    best = max(rates, key=rates.__getitem__)
    return {
        "peer": best,
        "peer pairs/s": rates[best],
        "peer seconds": round(len(texts) * PAPER_CANDIDATES / rates[best]),
    }
