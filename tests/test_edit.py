"""Editing a finished run, by command and by hand."""

import random

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from world import WordEmbeddings, categories, messages, right_answers

import goalsort

TEXTS = messages(100, (0.4, 0.3, 0.2))
TRUTH = right_answers(TEXTS)


@pytest.fixture
def run(local, tmp_path):
    result = local.run(TEXTS, out=tmp_path / "run")
    local.pairs.clear()
    return result


def counts(result):
    return {one.id: (one.name, one.count) for one in result.summary.categories}


def row_of(theme):
    return TRUTH.index(theme) + 1


def by_hand(run, change):
    file = run.path / "taxonomy.yaml"
    document = yaml.safe_load(file.read_text())
    change(document["categories"])
    file.write_text(yaml.safe_dump(document, sort_keys=False))


def test_rename_merge_drop_and_undo_ask_no_model(local, run):
    first = (run.path / "labels.jsonl").read_bytes()
    assert run.edit("rename", "DELAY", name="Late").rows_moved == 0
    assert run.edit("merge", "c2", "billing", name="Other").rows_moved == 20
    assert run.taxonomy.find("c2").any_of == ["This text is about damage.", "This text is about billing."]
    assert run.edit("drop", "Late").moves[0].target == "(none)"
    assert counts(goalsort.load(run.path)) == {"c2": ("Other", 50)}
    assert run.summary.uncovered.count == 50
    for _ in range(3):
        run.edit("undo")
    assert (run.path / "labels.jsonl").read_bytes() == first
    assert [entry.undone for entry in run.history] == [True] * 3
    assert local.pairs == []
    with pytest.raises(goalsort.InputError, match="no edit to undo"):
        run.edit("undo")


def test_a_previewed_edit_is_worked_out_again_only_if_the_run_has_changed(local, run):
    run.edit("add", name="garden", preview=True)
    local.pairs.clear()
    assert run.edit("add", name="garden").rows_moved == 10
    assert not local.pairs
    run.edit("rename", "c2", name="broken", preview=True)
    local.load(run.path).edit("drop", "c1")
    run.edit("rename", "c2", name="broken")
    assert [one.name for one in run.summary.categories] == ["broken", "billing", "garden"]


def test_a_preview_changes_nothing_and_foretells_the_edit(run):
    files = {file.name: file.read_bytes() for file in run.path.glob("*.*") if file.is_file()}
    preview = run.edit("add", name="garden", preview=True)
    assert (preview.rows_moved, preview.applied, run.history) == (10, False, [])
    assert "garden" in preview.moves[0].examples[0].text
    assert files == {name: (run.path / name).read_bytes() for name in files}
    assert run.edit("add", name="garden") == preview.model_copy(update={"applied": True})


def test_only_a_new_predicate_is_judged_and_it_claims_its_rows(local, run):
    run.edit("add", name="leaking")
    assert {predicate for _, predicate in local.pairs} == {"This text is about leaking."}
    assert categories(run) == ["leaking" if "leaking" in t else c for t, c in zip(TEXTS, TRUTH, strict=True)]


def test_a_new_category_in_a_large_run_goes_through_the_cascade(local):
    texts = messages(3000, (0.4, 0.3, 0.2))
    result = local.run(texts, k=3)
    local.pairs.clear()
    result.edit("add", name="garden")
    garden = next(one for one in result.summary.categories if one.name == "garden")
    assert garden.low <= 300 <= garden.high
    assert abs(garden.count - 300) <= 10
    assert len(set(local.pairs)) < 400


def test_an_id_is_never_given_twice(run):
    run.edit("add", name="garden")
    run.edit("undo")
    run.edit("drop", "c3")
    assert run.edit("add", name="sunny").added == ["sunny (c5)"]


def test_a_split_makes_children_inside_the_parent(run):
    run.edit("split", "damage", into=["broken", "crushed"])
    for text, row in zip(TEXTS, run.labels, strict=True):
        assert ("c2" in row.category_ids) == ("damage" in text)
        assert (row.category in ("broken", "crushed")) == ("broken" in text or "crushed" in text)
    run.edit("drop", "broken", "crushed")
    assert categories(run) == TRUTH


def test_rewording_a_parent_keeps_its_children_and_takes_from_no_sibling(run):
    run.edit("split", "damage", into=["broken", "crushed"])
    run.edit("add", name="leaking")
    before = counts(run)
    assert run.edit("rename", "damage", predicate="It reports damage.").rows_moved == 0
    assert counts(run) == before


def test_a_row_can_be_moved_up_to_its_parent(run):
    run.edit("split", "damage", into=["broken", "crushed"])
    row = categories(run).index("broken") + 1
    run.edit("move", "damage", row=row)
    assert run.labels[row - 1].category_ids == ["c2"]


def test_a_failing_judge_changes_nothing(local, run):
    local.verdict = lambda *_: float("nan")
    with pytest.raises(goalsort.GoalsortError, match="no usable answer"):
        run.edit("rename", "damage", predicate="It is broken.")
    assert categories(goalsort.load(run.path)) == TRUTH


def test_with_assign_all_a_dropped_categorys_rows_go_to_their_runner_up(local):
    result = local.run(TEXTS, assign_all=True)
    result.edit("drop", "billing")
    assert set(categories(result)) == {"delay", "damage"}


def test_a_correction_outlives_edits_reruns_and_reloads(local, run):
    moved, cleared = row_of("delay"), row_of(None)
    run.edit("move", "billing", row=moved)
    run.edit("move", "none", row=cleared)
    run.edit("add", name="garden")
    run.edit("add", name="Anything late", predicate="It speaks of a delay.")
    run.edit("rename", "billing", predicate="It speaks of a fee.")
    run.edit("merge", "damage", "billing", name="Money")
    for result in (run, local.run(TEXTS, out=run.path, depth=2), local.load(run.path), run.apply(TEXTS)):
        assert [(label.id, label.decided_by) for label in result.labels[moved - 1].labels][-1] == ("c2", "user")
        assert (result.labels[cleared - 1].status, result.labels[cleared - 1].decided_by) == ("none", "user")


def test_refining_keeps_the_ids_and_corrections_of_what_survives(local, run):
    run.edit("move", "delay", row=row_of("billing"))
    run.edit("refine", k=2)
    assert counts(run) == {"c1": ("delay", 41), "c2": ("damage", 30)}
    assert local.run(TEXTS, out=run.path, k=2).labels == run.labels
    run.edit("undo")
    assert counts(run)["c3"] == ("billing", 19)


def test_hand_edits_are_taken_in_as_one_edit(local, run):
    def change(listed):
        listed[0]["name"] = "no"
        listed[1]["any_of"] = [listed[1]["predicate"], listed.pop()["predicate"]]
        listed.append({"name": "garden"})

    by_hand(run, change)
    result = local.load(run.path)
    assert counts(result) == {"c2": ("damage", 50), "c1": ("no", 40), "c4": ("garden", 10)}
    assert {predicate for _, predicate in local.pairs} == {"This text is about garden."}
    assert "id: c4" in (run.path / "taxonomy.yaml").read_text()
    assert not list(run.path.glob("*yours*"))
    result.edit("undo")
    assert categories(result) == TRUTH


def test_a_reworded_predicate_keeps_its_id_and_is_judged_again(local, run):
    by_hand(run, lambda listed: listed[1].update(predicate="It is leaking."))
    assert counts(local.load(run.path))["c2"] == ("damage", sum("leaking" in text for text in TEXTS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name: damage", "name: damage: bad", "line 12: not valid YAML"),
        ("name: damage", "nmae: damage", "line 12: `nmae` is not one of"),
        ("id: c2", "id: c1", "line 11: 'damage' has the id c1"),
        ("id: c2", "id: c77", "line 11: .* not free"),
        ("about damage", "about delay", "line 11: .* same predicate"),
        ("name: damage", "name: ''", "line 11: .* needs a name"),
        ("- id: c2\n", "", "line 11: `name` is given twice"),
        ("goal: Why", "goal: How", "line 4: the goal cannot be changed"),
    ],
)
def test_a_bad_hand_edit_names_its_line_and_loses_nothing(run, old, new, message):
    file = run.path / "taxonomy.yaml"
    file.write_text(edited := file.read_text().replace(old, new))
    with pytest.raises(goalsort.InputError, match=message):
        goalsort.load(run.path)
    assert file.read_text() == edited
    file.unlink()
    assert categories(goalsort.load(run.path)) == TRUTH


def test_a_file_that_the_user_changed_is_put_aside(run):
    (run.path / "labels.csv").write_text("my notes")
    run.edit("drop", "c3")
    assert (run.path / "labels.yours.csv").read_text() == "my notes"
    assert "billing," not in (run.path / "labels.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("action", "named", "details", "message"),
    [
        ("drop", ["biling"], {}, r"Give one of: c3 \(billing\)"),
        ("merge", ["c1", "delay"], {}, "at least 2 different"),
        ("rename", ["c1"], {"name": "Damage"}, "already a category's name"),
        ("add", [], {"name": "delay"}, "same predicate"),
        ("move", ["c1"], {"row": 101}, "from 1 to 100"),
        ("split", ["c1"], {"into": ["billing", "late"]}, "would repeat"),
        ("polish", [], {}, "action"),
    ],
)
def test_a_mistake_says_how_to_mend_it(run, action, named, details, message):
    with pytest.raises(goalsort.InputError, match=message):
        run.edit(action, *named, **details)
    assert run.history == []


def test_explain_gives_the_passage_verbatim_and_the_runner_up(local):
    text = "  " + "The garden was sunny and we had tea. " * 40 + "Then came the billing fee, charged twice."
    found = local.run([*TEXTS, text]).explain(101)
    (label,) = found.labels
    assert (label.predicate, label.decided_by) == ("This text is about billing.", "judge")
    assert label.passage == text[label.evidence.start : label.evidence.end]
    assert label.passage.endswith("charged twice.")
    assert found.closest_rejected.name in ("delay", "damage")
    assert found.closest_rejected.confidence < 0.5 < label.confidence


def test_checks_give_precision_and_stay_as_corrections(run):
    questions = run.questions(20)
    run.check([(question, number >= 5) for number, question in enumerate(questions)])
    result = goalsort.load(run.path)
    assert result.summary.precision.model_dump() == {"rows": 20, "share": 0.75, "low": 0.5313, "high": 0.8881}
    answered = [result.labels[question.row - 1] for question in questions]
    assert [(row.status, row.decided_by) for row in answered] == [("none", "user")] * 5 + [("labelled", "user")] * 15
    assert not {question.row for question in questions} & {question.row for question in result.questions(200)}


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 1000), st.booleans())
def test_any_edits_leave_a_whole_tree_and_can_all_be_undone(local, seed, several):
    rng, result = random.Random(seed), local.run(TEXTS[:50], multi_label=several)
    first, words = result.labels, rng.sample(["late", "box", "fee", "card", "slot", "hours", "garden", "broken"], 8)
    for _ in range(8):
        ids = [one.id for one in result.summary.categories] or ["c1"]
        action, named, details = rng.choice(
            [
                ("merge", rng.choices(ids, k=2), {}),
                ("drop", [rng.choice(ids)], {}),
                ("add", rng.choice([[], [rng.choice(ids)]]), {"name": rng.choice(words)}),
                ("split", [rng.choice(ids)], {"into": rng.sample(words, 2)}),
                ("move", [rng.choice(ids)], {"row": rng.randint(1, 50)}),
            ]
        )
        try:
            result.edit(action, *named, **details)
        except goalsort.InputError:
            continue
        parents = result.taxonomy.parents()
        for row in result.labels:
            assert all(parents[one] in (None, *row.category_ids) for one in row.category_ids)
            assert several or len({parents[one] for one in row.category_ids}) == len(row.category_ids)
            assert (row.status == "labelled") == bool(row.labels)
    for _ in result.history:
        result.edit("undo")
    assert result.labels == first


def test_a_hand_merge_keeps_the_predicate_that_was_not_listed(local, run):
    by_hand(run, lambda entries: entries[0].update(any_of=[entries.pop(1)["predicate"]]))
    assert counts(local.load(run.path))["c1"] == ("delay", 70)


def test_a_null_predicate_is_no_predicate(local, run):
    by_hand(run, lambda entries: entries.append({"name": "garden", "predicate": None, "children": None}))
    assert local.load(run.path).taxonomy.find("C4").predicate == "This text is about garden."


def test_a_correction_lapses_with_what_it_was_about(run):
    moved, ruled_out = row_of("delay"), row_of("billing")
    run.edit("move", "damage", row=moved)
    run.edit("move", "none", row=ruled_out)
    run.edit("drop", "damage")
    run.edit("refine", k=3)
    assert [run.labels[row - 1].category for row in (moved, ruled_out)] == ["delay", None]
    run.edit("refine", goal="Which topic is it about?")
    assert run.labels[ruled_out - 1].category == "billing"


@pytest.mark.parametrize("exhaustive", [False, True])
def test_assign_all_holds_through_edits(local, exhaustive):
    run = local.run(TEXTS, assign_all=True, exhaustive=exhaustive)
    run.edit("rename", "delay", predicate="This text is about late.")
    assert None not in categories(run)
    run.edit("drop", "delay", "damage")
    assert set(categories(run)) == {"billing"}


@pytest.mark.parametrize("refine", [False, True])
def test_a_no_outlives_a_yes_to_another_label(local, refine):
    run = local.run(["delay damage", *messages(60, (0.2, 0.6))], multi_label=True)
    run.check([(one, one.name == "delay") for one in run.questions(200) if one.row == 1])
    run.edit("refine", k=1) if refine else run.edit("drop", "delay")
    run.edit("rename", "damage", predicate="It mentions damage.")
    assert (run.labels[0].category_ids, run.labels[0].decided_by) == ([], "user")


@pytest.mark.parametrize("assign_all", [False, True])
@pytest.mark.parametrize("refine", [False, True])
def test_a_no_lapses_with_its_category(local, assign_all, refine):
    run = local.run(TEXTS, assign_all=assign_all)
    question = next(one for one in run.questions(100) if "billing" in one.text)
    run.check([(question, False)])
    run.edit("refine", k=2) if refine else run.edit("drop", "billing")
    row = run.labels[question.row - 1]
    assert row.status == ("labelled" if assign_all else "none")
    assert row.decided_by != "user"


def test_precision_counts_only_answers_about_predicates_that_stand(run):
    asked = run.questions(100)
    some = [one for name in ("delay", "damage", "billing") for one in [q for q in asked if q.name == name][:4]]
    run.check([(one, one.name == "damage") for one in some])
    run.edit("rename", "damage", name="broken")
    run.edit("rename", "delay", predicate="It mentions a slot.")
    run.edit("drop", "billing")
    assert {one.name: one.precision and one.precision.rows for one in run.summary.categories} == {
        "broken": 4,
        "delay": None,
    }
    assert (run.summary.precision.rows, run.summary.precision.share) == (4, 1)


def test_the_summary_names_the_models_that_edits_used(run, server):
    spec, first = "openai:gpt-5.4-mini", run.summary.models
    hosted = goalsort.load(run.path, llm=spec, assigner=spec, base_url=server.url, embedder=WordEmbeddings())
    hosted.edit("rename", "delay", name="Late")
    assert hosted.summary.other_models == {}
    hosted.edit("add", name="garden")
    assert (hosted.summary.models, hosted.summary.other_models) == (first, {"assigner": [spec]})
    assert f"{first['assigner']} and {spec}" in (run.path / "report.html").read_text(encoding="utf-8")
    hosted.edit("refine", goal="What class?")
    assert (hosted.summary.models, hosted.summary.other_models) == (first | {"llm": spec, "assigner": spec}, {})
    calls = len(server.calls)
    with pytest.raises(goalsort.InputError, match="only when you name it"):
        run.edit("add", name="sunny")
    assert len(server.calls) == calls
    run.edit("undo")
    assert run.summary.models == first


def test_an_unfinished_run_asks_no_question(local, run):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        local.run(TEXTS, out=run.path, depth=2, progress=stop)
    with pytest.raises(goalsort.InputError, match="not finished"):
        goalsort.load(run.path).questions()
