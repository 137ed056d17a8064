"""What every node works on: some texts, the run's settings, and the models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.calibration import Calibration
from ..core.corpus import Corpus, Floats, Ints
from ..core.progress import Progress
from ..core.search import Search
from ..core.settings import Settings
from ..core.space import Space
from ..core.taxonomy import Candidate, Category, Plan
from ..models.roles import Roles
from ..stores.keyphrases import Keyphrases, KeyphraseStore

Reads = list[list[tuple[int, int]]]  # For each pair, the spans that the judge reads.

SMALL_CORPUS = 400  # Up to here a sample, the unsure texts and an audit would come to every text anyway.
EXPECTED_CATEGORIES = 10  # What samples and pools are sized for when K is to be found.
WITHIN = "\nThis is true of all these texts, so sort them more finely: "
BRANCH_EFFORT = 0.4  # A branch's samples and budgets, against the root's: a tree has about ten times as many.


def expected_categories(settings: Settings, texts: int) -> int:
    """About how many categories there will be."""
    return min(texts, settings.k or max(EXPECTED_CATEGORIES, len(settings.categories)))


def judged_in_full(settings: Settings, texts: int, effort: float) -> bool:
    return settings.exhaustive or texts <= SMALL_CORPUS * effort**1.5


@dataclass
class Scope:
    """Below the root, `plan` is inherited, and `taken` holds the categories that are already in the tree."""

    key: str
    corpus: Corpus
    settings: Settings
    roles: Roles
    make_space: Callable[[], Space]
    keep: Callable[[Mapping[str, Any]], str]
    store: KeyphraseStore
    report: Callable[[Progress], None]
    effort: float = 1.0
    plan: Plan | None = None
    ancestors: Sequence[Category] = ()
    taken: list[Category] = field(default_factory=list)

    @property
    def goal(self) -> str:
        """The user's own words. In a branch, the settings' goal also holds the parent's predicate."""
        return self.settings.goal.partition(WITHIN)[0]

    @property
    def keyphrases(self) -> Keyphrases:
        return self.store.of(self.key)

    @property
    def expected(self) -> int:
        return expected_categories(self.settings, len(self.corpus))

    @property
    def judged_in_full(self) -> bool:
        return judged_in_full(self.settings, len(self.corpus), self.effort)

    def sized_for(self, search: Search) -> Scope:
        """With the K that `search` has found, if any."""
        return replace(self, settings=self.settings.model_copy(update={"k": search.k})) if search.k else self

    def calibration(self, scores: Floats, texts: Sequence[int] | Ints) -> Calibration:
        """From the verdicts on some `texts`."""
        return Calibration.of(scores, self.space.features[texts], self.roles.judge.threshold, self.expected)

    def sets_bars(self, plan: Plan) -> bool:
        """Texts of one tone, or from one country, need not be alike. And a chat judge's yes is never a weak one."""
        return not (plan.closed or self.roles.judge.in_bulk)

    def step(self, stage: str, message: str) -> Callable[[int, int], None]:
        """Announce a piece of work, and return the function that reports how far it has come."""
        self.report(Progress(stage=stage, message=message))
        return lambda done, total: self.report(Progress(stage=stage, message=message, done=done, total=total))

    @cached_property
    def space(self) -> Space:
        return self.make_space()

    def name_vectors(self, names: Sequence[str]) -> Floats:
        """Where names lie among the texts."""
        dimensions = self.space.chunk_vectors.shape[1]
        return self.roles.name_vectors(list(names), dimensions) if names else np.empty((0, dimensions))

    def judge(
        self, pairs: Sequence[tuple[int, Candidate]], progress: Callable[[int, int], None], closest: Reads | None = None
    ) -> tuple[Floats, list[tuple[int, int]]]:
        """The log-odds for each (text, candidate), and the span that earned it.

        A judge that pays for each pair reads only the chunk closest to the candidate, unless the run is exhaustive.
        """
        if not pairs:
            return np.empty(0), []
        reads = self._spans(pairs, closest)
        passages = [
            (self.corpus.texts[text][start:end], candidate)
            for (text, candidate), spans in zip(pairs, reads, strict=True)
            for start, end in spans
        ]
        scores = np.split(self.roles.judge(passages, progress), np.cumsum([len(spans) for spans in reads])[:-1])
        best = [int(np.argmax(of_pair)) for of_pair in scores]  # A failed passage is NaN, which argmax keeps.
        return (
            np.array([of_pair[index] for of_pair, index in zip(scores, best, strict=True)]),
            [spans[index] for spans, index in zip(reads, best, strict=True)],
        )

    def _spans(self, pairs: Sequence[tuple[int, Candidate]], closest: Reads | None) -> Reads:
        if self.roles.judge.in_bulk:
            return [self.corpus.pages(text) for text, _ in pairs]
        if self.settings.exhaustive or self.roles.vectors_given:
            return [self.corpus.spans[text] for text, _ in pairs]
        if closest:
            return closest
        names = list(dict.fromkeys(candidate.name for _, candidate in pairs))
        vectors = dict(zip(names, self.name_vectors(names), strict=True))
        return [self.space.closest_chunks(text, vectors[candidate.name]) for text, candidate in pairs]

    def is_true(self, statement: str, phrases: Sequence[str]) -> Floats:
        """The log-odds that a statement is true of each bare phrase."""
        claim = Candidate(name=statement, predicate=statement)
        return self.roles.judge([(phrase, claim) for phrase in phrases], lambda *_: None)
