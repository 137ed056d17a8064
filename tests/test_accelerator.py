"""Each local model on a GPU, against float32 on the CPU. The weights are random, so nothing is downloaded."""

import numpy as np
import pytest
import torch
import transformers
from goalsort.evals import judge_speed
from goalsort.models import entailment, hardware, local_chat, sentence_encoder
from sentence_transformers import SentenceTransformer

import goalsort

pytestmark = pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs CUDA or MPS")

TEXTS = [*judge_speed.made_up_texts(60, 30), *judge_speed.made_up_texts(4, 300)]
PAIRS = [(text, label) for text in TEXTS for label in judge_speed.LABELS]
LAYERS = {
    "vocab_size": judge_speed.WORDS + 8,  # With the labels and the special tokens.
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "hidden_size": 256,
    "intermediate_size": 512,
    "initializer_range": 0.05,
    "pad_token_id": 0,
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    judge_speed.save_random_judge(str(root / "judge"), **LAYERS, pooler_hidden_size=256)
    tokenizer = transformers.AutoTokenizer.from_pretrained(root / "judge")
    tokenizer.chat_template = "{% for message in messages %}[CLS] {{ message.content }} [SEP] {% endfor %}"
    for name, model in {
        "proposer": transformers.LlamaForCausalLM(transformers.LlamaConfig(**LAYERS)),
        "embedder": transformers.BertModel(transformers.BertConfig(**LAYERS)),
    }.items():
        model.save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return {folder.name: str(folder) for folder in root.iterdir()}


def scores(judge, pairs):
    found = np.full(len(pairs), np.nan)
    for batch, values in judge.score(pairs):
        found[batch] = values
    return found


@torch.no_grad()
def test_the_judge_gives_float32s_scores(folders):
    judge = entailment.load(folders["judge"])
    plain = transformers.AutoModelForSequenceClassification.from_pretrained(folders["judge"])
    logits = torch.cat([plain(**judge.tokenizer(*pair, return_tensors="pt")).logits for pair in PAIRS])
    exact = (logits[:, 0] - logits[:, 1]).numpy()
    assert judge.model.device.type != "cpu"
    assert np.abs(scores(judge, PAIRS) - exact).mean() < 0.1 * exact.std()


def test_the_embedder_gives_float32s_vectors(folders):
    exact = SentenceTransformer(folders["embedder"], device="cpu").encode(TEXTS)
    found = sentence_encoder.encode(folders["embedder"], TEXTS)
    assert np.abs(found - exact).mean() < 0.1 * exact.std(0).mean()


@torch.no_grad()
def test_the_proposer_writes_and_scores_as_float32_does(folders):
    chat, plain = (
        local_chat.LocalChat(model=folders["proposer"]),
        transformers.AutoModelForCausalLM.from_pretrained(folders["proposer"]),
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folders["proposer"])
    prompts = [[("system", TEXTS[0]), ("user", text)] for text in TEXTS[1:25]]
    for prompt, reply in zip(prompts, chat.batch(prompts, max_tokens=5), strict=True):
        opening, tokens = local_chat._tokens(tokenizer, prompt), tokenizer.encode(reply.text, add_special_tokens=False)
        chances = plain(torch.tensor([opening + tokens])).logits[0, len(opening) - 1 : -1].log_softmax(-1)
        written = chances[range(5), tokens]
        assert (chances.max(-1).values - written).max() < 0.1
        assert chat.likelihoods(prompt, ["w1 w2", reply.text])[1] == pytest.approx(float(written.sum()), abs=0.1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_the_judge_goes_on_when_memory_runs_out(folders):
    judge = entailment.load(folders["judge"])
    pairs = [(text, "sports") for text in judge_speed.made_up_texts(100, 300)]
    roomy, failures = scores(judge, pairs), torch.cuda.memory_stats()["num_ooms"]
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + (100 << 20)
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties().total_memory)
    try:
        cramped = scores(judge, pairs)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert np.abs(cramped - roomy).mean() < 0.1 * roomy.std()


def test_a_whole_run_is_the_same_in_any_row_order(folders):
    texts = judge_speed.made_up_texts(4000, 20)
    models = {"llm": folders["proposer"], "assigner": folders["judge"], "embedder": folders["embedder"]}
    forward, backward = (
        goalsort.discover(rows, "sort by topic", categories=judge_speed.LABELS, k=4, assign_all=True, **models).labels
        for rows in (texts, texts[::-1])
    )
    assert hardware.detect().device != "cpu"
    assert {row.decided_by for row in forward} >= {"judge", "student"}
    assert [row.labels for row in forward] == [row.labels for row in backward[::-1]]
