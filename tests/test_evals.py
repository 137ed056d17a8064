"""The benchmarks that take a task apart, on the toy world."""

import json
from unittest.mock import Mock

import pytest
from goalsort.evals import ablations, stages
from goalsort.evals.tasks import Task
from world import GOAL, WordEmbeddings, messages, right_answers


@pytest.fixture
def task(tmp_path):
    texts = messages(600)
    rows = ({"text": text, "theme": theme} for text, theme in zip(texts, right_answers(texts), strict=True))
    (tmp_path / "toy.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Task(folder=tmp_path, kind="single_label", name="toy", corpus="toy", gold="theme", goal=GOAL, k=3)


def test_a_theme_that_is_never_proposed_is_lost_in_the_pool_and_not_by_the_judge(local, task, tmp_path):
    reply = local.reply
    local.reply = lambda question: reply(question.replace("billing", ""))
    line = stages.by_stage(task, tmp_path / "run", embedder=WordEmbeddings())
    assert line["judge, true names"] == 100
    assert all(50 < line[stage] < 100 * 2 / 3 for stage in ("pool's best", "selection", "all rows"))


def test_each_ablation_runs_and_solves_the_toy_world(local, task):
    line = ablations.without_each(task, embedder=WordEmbeddings())
    assert line == {"task": "toy"} | dict.fromkeys([*ablations.SETTINGS, *ablations.SWAPS], pytest.approx(100, abs=1))


def test_the_imbalance_trial_thins_some_classes_and_still_finds_them(local, task, monkeypatch):
    monkeypatch.setattr(ablations, "discover", spy := Mock(wraps=ablations.discover))
    line = ablations.imbalanced(task, seed=0, embedder=WordEmbeddings())
    whole, thinned = (len(call.args[0]) for call in spy.call_args_list)
    assert whole == 600 and thinned in (450, 510, 540)
    assert line["imbalanced"] == pytest.approx(100, abs=1)
