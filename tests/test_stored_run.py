"""A run that format 1 stored. Every later version has to open it whole."""

import json
import shutil
from pathlib import Path

import pytest
from world import WordEmbeddings, categories

import goalsort

STORED = Path(__file__).parent / "stored" / "format-1"


@pytest.fixture
def run(local, tmp_path):
    return local.load(shutil.copytree(STORED, tmp_path / "run"))


def test_its_rows_taxonomy_and_history_are_as_they_were_written(run):
    lines = [json.loads(line) for line in (STORED / "labels.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [row.model_dump() for row in run.labels] == lines
    summary = json.loads((STORED / "summary.json").read_text(encoding="utf-8"))
    assert [(one.id, one.name, one.count) for one in run.summary.categories] == [
        (one["id"], one["name"], one["count"]) for one in summary["categories"]
    ]
    assert [entry.edit for entry in run.history] == ["add garden", "move row 1 to garden", "rename delay to Late"]
    assert run.explain(1).decided_by == "user"


def test_its_edits_can_be_undone_and_its_files_written_again(run):
    counts = {one.id: (one.count, one.low, one.high) for one in run.summary.categories}
    run.edit("undo")
    assert "delay" in categories(run)
    assert {one.id: (one.count, one.low, one.high) for one in run.summary.categories} == counts
    assert (run.path / "labels.csv").read_text(encoding="utf-8-sig").startswith("text,shop,category,")


def test_its_students_label_new_texts(run):
    texts = [f"{words} #{number}" for number in range(200) for words in ("delay late slot", "hello sunny garden")]
    assert categories(goalsort.apply(run.path, texts, embedder=WordEmbeddings())) == ["Late", "garden"] * 200
