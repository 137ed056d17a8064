"""Shape: sorting by form of writing, where the texts differ in layout.

Neither an embedder nor an NLI judge sees a line break. So the groups come from the texts' shapes, and the proposer,
which does see them, names the groups and stands in for the judge.
"""

from collections import Counter

import numpy as np
from scipy.special import logit, softmax

from ..core import names
from ..core.corpus import Floats, Ints, unit
from ..core.progress import Progress
from ..core.search import Search
from ..core.shape import ShapeStudent, named_groups, shape_groups, shapes
from ..core.taxonomy import SLOT, Candidate, Plan, Shape
from ..prompts import text_form, wording
from .cascade import PLAIN_NO
from .scope import Scope
from .select import standing
from .subjects import as_categories

ASKS_FOR_FORM = 1.0  # The lift that forms of writing have as categories of the goal.
GROUPED_TEXTS = 2000
FEWEST_WITH_LINES = 0.05  # Of the texts. Without line breaks, the judge sees all that there is to see.
MOST_GROUPS = 12
NAMES_A_GROUP = 4
READ_A_GROUP = 12


def shape(scope: Scope, search: Search) -> None:
    """Select a category for each group of shapes, or leave `search` as it is."""
    if not _asked_for(scope):
        return
    vectors = shapes(scope.corpus.texts[:GROUPED_TEXTS])
    vectors = unit(vectors - vectors.mean(0))
    groups = shape_groups(vectors, scope.settings.k, scope.settings.seed)
    if groups is None:
        return
    random = np.random.default_rng(scope.settings.seed)
    sample = np.concatenate([random.permutation(texts)[:READ_A_GROUP] for texts in _members(groups)])
    offered, votes = _offered(scope, sample, groups)
    if len(offered) < 2:
        return
    likely = _likelihoods(scope, sample.tolist(), offered, "shape")
    groups, chosen = named_groups(vectors, groups, sample, likely, votes)
    if chosen:
        found = [Shape(name=offered[j], usual=float(likely[:, j].mean())) for j in chosen]
        _select(scope, search, found, _members(groups))


def _members(groups: Ints) -> list[Ints]:
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def _asked_for(scope: Scope) -> bool:
    """A hosted model sees layout by itself, and the user's own categories or vectors stand as given."""
    settings, roles = scope.settings, scope.roles
    if settings.multi_label or settings.exhaustive or settings.categories or (settings.k or 0) > MOST_GROUPS:
        return False
    lined = np.mean([len(text.splitlines()) > 1 for text in scope.corpus.texts[:GROUPED_TEXTS]])
    if scope.plan or roles.vectors_given or not roles.all_local or lined < FEWEST_WITH_LINES:
        return False
    return float(as_categories(scope, list(text_form.FORMS))[1].mean()) >= ASKS_FOR_FORM


def _offered(scope: Scope, sample: Ints, groups: Ints) -> tuple[list[str], Floats]:
    """Each group's commonest names for its sampled texts, and the groups by those names, in votes."""
    prompts = [text_form.prompt(scope.corpus.texts[text]) for text in sample]
    lines = scope.roles.small.lines(prompts, text_form.MAX_TOKENS, scope.step("shape", "naming the form of each text"))
    given = [Counter[str]() for _ in np.unique(groups)]
    for group, line in zip(groups[sample], lines, strict=True):
        given[group].update(names.parse(line.text, cut_off=line.cut_off, limit=1))
    offered = list(dict.fromkeys(name for votes in given for name, _ in votes.most_common(NAMES_A_GROUP)))
    return offered, np.array([[votes[name] for name in offered] for votes in given], dtype=float)


def _likelihoods(scope: Scope, texts: list[int], offered: list[str], stage: str) -> Floats:
    """The texts by the names."""
    rows, progress = [], scope.step(stage, "reading the form of each text")
    for done, text in enumerate(texts):
        progress(done, len(texts))
        endings = list(map(text_form.ending, offered))
        rows.append(scope.roles.small.likelihoods(text_form.prompt(scope.corpus.texts[text]), endings))
    return np.array(rows).reshape(len(texts), len(offered))


def _select(scope: Scope, search: Search, found: list[Shape], members: list[Ints]) -> None:
    plan = search.plan
    plan.form = f"The {plan.aspect} of this text is {SLOT}." if plan.form == wording.ABOUT else plan.form
    plan.shapes = {plan.predicate(one.name): one for one in found}
    search.pool = [Candidate(name=one.name, predicate=said, source="group") for said, one in plan.shapes.items()]
    search.selected, search.groups = list(range(len(found))), dict(enumerate(texts.tolist() for texts in members))
    texts, search.outsiders = scope.corpus.texts, []
    # A draft shows the sample as the student will label it.
    chances, fits = ShapeStudent.fit(texts, list(search.groups.values()))([texts[text] for text in search.sample])
    held = (chances == chances.max(1, keepdims=True)) & (fits[:, None] >= 0.5)
    search.verdicts = [dict(enumerate(column)) for column in np.where(held, chances, PLAIN_NO).T.tolist()]
    search.rounds = [standing(scope, search, [])]
    message = f"these texts differ in layout, so sorting them into {len(found)} groups by that"
    scope.report(Progress(stage="shape", message=message, finished=True))


def log_odds(scope: Scope, plan: Plan, texts: list[int]) -> Floats:
    """The texts by the plan's shapes: the proposer's verdict on each, against the others."""
    known = plan.shapes.values()
    lifts = _likelihoods(scope, texts, [one.name for one in known], "commit") - [one.usual for one in known]
    return logit(softmax(lifts, axis=1).clip(1e-6, 1 - 1e-6))
