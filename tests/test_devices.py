"""What a GPU needs, as far as a CPU can show it."""

import subprocess
import sys

import pytest
import torch
from goalsort.core.errors import GoalsortError
from goalsort.evals import judge_speed
from goalsort.models import hardware, judge
from goalsort.models.batches import in_batches
from hypothesis import given
from hypothesis import strategies as st
from world import messages


@given(st.lists(st.integers(1, 50), max_size=60), st.integers(1, 900), st.integers(50, 400))
def test_batches_shrink_until_they_fit_and_hold_every_item_once(lengths, budget, memory):
    def work(batch):
        if len(batch) * max(lengths[index] for index in batch) > memory:
            raise torch.OutOfMemoryError("no room")
        return [lengths[index] for index in batch]

    done = [pair for batch, answers in in_batches(lengths, budget, work) for pair in zip(batch, answers, strict=True)]
    assert sorted(done) == list(enumerate(lengths))


@pytest.mark.parametrize(
    ("message", "raised"), [("MPS backend out of memory", GoalsortError), ("shape mismatch", RuntimeError)]
)
def test_only_a_lack_of_memory_is_retried(message, raised):
    def work(_):
        raise RuntimeError(message)

    with pytest.raises(raised, match=r"no memory left|shape"):
        list(in_batches([5, 5, 5], 100, work))


def test_the_judge_and_its_benchmark_import_none_of_the_other_dependencies():
    barred = ["pydantic", "langchain_core", "langgraph", "sklearn", "scipy", "pulp", "pandas", "sentence_transformers"]
    code = f"import sys; sys.modules.update(dict.fromkeys({barred})); import goalsort.evals.judge_speed"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_on_random_weights_the_judge_gives_the_pipelines_verdicts(tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "detect", lambda: hardware.Hardware("cpu", "float32"))
    small = {"vocab_size": 6000, "num_hidden_layers": 2, "intermediate_size": 64, "initializer_range": 0.1}
    judge_speed.save_random_judge(str(tmp_path), **small)
    line = judge_speed.compare(str(tmp_path), judge_speed.made_up_texts(6, 20), None)
    assert line["notes"].endswith("100.0% of the float32 verdicts, correlation 1.0000")


def test_a_gpu_gets_a_larger_sample_and_audit_but_no_more_categories(local, monkeypatch):
    texts, results = messages(6000), []
    for effort in (1.0, judge.GPU_EFFORT):
        monkeypatch.setattr(judge, "local_effort", lambda effort=effort: effort)
        results.append(local.run(texts).summary)
    assert [one.audit.rows for one in results] == [120, 960]
    assert [len(one.categories) for one in results] == [3, 3]
