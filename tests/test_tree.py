"""--depth: a coherent tree."""

import pytest
from world import FILLER, categories

import goalsort

PARTS = {"delay": ["waiting", "slot"], "damage": ["broken", "leaking"], "billing": []}
TEXTS = [
    f"{theme} {theme} {parts[number % 2] if parts else ''} {FILLER[number % 7]} #{number}"
    for theme, parts in PARTS.items()
    for number in range(60)
]


@pytest.fixture
def proposer(local):
    """In a branch it offers the real parts, and also names from elsewhere in the tree."""
    reply = local.reply

    def deeper(question):
        if "within" not in question and "more finely" not in question:
            return reply(question)
        return " | ".join(
            [*[part for parts in PARTS.values() for part in parts if part in question][:1], "billing", "delays"]
        )

    local.reply = deeper
    return local


def shape(result):
    return {one.name: sorted(child.name for child in one.children) for one in result.taxonomy.categories}


@pytest.mark.parametrize("several", [False, True])
def test_real_parts_become_children_and_the_rest_stay_leaves(proposer, several):
    result = proposer.run(TEXTS, depth=3, multi_label=several)
    assert shape(result) == {theme: sorted(parts) for theme, parts in PARTS.items()}
    assert max(one.depth for one in result.summary.categories) == 2
    ids = {one.name: one.id for one in result.summary.categories}
    for text, row in zip(TEXTS, result.labels, strict=True):
        theme, _, part = text.split(" ")[:3]
        assert row.category_ids == [ids[name] for name in (part, theme) if name]


def test_one_child_alone_is_no_division(proposer):
    result = proposer.run([text.replace("slot", "") for text in TEXTS], depth=2)
    assert shape(result)["delay"] == []


def test_a_greater_depth_adds_to_a_finished_run_and_keeps_its_edits(proposer, tmp_path):
    proposer.run(TEXTS, out=tmp_path).edit("rename", "billing", name="Fees")
    result = proposer.run(TEXTS, out=tmp_path, depth=2)
    assert shape(result) == {"delay": ["slot", "waiting"], "damage": ["broken", "leaking"], "Fees": []}
    assert proposer.run(TEXTS, out=tmp_path).labels == result.labels
    assert categories(result.apply(["damage leaking again", "billing fee"])) == ["leaking", "Fees"]
    for _ in result.history:
        result.edit("undo")
    assert shape(result) == {"delay": [], "damage": [], "billing": []}


def test_the_children_of_merged_parents_keep_their_own_texts(proposer):
    result = proposer.run(TEXTS, depth=2)
    result.edit("merge", "delay", "damage")
    texts = [f"{text.partition('#')[0]} {FILLER[-1 - n]}" for text in TEXTS[:120] for n in range(5)]
    texts = [f"{text} #{number}" for number, text in enumerate(texts)]
    assert categories(result.apply(texts)) == [text.split()[2] for text in texts]


def test_an_interrupted_branch_resumes_by_itself(proposer, tmp_path):
    def interrupt(step):
        if step.message.startswith("delay:") and step.stage == "commit":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        proposer.run(TEXTS, out=tmp_path, depth=2, progress=interrupt)
    assert not goalsort.load(tmp_path).summary.complete
    steps = []
    result = proposer.run(TEXTS, out=tmp_path, depth=2, progress=steps.append)
    assert {step.stage for step in steps if "embedding" not in step.message} == {"commit"}
    assert result.labels == proposer.run(TEXTS, depth=2).labels
