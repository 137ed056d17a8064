"""The judge beside transformers' zero-shot pipeline, for speed and for the same verdicts.

This needs only torch, transformers and numpy. `python -m goalsort.evals.judge_speed` downloads nothing: it uses random
weights in the default judge's architecture, and made-up texts.
"""

import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from ..models import hardware, loading
from ..models.entailment import Entailment

FORM = "This text is about {}."
LABELS = ["business", "sports", "technology", "politics"]
BATCH_SIZES = {"cpu": (4, 8, 16)}
BATCH_SIZES_ON_A_GPU = (32, 128, 512)
WORDS = 5000
DEBERTA_V3_BASE: dict[str, Any] = {
    "vocab_size": 128_100,
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "intermediate_size": 3072,
    "pooler_hidden_size": 768,
    "relative_attention": True,
    "position_buckets": 256,
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "id2label": {0: "entailment", 1: "not_entailment"},
    "label2id": {"entailment": 0, "not_entailment": 1},
}


def compare(model: str, texts: Sequence[str], threshold: float | None, timed: int | None = None) -> dict[str, Any]:
    """Each side's best rate on the first `timed` texts: the pipeline's over the machine's native formats and several
    batch sizes, and the judge's over as many tries as there are sizes.

    Verdicts on all the texts are compared with the pipeline's float32 ones at `threshold`, or else at their median.
    """
    chosen, pairs = hardware.detect(), [(text, FORM.format(label)) for text in texts for label in LABELS]
    sizes, first = BATCH_SIZES.get(chosen.device, BATCH_SIZES_ON_A_GPU), list(texts[:timed])
    native = {"bfloat16"} if chosen.device == "cpu" and hardware.cpu_has("avx512_bf16") else set()
    count, rates, exact = len(first) * len(LABELS), {}, np.empty(0)
    for precision in sorted({"float32", chosen.precision, *native} - {"int8"}):
        with loading.plain_failures(model):
            options: Any = {"dtype": hardware.PRECISIONS[precision], "device": chosen.device}
            pipeline: Any = transformers.pipeline("zero-shot-classification", model, **options)
        classify = partial(pipeline, candidate_labels=LABELS, multi_label=True, hypothesis_template=FORM)
        answers = classify(list(texts) if precision == "float32" else first[:2], batch_size=sizes[1])
        if precision == "float32":
            chances = np.array([one["scores"][one["labels"].index(label)] for one in answers for label in LABELS])
            exact = np.log(chances + 1e-12) - np.log(1 - chances + 1e-12)
        for size in sizes:
            rates[f"{precision}, batch {size}"] = count / _seconds(partial(classify, first, batch_size=size))
    judge, scores = Entailment(model), np.empty(len(pairs))
    for batch, some in judge.score(pairs):
        scores[batch] = some
    rate = count / min(_seconds(lambda: list(judge.score(pairs[:count]))) for _ in sizes)
    best, cut = max(rates, key=rates.__getitem__), np.median(exact) if threshold is None else threshold
    return {
        "goalsort": rate,
        "peer": rates[best],
        "ratio": rate / rates[best],
        "notes": f"{count} pairs, {chosen.precision} against {best}; of {len(pairs)}, "
        f"{np.mean((scores > cut) == (exact > cut)):.1%} of the float32 verdicts, "
        f"correlation {np.corrcoef(scores, exact)[0, 1]:.4f}",
    }


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def save_random_judge(folder: str, **changes: Any) -> None:
    """Its words are w0, w1 and so on."""
    special = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "cls", "sep", "unk")}
    words = [*special.values(), *LABELS, *(f"w{number}" for number in range(WORDS))]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    transformers.set_seed(0)
    with loading.plain_failures(folder):
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
        config = transformers.DebertaV2Config(**DEBERTA_V3_BASE | changes)
        transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)


def made_up_texts(count: int, words: int) -> list[str]:
    """From half as long as `words` to half as long again."""
    rng = np.random.default_rng(0)
    lengths = rng.integers(words // 2, words * 3 // 2, count)
    return [" ".join(f"w{number}" for number in rng.integers(WORDS, size=length)) for length in lengths]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        save_random_judge(scratch)
        for length in (50, 250):
            number = (1200 if hardware.detect().device == "cpu" else 100_000) // length
            print(json.dumps({"words": length} | compare(scratch, made_up_texts(number, length), None)))
