"""Labelling every text by its shape. The proposer audits the student, where the judge could only guess."""

from typing import override

import numpy as np

from ..core.corpus import Floats
from ..core.search import Search
from ..core.shape import ShapeStudent
from ..core.sorting import FrozenStudent
from ..core.taxonomy import Candidate, Plan
from .cascade import Cascade
from .scope import Scope
from .shape import log_odds

AUDITED = 48  # The proposer takes as long over one text as the judge does over forty pairs.


def cascade_for(scope: Scope, categories: list[Candidate], plan: Plan, *, stopped: bool = False) -> Cascade:
    kind = ShapeCascade if any(one.predicate in plan.shapes for one in categories) else Cascade
    return kind(scope, categories, plan, stopped=stopped)


class ShapeCascade(Cascade):
    """The proposer is less sure than the student, so it is not asked about the texts that the student is unsure of."""

    def __init__(self, scope: Scope, categories: list[Candidate], plan: Plan, *, stopped: bool = False) -> None:
        super().__init__(scope, categories, plan, stopped=stopped)
        self._plan, self._barred = plan, False
        # A hosted model sees layout by itself, and a predicate that was added later goes to the judge.
        self._by_proposer = np.array([one.predicate in plan.shapes and scope.roles.all_local for one in categories])
        self._learnt: ShapeStudent | None = None

    @override
    def run(self, search: Search) -> None:
        """A category that was dropped in review still draws its texts, which then have none."""
        texts = self.scope.corpus.texts
        self._learnt = ShapeStudent.fit(texts, [search.groups[j] for j in range(len(search.pool))])
        chances, fits = self._learnt(texts)
        kept = chances[:, search.selected] + 1e-9
        self.start_from(kept / kept.sum(1, keepdims=True), fits * kept.sum(1), self.bars)
        self.run_audit()

    @override
    def start_from(self, chances: Floats, fits: Floats, bars: Floats) -> None:
        """The proposer only chooses among the forms, so it cannot show that a text is in any of them."""
        super().start_from(chances, fits, bars)
        self._raise_bars(np.where((fits[:, None] < 0.5) & self._by_proposer, np.inf, bars))

    @override
    def review(self) -> None:
        if self.scope.settings.exhaustive:
            super().review()

    @override
    def _audit_size(self) -> int:
        return round(AUDITED * self.scope.effort**1.5)

    @override
    def _verdicts(self, pairs: list[tuple[int, int]], message: str) -> tuple[Floats, list[tuple[int, int]]]:
        columns = {predicate: column for column, predicate in enumerate(self._plan.shapes)}
        mine = self._by_proposer[[category for _, category in pairs]]
        scores, spans = np.zeros(len(pairs)), [self.scope.corpus.spans[text][0] for text, _ in pairs]
        texts = sorted({pairs[place][0] for place in np.flatnonzero(mine)})
        read = dict(zip(texts, log_odds(self.scope, self._plan, texts), strict=True))
        for place in np.flatnonzero(mine):
            text, category = pairs[place]
            scores[place] = read[text][columns[self.categories[category].predicate]]
        others = np.flatnonzero(~mine).tolist()
        for place, score, span in zip(others, *super()._verdicts([pairs[p] for p in others], message), strict=True):
            scores[place], spans[place] = score, span
        return scores, spans

    @override
    def _stored(self) -> FrozenStudent | None:
        if not self._learnt:
            return None
        arrays = self.scope.keep(self._learnt.arrays())
        return FrozenStudent(kind="shape", predicates=list(self._plan.shapes), arrays=arrays)
