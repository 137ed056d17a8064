"""The main job's control flow, on fake local models."""

import inspect
import json
import random
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from goalsort.graph.wiring import build
from world import THEMES, categories, messages, right_answers, themes_of

import goalsort


def test_the_graph_has_the_papers_stages_and_a_loop():
    edges = {(edge.source, edge.target) for edge in build().compile().get_graph().edges}
    assert edges == {
        ("__start__", "plan"),
        ("plan", "shape"),
        ("shape", "propose"),
        ("shape", "review"),
        ("shape", "commit"),
        ("shape", "__end__"),
        ("propose", "assign"),
        ("assign", "select"),
        ("select", "revise"),
        ("revise", "propose"),
        ("select", "regroup"),
        ("regroup", "commit"),
        ("regroup", "review"),
        ("regroup", "__end__"),
        ("review", "commit"),
        ("commit", "recurse"),
        ("plan", "recurse"),
        ("recurse", "branch"),
        ("branch", "recurse"),
        ("recurse", "__end__"),
    }


def test_the_manual_shows_the_graph_as_it_is():
    drawn = build().compile().get_graph().draw_mermaid(with_styles=False).expandtabs(4)
    assert drawn.strip() in (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("k", [3, None])
def test_a_small_corpus_is_judged_in_full(local, k):
    texts = messages(120, (0.4, 0.3, 0.2))
    result = local.run(texts, k=k)
    assert categories(result) == right_answers(texts)
    assert result.summary.decided_by == {"judge": 120, "student": 0}
    assert [(c.name, c.low, c.count, c.high) for c in result.summary.categories] == [
        ("delay", 48, 48, 48),
        ("damage", 36, 36, 36),
        ("billing", 24, 24, 24),
    ]
    assert result.summary.coverage == 0.9


def test_the_cascade_judges_a_fraction_and_its_intervals_hold_the_truth(local):
    texts = messages(3000, (0.45, 0.3, 0.15))
    result = local.run(texts, k=3)
    truth, judged = right_answers(texts), {text for text, _ in local.pairs}
    assert sum(a == b for a, b in zip(categories(result), truth, strict=True)) >= 0.98 * 3000
    assert result.summary.decided_by["judge"] < 600
    assert all((row.decided_by == "judge") == (row.input["text"] in judged) for row in result.labels)
    assert result.summary.audit.rows == 120
    assert result.summary.audit.agreement >= 0.95
    for category in result.summary.categories:
        assert category.low <= Counter(truth)[category.name] <= category.high


def test_the_audit_exposes_a_student_that_cannot_learn(local):
    def coin(text, predicate):
        return 5.0 if random.Random(text).choice(list(THEMES)) in predicate else -8.0

    local.verdict = coin
    summary = local.run(messages(1500), k=3, categories=list(THEMES)).summary
    assert summary.audit.agreement < 0.55
    assert any("often disagreed" in note for note in summary.notes)


def test_a_judge_that_cannot_choose_is_reported(local):
    verdict = local.verdict
    assert local.run(messages(100), k=3).summary.notes == []
    local.verdict = lambda text, predicate: 0.5 if verdict(text, predicate) > 0 else -0.5 if "today" in text else -8.0
    texts = [f"{text} today" * (number % 2) or text.replace("today", "") for number, text in enumerate(messages(100))]
    assert "it found for at least 50%" in local.run(texts, k=3, exhaustive=True).summary.notes[0]


def test_exhaustive_leaves_nothing_to_the_student(local):
    assert local.run(messages(600), k=3, exhaustive=True).summary.decided_by == {"judge": 600, "student": 0}


def test_assign_all_leaves_no_text_out(local):
    result = local.run(messages(600, (0.4, 0.3, 0.2)), k=3, assign_all=True)
    assert {row.status for row in result.labels} == {"labelled"}
    assert all(row.decided_by == "student" for row in result.labels if "garden" in row.input["text"])


def test_row_order_changes_nothing(local):
    texts = messages(700, (0.4, 0.3, 0.2))
    first, second = local.run(texts), local.run(texts[::-1])
    assert first.taxonomy == second.taxonomy
    assert [row.labels for row in first.labels] == [row.labels for row in second.labels][::-1]


def test_duplicates_are_counted_every_time_and_labelled_alike(local):
    texts = messages(30) + ["billing again"] * 500 + ["  billing again\n"]
    result = local.run(texts)
    assert result.summary.distinct_texts == 31
    assert (result.taxonomy.categories[0].name, result.taxonomy.categories[0].count) == ("billing", 507)
    evidence = result.labels[-1].labels[0].evidence
    assert texts[-1][evidence.start : evidence.end] == "billing again"


@pytest.mark.parametrize("k", [None, 1, 50])
@pytest.mark.parametrize(
    "texts",
    [
        ["delay"],
        ["delay", "damage"],
        ["delay again"] * 10,
        messages(10),
        [None, "delay", "", 7, 2.5, " ", float("nan")],
    ],
    ids=["one", "two", "identical", "ten", "odd cells"],
)
def test_tiny_inputs_line_up(local, texts, k):
    result = local.run(texts, k=k)
    assert [row.row for row in result.labels] == list(range(1, len(texts) + 1))
    assert result.taxonomy.categories
    for text, row in zip(texts, result.labels, strict=True):
        assert (row.status == "empty") == (text is None or text != text or not str(text).strip())
        assert row.category in (None, *themes_of(str(text)))
        assert k == 1 or row.category == right_answers([str(text)])[0]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "no rows"),
        ([None, " "], {}, "Every row is empty"),
        (["a"], {"k": 0}, "k: "),
        (["a"], {"goal": " ? "}, "goal: "),
        (["a"], {"k": 1, "categories": ["x", "y"]}, "raise k"),
        (["a"], {"categories": ["x", "x"]}, "Two categories"),
        (["a"], {"llm": "qwen3:8b"}, "openai:MODEL"),
        (["a"], {"base_url": "http://127.0.0.1:1/v1"}, "needs a model"),
        (["a"], {"llm": "openai:x", "base_url": "http://127.0.0.1:11434v1"}, "web address"),
        (["a"], {"max_cost": -1}, "zero or more"),
        ("nowhere.csv", {}, "Cannot read"),
    ],
)
def test_bad_input_gets_a_plain_message_and_no_folder(local, tmp_path, texts, options, message):
    with pytest.raises(goalsort.InputError, match=message):
        local.run(texts, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_the_users_categories_are_kept_word_for_word(local):
    given = [{"name": "Slow  ÉTA", "predicate": "it had a delay!"}, {"name": "Ghosts", "predicate": "Mentions ghosts."}]
    found = {c.name: (c.predicate, c.count) for c in local.run(messages(100), categories=given).taxonomy.categories}
    assert found.pop("Slow  ÉTA") == ("it had a delay!", 50)
    assert found.pop("Ghosts") == ("Mentions ghosts.", 0)
    assert set(found) == {"damage", "billing"}


def test_a_rare_category_of_the_users_is_looked_for_without_judging_everything(local):
    texts = messages(4000, (0.5, 0.4, 0.002))
    result = local.run(texts, categories=["billing"], k=1)
    assert result.taxonomy.categories[0].count == 8
    assert len(set(local.pairs)) < 700


def test_evidence_at_the_end_of_a_long_text_is_found(local):
    long = "The garden was sunny and we had tea. " * 1500 + "Then came the billing fee, charged twice on my card."
    (label,) = local.run([*messages(40), long]).labels[-1].labels
    assert "billing" in long[label.evidence.start : label.evidence.end]
    assert label.evidence.end - label.evidence.start <= 400


def test_a_data_frame_goes_in_and_comes_out(local):
    frame = pd.DataFrame({"category": ["007", None], "Message": ["delay on my order today", "damage to the box"]})
    out = local.run(frame).to_pandas()
    assert out["category"][0] == "007"
    assert out["goalsort_category"].tolist() == ["delay", "damage"]


def test_the_files_keep_the_contract(local, tmp_path):
    result = local.run(messages(20), out=tmp_path)
    taxonomy = yaml.safe_load((tmp_path / "taxonomy.yaml").read_text())
    assert list(taxonomy) == ["format", "goal", "categories"]
    assert taxonomy["categories"][0] == {
        "id": "c1",
        "name": "delay",
        "predicate": "This text is about delay.",
        "count": 10,
        "children": [],
    }
    line = json.loads((tmp_path / "labels.jsonl").read_text().splitlines()[0])
    assert line.keys() >= {"row", "input", "category", "category_id", "category_ids", "status", "labels"}
    assert line["labels"][0].keys() == {"id", "confidence", "decided_by", "evidence"}
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["usage"].keys() == {"judge_pairs", "llm_calls", "input_tokens", "output_tokens", "usd", "seconds"}
    assert goalsort.load(tmp_path) == result


@pytest.mark.parametrize(("k", "effort"), [(3, 1), (None, 1), (3, 4)])
def test_outsiders_are_none_though_the_judge_accepts_them(local, monkeypatch, k, effort):
    monkeypatch.setattr("goalsort.models.judge.local_effort", lambda: effort)
    rng, verdict = random.Random(0), local.verdict
    local.verdict = lambda text, predicate: (
        1.0 if "WIN" in text and "billing" in predicate else verdict(text, predicate)
    )
    prizes = ["cruise", "lottery", "jackpot", "crypto", "prize", "bonus", "casino"]
    texts = messages(900) + [f"WIN {' '.join(rng.sample(prizes, 3))} NOW {number}!!!" for number in range(100)]
    result = local.run(texts, k=k)
    assert categories(result) == right_answers(texts)
    assert "unlike the rest" in result.summary.notes[0]


def test_every_public_signature_can_be_inspected():
    public = [*(getattr(goalsort, name) for name in goalsort.__all__), *vars(goalsort.Result).values()]
    signatures = {one.__name__: inspect.signature(one) for one in public if inspect.isfunction(one)}
    assert signatures["to_pandas"].return_annotation == "pandas.DataFrame"
