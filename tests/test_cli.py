import json
import subprocess
import sys

import pytest
from goalsort.app import cli, views
from goalsort.models.embedder import Embedder
from world import GOAL, WordEmbeddings, messages

HEAVY = {"torch", "transformers", "sklearn", "langgraph", "langchain", "langchain_core", "openai", "anthropic", "numpy"}


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(Embedder, "_identity", lambda _: "words")
    monkeypatch.setattr(Embedder, "_embed", lambda _, texts: WordEmbeddings().embed_documents(texts))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("\n".join([*messages(40, (0.6, 0.3)), "billing [red]x[/red] \x1b[2J"]))

    def run(*arguments, start=("run", "in.txt", "--goal", GOAL)):
        monkeypatch.setattr(sys, "argv", ["goalsort", *start, *arguments])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return (stopped.value.code, *capsys.readouterr())

    return run


@pytest.mark.parametrize("program", ["import goalsort", "from goalsort.app.cli import main; main()"])
def test_help_and_import_load_no_heavy_library(program, tmp_path):
    command = [sys.executable, "-X", "importtime", "-c", program, "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "goalsort" in loaded
    assert not loaded & HEAVY


def test_the_table_shows_counts_and_keeps_texts_as_text(local, command):
    status, out, err = command("--out", "run")
    assert status == 0
    rows = [line.split() for line in out.splitlines()]
    assert ["c1", "delay", "This", "text", "is", "about", "delay.", "24", "59%"] in [row[:9] for row in rows]
    assert ["(uncovered)", "4", "10%"] in rows
    assert "[red]x[/red]" in out
    assert "\x1b" not in out
    assert "round 1" in err


def test_json_is_alone_on_standard_output(local, command, tmp_path):
    _, out, _ = command("--out", "run", "--json")
    assert json.loads(out) == json.loads((tmp_path / "run" / "summary.json").read_text())


@pytest.mark.parametrize(
    "wrong", [["--text", "nope", "--out", "run"], ["-k", "0", "--out", "run"], ["--price", "x"], []]
)
def test_a_users_mistake_exits_2_in_one_line(local, command, wrong):
    status, out, err = command(*wrong)
    assert (status, out, len(err.splitlines())) == (2, "", 1)


def test_the_cap_exits_3_and_a_dry_run_touches_nothing(server, command, tmp_path, monkeypatch):
    monkeypatch.setenv("GOALSORT_LLM", "openai:gpt-5.4-mini")
    hosted = ["--out", "run", "--assigner", "openai:gpt-5.4-mini", "--base-url", server.url]
    status, out, _ = command(*hosted, "--dry-run")
    assert (status, server.calls, (tmp_path / "run").exists()) == (0, [], False)
    assert f"openai:gpt-5.4-mini at 127.0.0.1:{server.server_port}" in out
    status, out, _ = command(*hosted, "--max-cost", "0.001")
    assert status == 3
    assert "higher --max-cost" in out
    assert command(*hosted, "--max-cost", "1")[0] == 0


@pytest.mark.parametrize(("action", "shown"), [([], "parking"), (["history"], "by hand")])
def test_a_hand_edit_is_taken_in_with_the_flag_that_is_asked_for(server, command, tmp_path, action, shown):
    judge = ["--assigner", "openai:gpt-5.4-mini", "--base-url", server.url]
    command("--out", "run", "--llm", "openai:gpt-5.4-mini", *judge)
    with (tmp_path / "run" / "taxonomy.yaml").open("a") as file:
        file.write("- name: parking\n")
    status, _, err = command(start=["edit", "run", *action])
    assert (status, "add --assigner" in err) == (2, True)
    status, out, _ = command(*judge, start=["edit", "run", *action])
    assert (status, shown in out) == (0, True)
    assert "merge" in command("--help", start=["edit", "run"])[1]


def test_the_table_by_a_column_says_what_it_leaves_out(local, capsys):
    rows = [{"text": text, "shop": f"s{number % 12}"} for number, text in enumerate(messages(60))]
    views.show_tree(local.run(rows, by="shop").summary)
    assert "The other 20 rows are in report.html" in capsys.readouterr().out


def test_the_terminal_rounds_no_share_to_none_or_all(local, capsys):
    views.show_tree(local.run(["delay late"] * 299 + ["hello"], categories=["delay"], k=1).summary)
    assert {">99%", "<1%"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize("cache", ["caches/shared.sqlite", ".", "in.txt"])
def test_an_unusable_cache_is_blamed_and_not_the_run(local, command, cache):
    status, _, err = command("--out", "run", "--cache", cache)
    assert (status, f"--cache is {cache}" in err) == (2, True)
