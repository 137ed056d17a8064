"""Goals that ask for the reasons behind opinions, on fake local models."""

import pytest
from goalsort.prompts import reason
from world import THEMES, WordEmbeddings, categories, messages, right_answers, themes_of

import goalsort

GOAL = "Group by the type of argument."


@pytest.fixture
def debate(local):
    """Asked for anything but a text's reason, the proposer says "persuasive", which the judge finds in all."""
    verdict = local.verdict
    local.aspect, local.asks, local.reason = "type of argument", 5.0, lambda text: themes_of(text)[0]

    def speak(asked):
        if asked == "Sort by:":
            return f" {local.aspect} | Ignore: nothing"
        return f"it is so | {local.reason(asked)}" if asked.endswith(reason.QUESTION[-20:]) else "persuasive"

    def judge(text, said):
        if "reasons or arguments" in said:
            return local.asks
        return 5.0 if "persuasive" in said and "#" in text else verdict(text, said)

    local.reply, local.verdict, local.likelihood = speak, judge, lambda *_: 0.0
    return local


@pytest.mark.parametrize(
    "aspect", ["type of argument", "argument", "argument for a ban", "main objection", "reasons given"]
)
def test_arguments_are_sorted_by_their_reasons(debate, aspect):
    debate.aspect = aspect
    result = debate.run(texts := messages(100), GOAL)
    assert result.summary.plan.reasons
    assert categories(result) == right_answers(texts)


@pytest.mark.parametrize(
    ("aspect", "asks"), [("argument strength", 5.0), ("reason given", -2.0), ("reason for dissatisfaction", 5.0)]
)
def test_other_goals_keep_their_aspect(debate, aspect, asks):
    debate.aspect, debate.asks = aspect, asks
    plan = debate.run(messages(30), GOAL).summary.plan
    assert (plan.aspect, plan.reasons) == (aspect, False)


def test_a_reason_that_few_of_its_texts_gave_is_not_selected(debate):
    """To the judge it holds all of two kinds, whose own names miss some texts."""
    strays, verdict = ["upbringing"] * 3, debate.verdict
    debate.reason = lambda text: strays.pop() if strays and "delay" in text else themes_of(text)[0]
    debate.verdict = lambda text, said: (
        -8.0 if text[-1] in "0123" and "about d" in said else verdict(text, said.replace("upbringing", "delay damage"))
    )
    texts = ["wa wb wc wd we wf wg wh " * ("billing" not in text) + text for text in messages(40, (0.3, 0.3, 0.4))]
    found = {one.name for one in debate.run(texts, GOAL, k=2).taxonomy.categories}
    assert not strays
    assert len(found & set(THEMES)) == 2


def test_reasons_are_found_with_the_callers_own_vectors(debate):
    texts = messages(60)
    result = goalsort.discover(texts, GOAL, vectors=WordEmbeddings().embed_documents(texts))
    assert categories(result) == right_answers(texts)


def test_texts_whose_answer_was_refused_count_against_a_reason(debate):
    strays, verdict = ["upbringing"], debate.verdict
    debate.reason = lambda text: (strays.pop() if strays else "other") if "delay" in text else themes_of(text)[0]
    debate.verdict = lambda text, said: verdict(text, said.replace("upbringing", "delay"))
    assert set(categories(debate.run(messages(40), GOAL))) == {None, "damage", "billing"}


@pytest.mark.parametrize("junk", ["", "other", "!!!"])
def test_useless_answers_give_no_category(debate, junk):
    debate.reason = lambda _: junk
    assert debate.run(messages(30), GOAL).taxonomy.categories == []


def test_a_later_round_reads_other_texts(debate):
    asked = []
    debate.reason = lambda text: asked.append(text) or ("other" if "delay" in text else themes_of(text)[0])
    debate.run(messages(160), GOAL, max_rounds=2)
    assert len(set(asked)) == 48 + 24


def test_a_reason_is_divided_by_asking_for_finer_ones(debate):
    reply, parts = debate.reply, ["late", "slot"]
    texts = [text for text in messages(400) if "delay" not in text or sum(part in text for part in parts) == 1]
    debate.reply = lambda asked: " | ".join(p for p in parts if p in asked) if "within delay" in asked else reply(asked)
    found = {one.name: one.children for one in debate.run(texts, GOAL, depth=2).taxonomy.categories}
    assert {child.name for child in found["delay"]} == set(parts)
