"""Sorting by form of writing, on fake local models."""

import numpy as np
import pytest
from goalsort.core.shape import outline
from hypothesis import given
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from test_agents import parent
from world import categories, messages, right_answers

GOAL = "by format"
FORMS = {
    "letter": lambda words: f"Dear {words[0]},\n\n{' '.join(words[1:])}.\n\nYours,\nme",
    "checklist": lambda words: "\n".join(f"{number}. {word}" for number, word in enumerate(words, 1)),
    "note": lambda words: " ".join(words) + "!",
}


def form_of(text):
    return "letter" if "Dear " in text else "checklist" if "1. " in text else "note"


def written(count, seed=0):
    """Every theme in every form."""
    return [list(FORMS.values())[n % 3](text.split()) for n, text in enumerate(messages(count, seed=seed))]


@pytest.fixture
def reader(local):
    """A proposer that sees the form, beside a judge that sees only the theme."""
    likelihood = local.likelihood
    local.reads = form_of

    def weigh(asked, ending):
        if asked.endswith("Format:"):
            return np.random.default_rng(len(asked + ending)).normal() - 6 * (local.reads(asked) not in ending)
        return likelihood(asked, ending) + 4 * (GOAL in asked)

    local.likelihood = weigh
    return local


@pytest.mark.parametrize("k", [3, None])
def test_texts_are_sorted_by_form_and_not_by_theme(reader, k):
    texts = written(300)
    result = reader.run(texts, GOAL, k=k)
    assert categories(result) == list(map(form_of, texts))
    assert result.summary.decided_by == {"judge": 48, "student": 252}
    assert result.summary.audit.agreement == 1
    assert all(text not in texts for text, _ in reader.pairs)


def test_a_stored_run_sorts_new_texts_by_form_after_an_edit(reader, tmp_path):
    reader.run(written(300), GOAL, k=3, out=tmp_path / "run").edit("rename", "note", name="jotting")
    later = written(150, seed=1)
    applied = reader.load(tmp_path / "run").apply(later)
    assert categories(applied) == [form_of(text).replace("note", "jotting") for text in later]


def test_a_predicate_added_later_goes_to_the_judge(reader):
    result = reader.run(written(300), GOAL, k=3)
    result.edit("drop", "letter")
    result.edit("add", name="billing", predicate="This text is about billing.")
    later = written(150, seed=1)
    found = {
        (form_of(text), "billing" in text, one)
        for text, one in zip(later, categories(result.apply(later)), strict=True)
    }
    assert {(form, one) for form, billing, one in found if not billing} == {
        ("letter", None),
        ("checklist", "checklist"),
        ("note", "note"),
    }
    assert {one for form, billing, one in found if billing and form == "letter"} == {"billing"}


def test_a_category_dropped_in_review_leaves_its_texts_without_one(reader, tmp_path):
    graph, thread = parent(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    asked = {"goal": GOAL, "texts": (texts := written(300)), "out": str(tmp_path), "review": True}
    (pause,) = graph.invoke(asked, thread)["__interrupt__"]
    assert {one["name"] for one in pause.value["categories"]} == set(FORMS)
    assert sum(one["count"] for one in pause.value["categories"]) == pause.value["texts"] == 160
    graph.invoke(Command(resume={"drop": ["letter"]}), thread)
    assert categories(reader.load(tmp_path)) == [None if "Dear" in text else form_of(text) for text in texts]


def test_a_few_odd_texts_neither_take_a_place_nor_get_a_category(reader):
    odd = [f"({number}) || {{{number}}} <= [{number}];" for number in range(4)]
    reader.reads = lambda text: "formula" if "||" in text else form_of(text)
    texts = written(300)
    assert categories(reader.run(texts + odd, GOAL, k=4)) == [*map(form_of, texts), *[None] * 4]


def test_the_proposers_choice_gives_no_category_to_a_text_in_another_form(reader):
    assert categories(reader.run(written(300), GOAL, k=3).apply(["12345", "fine thanks #7!"])) == [None, "note"]


def test_groups_that_no_name_tells_apart_are_joined(reader):
    reader.reads = lambda text: form_of(text).replace("letter", "note")
    texts = written(300)
    result = reader.run(texts, GOAL, k=3)
    assert categories(result) == list(map(reader.reads, texts))
    assert "only 2 could be told apart" in result.summary.notes[0]


def test_the_usual_search_runs_when_the_proposer_cannot_tell_the_forms(reader):
    reader.reads = lambda _: "note"
    assert not reader.run(written(300), GOAL, k=3).summary.plan.shapes


def test_a_goal_about_subjects_ignores_the_form(reader):
    texts = written(300)
    assert categories(reader.run(texts, k=3)) == right_answers(texts)


@given(st.lists(st.text(max_size=30).filter(lambda line: len(f"{line}x".splitlines()) == 1), max_size=6))
def test_line_endings_and_trailing_spaces_do_not_change_an_outline(lines):
    assert outline(" \r\n".join([*lines, "end"])) == outline("\n".join([*lines, "end"]))
