"""The entailment classifier (X-MLClass 5.2). Each label holds on its own, and has its own cascade and audit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import ceil, sqrt
from typing import Any

import numpy as np
from scipy.special import expit

from ..core.audit import Audit
from ..core.corpus import Flags, Floats, Ints
from ..core.sorting import Decision, FrozenStudent, Mark, Outcome
from ..core.tagger import Tagger, by_rank, cut_off
from ..core.taxonomy import Candidate
from .scope import Scope

SHORTLIST = 6  # The labels that a text is judged on, when every text is.
UNSURE_LOG_ODDS = 3.0  # The student's answer stands when it is surer than this.
UNSURE_ROUNDS = 4
UNSURE_A_LABEL, FEWEST_UNSURE = 9, 200
AUDITED_A_LABEL, FEWEST_AUDITED = 5, 80
RANKED_BY_KEYPHRASE = 3
MOST_LESSONS = 400  # A label's fit is cubic in these.
PAIRS_AT_ONCE = 20_000


class Tagging:
    """`verdicts` holds, for each label, the judge's log-odds by text, or NaN where it failed."""

    def __init__(self, scope: Scope, labels: list[Candidate], frozen: Tagger | None = None) -> None:
        self.scope, self.labels, self._frozen = scope, labels, frozen
        self._prior = frozen or Tagger.untaught(scope.space, labels, scope.name_vectors([one.name for one in labels]))
        self._first_guesses = self._prior(scope.space)
        self.tagger, self.guesses = self._prior, self._first_guesses
        self.verdicts: list[dict[int, float]] = [{} for _ in labels]
        self.audits: list[Audit] = []
        self._spans: dict[tuple[int, int], tuple[int, int]] = {}

    def ask(self, pairs: Iterable[tuple[int, int]], stage: str, message: str) -> None:
        """Judge (text, label) pairs. A judge that reads in bulk answers for every label of each text."""
        if self.scope.roles.judge.in_bulk:
            pairs = [(text, label) for text in sorted({text for text, _ in pairs}) for label in range(len(self.labels))]
        fresh = sorted({(text, label) for text, label in pairs if text not in self.verdicts[label]})
        for start in range(0, len(fresh), PAIRS_AT_ONCE):
            some = fresh[start : start + PAIRS_AT_ONCE]
            asked = [(text, self.labels[label]) for text, label in some]
            scores, spans = self.scope.judge(asked, self.scope.step(stage, message), self._reads(some))
            for (text, label), score, span in zip(some, scores.tolist(), spans, strict=True):
                self.verdicts[label][text], self._spans[text, label] = score, span

    def _of_chunks(self, tagger: Tagger, pairs: Iterable[tuple[int, int]]) -> dict[tuple[int, int], Floats]:
        """For each (text, label), the student's score of each of the text's chunks."""
        by_label, first, found = defaultdict(list), self.scope.corpus.first_chunk.tolist(), {}
        for text, label in pairs:
            by_label[label].append(text)
        for label, texts in by_label.items():
            scores = tagger.of_chunks(self.scope.space, label)
            found |= {(text, label): scores[first[text] : first[text + 1]].copy() for text in texts}
        return found

    def _reads(self, pairs: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
        """The chunks for the judge. They are chosen before any teaching, so that a pair has one verdict."""
        scores = self._of_chunks(self._prior, pairs)
        return [self.scope.space.best_chunks(pair[0], scores[pair]) for pair in pairs]

    def teach(self) -> None:
        if self._frozen:
            return
        threshold, several, lessons = self.scope.roles.judge.threshold, self.scope.settings.multi_label, []
        cuts = np.array(
            [cut_off(np.array(list(known.values())), threshold, several=several) for known in self.verdicts]
        )
        for label, known in enumerate(self.verdicts):
            texts = np.array([text for text, score in known.items() if not np.isnan(score)], dtype=int)
            answers = np.array([known[text] for text in texts.tolist()]) > cuts[label]
            # Of very many, those that the prior had wrong or was unsure of teach the most.
            telling = np.argsort(np.where(answers, 1, -1) * self._first_guesses[texts, label], kind="stable")[
                :MOST_LESSONS
            ]
            lessons.append((texts[telling], answers[telling]))
        self.tagger = self._prior.taught(self.scope.space, lessons, cuts)
        self.guesses = self.tagger(self.scope.space)

    def unread(self, label: int) -> Ints:
        """The texts that the judge has not read for a label, likeliest first."""
        order = np.argsort(-self.guesses[:, label], kind="stable")
        return order[~np.isin(order, list(self.verdicts[label]))]

    def log_odds(self) -> Floats:
        """Texts by labels, with zero at the cut-off: the judge's where there is a verdict, else the student's."""
        odds = self.guesses.copy()
        for label, known in enumerate(self.verdicts):
            odds[list(known), label] = np.array(list(known.values())) - self.tagger.cuts[label]
        return odds

    def holds(self) -> Flags:
        return self.log_odds() > 0

    def run(self, *, thorough: bool) -> None:
        """`thorough` has the judge read every text, on its shortlist."""
        texts, count = np.arange(len(self.scope.corpus)), len(self.labels)
        if thorough:
            width = count if self.scope.settings.exhaustive or count <= SHORTLIST + 2 else SHORTLIST
            shortlists = np.argsort(-self.guesses, axis=1, kind="stable")[:, :width].tolist()
            self.ask(((t, label) for t in texts.tolist() for label in shortlists[t]), "commit", "judging every text")
            self.teach()
            likely: Any = np.argwhere(self.guesses > -UNSURE_LOG_ODDS / 2).tolist()
            self.ask(likely, "commit", "judging every text")
            return
        self.judge_the_unsure()
        self.run_audit()

    def judge_the_unsure(self) -> None:
        count = len(self.labels)
        for _ in range(UNSURE_ROUNDS):
            shares = self._shares(max(FEWEST_UNSURE, UNSURE_A_LABEL * count) * self.scope.effort / UNSURE_ROUNDS)
            unsure = [(text, label) for label in range(count) for text in self._unsure(label, shares[label])]
            self.ask(unsure, "commit", "judging the texts the student is unsure of, label by label")
            self.teach()

    def _shares(self, budget: float) -> list[int]:
        """A large label has a longer border than a small one."""
        roots = np.sqrt(1 + expit(self.guesses).sum(0))
        return [max(1, round(share)) for share in (budget * roots / roots.sum()).tolist()]

    def _unsure(self, label: int, count: int) -> list[int]:
        """A spread through the texts nearest the border, so that the verdicts show where it should move."""
        unread = self.unread(label)
        doubt = np.abs(self.guesses[unread, label])
        nearest = unread[np.argsort(doubt, kind="stable")[: min(4 * count, int((doubt < UNSURE_LOG_ODDS).sum()))]]
        return nearest[:: max(1, len(nearest) // count)][:count].tolist()

    def run_audit(self) -> None:
        """For each label, two strata: the rows that the student gives it, and those it nearly does."""
        weights, rng = self.scope.corpus.weights, np.random.default_rng([self.scope.settings.seed, 1])
        shares = self._shares(max(FEWEST_AUDITED, AUDITED_A_LABEL * len(self.labels)) * self.scope.effort / 2)
        strata = []
        for label, share in enumerate(shares):
            unread = self.unread(label)
            given = int((self.guesses[unread, label] > 0).sum())
            near = max(given + ceil(sqrt(given)), int((self.guesses[unread, label] > -UNSURE_LOG_ODDS).sum()))
            for texts in (unread[:given], unread[given:near]):
                strata.append((label, texts, rng.permutation(np.repeat(texts, weights[texts]))[: max(2, share)]))
        self.ask(
            ((text, label) for label, _, drawn in strata for text in drawn.tolist()), "commit", "auditing each label"
        )
        for label, texts, drawn in strata:
            known = self.verdicts[label]
            answered = [text for text in drawn.tolist() if not np.isnan(known[text])]
            student = [0 if self.guesses[text, label] > 0 else -1 for text in answered]
            judge = [0 if known[text] > self.tagger.cuts[label] else -1 for text in answered]
            unread = int(weights[texts[~np.isin(texts, list(known))]].sum())
            agreed = sum(first == second for first, second in zip(student, judge, strict=True))
            if len(texts):
                audit = Audit(predicates=[self.labels[label].predicate], unread=unread, agreed=agreed)
                audit.student, audit.judge = student, judge
                audit.texts = [self.scope.corpus.keys[text].hex() for text in answered]
                self.audits.append(audit)

    def outcome(self, keyphrases: Mapping[int, Sequence[str]] = {}, *, at_least_one: bool = False) -> Outcome:
        """`keyphrases` are those of some texts, which have a say in the order of their labels."""
        odds = self.log_odds()
        failed, odds = np.flatnonzero(np.isnan(odds).any(1)), np.nan_to_num(odds, nan=-np.inf)
        failures = set(failed.tolist())
        given = [np.flatnonzero(row > 0)[np.argsort(-row[row > 0], kind="stable")].tolist() for row in odds]
        ballots = self._keyphrase_ballots(keyphrases, given)
        read = {text for known in self.verdicts for text in known}
        rivals, decisions = np.where(odds > 0, -np.inf, odds).argmax(1).tolist(), []
        of_chunks = self._of_chunks(
            self.tagger, ((t, label) for t, own in enumerate(given) for label in (*own, rivals[t]))
        )
        for text, (labels, closest) in enumerate(zip(given, rivals, strict=True)):
            labels = labels or ([closest] if at_least_one and text not in failures else [])
            scores = np.stack([of_chunks[text, label] for label in (*labels, closest)], 1)
            marks = [self._mark(text, label, odds, scores[:, i]) for i, label in enumerate([*labels, closest])]
            rival = marks.pop()
            if len(marks) > 1:
                marks = [marks[i] for i in by_rank([odds[text, labels], *scores[:, :-1], *ballots.get(text, ())])]
            nothing = (
                Decision("failed") if text in failures else Decision("none", "judge" if text in read else "student")
            )
            decisions.append(nothing._replace(rival=None if closest in labels else rival).with_marks(marks))
        return Outcome(decisions, self.audits, sum(map(len, self.verdicts)), self._stored())

    def _mark(self, text: int, label: int, odds: Floats, of_chunks: Floats) -> Mark:
        judged = text in self.verdicts[label]
        own = self.scope.corpus.spans[text][int(of_chunks.argmax())]
        span = self._spans[text, label] if judged and not self.scope.roles.judge.in_bulk else own
        confidence, typicality = round(float(expit(odds[text, label])), 6), round(float(self.guesses[text, label]), 3)
        return Mark(self.labels[label].predicate, confidence, "judge" if judged else "student", *span, typicality)

    def _keyphrase_ballots(
        self, keyphrases: Mapping[int, Sequence[str]], given: list[list[int]]
    ) -> dict[int, list[Floats]]:
        """A keyphrase cannot give a label, because a small proposer makes some up."""
        asked = [(t, label) for t in keyphrases if len(given[t]) > 1 for label in given[t][:RANKED_BY_KEYPHRASE]]
        if not asked or self.scope.roles.judge.in_bulk:
            return {}
        pairs = [(", ".join(keyphrases[text]), self.labels[label]) for text, label in asked]
        scores = self.scope.roles.judge(pairs, self.scope.step("commit", "judging keyphrases"))
        by_text: dict[int, list[float]] = defaultdict(list)
        for (text, _), score in zip(asked, scores.tolist(), strict=True):
            by_text[text].append(score)
        return {t: [np.array(s + [-np.inf] * (len(given[t]) - len(s)))] for t, s in by_text.items()}

    def _stored(self) -> FrozenStudent | None:
        if self._frozen:
            return None
        predicates = [label.predicate for label in self.labels]
        return FrozenStudent(kind="tagger", predicates=predicates, arrays=self.scope.keep(self.tagger.arrays()))
