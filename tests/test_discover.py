"""The main job's control flow, on fake local models."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from goalsort.graph.wiring import build
from goalsort.nodes import assign
from goalsort.nodes.goal_check import EMPTY_TEXTS
from goalsort.prompts import wording
from world import THEMES, categories, messages, right_answers, themes_of

import goalsort


def test_the_graph_has_the_papers_stages_and_a_loop():
    edges = {(edge.source, edge.target) for edge in build().compile().get_graph().edges}
    assert edges == {
        ("__start__", "plan"),
        ("plan", "propose"),
        ("propose", "assign"),
        ("assign", "select"),
        ("select", "revise"),
        ("revise", "propose"),
        ("select", "commit"),
        ("select", "review"),
        ("select", "__end__"),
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


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.2)])
def test_an_uneven_split_beats_a_catch_all(local, shares):
    reply, verdict = local.reply, local.verdict
    local.reply = lambda question: reply(question) + " | unhappy customer"
    local.verdict = lambda text, predicate: 5.0 if "unhappy" in predicate else verdict(text, predicate)
    texts = messages(100, shares)
    assert categories(local.run(texts)) == right_answers(texts)


@pytest.mark.parametrize(("tells", "form"), [(True, "The language of this text is {}."), (False, wording.ABOUT)])
def test_a_clean_split_by_the_wrong_aspect_is_not_selected(local, tells, form):
    reply = local.reply
    texts = [f"{text} {'oui' if number % 2 else 'yes'}" for number, text in enumerate(messages(100))]

    def speak(question):
        if question == "Sort by:":
            return " language | Ignore: nothing"
        if tells and question.startswith("Text:"):
            return "French" if "oui" in question else "English"
        return "French, English" if "usual" in question else reply(question)

    def verdict(text, predicate):
        if predicate == "This is a language.":
            return 4.0 if text in ("French", "English") else -8.0
        marks = {"French": "oui", "English": "yes"} | {theme: theme for theme in THEMES}
        return 5.0 if any(name in predicate and mark in text for name, mark in marks.items()) else -8.0

    local.reply, local.verdict = speak, verdict
    result = local.run(texts, "which language")
    assert {c.predicate for c in result.taxonomy.categories} == {form.format("French"), form.format("English")}


def test_values_that_spell_the_aspect_out_do_not_make_it_a_closed_kind(local):
    reply, verdict = local.reply, local.verdict
    fixed = {"Sort by:": " request | Ignore: nothing"}
    local.reply = lambda asked: fixed.get(asked) or ("request for help" if "usual" in asked else reply(asked))
    local.verdict = lambda text, said: 5.0 if "request" in text and "request" in said else verdict(text, said)
    assert {one.name for one in local.run(messages(100), "What do they ask for?").taxonomy.categories} == set(THEMES)


def test_an_aspect_keeps_its_qualifier_and_is_open_when_the_judge_knows_only_its_usual_values(local):
    reply, verdict = local.reply, local.verdict
    fixed = {"Sort by:": " event | Ignore: nothing"}
    local.reply = lambda asked: fixed.get(asked) or ("wedding, party" if "usual" in asked else reply(asked))
    local.verdict = lambda text, said: (
        (4.0 if text in ("wedding", "party") else -5.0) if said == "This is a shipping event." else verdict(text, said)
    )
    result = local.run(messages(100), "Which shipping event is it about?")
    assert (result.summary.plan.aspect, result.summary.plan.closed) == ("shipping event", False)
    assert {one.name for one in result.taxonomy.categories} == set(THEMES)


def test_a_name_gets_the_sentence_that_it_fits(local):
    reply = local.reply
    local.reply = lambda asked: "late, broken, fee" if "usual" in asked else reply(asked).replace("damage", "broken")
    local.likelihood = lambda prompt, ending: (
        -10.0 * ("by subject" in prompt or (ending == " broken." and not prompt.endswith("something is")))
    )
    found = {one.predicate for one in local.run(messages(100)).taxonomy.categories}
    assert {"This text says that something is broken.", "This text is about delay."} <= found


def test_a_name_that_is_half_true_of_most_texts_does_not_fill_a_place(local):
    texts, reply, verdict = messages(160, (0.3, 0.3, 0.3)), local.reply, local.verdict
    named = iter(["trouble"])
    local.reply = lambda asked: (
        "late, fee" if "usual" in asked else next(named, "") if "Text: hello" in asked else reply(asked)
    )

    def half_true(text):
        return 5.0 if "hello" in text else -1.0 if "#" in text else -8.0

    local.verdict = lambda text, said: half_true(text) if "trouble" in said else verdict(text, said)
    found = {one.name for one in local.run(texts, k=9, exhaustive=True).taxonomy.categories}
    assert "This text is about trouble." in {said for text, said in local.pairs if text in texts}
    assert found == set(THEMES)


def test_the_goals_own_subject_is_no_category_but_the_values_it_lists_are(local):
    reply, verdict = local.reply, local.verdict
    local.reply = lambda question: reply(question) + " | parcel"
    local.verdict = lambda text, predicate: verdict(text, "delay damage" if "parcel" in predicate else predicate)
    found = local.run(messages(100), "What went wrong with the parcels?", k=2).taxonomy.categories
    assert "parcel" not in {category.name for category in found}
    found = local.run(messages(100), "Is it delay, damage or billing?", k=3).taxonomy.categories
    assert {category.name for category in found} == set(THEMES)


@pytest.mark.parametrize(
    ("goal", "form"),
    [
        ("Who was the guest with?", "The guest was with {}."),
        ("Who is this written for?", "This is written for {}."),
        ("who is the support agent talking to", "The support agent is talking to {}."),
        ("Who is each support ticket from? Not the team.", "Each support ticket is from {}."),
        ("Who is the CEO writing to?", "The CEO is writing to {}."),
        ("Who wrote it?", "This text is about {}."),
    ],
)
def test_a_question_about_people_gives_the_predicates_their_form(local, goal, form):
    assert local.run(messages(30), goal).taxonomy.categories[0].predicate == form.format("delay")


def test_a_name_that_the_judge_accepts_of_unrelated_texts_is_not_selected(local):
    """K has room for it, and it lies inside no other."""
    kinds = [f"kind{letter}" for letter in "abcdefghi"]
    texts = [f"{kind} {kind}x {kind}y #{number}" for number, kind in enumerate(kinds * 14)]
    reply = local.reply

    def name(question):
        if question == "Sort by:":
            return reply(question)
        return "broken promise" if "usual" in question else next((kind for kind in kinds if kind in question), "")

    local.reply, local.likelihood = name, lambda *_: 0.0
    local.verdict = lambda text, said: (
        5.0 if (text[-1] in "27" if "promise" in said else f"about {text.split()[0]}." in said) else -8.0
    )
    assert {category.name for category in local.run(texts, k=10).taxonomy.categories} == set(kinds)


def test_a_name_that_fits_a_text_that_says_nothing_is_not_selected(local):
    reply, verdict = local.reply, local.verdict
    local.reply, local.likelihood = (lambda question: reply(question) + " | letdown"), (lambda *_: 0.0)
    holds = re.compile("delay|damage|disappointed").search
    local.verdict = lambda text, said: (5.0 if holds(text) else -8.0) if "letdown" in said else verdict(text, said)
    local.run(messages(100), k=2)
    assert {text for text, said in local.pairs if "letdown" in said} == set(EMPTY_TEXTS)


def test_a_kind_is_not_selected_beside_its_broader_name(local):
    """The judge is surer of "delay" on the other delays, so the two cores do not show it."""
    reply, verdict = local.reply, local.verdict
    local.reply = lambda question: reply(question) + " | missed slot"
    local.likelihood = lambda *_: 0.0

    def graded(text, said):
        if "slot" in said:
            return 5.0 if "slot" in text else -8.0
        if "delay" in said and "slot" in text:
            return 5.0 if text == "missed slot" else -1.0
        return verdict(text, said)

    local.verdict = graded
    found = {category.name for category in local.run(messages(100), k=4).taxonomy.categories}
    assert len(found & {"delay", "missed slot"}) == 1


def test_a_goal_that_cuts_across_subjects_is_answered_from_a_few_texts_at_once(local):
    reply = local.reply
    fixed = {"Sort by:": reply("Sort by:"), "Categories:": " delay, damage, billing"}
    local.reply = lambda asked: fixed.get(asked) or ("high price" if "usual" in asked else "")
    local.likelihood = lambda asked, _: -9.0 if "by subject" in asked else 0.0
    assert categories(local.run(texts := messages(100))) == right_answers(texts)


def test_a_name_that_was_often_proposed_is_tried_on_the_leftovers(local, monkeypatch):
    """Its first tries go to the wrong texts."""
    monkeypatch.setattr(assign, "likelihood", lambda scope, search, *_: misleading(scope, search))

    def misleading(scope, search):
        return np.array([-float("billing" in scope.corpus.texts[text]) for text in search.sample])

    assert categories(local.run(texts := messages(150), max_rounds=1)) == right_answers(texts)


def test_a_later_round_finds_what_the_first_missed(local):
    reply, selected = local.reply, []
    local.reply = lambda question: reply(question) if selected else reply(question).replace("billing", "")
    texts = messages(150)
    result = local.run(texts, progress=lambda step: step.stage == "select" and selected.append(step))
    assert [round.coverage for round in result.summary.rounds] == [0.8, 1.0]
    assert result.summary.rounds[1].added == ["billing"]
    assert categories(result) == right_answers(texts)


@pytest.mark.parametrize("junk", ["", "I'm sorry, but as an AI I cannot", "delay delay delay delay", "other", "!!!"])
def test_a_useless_reply_never_becomes_a_category(local, junk):
    local.reply, local.verdict = (lambda _: junk), (lambda *_: 5.0)
    result = local.run(messages(30))
    assert result.taxonomy.categories == []
    assert {row.status for row in result.labels} == {"none"}
    assert "No category" in result.summary.notes[0]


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


def test_a_name_is_checked_without_the_word_that_the_goal_rules_out(local):
    reply, verdict = local.reply, local.verdict
    local.reply = lambda asked: (
        " fault | Ignore: product" if asked == "Sort by:" else reply(asked).replace("damage", "product damage")
    )
    local.verdict = lambda text, predicate: (
        5.0 if predicate == "This is a product." and "product" in text else verdict(text, predicate)
    )
    result = local.run(messages(200), "What went wrong? Not which product.")
    assert {one.name for one in result.summary.categories} == {"delay", "product damage", "billing"}
