"""Which of an NLI judge's yeses count, in a run and in a later `apply`, on fake local models."""

import pytest
from world import THEMES, categories, messages, right_answers


def rewrite(local, theme, score):
    """`score` gives the theme's verdict on each corpus text, or None to leave it."""
    verdict = local.verdict

    def graded(text, said):
        given = score(text) if "#" in text and theme in said else None
        return verdict(text, said) if given is None else given

    local.verdict = graded


def assert_right_now_and_later(local, shares, **options):
    texts, later = messages(200, shares), [f"{text}b" for text in messages(60, shares, seed=1)]
    result = local.run(texts, exhaustive=True, **options)
    assert categories(result) == right_answers(texts)
    applied = result.apply(later)
    assert categories(applied) == right_answers(later)
    assert all(label.confidence > 0.5 for row in [*result.labels, *applied.labels] for label in row.labels)


def test_a_weak_yes_counts_only_for_a_text_like_the_clear_ones(local):
    rewrite(
        local,
        "damage",
        lambda text: -2.5 if "hello" in text else -1.5 if "damage" in text and text[-1] == "3" else None,
    )
    assert_right_now_and_later(local, (0.3, 0.3, 0.2))


def test_a_predicate_granted_to_most_texts_holds_only_its_clear_ones(local):
    rewrite(local, "damage", lambda text: 9.0 if "damage" in text else 1.0 if "hello" in text else -1.0)
    assert_right_now_and_later(local, (0.25, 0.25, 0.2))


def test_a_yes_that_does_not_count_does_not_outweigh_one_that_does(local):
    rewrite(local, "billing", lambda text: -0.5 if "billing" in text and "fee" in text else None)
    rewrite(local, "damage", lambda text: 9.0 if "damage" in text else -1.0 if "delay" in text else 2.6)
    texts = messages(200, (0.3, 0.3, 0.3))
    found = categories(local.run(texts, exhaustive=True, categories=list(THEMES), max_rounds=1))
    assert {one for one, text in zip(found, texts, strict=True) if "billing" in text} <= {"billing", "damage"}


@pytest.mark.parametrize("shares", [(0.8, 0.2), (0.9, 0.1), (1,)])
def test_a_real_majority_keeps_its_less_emphatic_texts(local, shares):
    rewrite(local, "delay", lambda text: 2.0 + int(text.split("#")[1]) % 8 if "delay" in text else None)
    assert categories(local.run(texts := messages(200, shares))) == right_answers(texts)


def test_a_hosted_judge_is_not_held_to_the_local_ones_bars(local, server):
    rewrite(local, "damage", lambda text: 9.0 if "damage" in text else 1.0 if "hello" in text else -1.0)
    result = local.run(messages(200, (0.25, 0.25, 0.2)), "Describe each as 'It is <a fault>'", exhaustive=True)
    later = ["hello sunny garden undamaged"]
    assert categories(result.apply(later, assigner="openai:gpt-5.4-mini", base_url=server.url)) == ["damage"]


def test_rewording_does_not_let_in_the_weak_yeses(local):
    rewrite(local, "damage", lambda text: -2.9 if "hello" in text else 1.5 if "damage" in text else None)
    result = local.run(messages(200, (0.3, 0.3, 0.2)), exhaustive=True)
    assert result.edit("rename", "damage", predicate="It reports damage.").rows_moved == 0


def test_in_a_small_corpus_the_selection_sees_every_verdict_that_the_labels_will(local):
    """The search gives up on "billing" before it reaches the texts that are least like its others."""
    rewrite(local, "billing", lambda text: 5.0 if "hello" in text else None)
    result = local.run(messages(150, (0.4, 0.3, 0.2)), max_rounds=1)
    assert result.summary.rounds[-1].coverage == result.summary.coverage == 1


@pytest.mark.parametrize(
    ("subject", "name", "tried"),
    [
        ("driver", "driving ability", False),
        ("driver", "poor driving quality", False),
        ("printer", "poor printing quality", True),
    ],
)
def test_how_well_people_do_their_job_is_no_category_but_a_machines_fault_is(local, subject, name, tried):
    reply, verdict = local.reply, local.verdict
    kinds = {("driver", "This is a person."), ("printer", "This is a device.")}
    local.reply = lambda asked: reply(asked) if asked == "Sort by:" else f"{name} | {reply(asked)}"
    local.likelihood = lambda *_: 0.0
    local.verdict = lambda text, said: 4.0 if (text, said) in kinds else verdict(text, said)
    local.run(messages(100), f"What do they say of the {subject}s?", k=2)
    assert any(name in said for text, said in local.pairs if "#" in text) == tried
