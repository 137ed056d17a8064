"""Labelling new texts with a finished run."""

import shutil

import pytest
from goalsort.models.roles import Roles
from world import WordEmbeddings, categories, messages, right_answers

import goalsort

OLD = messages(1200, (0.45, 0.3, 0.15))


@pytest.fixture
def run(local, tmp_path):
    result = local.run(OLD, k=3, out=tmp_path / "week1")
    local.pairs.clear()
    return result


def agreement(result, texts, truth=None):
    return sum(a == b for a, b in zip(categories(result), truth or right_answers(texts), strict=True)) / len(texts)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_original_texts_keep_their_labels_after_a_move_with_no_model(local, run, tmp_path):
    moved = shutil.move(run.path, tmp_path / "elsewhere")
    (moved / ".goalsort" / "cache.sqlite").unlink()
    again = goalsort.apply(moved, OLD[::-1])
    assert [row.labels for row in again.labels] == [row.labels for row in run.labels][::-1]
    assert [(c.low, c.high) for c in again.summary.categories] == [(c.low, c.high) for c in run.summary.categories]
    assert local.pairs == []


def test_new_texts_are_labelled_and_audited_without_the_proposer(local, run, tmp_path, monkeypatch):
    before, texts = contents(run.path), messages(2000, (0.45, 0.3, 0.15), seed=1)
    monkeypatch.setattr(Roles, "small", property(lambda _: pytest.fail("the proposer was loaded")))
    result = run.apply(texts, out=tmp_path / "week2")
    assert agreement(result, texts) >= 0.98
    assert result.summary.audit.rows == 120
    assert len({text for text, _ in local.pairs}) < 300
    assert {one.trend for one in result.summary.categories} == {"steady"}
    assert contents(run.path) == before
    assert run.apply(texts, out=tmp_path / "week2").labels == result.labels
    with pytest.raises(goalsort.InputError, match="input differs"):
        run.apply(texts[1:], out=tmp_path / "week2")
    run.edit("move", "none", row=1)
    with pytest.raises(goalsort.InputError, match="source differs"):
        run.apply(texts, out=tmp_path / "week2")
    with pytest.raises(goalsort.InputError, match="outside"):
        run.apply(texts, out=run.path / "inner")


def test_only_changes_beyond_noise_are_marked(run):
    summary = run.apply(messages(600, (0.25, 0.31, 0.34), seed=1)).summary
    assert {one.name: one.trend for one in summary.categories} == {
        "delay": "shrank",
        "damage": "steady",
        "billing": "grew",
    }
    assert {one.trend for one in run.apply(messages(10, (0.2, 0.4, 0.3), seed=1)).summary.categories} == {"steady"}


def test_edits_carry_over_to_new_texts_and_down_a_chain_of_weeks(run):
    run.edit("merge", "delay", "billing", name="merged")
    run.edit("drop", "damage")
    run.edit("add", name="garden")
    texts = messages(1500, (0.3, 0.3, 0.2), seed=2)
    truth = [{"delay": "merged", "billing": "merged", None: "garden"}.get(one) for one in right_answers(texts)]
    assert agreement(run.apply(["delay late"]).apply(texts), texts, truth) >= 0.97


def test_hand_edits_are_used_though_the_folder_is_left_alone(run):
    file = run.path / "taxonomy.yaml"
    file.write_text(file.read_text().replace("name: delay", "name: Late") + "- name: garden\n")
    before = contents(run.path)
    assert categories(run.apply(["delay waiting hours", "sunny garden hello"])) == ["Late", "garden"]
    assert contents(run.path) == before


def test_discover_adds_a_theme_that_is_new_and_nothing_otherwise(local, tmp_path):
    local.run(messages(900, (0.55, 0.4)), k=2, out=tmp_path / "run")

    def applied(texts):
        return goalsort.apply(tmp_path / "run", texts, discover=True, embedder=WordEmbeddings())

    assert [one.name for one in applied(messages(500, (0.55, 0.4), seed=1)).summary.categories] == ["delay", "damage"]
    texts = messages(500, (0.5, 0.37, 0.08), seed=1)
    result = applied(texts)
    assert [(one.id, one.name) for one in result.summary.categories if one.trend == "new"] == [("c3", "billing")]
    assert agreement(result, texts) >= 0.98


def test_rows_that_a_new_theme_takes_are_not_counted_against_their_old_category_twice(local):
    run = local.run(messages(900, (0.55, 0.45)), k=2)
    summary = run.apply(messages(2500, (0.4, 0.3, 0.3), seed=1), discover=True).summary
    estimates = {one.name: one.estimate for one in summary.categories}
    assert estimates == pytest.approx({"delay": 1000, "damage": 750, "billing": 750}, abs=40)


def test_a_result_with_no_folder_can_be_applied_and_saved(local, tmp_path):
    result = local.run(messages(60))
    assert result.path is None
    assert categories(result.apply(["billing fee", None])) == ["billing", None]
    result.save(tmp_path / "kept")
    assert goalsort.load(tmp_path / "kept").labels == result.labels


def test_a_hosted_judge_must_be_named_again_and_keeps_to_the_cap(server, hosted, tmp_path):
    result = hosted(messages(60), out=tmp_path / "run")
    calls, texts = len(server.calls), messages(50, seed=1)
    with pytest.raises(goalsort.InputError, match="only when you name it"):
        goalsort.apply(tmp_path / "run", texts, embedder=WordEmbeddings())
    assert not result.apply(texts, out=tmp_path / "next", max_cost=0).summary.complete
    assert len(server.calls) == calls
    assert categories(result.apply(texts, out=tmp_path / "next")) == right_answers(texts)


def sizes(result):
    return {one.name: one.count for one in result.summary.categories}


@pytest.mark.parametrize("several", [False, True])
def test_assign_all_forces_no_row_into_a_child_that_was_only_added(local, several):
    texts = messages(60)
    run = local.run(texts, assign_all=True, multi_label=several)
    run.edit("split", "damage", into=["broken", "crushed"])
    run.edit("drop", "broken", "crushed")
    run.edit("add", "damage", name="box")
    run.edit("add", "delay", name="slot")
    for result in (run, run.apply([f"{text} b" for text in texts])):
        assert [sizes(result)[word] for word in ("slot", "box")] == [
            sum(w in t for t in texts) for w in ("slot", "box")
        ]


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(
    ("action", "named", "details"),
    [
        ("drop", ["slot"], {}),
        ("drop", ["slot", "hours"], {}),
        ("drop", ["billing"], {}),
        ("rename", ["slot"], {"predicate": "It is about waiting."}),
    ],
)
def test_assign_all_keeps_a_split_categorys_rows_shared_out(local, several, action, named, details):
    texts = messages(60)
    run = local.run(texts, assign_all=True, multi_label=several)
    run.edit("split", "delay", into=["slot", "late", "hours"])
    run.edit(action, *named, **details)
    for result in (run, run.apply([f"{text} b" for text in texts])):
        parents = result.taxonomy.parents()
        assert all(("c1" in row.category_ids) == ("c1" in map(parents.get, row.category_ids)) for row in result.labels)
        assert None not in categories(result)


def test_assign_all_gives_no_child_to_the_rows_of_a_leaf_that_was_merged_in(local):
    texts = messages(60)
    run = local.run(texts, assign_all=True)
    run.edit("split", "delay", into=["slot", "late", "hours"])
    run.edit("merge", "delay", "billing", name="both")
    fresh = [f"{text} b" for text in texts if "billing" in text]
    assert categories(run.apply(fresh)) == ["both"] * 12


def test_a_proposer_is_named_only_if_it_proposed(local, server):
    run, spec = local.run(messages(300, (0.55, 0.45)), k=2), "openai:gpt-5.4-mini"
    first, texts, hosted = run.summary.models, messages(200, (0.4, 0.3, 0.3), seed=1), {"base_url": server.url}
    summary = run.apply(texts, llm=spec, **hosted).summary
    assert (summary.models, summary.other_models) == (first, {})
    summary = run.apply(texts, llm=spec, assigner=spec, discover=True, **hosted).summary
    assert summary.models == first | {"assigner": spec}
    assert summary.other_models == {"assigner": [first["assigner"]], "llm": [spec]}
