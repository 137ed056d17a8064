"""Correcting a selection by the layout of the texts."""

import numpy as np
import pytest
from goalsort.core.corpus import unit
from goalsort.core.regrouping import Grouping, distinct_names
from goalsort.nodes import naming
from hypothesis import given
from hypothesis import strategies as st
from world import categories

KINDS = [f"kind{letter}" for letter in "abcdefghij"]
TEXTS = [f"{kind} {kind}x {kind}y #{number}" for number, kind in enumerate(KINDS * 45)]


def grouping(kinds, groups, weights=1, seed=0):
    """Texts of each kind lie together. Each group's name is true of the kind that its first text has."""
    kinds, groups = np.array(kinds), np.array(groups)
    vectors = unit(np.eye(20)[kinds] + np.random.default_rng(seed).normal(0, 0.05, (len(kinds), 20)))
    held = kinds[:, None] == kinds[np.unique(groups, return_index=True)[1]]
    return Grouping(vectors * np.reshape(weights, (-1, 1)), groups, 1.0 * held, np.ones(len(kinds)))


def same_partition(one, other):
    return len({*one}) == len({*other}) == len({*zip(one, other, strict=True)})


def test_a_category_moves_from_a_crowded_group_to_one_that_has_none():
    kinds = np.repeat([0, 1, 2], 20)
    moved = grouping(kinds, np.repeat([0, 1, 2, 2, 2, 2], 10))
    assert moved.improve(3, 1.5)
    assert same_partition(moved.groups, kinds)
    assert (moved.groups[20], moved.changed) == (2, {0, 1})


def test_of_two_groups_that_split_as_well_the_one_whose_name_fails_a_half_is_split():
    moved = grouping(np.repeat([0, 1, 2, 3], 20), np.repeat([0, 1], 40))
    moved.held[:40, 0] = 1
    assert moved.improve(3, 1.5)
    assert same_partition(moved.groups, np.repeat([0, 0, 1, 2], 20))


@pytest.mark.parametrize(("rows", "joined"), [(1, True), (50, False)])
def test_a_text_weighs_as_many_rows_as_hold_it(rows, joined):
    kinds = [0, 1, *[2] * 20, *[3] * 20]
    assert grouping(kinds, [0, 1, *[2] * 40], [rows, rows, *[1] * 40]).improve(3, 1.5) == joined


@given(st.lists(st.integers(5, 40), min_size=2, max_size=8), st.integers(0, 99))
def test_a_right_grouping_is_left_alone(sizes, seed):
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    right = grouping(kinds, kinds, seed=seed)
    assert not right.improve(len(sizes), 1.0)
    assert right.groups.tolist() == kinds.tolist()


def test_a_name_gives_way_when_it_echoes_another_groups_and_a_group_may_go_without():
    worth = np.array([[0.9, 0.5, -np.inf], [0.5, 0.7, 0.6], [-np.inf] * 3])
    alike, rivals = np.eye(3), np.zeros((3, 3), dtype=bool)
    assert distinct_names(worth, alike, rivals) == {0: 0, 1: 1}
    alike[0, 1] = alike[1, 0] = 0.85
    assert distinct_names(worth, alike, rivals) == {0: 0, 1: 2}


@pytest.fixture
def missed(local, monkeypatch):
    """The search names only single texts, and none of the last kind."""
    reply = local.reply

    def name(asked):
        named = KINDS[:-1] if asked.startswith("Text:") else KINDS
        return reply(asked) if asked == "Sort by:" else next((kind for kind in named if kind in asked), "")

    monkeypatch.setattr(naming, "_from_groups", lambda *_: [])
    monkeypatch.setattr(naming, "KEYPHRASES", 100)
    local.reply, local.likelihood = name, lambda *_: 0.0
    local.verdict = lambda text, said: 5.0 if f"about {text.split()[0]}." in said else -8.0
    return local


def test_a_group_that_the_search_missed_is_named_and_counts_in_its_last_round(missed):
    result = missed.run(TEXTS, k=10, max_rounds=1)
    assert categories(result) == [text.split()[0] for text in TEXTS]
    (last,) = result.summary.rounds
    assert (last.coverage, sorted(last.added)) == (1, KINDS)
    assert categories(result.apply(["kindj kindjx kindjy #new"])) == ["kindj"]


def test_a_group_with_no_true_name_is_no_category(missed):
    verdict = missed.verdict
    missed.verdict = lambda text, said: -8.0 if "kindj" in said else verdict(text, said)
    result = missed.run(TEXTS, k=10)
    assert categories(result) == [None if text.startswith("kindj") else text.split()[0] for text in TEXTS]


def test_a_group_is_not_named_as_a_kind_of_another(missed):
    reply = missed.reply
    missed.reply = lambda asked: reply(asked).replace("kindj", "kinda extra")
    missed.verdict = lambda text, said: (
        5.0
        if ("kindj" in text and "kinda extra." in said) or any(f"about {word}." in said for word in text.split())
        else -8.0
    )
    result = missed.run(TEXTS, k=10, max_rounds=1)
    assert any("kinda extra" in said for _, said in missed.pairs)
    assert len({one.name for one in result.taxonomy.categories} & {"kinda", "kinda extra"}) == 1


def test_a_text_that_lies_with_another_group_is_tried_on_a_new_category(missed):
    texts = TEXTS + [f"kindj {kind}x {kind}y {kind}x {kind}y #{900 + n}" for n, kind in enumerate(KINDS[:9] * 3)]
    assert None not in categories(missed.run(texts, k=10, max_rounds=1))


def test_no_category_is_lost_to_a_group_that_has_no_name(local, monkeypatch):
    kinds, reply = [f"kind{letter}" for letter in "abcdefghijklmnopqrtu"], local.reply
    local.reply = lambda asked: reply(asked) if asked == "Sort by:" else next((k for k in kinds if k in asked), "")
    local.likelihood = lambda *_: 0.0
    local.verdict = lambda text, said: 5.0 if f"about {text.split()[0]}." in said else -8.0
    monkeypatch.setattr(naming, "KEYPHRASES", 300)
    texts = [f"{k} {k}x {k}y #{n}" for n, k in enumerate(kinds[:-1] * 22 + kinds[-1:] * 8 + ["odd"] * 37)]
    assert {one.name for one in local.run(texts, k=20, max_rounds=1).taxonomy.categories} == set(kinds)


def test_the_users_own_categories_are_not_regrouped(missed):
    result = missed.run(TEXTS, categories=["kinda"], k=10, max_rounds=1)
    assert {one.name for one in result.taxonomy.categories} == set(KINDS[:-1])


@pytest.mark.parametrize(("parts", "found"), [(KINDS[:3], KINDS), (KINDS[:1], ["family", *KINDS[3:]])])
def test_with_k_free_an_oversize_category_gives_way_only_to_parts_that_cover_it(local, parts, found):
    shared = "family wa wb wc wd we wf wg wh wi wj wk "  # So many that the three kinds make one tight group.
    texts = [shared * (text.split()[0] in KINDS[:3]) + text for text in TEXTS]
    reply, known = local.reply, ["family", *parts, *KINDS[3:]]
    local.reply = lambda asked: reply(asked) if asked == "Sort by:" else " | ".join(k for k in known if k in asked)
    local.likelihood = lambda *_: 0.0
    local.verdict = lambda text, said: 5.0 if said.split()[-1][:-1] in text.split() else -8.0
    assert {one.name for one in local.run(texts).taxonomy.categories} == set(found)


def test_a_name_that_fails_half_of_its_group_outweighs_a_wider_gap_in_another():
    moved = grouping(np.repeat([0, 1, 2, 3], 20), np.repeat([0, 1], 40))
    moved.held[:40, 0] = 1
    moved.vectors[40:] = unit(moved.vectors[40:] + 0.9 * np.eye(20)[19])
    assert moved.improve(3, 1.25)
    assert same_partition(moved.groups, np.repeat([0, 0, 1, 2], 20))


@pytest.mark.parametrize(("average", "divided"), [(40, 0), (np.inf, 1)])
def test_with_k_given_a_group_of_twice_the_average_size_is_divided_before_a_wider_gap(average, divided):
    """The first group holds two close kinds, the second two far ones, and the last two share a kind."""
    moved = grouping(np.repeat([0, 1, 2, 3, 4], [40, 40, 20, 20, 40]), np.repeat([0, 1, 2, 3], [80, 40, 20, 20]))
    moved.held[:80, 0] = moved.held[80:120, 1] = 1
    moved.vectors[:80] = unit(moved.vectors[:80] + 1.2 * np.eye(20)[19])
    moved.average = average
    assert moved.improve(4, 1.25)
    assert [len(set(moved.groups[part])) for part in (slice(80), slice(80, 120))] == [2 - divided, 1 + divided]
