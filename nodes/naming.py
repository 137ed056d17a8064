"""Candidates from a small model, which names one thing at a time."""

import re
from math import ceil

import numpy as np

from ..core import names
from ..core.search import Search
from ..core.space import Group
from ..core.taxonomy import Candidate, Source
from ..prompts import category_list, group_name, keyphrase
from . import keyphrases
from .reasons import reasons_given
from .scope import Scope
from .subjects import belie, by_subject

KEYPHRASES = 32  # Texts named one by one in the first round; later rounds take half.
REASONS = 48  # Likewise, when they are the only source.
LISTS = 8  # Likewise.
ORIGINS = 12


def by_naming(scope: Scope, search: Search) -> list[Candidate]:
    if search.plan.reasons:
        return reasons_given(scope, search, _unnamed(scope, search, REASONS))
    named = _from_groups(scope, search) + _from_keyphrases(scope, search)
    singles = [candidate for candidate in named if candidate.source == "keyphrase"]
    chunks = [int(scope.corpus.first_chunk[candidate.origins[0]]) for candidate in singles]
    keyphrases.note(search, chunks, [[candidate.name] for candidate in singles])
    keyphrases.index(scope, search)
    if not (search.rounds or search.plan.closed) and belie(scope, search.plan, [one.name for one in singles]):
        search.plan.usual = []
    return _from_goal(search) + named + _from_lists(scope, search)


def _aspect(scope: Scope, search: Search) -> str:
    """In a branch, the parent is the answer that every text would get, so a finer one is asked for."""
    return f"exact {search.plan.aspect} within {scope.ancestors[-1].name}" if scope.ancestors else search.plan.aspect


def _question(scope: Scope, search: Search) -> str:
    """A goal such as "Who was there?" asks more exactly than any aspect made from it."""
    asked = re.match(r"(?i)wh\w+ [^.?!]{1,80}\?", scope.settings.goal)
    return asked[0] if asked and not (search.plan.closed or scope.ancestors) else ""


def _candidate(name: str, source: Source, origins: list[int], votes: int) -> Candidate:
    return Candidate(name=name, source=source, origins=origins[:ORIGINS], votes=votes)


def _from_goal(search: Search) -> list[Candidate]:
    """No text suggests "neutral", but the goal does."""
    return [_candidate(name, "goal", [], 3 if search.plan.closed else 1) for name in search.plan.usual]


def _from_groups(scope: Scope, search: Search) -> list[Candidate]:
    """In-context clustering at a small model's scale: each prompt shows a few texts that are already alike."""
    if search.rounds:
        missing = scope.expected - len(search.selected) if scope.settings.k else 0
        levels = [(max(1, min(len(search.focus) // 4, max(3, missing, scope.expected // 3))), True)]
    elif search.plan.closed or scope.plan:
        levels = [(scope.expected, True)]
    else:
        levels = [(ceil(1.3 * scope.expected), True), (min(scope.expected, 16), False)]
    candidates = []
    for count, with_keywords in levels:
        groups = scope.space.groups(np.array(search.focus), count, scope.settings.seed + len(search.rounds))
        candidates += name_groups(scope, search, groups, with_keywords=with_keywords)
    return candidates


def name_groups(scope: Scope, search: Search, groups: list[Group], *, with_keywords: bool) -> list[Candidate]:
    groups = groups if search.plan.closed else [scope.space.readable(group) for group in groups]
    prompts = [
        group_name.prompt(
            _aspect(scope, search),
            [scope.corpus.texts[text] for text in group.typical(group_name.TEXTS)],
            group.keywords if with_keywords else None,
            _question(scope, search),
        )
        for group in groups
    ]
    progress = scope.step("propose", f"naming {len(groups)} groups of similar texts")
    return [
        _candidate(names.without_echo(name, _question(scope, search)), "group", group.typical(ORIGINS), 3 - rank)
        for group, line in zip(groups, scope.roles.small.lines(prompts, group_name.MAX_TOKENS, progress), strict=True)
        for rank, name in enumerate(names.parse(line.text, cut_off=line.cut_off, limit=3))
    ]


def _from_lists(scope: Scope, search: Search) -> list[Candidate]:
    """GoalEx's own prompt, on a few texts. It finds the kinds that cut across subjects, which groups do not show."""
    if search.plan.closed or scope.plan or by_subject(scope, search.plan):
        return []
    focus, size = set(search.focus), category_list.TEXTS
    texts = [scope.corpus.texts[text] for text in search.sample[::-1] if text in focus and scope.space.english[text]]
    starts = range(0, len(texts), size)[: round(LISTS * scope.effort) // (2 if search.rounds else 1)]
    prompts = [category_list.prompt(scope.goal, texts[start : start + size]) for start in starts]
    lines = scope.roles.small.lines(prompts, category_list.MAX_TOKENS, scope.step("propose", "listing categories"))
    return [
        _candidate(name, "list", [], 2) for one in lines for name in names.parse(one.text, cut_off=one.cut_off, limit=8)
    ]


def _unnamed(scope: Scope, search: Search, count: int) -> list[int]:
    """The texts to name one by one in this round."""
    focus = set(search.focus)
    named = {origin for candidate in search.pool if candidate.source == "keyphrase" for origin in candidate.origins}
    if search.plan.reasons:  # With no other source of names, a round has to read new texts.
        named = set(scope.corpus.text_of_chunk[search.read].tolist())
    texts = [text for text in search.sample if text in focus and text not in named]
    if not search.plan.closed:
        texts.sort(key=lambda text: not scope.space.english[text])
    return texts[: round(count * scope.effort**1.5) // (2 if search.rounds else 1)]


def _from_keyphrases(scope: Scope, search: Search) -> list[Candidate]:
    """Single texts find the aspects that embeddings do not group by."""
    texts, question = _unnamed(scope, search, KEYPHRASES), _question(scope, search)
    prompts = [keyphrase.prompt(_aspect(scope, search), scope.corpus.texts[text], question) for text in texts]
    lines = scope.roles.small.lines(prompts, keyphrase.MAX_TOKENS, scope.step("propose", "naming single texts"))
    return [
        _candidate(names.without_echo(name, question), "keyphrase", [text], 2)
        for text, line in zip(texts, lines, strict=True)
        for name in names.parse(line.text, cut_off=line.cut_off, limit=1)
    ]
