"""Labelling one level of a finished taxonomy: new texts by its frozen students, and old texts by its new predicates."""

from collections.abc import Sequence, Set
from typing import Literal

import numpy as np

from ..core import frozen
from ..core.basis import FIT_TEXTS
from ..core.corpus import Corpus
from ..core.graft import claim, distinct, graft, rooted
from ..core.novelty import novel
from ..core.restructure import Unjudged
from ..core.sorting import Decision, Sorting
from ..core.space import Space
from ..core.taxonomy import Category
from ..nodes.claim import claims
from ..nodes.new_themes import FEWEST_TEXTS, new_themes
from ..nodes.scope import Scope
from ..nodes.shape_cascade import cascade_for
from ..nodes.tagging import Tagging
from .context import Run
from .state import Branch

Judged = Literal["unsure", "audit", "none"]

ALL_JUDGED = 100  # A batch this small costs the judge less than an audit of each label would.


def by_students(run: Run) -> dict[bytes, Decision]:
    """A decision for each of the run's texts. Only an exhaustive run calls the judge."""
    label_new_texts(run, set(run.corpus.keys), judged="none")
    return run.sorting.decisions


def label_new_texts(run: Run, fresh: Set[bytes], under: Sequence[str] = (), judged: Judged = "unsure") -> None:
    """From the top of the tree down, or only `under` some categories. Nothing is proposed and no student is changed.

    `judged` is what the judge reads: the unsure texts and then an audit, only an audit, or nothing.
    """
    head, arrays = run.sorting.head, run.database.arrays
    judged = "unsure" if head.settings.exhaustive else judged
    if not head.taxonomy.categories:
        run.sorting.decisions.update(dict.fromkeys(fresh, Decision("none")))
    for parent in under or (None, *head.taxonomy.by_id()):
        candidates = [candidate for one in head.taxonomy.under(parent) for candidate in one.candidates()]
        texts = [text for text in run.members(parent).tolist() if run.corpus.keys[text] in fresh] if candidates else []
        if not texts:
            continue
        scope, predicates = _level(run, parent, texts), [one.predicate for one in candidates]
        scope.effort = scope.effort if parent else run.roles.judge.effort
        if head.settings.multi_label:
            tagger = frozen.tagger_for(head.students, arrays, predicates, scope.space.chunk_vectors.shape[1])
            tagging = Tagging(scope, candidates, tagger)
            if judged == "unsure":
                tagging.run(thorough=head.settings.exhaustive or len(texts) <= ALL_JUDGED)
            elif judged == "audit":
                tagging.run_audit()
            outcome = tagging.outcome(at_least_one=scope.settings.assign_all)
        else:
            cascade = cascade_for(scope, candidates, head.plan)
            assign_all = scope.settings.assign_all
            cascade.start_from(*frozen.choose(head.students, arrays, predicates, scope.space, assign_all=assign_all))
            if judged == "unsure":
                cascade.review()
            if judged != "none":
                cascade.run_audit()
            outcome = cascade.outcome()
        graft(run.sorting, parent, scope.corpus.keys, outcome)


def _level(run: Run, parent: str | None, texts: list[int] | None = None) -> Scope:
    """Children that were only added to a category do not share out all its texts, even under `assign_all`."""
    scope = run.scope(Branch(parent=parent, texts=texts))
    scope.settings = scope.settings.model_copy(update={"assign_all": run.sorting.head.assigns_all(parent)})
    return scope


def judge_new_predicates(run: Run, unjudged: Unjudged, before: Sorting) -> None:
    """`before` is the sorting that was edited. Of its categories, one that is reworded takes no text from another."""
    taxonomy, decisions = run.sorting.taxonomy, run.sorting.decisions
    parents, earlier = taxonomy.parents(), before.taxonomy.by_id()
    for parent, candidates in unjudged.items():
        if not len(run.members(parent)):
            continue
        scope, predicates = _level(run, parent), {candidate.predicate for candidate in candidates}
        scope.effort = run.roles.judge.effort
        reworded = [one for one in taxonomy.under(parent) if one.id in earlier and predicates & {*one.predicates}]
        levels = ((m for m in decisions[key].marks if parents[m.category] == parent) for key in scope.corpus.keys)
        modest = {predicate for one in reworded for predicate in one.predicates}
        outcome = claims(scope, candidates, run.sorting.head.plan, [next(marks, None) for marks in levels], modest)
        claim(run.sorting, parent, scope.corpus.keys, outcome)
        for category in reworded:
            if category.children:
                _fill_children(run, category.id, before)


def _fill_children(run: Run, category: str, before: Sorting) -> None:
    """Texts that stayed in a reworded category keep their subcategories, and newcomers are given theirs."""
    head, decisions, newcomers = run.sorting.head, run.sorting.decisions, set()
    now, then, parents = head.taxonomy.by_id(), before.taxonomy.by_id(), head.taxonomy.parents()
    below = head.taxonomy.below(category)
    unchanged = {one for one in below if one in then and then[one].predicates == now[one].predicates}
    for key in (run.corpus.keys[text] for text in run.members(category).tolist()):
        if not before.decisions[key].mark(category):
            newcomers.add(key)
        old = [mark for mark in before.decisions[key].marks if mark.category in unchanged]
        decisions[key] = decisions[key].with_marks(rooted(distinct([*decisions[key].marks, *old]), parents))
    place_again(run, newcomers, [category, *below], "unsure")


def place_again(run: Run, texts: Set[bytes], under: Sequence[str] = (), judged: Judged = "none") -> None:
    """Label texts that an edit has displaced. The audits still speak for those that stayed."""
    head = run.sorting.head
    audits = [audit.model_copy() for audit in head.audits]
    label_new_texts(run, texts, under, judged)
    head.audits = audits


def look_for_new_themes(run: Run, earlier: Sorting, earlier_texts: list[str]) -> list[Category]:
    corpus = Corpus.of(earlier_texts, run.corpus.chunk_bytes)
    corpus = corpus.within(np.arange(min(len(corpus), FIT_TEXTS)))
    whole = run.scope(Branch())
    space = Space(corpus, run.roles.chunk_vectors(corpus, whole.step("plan", "embedding the earlier texts")))
    places = novel(run.space.embeddings, space.embeddings)
    places = places[[run.corpus.keys[text] not in earlier.decisions for text in places.tolist()]]
    if len(places) < FEWEST_TEXTS:
        return []
    whole.effort = run.roles.judge.effort
    return new_themes(whole, run.scope(Branch(texts=places.tolist(), k=min(6, 1 + len(places) // 8))), places, space)
