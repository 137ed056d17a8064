"""`apply` on more rows than it takes in one piece, in this process and on Ray."""

import json
import os
import signal
import tracemalloc
from pathlib import Path

import pytest
from goalsort.api import cluster, streaming
from goalsort.stores import report, spool
from world import THEMES, WordEmbeddings, categories, messages, right_answers, themes_of

import goalsort

SHARES = (0.45, 0.3, 0.15)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    for name, value in {"WHOLE_ROWS": 600, "SAMPLED_ROWS": 500, "TEXTS_A_BATCH": 400}.items():
        monkeypatch.setattr(streaming, name, value)
    monkeypatch.setattr(cluster, "TEXTS_A_TASK", 100)


@pytest.fixture
def run(local, tmp_path):
    result = local.run(messages(900, SHARES), k=3, out=tmp_path / "run")
    local.pairs.clear()
    return result


def test_every_row_is_labelled_and_only_an_audit_is_judged(local, run, tmp_path):
    fresh = messages(2500, SHARES, seed=1)
    texts = [*fresh, *fresh[:300], "", None, *messages(900, SHARES)[:50]]
    result = run.apply(texts, out=tmp_path / "next")
    truth = right_answers([text or "" for text in texts])
    assert sum(a == b for a, b in zip(categories(result), truth, strict=True)) >= 0.98 * len(texts)
    assert [row.labels for row in result.labels[-50:]] == [row.labels for row in run.labels[:50]]
    assert len({text for text, _ in local.pairs}) <= result.summary.audit.rows
    assert all(one.low <= truth.count(one.name) <= one.high for one in result.summary.categories)
    assert all(one.high - one.low > 0.04 * len(texts) for one in result.summary.categories)
    lines = (tmp_path / "next" / "labels.jsonl").read_text().splitlines()
    assert [json.loads(line)["category"] for line in lines] == categories(result)
    assert categories(run.apply(texts[::-1])) == categories(result)[::-1]
    assert goalsort.load(tmp_path / "next").summary == result.summary


def test_tags_stream_too(local):
    result = local.run(messages(900, SHARES), multi_label=True).apply(texts := messages(1500, SHARES, seed=1))
    names = {one.id: one.name for one in result.summary.categories}
    tags = [[names[one] for one in row.category_ids if names[one] in THEMES] for row in result.labels]
    assert sum(found == themes_of(text) for found, text in zip(tags, texts, strict=True)) >= 0.97 * len(texts)


def test_a_tag_that_the_sample_misses_is_not_called_exact(local, monkeypatch):
    monkeypatch.setattr(streaming, "SAMPLED_ROWS", 5)
    run = local.run(messages(900, SHARES), multi_label=True)
    result = run.apply(messages(1500, (0.6, 0.39, 0.01), seed=1))
    (rare,) = (one for one in result.summary.categories if one.name == "billing")
    assert rare.low < rare.count == 15


def test_repeated_texts_that_the_judge_has_all_read_are_counted_exactly(run):
    summary = run.apply(messages(10, (0.5, 0.3, 0.2), seed=1) * 600).summary
    assert [(one.low, one.high) for one in summary.categories] == [(3000, 3000), (1800, 1800), (1200, 1200)]


def test_an_interrupted_apply_goes_on_from_its_last_batch(local, run, tmp_path):
    texts, said = messages(2500, SHARES, seed=1), []

    def stop(progress):
        if progress.message.startswith("labelled 800 of"):
            assert progress.message.endswith("min left")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.apply(texts, out=tmp_path / "next", progress=stop)
    with pytest.raises(goalsort.InputError, match="input differs"):
        run.apply(texts[1:], out=tmp_path / "next")
    local.pairs.clear()
    resumed = run.apply(texts, out=tmp_path / "next", progress=said.append)
    assert local.pairs == []
    assert 1100 < said[-1].total < 1300
    assert resumed.labels == run.apply(texts).labels


def test_memory_does_not_grow_with_the_rows(run, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(report, "MOST_ROWS", 200)
    texts, peaks = messages(1000, SHARES, seed=1), []
    for copies in (2, 2, 10):
        file = tmp_path / f"{len(peaks)}.csv"
        file.write_text("text,padding\n" + "".join(f"{text},{'x' * 300}\n" for text in texts) * copies)
        tracemalloc.start()
        assert run.apply(file).summary.rows == 1000 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 8000 * 100  # Holding the rows would take over 500 bytes each.


@pytest.fixture
def ray_with_two_cpus(tmp_path, monkeypatch):
    """On loopback alone. With a cluster file in its home, Ray does not ask cloud metadata services where it is."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    import ray

    ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200 * 2**20, log_to_driver=False)
    yield
    ray.shutdown()


def test_ray_labels_every_row_once_though_a_worker_is_killed(run, tmp_path, ray_with_two_cpus):
    texts, notes, caller = messages(2500, SHARES, seed=1), tmp_path / "workers", os.getpid()
    notes.mkdir()

    class Mortal(WordEmbeddings):
        model = "WordEmbeddings"

        def embed_documents(self, some):
            if os.getpid() != caller:
                if (notes / str(os.getpid())).exists() and not (notes / "killed").exists():
                    (notes / "killed").touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                (notes / str(os.getpid())).touch()
            return super().embed_documents(some)

    said = []
    result = run.apply(texts, ray="auto", workers=2, embedder=Mortal(), progress=said.append)
    assert (notes / "killed").exists()
    assert len(list(notes.iterdir())) >= 3
    assert said[-1].done == said[-1].total
    assert categories(result) == categories(run.apply(texts))
