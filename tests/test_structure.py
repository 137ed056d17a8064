"""What the texts' layout adds to the judge's verdicts, and the program behind the selection."""

from itertools import combinations

import numpy as np
import pytest
from goalsort.core import program, space
from goalsort.core.corpus import Corpus, unit
from goalsort.core.cover import Cover, twins
from goalsort.core.english import in_english
from goalsort.core.settings import Settings
from goalsort.core.space import Space
from goalsort.core.structure import nearness, tightness
from goalsort.core.student import Student
from goalsort.models import embedder
from hypothesis import given
from hypothesis import strategies as st


def blobs(count=600, kinds=3, seed=0):
    """Texts in clear groups, each with a faint tone that cuts across the groups."""
    rng = np.random.default_rng(seed)
    subject, tone = rng.integers(kinds, size=count), rng.integers(2, size=count)
    features = np.hstack([np.eye(kinds)[subject], 0.15 * np.eye(2)[tone], rng.normal(0, 0.12, (count, 40))])
    return unit(features - features.mean(0)).astype(np.float32), subject, tone


def taught(features, answers, accepted, hard=()):
    texts, judged = Space(Corpus.of([]), features), np.arange(len(features))[-len(answers) :]
    vars(texts).update(features=features, meaning=features)
    names = np.zeros((accepted.shape[1], features.shape[1]))
    student = Student.fit(texts, names, judged, answers, np.ones(len(answers), bool), accepted, hard=hard)
    return student(features)[0].argmax(1)


@pytest.mark.parametrize("laid_out", [600, 300])
def test_the_layout_mends_a_border_that_an_undecided_judge_draws_through_a_group(monkeypatch, laid_out):
    monkeypatch.setattr(space, "LAYOUT_TEXTS", laid_out)
    features, subject, _ = blobs()
    wrong = ((subject == 1) & (features[:, -1] > 0.03))[-200:]
    answers = np.where(wrong, 0, subject[-200:])
    accepted = np.eye(3, dtype=bool)[answers] | np.eye(3, dtype=bool)[subject[-200:]]
    assert wrong.mean() > 0.1
    assert np.mean(taught(features, answers, accepted) == subject) > 0.99


def test_the_layout_is_ignored_when_the_goal_cuts_across_it():
    features, _, tone = blobs()
    assert np.mean(taught(features, tone[-200:], np.eye(2, dtype=bool)[tone[-200:]]) == tone) > 0.95


def test_hard_texts_do_not_talk_the_student_into_the_layout():
    features, _, tone = blobs()
    answers = np.append(np.random.default_rng(0).integers(2, size=300), tone[-200:])
    accepted = np.eye(2, dtype=bool)[answers]
    accepted[:300] = True  # The judge cannot call these either.
    assert np.mean(taught(features, answers, accepted) == tone) < 0.6
    assert np.mean(taught(features, answers, accepted, hard=range(100, 400)) == tone) > 0.7


@pytest.mark.parametrize(("between", "linked"), [(3, False), (8, True)])
def test_two_cores_are_twins_through_a_third_only_if_it_has_enough_texts(between, linked):
    core = np.repeat([0, 1, 2], [8, between, 8])
    angles = np.radians(20 * core)
    alike = twins(np.stack([np.cos(angles), np.sin(angles)], 1), core[:, None] == np.arange(3))
    assert (alike[0, 1], alike[1, 2], alike[0, 2]) == (True, True, linked)


def test_a_group_is_tight_and_a_random_draw_is_not():
    features, subject, _ = blobs(150)
    group, draw, pair = tightness(features, np.stack([subject == 0, np.arange(150) < 50, np.arange(150) < 2], 1))
    assert group > 0.95
    assert abs(draw) < 0.1
    assert np.isnan(pair)


def test_a_text_is_not_near_a_core_for_being_in_it():
    features, subject, _ = blobs(60)
    cores = np.eye(3, dtype=bool)[subject]
    others = unit(features[1:][subject[1:] == subject[0]].sum(0))
    assert nearness(features, cores)[0, subject[0]] == pytest.approx(features[0] @ others, abs=1e-4)


def test_pull_decides_between_candidates_that_cover_alike():
    accepts = np.arange(90)[:, None] // 30 == np.arange(3)
    pull = np.tile([0.0, 0.5, 0.0], (90, 1))
    assert Cover(accepts, accepts, np.ones(90), 0.3, np.zeros(3), pull=pull).solve(1) == [1]


def random_program(seed, columns, sets=80):
    rng = np.random.default_rng(seed)
    rivals = np.triu(rng.random((columns, columns)) < 0.1, 1)
    held, forced = rng.random((sets, columns)) < 0.15, np.arange(columns) == 0
    return program.Program(held, rng.random(sets), rng.random(columns), rivals | rivals.T, forced, sets)


def loss(problem, chosen):
    return problem.costs[list(chosen)].sum() + problem.stakes @ ~problem.sets[:, chosen].any(1)


@given(st.integers(0, 10_000))
def test_the_program_finds_the_best_choice_that_keeps_the_forced_and_has_no_rivals(seed):
    problem = random_program(seed, 9)
    allowed = [c for c in combinations(range(9), 3) if 0 in c and not problem.rivals[np.ix_(c, c)].any()]
    assert loss(problem, problem.solve(3)) == pytest.approx(min(loss(problem, c) for c in allowed), rel=1e-3)


@pytest.mark.parametrize("k", [5, None])
def test_a_shortlist_loses_little(monkeypatch, k):
    problem = random_program(1, 50, sets=60)
    best = loss(problem, problem.solve(k))
    monkeypatch.setattr(program, "LARGEST_WHOLE", 0)
    assert loss(problem, problem.solve(k)) <= 1.05 * best


def test_the_node_limit_gives_the_best_choice_so_far(monkeypatch):
    monkeypatch.setattr(program, "NODE_LIMIT", 1)
    assert len(random_program(0, 40, sets=300).solve(6)) == 6


@pytest.mark.parametrize(
    ("k", "rows", "model"),
    [
        (40, 500, embedder.LARGER_ENGLISH),
        (40, 7000, embedder.ENGLISH),
        (8, 500, embedder.ENGLISH),
        (None, 9, embedder.ENGLISH),
    ],
)
def test_many_categories_get_the_larger_embedder_unless_the_corpus_is_large(k, rows, model):
    corpus = Corpus.of([f"where is the parcel that I ordered on day {day}" for day in range(rows)])
    assert embedder.choose(corpus, Settings(goal="why", k=k)) == model


def test_the_english_texts_of_a_mixed_corpus_are_found():
    texts = ["what is the time", "wat is de tijd in Gent", "was ist in der Kiste", "荷物が遅れました"]
    assert in_english(texts).tolist() == [True, False, False, False]
    assert in_english(["what is the time", "refund"]).all()


@pytest.mark.parametrize(("k", "selected"), [(2, {0, 1}), (8, {1, 2})])
def test_a_candidate_must_leave_room_for_the_others_of_k(k, selected):
    rows = np.arange(100)
    accepts = np.stack([rows < 85, rows >= 85, rows < 50], 1)
    assert set(Cover(accepts, accepts, np.ones(100), 0.3, np.zeros(3)).solve(k)) == selected
