"""A run folder is never overwritten, and what it holds survives."""

import json
import pickle
import sqlite3
from contextlib import closing

import pytest
from goalsort.api.discover import finish
from goalsort.api.options import Models
from goalsort.api.workspace import claimed
from goalsort.stores.folder import RunFolder
from world import categories, messages, right_answers

import goalsort

TEXTS = messages(30)


def test_the_same_run_returns_its_result_and_keeps_edited_files(local, tmp_path):
    first = local.run(TEXTS, out=tmp_path)
    (tmp_path / "labels.jsonl").write_text("my notes")
    (tmp_path / "labels.csv").unlink()
    local.pairs.clear()
    again = local.run(TEXTS, out=tmp_path)
    assert (again.labels, local.pairs, again.summary.usage.llm_calls) == (first.labels, [], 0)
    assert (tmp_path / "labels.jsonl").read_text() == "my notes"
    assert (tmp_path / "labels.csv").exists()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"goal": "by tone"}, "goal"),
        ({"k": 2}, "k is None, not 2"),
        ({"seed": 1}, "seed"),
        ({"texts": TEXTS[1:]}, "input"),
    ],
)
def test_another_run_is_refused_by_name(local, tmp_path, change, named):
    local.run(TEXTS, out=tmp_path)
    before = (tmp_path / "labels.jsonl").read_bytes()
    with pytest.raises(goalsort.InputError, match=named):
        local.run(**{"texts": TEXTS, "out": tmp_path} | change)
    assert (tmp_path / "labels.jsonl").read_bytes() == before


def test_other_files_are_left_alone(local, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    for out in (tmp_path, tmp_path / "labels.csv", tmp_path / "labels.csv" / "run"):
        with pytest.raises(goalsort.InputError, match="--out"):
            local.run(TEXTS, out=out)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("labels.csv", "mine")]


def test_a_second_writer_is_told_to_wait(local, tmp_path):
    with RunFolder(tmp_path).claim(), pytest.raises(goalsort.InputError, match="Another goalsort"):
        local.run(TEXTS, out=tmp_path)


def interrupt_at(stage):
    def progress(step):
        if step.stage == stage:
            raise KeyboardInterrupt

    return progress


def test_an_interrupted_run_resumes_from_its_checkpoint_after_a_move(local, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        local.run(TEXTS, out=tmp_path / "a", progress=interrupt_at("commit"))
    (tmp_path / "a").rename(tmp_path / "b")
    stages = set()
    result = local.run(TEXTS, out=tmp_path / "b", progress=lambda step: stages.add(step.message))
    assert not any("round" in message or "goal" in message for message in stages)
    assert categories(result) == right_answers(TEXTS)


def test_a_failed_export_leaves_no_half_file_and_is_finished_later(local, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(goalsort.GoalsortError, match="No room"):
        patch.setattr("os.fsync", full)
        local.run(TEXTS, out=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [".goalsort"]
    local.pairs.clear()
    assert categories(local.run(TEXTS, out=tmp_path)) == right_answers(TEXTS)
    assert local.pairs == []


def test_a_planted_pickle_is_not_run(local, tmp_path):
    class Planted:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(KeyboardInterrupt):
        local.run(TEXTS, out=tmp_path / "run", progress=interrupt_at("commit"))
    with closing(sqlite3.connect(RunFolder(tmp_path / "run").checkpoints)) as database, database:
        database.execute("UPDATE checkpoints SET type = 'pickle', checkpoint = ?", [pickle.dumps(Planted())])
    assert categories(local.run(TEXTS, out=tmp_path / "run")) == right_answers(TEXTS)
    assert not (tmp_path / "ran").exists()


def test_a_folder_cannot_make_us_call_a_hosted_model(server, hosted, tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        hosted(TEXTS, out=tmp_path, progress=interrupt_at("select"))
    calls = len(server.calls)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with (
        pytest.raises(goalsort.InputError, match="only when you name it"),
        claimed(RunFolder(tmp_path), Models.of({})) as workspace,
    ):
        finish(workspace)
    assert len(server.calls) == calls


def test_a_newer_format_is_refused(local, tmp_path):
    local.run(TEXTS, out=tmp_path)
    with closing(sqlite3.connect(RunFolder(tmp_path).database)) as database, database:
        database.execute("UPDATE facts SET value = ? WHERE name = 'format'", [json.dumps(99)])
    with pytest.raises(goalsort.InputError, match="newer goalsort"):
        goalsort.load(tmp_path)


def test_files_put_in_a_folder_after_a_failed_first_try_are_left_alone(local, tmp_path):
    reply, local.reply = local.reply, lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        local.run(TEXTS, out=tmp_path)
    local.reply = reply
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(goalsort.InputError, match="holds other files"):
        local.run(TEXTS, out=tmp_path)
    assert (tmp_path / "labels.csv").read_text() == "mine"
