"""goalsort chat, piped and in a real terminal."""

import io
import json
import os
import select
import subprocess
import sys
import time

import pytest
from goalsort.api.commands import parse
from goalsort.app import cli
from goalsort.core.intent import count_in, is_vague, spelled_out
from goalsort.core.taxonomy import Category, Taxonomy
from goalsort.models.embedder import Embedder
from world import GOAL, WordEmbeddings, messages

import goalsort

TEXTS = messages(100, (0.4, 0.3, 0.2))


@pytest.fixture
def chat(local, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(Embedder, "_identity", lambda _: "words")
    monkeypatch.setattr(Embedder, "_embed", lambda _, texts: WordEmbeddings().embed_documents(texts))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("\n".join(TEXTS))
    reply = local.reply
    local.reply = lambda asked: "complaint reason, tone" if asked.endswith("\nSort by:") else reply(asked)

    def talk(*lines, arguments=("runs/in",)):
        monkeypatch.setattr(sys, "argv", ["goalsort", "chat", *arguments])
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        out, err = capsys.readouterr()
        assert stopped.value.code == 0, err
        return " ".join((out + err).split())

    return talk


@pytest.fixture
def labelled(chat):
    chat("yes", arguments=["in.txt", "--goal", GOAL])
    return chat


def names():
    return [one.name for one in goalsort.load("runs/in").taxonomy.categories]


def test_it_offers_ways_previews_one_and_labels_only_after_a_yes(chat, local, tmp_path):
    said = chat("analyse this", "1", arguments=["in.txt"])
    assert said.count("1. complaint reason 2. tone") == 2
    assert "delay 40 delay" in said
    assert "(uncovered) 10" in said
    assert not (tmp_path / "runs" / "in" / "labels.csv").exists()
    said = chat("yes")
    assert "goalsort apply runs/in NEW_FILE" in said
    assert names() == ["delay", "damage", "billing"]
    assert goalsort.load("runs/in").summary.usage.llm_calls == 0


def test_a_refined_goal_asks_only_what_is_new(chat, local):
    chat(arguments=["in.txt", "--goal", GOAL])
    asked = []
    reply, local.reply = local.reply, lambda question: asked.append(question) or reply(question)
    assert "(uncovered) 30" in chat("/fewer 2", "/more 3", "/fewer 2")
    asked = [question for question in asked if question != "Categories:"]  # Several prompts end so.
    assert len(asked) == len(set(asked))
    assert "Sort by:" not in asked


def test_an_edit_during_the_preview_waits_for_the_labels_and_then_for_its_own_yes(chat):
    said = chat("/drop billing", "y", arguments=["in.txt", "--goal", GOAL])
    assert "Drop billing: 20 rows would move" in said
    assert names() == ["delay", "damage", "billing"]


@pytest.mark.parametrize(
    ("request_", "left"),
    [
        ("merge damage and billing", ["damage / billing", "delay"]),
        ("get rid of billing", ["delay", "damage"]),
        ('rename delay to "Too slow"', ["Too slow", "damage", "billing"]),
        ("/add garden", ["delay", "damage", "billing", "garden"]),
        ("fewer, broader groups", ["delay", "damage"]),
    ],
)
def test_no_request_changes_anything_without_a_yes(labelled, request_, left):
    labelled(request_, "no", request_, "", request_, "what's in the leftovers?", "yes?")
    assert goalsort.load("runs/in").history == []
    labelled(request_)
    assert "would move" in labelled("yes")  # The question outlives the process.
    assert names() == left
    labelled("undo", "y")
    assert names() == ["delay", "damage", "billing"]


def test_answers_come_from_the_run(labelled):
    said = labelled("why is row 12 there?", "what's in the leftovers?", "/show c3", "/why 999", "/merge c1", "/help")
    assert f"Row 12 {TEXTS[11]}" in said
    assert "10 rows fit no category" in said
    assert "billing (c3): This text is about billing. 20 rows" in said
    assert "numbered from 1 to 100" in said
    assert "Use it as: /merge" in said


def test_it_asks_when_it_cannot_tell_which_category(labelled):
    assert "I need to know which" in labelled("merge X and Y")


def test_a_yes_to_a_stale_preview_does_nothing(labelled):
    labelled("/drop billing", "y", "undo")
    goalsort.load("runs/in").edit("rename", "delay", name="Late")
    assert "has changed since that preview" in labelled("yes")
    assert names() == ["Late", "damage"]


def test_a_crash_in_the_middle_of_a_turn_is_picked_up(chat, local):
    chat(arguments=["in.txt", "--goal", GOAL])
    verdict, local.verdict = local.verdict, lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        chat("yes")
    local.verdict = verdict
    chat()
    assert names() == ["delay", "damage", "billing"]


def test_a_goal_that_was_cut_off_is_not_what_a_yes_labels_by(chat, local):
    chat(arguments=["in.txt", "--goal", GOAL])
    reply, local.reply = local.reply, lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        chat("/goal by mood")
    local.reply = reply
    chat("yes")
    assert goalsort.load("runs/in").taxonomy.goal == GOAL


def test_an_exact_name_beats_a_near_one():
    listed = [Category(id=f"c{n}", name=name, predicate=name) for n, name in enumerate(["Australia", "Austria"])]
    assert [mention.category for mention in spelled_out(["drop", "austria"], listed)] == ["c1"]


def test_a_hosted_model_chooses_the_action_but_only_among_real_categories(chat, server):
    def choose(call):
        if "request" in call.asked:
            named = ["c9"] if "ghosts" in call.asked["request"] else ["c2", "c3"]
            blank = {"row": 0, "name": "Money", "parts": [], "k": 0, "goal": ""}
            call.content = json.dumps({"action": "merge", "categories": named, **blank})

    server.tamper = choose
    hosted = ["--llm", "openai:gpt-5.4-mini", "--base-url", server.url]
    said = chat("yes", "join the ghosts", "those two cost us", "y", arguments=["in.txt", "--goal", GOAL, *hosted])
    assert "I did not follow" in said
    assert names() == ["Money", "delay"]


def test_counts_and_vagueness_are_read_from_the_words():
    assert [count_in(text, 7) for text in ("not 7 but 12", "just three", "merge c3")] == [12, 3, None]
    assert [is_vague(goal) for goal in ("Analyze the data", "sort these", "What is the problem?")] == [
        True,
        True,
        False,
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_real_terminal_has_line_editing_and_history(local, tmp_path):
    import pty

    local.run(TEXTS, out=tmp_path)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from goalsort.app.cli import main; main()", "chat", tmp_path]
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, cwd=tmp_path)

    def expect(*wanted):
        seen, deadline = "", time.monotonic() + 60
        while not all(word in seen for word in wanted):
            assert time.monotonic() < deadline, seen
            seen += os.read(ours, 65536).decode(errors="replace") if select.select([ours], [], [], 0.2)[0] else ""

    prompt = "\x1b[?2004h"  # Bracketed paste is switched on when the editor is ready.
    try:
        expect("billing", prompt)
        os.write(ours, b"why 13\x7f2\x01/\r")  # Backspace, then the start of the line.
        expect("Row 12", prompt)
        os.write(ours, b"\x1b[A\x7f\r")  # The line before.
        expect("Row 1 ", prompt)
        os.write(ours, b"\x04")
        expect("goalsort apply")
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize(
    ("command", "field", "value"),
    [
        ('/goal what is wrong with the 15" laptop', "goal", 'what is wrong with the 15" laptop'),
        ('/add 13" and 15" laptops', "name", '13" and 15" laptops'),
        ('/split "big screens" 15" "17 inch"', "parts", ['15"', "17 inch"]),
    ],
)
def test_an_inch_mark_is_no_quotation_mark(command, field, value):
    taxonomy = Taxonomy(goal=GOAL, categories=[Category(id="c1", name="big screens", predicate="It is big.")])
    assert getattr(parse(command, taxonomy), field) == value


def test_the_command_to_pick_a_chat_up_keeps_its_model_options(chat, server):
    hosted = ["--llm", "openai:mine", "--base-url", server.url, "--max-cost", "1", "--price", "0.5,2"]
    said = chat(arguments=["in.txt", "--goal", GOAL, *hosted])
    hint = said.partition("goalsort chat runs/in ")[2].split()[:4]
    assert set(hint) == {"--llm=openai:mine", "--base-url=URL", "--max-cost=1.0", "--price=0.5,2.0"}


def test_a_run_that_another_judge_finishes_names_both(chat, server):
    first, second = "openai:mine", "openai:other"
    hosted = ["--llm", first, "--base-url", server.url, "--price", "1,1"]
    options = {"llm": first, "assigner": first, "base_url": server.url, "price": (1, 1), "max_cost": 0.004}
    assert not goalsort.discover("in.txt", GOAL, out="runs/in", **options).summary.complete
    chat("yes", "yes", arguments=["runs/in", *hosted, "--assigner", second])
    summary = goalsort.load("runs/in").summary
    assert (summary.complete, summary.models["assigner"], summary.other_models) == (True, first, {"assigner": [second]})
