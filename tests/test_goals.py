"""How a goal is read, and which names become its categories, on fake local models."""

import re

import numpy as np
import pytest
from goalsort.nodes import assign, vagueness
from goalsort.nodes.goal_check import EMPTY_TEXTS
from goalsort.prompts import listing, quality, wording
from world import THEMES, categories, messages, right_answers


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.2)])
def test_an_uneven_split_beats_a_catch_all(local, shares):
    reply, verdict = local.reply, local.verdict
    local.reply = lambda question: reply(question) + " | unhappy customer"
    local.verdict = lambda text, predicate: 5.0 if "unhappy" in predicate else verdict(text, predicate)
    texts = messages(100, shares)
    assert categories(local.run(texts)) == right_answers(texts)


@pytest.mark.parametrize(("tells", "form"), [(True, "The language of this text is {}."), (False, wording.ABOUT)])
def test_a_clean_split_by_the_wrong_aspect_is_not_selected(local, tells, form):
    reply = local.reply
    texts = [f"{text} {'oui' if number % 2 else 'yes'}" for number, text in enumerate(messages(100))]

    def speak(question):
        if question == "Sort by:":
            return " language | Ignore: nothing"
        if tells and question.startswith("Text:"):
            return "French" if "oui" in question else "English"
        return "French, English" if "usual" in question else reply(question)

    def verdict(text, predicate):
        if predicate == "This is a language.":
            return 4.0 if text in ("French", "English") else -8.0
        marks = {"French": "oui", "English": "yes"} | {theme: theme for theme in THEMES}
        return 5.0 if any(name in predicate and mark in text for name, mark in marks.items()) else -8.0

    local.reply, local.verdict = speak, verdict
    result = local.run(texts, "which language")
    assert {c.predicate for c in result.taxonomy.categories} == {form.format("French"), form.format("English")}


def test_a_value_that_the_proposer_hardly_saw_does_not_take_the_judges_doubtful_texts(local):
    texts, strays = [f"{text} {'oui' if n % 2 else 'yes'}" for n, text in enumerate(messages(100))], ["jargon"]

    def speak(question):
        if question == "Sort by:":
            return " language | Ignore: nothing"
        if "usual" in question:
            return "French, English"
        if question.count("damage") > 1 and strays:
            return strays.pop()
        return "French" if "oui" in question else "English"

    def verdict(text, predicate):
        if predicate == "This is a language.":
            return 4.0
        if "jargon" in predicate:
            return 3.0 if "damage" in text else -8.0
        right = ("French" in predicate) == ("oui" in text)
        return (-1.0 if "damage" in text else 5.0) if right else -8.0

    local.reply, local.verdict = speak, verdict
    found = categories(local.run(texts, "which language"))
    assert not strays
    assert found == ["French" if "oui" in text else "English" for text in texts]


def test_values_that_spell_the_aspect_out_do_not_make_it_a_closed_kind(local):
    reply, verdict = local.reply, local.verdict
    fixed = {"Sort by:": " request | Ignore: nothing"}
    local.reply = lambda asked: fixed.get(asked) or ("request for help" if "usual" in asked else reply(asked))
    local.verdict = lambda text, said: 5.0 if "request" in text and "request" in said else verdict(text, said)
    assert {one.name for one in local.run(messages(100), "What do they ask for?").taxonomy.categories} == set(THEMES)


@pytest.mark.parametrize("usual", ["what, how, why", "open, rhetorical"])
def test_being_a_question_does_not_make_a_text_a_kind_of_question(local, usual):
    reply, verdict = local.reply, local.verdict

    def speak(asked):
        if asked == "Sort by:":
            return " question | Ignore: nothing"
        return usual if "usual" in asked else "where is it now" if asked.startswith("Text:") else reply(asked)

    local.reply = speak
    local.verdict = lambda text, said: (
        (-5.0 if text in THEMES else 4.0) if said == "This is a question." else verdict(text, said)
    )
    result = local.run(texts := messages(100), "what the user is asking for")
    assert categories(result) == right_answers(texts)


def test_an_aspect_keeps_its_qualifier_and_is_open_when_the_judge_knows_only_its_usual_values(local):
    reply, verdict = local.reply, local.verdict
    fixed = {"Sort by:": " event | Ignore: nothing"}
    local.reply = lambda asked: fixed.get(asked) or ("wedding, party" if "usual" in asked else reply(asked))
    local.verdict = lambda text, said: (
        (4.0 if text in ("wedding", "party") else -5.0) if said == "This is a shipping event." else verdict(text, said)
    )
    result = local.run(messages(100), "Which shipping event is it about?")
    assert (result.summary.plan.aspect, result.summary.plan.closed) == ("shipping event", False)
    assert {one.name for one in result.taxonomy.categories} == set(THEMES)


def test_a_name_gets_the_sentence_that_it_fits(local):
    reply = local.reply
    local.reply = lambda asked: "late, broken, fee" if "usual" in asked else reply(asked).replace("damage", "broken")
    local.likelihood = lambda prompt, ending: (
        -10.0 * ("by subject" in prompt or (ending == " broken." and not prompt.endswith("something is")))
    )
    found = {one.predicate for one in local.run(messages(100)).taxonomy.categories}
    assert {"This text says that something is broken.", "This text is about delay."} <= found


def test_a_name_that_is_half_true_of_most_texts_does_not_fill_a_place(local):
    texts, reply, verdict = messages(160, (0.3, 0.3, 0.3)), local.reply, local.verdict
    named = iter(["trouble"])
    local.reply = lambda asked: (
        "late, fee" if "usual" in asked else next(named, "") if "Text: hello" in asked else reply(asked)
    )

    def half_true(text):
        return 5.0 if "hello" in text else -1.0 if "#" in text else -8.0

    local.verdict = lambda text, said: half_true(text) if "trouble" in said else verdict(text, said)
    found = {one.name for one in local.run(texts, k=9, exhaustive=True).taxonomy.categories}
    assert "This text is about trouble." in {said for text, said in local.pairs if text in texts}
    assert found == set(THEMES)


def test_a_broad_negation_is_not_selected(local):
    """To an NLI judge it is true of whatever does not say the opposite."""
    reply, verdict = local.reply, local.verdict
    local.reply = lambda asked: "not punctual" if "usual" in asked else reply(asked)
    local.likelihood = lambda *_: 0.0
    local.verdict = lambda text, said: verdict(text, "damage billing" if "punctual" in said else said)
    found = {one.name for one in local.run(messages(100), k=2).taxonomy.categories}
    assert "This text is about not punctual." in {said for text, said in local.pairs if "#" in text}
    assert found == {"delay", "damage"}


def test_the_goals_own_subject_is_no_category_but_the_values_it_lists_are(local):
    reply, verdict = local.reply, local.verdict
    local.reply = lambda question: reply(question) + " | parcel"
    local.verdict = lambda text, predicate: verdict(text, "delay damage" if "parcel" in predicate else predicate)
    found = local.run(messages(100), "What went wrong with the parcels?", k=2).taxonomy.categories
    assert "parcel" not in {category.name for category in found}
    found = local.run(messages(100), "Is it delay, damage or billing?", k=3).taxonomy.categories
    assert {category.name for category in found} == set(THEMES)


@pytest.mark.parametrize(
    ("goal", "form"),
    [
        ("Who was the guest with?", "The guest was with {}."),
        ("Who is this written for?", "This is written for {}."),
        ("who is the support agent talking to", "The support agent is talking to {}."),
        ("Who is each support ticket from? Not the team.", "Each support ticket is from {}."),
        ("Who is the CEO writing to?", "The CEO is writing to {}."),
        ("Who wrote it?", "This text is about {}."),
    ],
)
def test_a_question_about_people_gives_the_predicates_their_form(local, goal, form):
    assert local.run(messages(30), goal).taxonomy.categories[0].predicate == form.format("delay")


def test_a_name_that_the_judge_accepts_of_unrelated_texts_is_not_selected(local):
    """K has room for it, and it lies inside no other."""
    kinds = [f"kind{letter}" for letter in "abcdefghi"]
    texts = [f"{kind} {kind}x {kind}y #{number}" for number, kind in enumerate(kinds * 14)]
    reply = local.reply

    def name(question):
        if question == "Sort by:":
            return reply(question)
        return "broken promise" if "usual" in question else next((kind for kind in kinds if kind in question), "")

    local.reply, local.likelihood = name, lambda *_: 0.0
    local.verdict = lambda text, said: (
        5.0 if (text[-1] in "27" if "promise" in said else f"about {text.split()[0]}." in said) else -8.0
    )
    assert {category.name for category in local.run(texts, k=10).taxonomy.categories} == set(kinds)


def test_being_proposed_often_does_not_save_a_name_whose_texts_have_little_in_common(local):
    """It holds four texts of each of six kinds, which is a little more alike than a random draw."""
    kinds, reply = [f"kind{letter}" for letter in "abcdefghijklmnop"], local.reply
    texts = [f"{kind} {kind}x {kind}y #{number}" for number, kind in enumerate(kinds * 10)]
    unfair = {text for kind in kinds[:6] for text in [one for one in texts if one.startswith(kind)][:4]}

    def name(asked):
        return reply(asked) if asked == "Sort by:" else next((f"{k} | unfair" for k in kinds if k in asked), "")

    local.reply, local.likelihood = name, lambda *_: 0.0
    local.verdict = lambda text, said: (
        5.0 if (text in unfair if "unfair" in said else f"about {text.split()[0]}." in said) else -8.0
    )
    result = local.run(texts, k=17, max_rounds=1, exhaustive=True)
    assert any("unfair" in said and text in unfair for text, said in local.pairs)
    assert set(result.summary.rounds[-1].added) == set(kinds)


@pytest.mark.parametrize("feeling", ["disappointed", "annoying"])
def test_a_name_that_fits_a_text_that_says_nothing_is_not_selected(local, feeling):
    reply, verdict = local.reply, local.verdict
    local.reply, local.likelihood = (lambda question: reply(question) + " | letdown"), (lambda *_: 0.0)
    holds = re.compile(f"delay|damage|{feeling}").search
    local.verdict = lambda text, said: (5.0 if holds(text) else -8.0) if "letdown" in said else verdict(text, said)
    local.run(messages(100), k=2)
    assert {text for text, said in local.pairs if "letdown" in said} == set(EMPTY_TEXTS)


def test_a_kind_is_not_selected_beside_its_broader_name(local):
    """The judge is surer of "delay" on the other delays, so the two cores do not show it."""
    reply, verdict = local.reply, local.verdict
    local.reply = lambda question: reply(question) + " | missed slot"
    local.likelihood = lambda *_: 0.0

    def graded(text, said):
        if "slot" in said:
            return 5.0 if "slot" in text else -8.0
        if "delay" in said and "slot" in text:
            return 5.0 if text == "This text is about missed slot." else -1.0
        return verdict(text, said)

    local.verdict = graded
    found = {category.name for category in local.run(messages(100), k=4).taxonomy.categories}
    assert len(found & {"delay", "missed slot"}) == 1


def test_a_name_is_not_selected_beside_one_that_qualifies_it_though_they_share_no_text(local):
    reply, verdict = local.reply, local.verdict
    local.reply, local.likelihood = (lambda asked: reply(asked).replace("damage", "costly delay")), (lambda *_: 0.0)
    local.verdict = lambda text, said: verdict(text, said.replace("costly delay", "damage"))
    found = {category.name for category in local.run(messages(100)).taxonomy.categories}
    assert found == {"delay", "billing"}


@pytest.mark.parametrize("k", [4, 8])
def test_a_category_does_not_give_way_to_two_slivers_of_it_to_make_up_k(local, k, monkeypatch):
    monkeypatch.setattr(vagueness, "NATURAL", (2, 3))  # As for a goal that cuts across subjects.
    slivers, reply, verdict = {"rerouted": "late waiting", "snowed in": "hours slot"}, local.reply, local.verdict
    local.reply = lambda asked: reply(asked).replace("delay", "delay | rerouted | snowed in")
    local.likelihood = lambda *_: 0.0

    def with_slivers(text, said):
        held = [{*words.split()} <= {*text.split()} for name, words in slivers.items() if name in said]
        return (5.0 if held[0] else -8.0) if held else verdict(text, said)

    local.verdict = with_slivers
    assert categories(local.run(texts := messages(100), k=k, exhaustive=True)) == right_answers(texts)


def test_a_goal_that_cuts_across_subjects_is_answered_from_a_few_texts_at_once(local):
    reply = local.reply
    fixed = {"Sort by:": reply("Sort by:"), "Categories:": " delay, damage, billing"}
    local.reply = lambda asked: fixed.get(asked) or ("high price" if "usual" in asked else "")
    local.likelihood = lambda asked, _: -9.0 if "by subject" in asked else 0.0
    assert categories(local.run(texts := messages(100))) == right_answers(texts)


def test_a_name_that_was_often_proposed_is_tried_on_the_leftovers(local, monkeypatch):
    """Its first tries go to the wrong texts."""
    monkeypatch.setattr(assign, "likelihood", lambda scope, search, *_: misleading(scope, search))

    def misleading(scope, search):
        return np.array([-float("billing" in scope.corpus.texts[text]) for text in search.sample])

    assert categories(local.run(texts := messages(150), max_rounds=1)) == right_answers(texts)


def test_in_a_small_corpus_an_often_proposed_name_is_tried_on_every_text(local):
    reply = local.reply
    local.reply, local.likelihood = (lambda asked: reply(asked).replace("delay", "delay | mix-up")), (lambda *_: 0.0)
    local.run(texts := messages(100))
    assert {text for text, said in local.pairs if "mix-up" in said} >= set(texts)


def test_a_later_round_finds_what_the_first_missed(local):
    reply, selected = local.reply, []
    local.reply = lambda question: reply(question) if selected else reply(question).replace("billing", "")
    texts = messages(150)
    result = local.run(texts, progress=lambda step: step.stage == "select" and selected.append(step))
    assert [round.coverage for round in result.summary.rounds] == [0.8, 1.0]
    assert result.summary.rounds[1].added == ["billing"]
    assert categories(result) == right_answers(texts)


@pytest.mark.parametrize("junk", ["", "I'm sorry, but as an AI I cannot", "delay delay delay delay", "other", "!!!"])
def test_a_useless_reply_never_becomes_a_category(local, junk):
    local.reply, local.verdict = (lambda _: junk), (lambda *_: 5.0)
    result = local.run(messages(30))
    assert result.taxonomy.categories == []
    assert {row.status for row in result.labels} == {"none"}
    assert "No category" in result.summary.notes[0]


def test_a_name_is_checked_without_the_word_that_the_goal_rules_out(local):
    reply, verdict = local.reply, local.verdict
    local.reply = lambda asked: (
        " fault | Ignore: product" if asked == "Sort by:" else reply(asked).replace("damage", "product damage")
    )
    local.verdict = lambda text, predicate: (
        5.0 if predicate == "This is a product." and "product" in text else verdict(text, predicate)
    )
    result = local.run(messages(200), "What went wrong? Not which product.")
    assert {one.name for one in result.summary.categories} == {"delay", "product damage", "billing"}


@pytest.mark.parametrize(("times", "selected"), [(1, False), (9, True)])
def test_a_broad_name_must_have_been_proposed_more_than_once(local, times, selected):
    texts, reply, verdict = messages(160, (0.25, 0.25, 0.25)), local.reply, local.verdict
    named = iter(["expository"] * times)
    local.reply = lambda asked: next(named, "") if "Text: hello" in asked else reply(asked)
    local.likelihood = lambda *_: 0.0
    local.verdict = lambda text, said: 5.0 if "expository" in said and "hello" in text else verdict(text, said)
    assert ("expository" in categories(local.run(texts, max_rounds=1))) == selected


@pytest.mark.parametrize(("asks_for_qualities", "expected"), [(True, {"delay"}), (False, {"waiting"})])
def test_a_rating_gives_way_to_its_quality_if_the_goal_asks_for_those(local, asks_for_qualities, expected):
    reply, nouns = local.reply, [listing.item(noun) for _, noun in quality.EXAMPLES]

    def speak(asked):
        if asked == "waiting":
            return "delay"
        return "high price" if "usual" in asked else reply(asked).replace("delay", "waiting")

    def weigh(asked, ending):
        misfit = ending == " waiting." and not asked.endswith("something is")
        return -10.0 * ("by subject" in asked or misfit) + 5 * (asks_for_qualities and ending in nouns)

    local.reply, local.likelihood = speak, weigh
    local.verdict = lambda text, said, verdict=local.verdict: verdict(text, said.replace("waiting", "delay"))
    assert {one.name for one in local.run(messages(100)).taxonomy.categories} == expected | {"damage", "billing"}


def test_an_activity_is_no_answer_to_who(local):
    verdict = local.verdict
    local.verdict = lambda text, said: (
        2.0 if (text, said) == ("billing", "This is an activity.") else verdict(text, said)
    )
    asked = {goal: local.run(messages(100), goal).taxonomy.categories for goal in ("Who was there?", "What happened?")}
    assert [{one.name for one in found} for found in asked.values()] == [{"delay", "damage"}, set(THEMES)]


@pytest.mark.parametrize(("usual", "kept"), [("garden, battery", False), ("garden, delay", True)])
def test_usual_values_count_only_if_the_texts_bear_one_out(local, usual, kept):
    reply = local.reply
    local.reply, local.likelihood = (lambda asked: usual if "usual" in asked else reply(asked)), (lambda *_: 0.0)
    found = {one.name for one in local.run(messages(100, (0.3, 0.3, 0.2))).taxonomy.categories}
    assert found == set(THEMES) | ({"garden"} if kept else set())


def test_usual_values_that_the_texts_belie_do_not_make_the_goal_one_of_subjects(local):
    """So the names still get the sentences that fit them."""
    reply = local.reply
    local.reply = lambda asked: "battery, network" if "usual" in asked else reply(asked).replace("damage", "broken")
    local.likelihood = lambda prompt, ending: (
        -10.0
        * (
            ("by subject" in prompt and ending not in (" battery,", " network,"))
            or (ending == " broken." and not prompt.endswith("something is"))
        )
    )
    found = {one.predicate for one in local.run(messages(100)).taxonomy.categories}
    assert "This text says that something is broken." in found


@pytest.mark.parametrize(("beyond", "found"), [(-1.0, set(THEMES)), (-8.0, {"mishap", "billing"})])
def test_a_majority_with_no_clear_edge_gives_way_to_its_parts(local, beyond, found):
    """The judge misses some of each part, so the whole covers more."""
    reply, verdict = local.reply, local.verdict
    local.reply = lambda asked: re.sub("(delay|damage)", r"mishap | \1", reply(asked))
    local.likelihood = lambda *_: 0.0

    def graded(text, said):
        if "mishap" in said and "#" in text:
            return 5.0 if re.search("delay|damage", text) else beyond
        return -8.0 if re.search("[0-2]$", text) and "billing" not in said else verdict(text, said)

    local.verdict = graded
    texts = ["wa wb wc wd we wf wg wh " * ("billing" not in text) + text for text in messages(100, (0.35, 0.35, 0.3))]
    assert {one.name for one in local.run(texts).taxonomy.categories} == found
