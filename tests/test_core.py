"""The maths and the parsing, without any model."""

from itertools import combinations

import numpy as np
import pytest
from goalsort.core import audit, names, space
from goalsort.core.corpus import Corpus, split, without_handles
from goalsort.core.cover import Cover
from goalsort.core.english import mostly_english
from goalsort.core.settings import CHUNK_BYTES
from goalsort.evals.metrics import score
from hypothesis import given
from hypothesis import strategies as st


def solve(columns, k, texts=100, overlap_penalty=0.4, forced=()):
    accepts = np.array([[text in column for column in columns] for text in range(texts)])
    return Cover(accepts, accepts, np.ones(texts), overlap_penalty, np.zeros(len(columns)), forced).solve(k)


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("cut", [50, 80])
def test_a_split_beats_a_catch_all_with_a_filler(cut, k):
    assert solve([range(100), range(3), range(cut - 2), range(cut, 98)], k) == [2, 3]


def test_paraphrases_are_not_both_selected_even_to_reach_k():
    assert len(solve([range(50), range(48), range(50, 100)], 3)) == 2


def test_lambda_trades_overlap_for_coverage():
    columns = [range(60), range(25, 100), range(60, 90)]
    assert solve(columns, 2, overlap_penalty=0) == [0, 1]
    assert solve(columns, 2, overlap_penalty=1) == [0, 2]


def test_a_forced_candidate_is_kept_though_it_holds_nothing():
    assert solve([range(50), range(50, 100), ()], 2, forced=[2]) in ([0, 2], [1, 2])


@given(st.integers(0, 10_000), st.integers(2, 6))
def test_a_planted_partition_is_recovered_among_unions_and_noise(seed, k):
    rng = np.random.default_rng(seed)
    truth = rng.integers(k, size=200)
    true = [set(np.flatnonzero((truth == c) ^ (rng.random(200) < 0.02))) for c in range(k)]
    decoys = [a | b for a, b in combinations(true, 2)] + [set(rng.choice(200, 40)) for _ in range(5)]
    assert solve(true + decoys, k, texts=200) == list(range(k))


def test_intervals_hold_the_judges_count_nineteen_times_in_twenty():
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        judge = rng.choice(4, 2000, p=[0.6, 0.3, 0.08, 0.02])
        student = np.where(rng.random(2000) < rng.uniform(0, 0.3), 0, judge)
        for c in range(4):
            predicted = int((student[100:] == c).sum())
            known = {"judged": int((judge[:100] == c).sum()), "predicted": predicted}
            errors = ((judge[:100] == c).astype(int) - (student[:100] == c)).tolist()
            found = audit.estimate(**known, strata=[(1900, errors)])
            held.append(found.low <= (judge == c).sum() <= found.high)
    assert np.mean(held) >= 0.95


def test_wilson_matches_the_textbook():
    assert audit.wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@given(st.lists(st.sampled_from(["word ", "Stop. ", "\n", "長い文章", "x" * 90, "🙂"]), min_size=1, max_size=300))
def test_chunks_leave_nothing_out(pieces):
    text = "".join(pieces).strip() or "x"
    spans = split(text)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
    assert all(end - start <= CHUNK_BYTES for start, end in spans)


def test_a_sample_weighs_duplicates_as_the_corpus_does():
    corpus = Corpus.of([f"text {number}" for number in range(3000)] + ["n/a"] * 1000)
    sample, weights = corpus.sample(200, seed=0)
    assert weights[[corpus.texts[text] == "n/a" for text in sample]].sum() / 200 == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    ("reply", "cut_off", "found"),
    [
        ('"lost bag" | Baggage.', False, ["lost bag", "Baggage"]),
        ("river | rivers | water bo", True, ["river"]),
        ("delay delay delay", False, []),
        ("hahahahaha", False, []),
        ("The texts you have given me are all about travel, trains", False, []),
        ("Sure, here are some", False, []),
        ("a mix of", False, []),
        ("IT support\nand more", False, ["IT support"]),
        ("", True, []),
    ],
)
def test_only_names_come_out_of_a_reply(reply, cut_off, found):
    assert names.parse(reply, cut_off=cut_off, limit=3) == found


def test_the_question_is_not_echoed_in_a_name():
    found = [names.without_echo(name, "Why so angry?") for name in ("angry about the fee", "trouble with login")]
    assert found == ["fee", "trouble with login"]


def test_handles_are_left_out_of_what_is_embedded():
    texts = ["@acme my bag is lost", "write to me@example.org", "@acme"]
    assert list(map(without_handles, texts)) == ["my bag is lost", "write to me@example.org", "@acme"]


def test_a_name_that_says_nothing_is_known():
    assert not names.says_nothing("complaints", "kind", "Is it praise, a complaint or other?")
    assert names.says_nothing("other", "kind", "Is it praise, complaint or other?")
    assert names.says_nothing("where", "question", "What is the rider asking?")
    assert not names.says_nothing("where", "question word", "Sort by question word")
    said = {name: names.says_nothing(name, "reason for leaving") for name in ("Other issues", "reasons", "pay issue")}
    assert said == {"Other issues": True, "reasons": True, "pay issue": False}


def test_a_mixed_corpus_is_not_taken_for_english():
    english, german = ["The box was late and it is broken"], ["Das Paket kam leider viel zu spät"]
    assert mostly_english(english * 10)
    assert mostly_english(english * 5 + ["Sunset 🌅 @ Venice Beach, California", "#tbt #love #summer #friends…"] * 5)
    assert not mostly_english(english * 7 + german * 3)
    assert not mostly_english(english * 7 + ["荷物が遅れました"] * 3)


def test_scores_count_every_row():
    assert score("aabb", ["y", "y", "x", "x"]).macro_f1 == 100
    partly = score("aabb", ["x", "x", None, None])
    assert (partly.macro_f1, partly.accuracy) == (50, 50)


@pytest.mark.parametrize("scanned", [0, 30])
def test_a_name_is_found_in_chunks_by_whole_words_in_either_number(monkeypatch, scanned):
    monkeypatch.setattr(space, "SCANNED_STEMS", scanned)
    corpus = Corpus.of(["Tin batteries", "a tiny battery", "tins", "nothing"])
    laid = space.Space(corpus, np.eye(4))
    found = {name: {corpus.texts[i] for i in laid.mentions(name)} for name in ("tin", "battery", "tin battery", "zinc")}
    assert found == {
        "tin": {"Tin batteries", "tins"},
        "battery": {"Tin batteries", "a tiny battery"},
        "tin battery": {"Tin batteries"},
        "zinc": set(),
    }
