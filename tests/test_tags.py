"""--multi-label, on fake local models and against the loopback server."""

import csv
import random

import chromadb
import numpy as np
import pytest
from chromadb.config import Settings
from goalsort.core.tagger import by_rank
from world import THEMES, messages, themes_of

import goalsort

PADDING = "We had tea in the sunny garden and talked for a while about nothing much. " * 4


def mixed(count, seed=0):
    """Texts with no theme, one or two."""
    rng, texts = random.Random(seed), messages(count, (0.4, 0.3, 0.15), seed)
    return [f"{text}. {rng.choice(texts).partition('#')[0]}" if n % 3 == 0 else text for n, text in enumerate(texts)]


def label_sets(result):
    names = {one.id: one.name for one in result.summary.categories}
    return [{names[one] for one in row.category_ids} for row in result.labels]


def test_a_text_gets_none_one_or_several_labels_each_with_its_passage(local, tmp_path):
    long = f"The delay was hours. {PADDING * 30}At the very end, damage: the box was crushed."
    texts = [*mixed(90), long]
    result = local.run(texts, multi_label=True, out=tmp_path)
    assert label_sets(result) == [set(themes_of(text)) for text in texts]
    for label in result.explain(91).labels:
        assert label.name in label.passage
        assert len(label.passage) <= 256
    with (tmp_path / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        assert set([*csv.DictReader(file)][-1]["categories"].split(" | ")) == {"delay", "damage"}


def test_each_label_has_its_own_cascade_and_interval(local):
    texts = mixed(3000)
    result = local.run(texts, multi_label=True)
    assert np.mean([found == set(themes_of(t)) for found, t in zip(label_sets(result), texts, strict=True)]) > 0.93
    assert len(set(local.pairs)) < 700
    for one in result.summary.categories:
        assert one.low <= sum(one.name in text for text in texts) <= one.high
    fresh = mixed(400, seed=1)
    assert np.mean([f == set(themes_of(t)) for f, t in zip(label_sets(result.apply(fresh)), fresh, strict=True)]) > 0.93


def test_the_reviser_finds_a_theme_in_one_percent_and_retires_what_wins_nothing(local):
    reply, rounds = local.reply, []
    local.reply = lambda asked: (reply(asked) + " | ghosts") if rounds else reply(asked).replace("billing", "")
    texts = messages(3000, (0.55, 0.4, 0.01))
    result = local.run(
        texts, multi_label=True, progress=lambda step: step.finished and "round" in step.message and rounds.append(step)
    )
    assert [set(one.added) for one in result.summary.rounds[:2]] == [{"delay", "damage"}, {"billing"}]
    assert "1 labels added" in rounds[1].message
    assert {one.name for one in result.summary.categories} == set(THEMES)
    assert result.taxonomy.find("billing").count == 30


def test_a_compound_is_split_and_a_set_phrase_is_not(local):
    reply = local.reply

    def compound(asked):
        if asked == "delay and damage":
            return "delay | damage"
        return reply(asked).replace("billing", "billing and fee") if "billing" in asked else "delay and damage"

    local.reply = lambda asked: (
        asked
        if asked == "billing and fee"
        else compound(asked)
        if "Text:" in asked or " and " in asked
        else reply(asked)
    )
    found = local.run(messages(90), multi_label=True).taxonomy.categories
    assert {one.name for one in found} == {"delay", "damage", "billing and fee"}


@pytest.mark.parametrize("several", [False, True])
def test_keyphrases_are_kept_in_chroma_whatever_the_environment_says(local, tmp_path, monkeypatch, several):
    with monkeypatch.context() as patch:
        patch.setenv("CHROMA_API_IMPL", "no.such.Server")
        patch.setenv("ANONYMIZED_TELEMETRY", "true")
        local.run(messages(60), multi_label=several, out=tmp_path)
    with chromadb.PersistentClient(
        tmp_path / ".goalsort" / "keyphrases", Settings(anonymized_telemetry=False)
    ) as client:
        stored = client.get_collection("keyphrases").get(include=["documents", "metadatas", "embeddings"])
    assert set(stored["documents"]) == set(THEMES)
    assert all(details.keys() == {"scope", "chunks"} and details["chunks"] for details in stored["metadatas"])
    assert stored["embeddings"].shape == (3, 48)


def test_a_damaged_chroma_is_built_again(local, tmp_path):
    result = local.run(messages(60), multi_label=True, out=tmp_path)
    (tmp_path / ".goalsort" / "keyphrases" / "chroma.sqlite3").write_bytes(b"junk" * 500)
    result.edit("refine", goal="What was the trouble?")
    assert {one.name for one in result.summary.categories} == set(THEMES)


def test_row_order_changes_nothing(local):
    texts = mixed(600)
    first, second = local.run(texts, multi_label=True), local.run(texts[::-1], multi_label=True)
    assert [row.labels for row in first.labels] == [row.labels for row in second.labels][::-1]


@pytest.mark.parametrize("texts", [["delay"], ["delay damage"] * 5, ["hello", "長い文章" * 200, None]])
def test_tiny_inputs_line_up(local, texts):
    assert label_sets(local.run(texts, multi_label=True)) == [set(themes_of(text or "")) for text in texts]


def test_hosted_models_tag_too_and_stop_at_the_cap(hosted, tmp_path):
    texts = mixed(150)
    assert not hosted(texts, multi_label=True, out=tmp_path, max_cost=0.012).summary.complete
    assert label_sets(hosted(texts, multi_label=True, out=tmp_path)) == [set(themes_of(text)) for text in texts]


def test_own_vectors_are_refused_with_a_reason():
    with pytest.raises(goalsort.InputError, match="embedder"):
        goalsort.discover(["a"], "topic", multi_label=True, vectors=[[1.0]])


def test_the_label_that_most_pieces_rank_first_leads():
    assert by_rank([np.array([9.0, 1, 0]), np.array([0.0, 2, 1]), np.array([0.0, 2, 1])]).tolist() == [1, 0, 2]


def test_a_rare_label_that_no_chunk_is_given_comes_from_the_corpus_or_from_a_list_of_like_labels(local):
    texts, reply = messages(3000, (0.55, 0.44, 0.01)), local.reply

    def names_found(lists, likelihood):
        local.reply = lambda asked: lists if asked.endswith(",") else reply(asked).replace("billing", "")
        local.likelihood = lambda _, ending: likelihood if "billing" in ending else -30.0
        return {one.name for one in local.run([f"a {text}" for text in texts], multi_label=True).summary.categories}

    assert names_found("", -30.0) == {"delay", "damage"}
    assert names_found("", -5.0) == {"delay", "damage", "billing"}
    assert names_found("billing, ghosts", -30.0) == {"delay", "damage", "billing"}
