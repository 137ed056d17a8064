"""With K free, texts of many small kinds get many categories."""

from string import ascii_lowercase

import pytest
from goalsort.nodes import grain
from world import categories

KINDS = [f"kind{first}{second}" for first in "abcde" for second in ascii_lowercase[:6]]


def texts_of(kinds):
    return [f"{kind} {kind}x {kind}y #{number}" for number, kind in enumerate(kinds * (900 // len(kinds)))]


@pytest.fixture
def kinds(local, monkeypatch):
    """The first round covers three quarters of thirty kinds."""
    monkeypatch.setattr(grain, "WELL_SORTED", 0.9)
    reply = local.reply
    local.reply = lambda asked: reply(asked) if asked == "Sort by:" else next((k for k in KINDS if k in asked), "")
    local.likelihood = lambda *_: 0.0
    local.verdict = lambda text, said: 5.0 if f"about {text.split()[0]}." in said else -8.0
    return local


def after_the_first_round(kinds, texts, **options):
    """What the run says next. It is then interrupted."""
    seen = []

    def progress(step):
        if seen or (step.stage == "select" and step.finished):
            seen.append(step.message)
        if len(seen) > 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        kinds.run(texts, progress=progress, **options)
    return seen[1]


def test_many_small_kinds_each_get_a_category_though_the_search_is_interrupted(kinds, tmp_path, monkeypatch):
    texts = texts_of(KINDS)
    assert "looking for 30" in after_the_first_round(kinds, texts, out=tmp_path)
    monkeypatch.setattr(grain, "WELL_SORTED", 0)
    result = kinds.run(texts, out=tmp_path)
    assert categories(result) == [text.split()[0] for text in texts]
    assert result.summary.settings.k is None


def test_a_few_kinds_that_fit_are_searched_for_once(kinds):
    assert "looking for" not in after_the_first_round(kinds, texts_of(KINDS[:6]))


@pytest.mark.parametrize("asked", [{"goal": "What is the broad reason?"}, {"depth": 2}, {"k": 5}])
def test_the_user_may_set_a_coarser_grain(kinds, asked):
    assert "looking for" not in after_the_first_round(kinds, texts_of(KINDS), **asked)


@pytest.mark.parametrize(("goal", "broad"), [("sort broadly", True), ("What do broadband customers want?", False)])
def test_only_a_whole_word_asks_for_broad_categories(goal, broad):
    assert bool(grain.BROAD.search(goal)) == broad
