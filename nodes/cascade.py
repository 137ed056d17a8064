"""Labelling every text: the judge on some, a student on the rest, and an audit of the student."""

from contextlib import suppress

import numpy as np
from scipy.special import expit

from ..core.audit import Audit
from ..core.calibration import Calibration
from ..core.corpus import Flags, Floats, Ints, unit
from ..core.cover import CORE_DEPTH
from ..core.errors import BudgetReached
from ..core.search import Search
from ..core.sorting import Decision, FrozenStudent, Mark, Outcome
from ..core.student import NONE, Student
from ..core.taxonomy import Candidate, Plan
from .scope import Scope
from .tie_break import break_ties

FAILED, UNREAD = -2, -3
SHORTLIST = 3  # The student's likeliest categories, which an unsure text is judged on first.
WIDER_SHORTLIST = 8  # And those it is judged on before it is called `none`.
TEXTS_AT_ONCE = 1280  # Bounds the memory for pairs, and what a stop at the cost cap leaves out of its result.
FEWEST_EXAMPLES = 3
RARE_TRIES = 16
WORTHWHILE = 0.25  # Labels changed for each text judged, below which the judge has stopped helping.
DECISIVE = 0.5  # The share of unsure texts on which it must be clear. Chasing a judge that is not lowers accuracy.
STUDENT_WEIGHT = 4.0  # The student's probabilities are damped by regularisation, and the judge's log-odds are not.
SURE_MARGIN = 0.5  # A frozen student's answer that leads by this much is not sent to the judge.
PLAIN_NO = -6.0  # Lower log-odds say no more than this, and neither does a pair too unlikely to be judged.


def unsure_budget(texts: int, categories: int, in_bulk: bool) -> int:
    """The most texts sent to the judge for being unsure. Where each pair takes time, more texts do not raise it."""
    return max(300, texts // 4 if in_bulk else 8 * categories)


def unsure_rounds(in_bulk: bool) -> int:
    """Four rounds keep the least and the most that a paid judge can spend within twice a dry run's estimate."""
    return 4 if in_bulk else 6


def audit_size(categories: int, in_bulk: bool) -> int:
    return 300 if in_bulk else int(np.clip(1000 // categories, 50, 120))


class Cascade:
    """`answers` holds the judge's word on each text: a category, NONE, FAILED or UNREAD."""

    def __init__(self, scope: Scope, categories: list[Candidate], plan: Plan, *, stopped: bool = False) -> None:
        self.scope, self.categories, self.stopped = scope, categories, stopped
        self._barred = scope.sets_bars(plan) and not scope.settings.assign_all
        texts, count = len(scope.corpus), len(categories)
        self.answers = np.full(texts, UNREAD)
        self.scores = np.full((texts, count), np.nan, dtype=np.float32)
        self.spans: dict[tuple[int, int], tuple[int, int]] = {}
        self.chances, self.fits = np.full((texts, count), 1 / max(count, 1), dtype=np.float32), np.ones(texts)
        self.bars = np.broadcast_to(scope.roles.judge.threshold, self.scores.shape)
        self.outsiders = np.empty(0, int)
        self.groups: list[list[int]] = []
        self._hard: list[int] = []
        self.calibration = Calibration.of(self.scores[:0], np.empty((0, 0)), 0, count)
        self.taught = False
        self.student: Student | None = None
        self.audit = Audit(predicates=[category.predicate for category in categories], unread=0)

    def run(self, search: Search) -> None:
        """The categories are those that `search` selected. The verdicts that it asked for are cached."""
        sample = search.sample
        known = [(sample[row], column) for column, j in enumerate(search.selected) for row in search.verdicts[j]]
        self._record(known, "reading the sample")
        self.outsiders = np.array(search.outsiders, dtype=int)
        self.groups = [search.groups.get(j, []) for j in search.selected]
        self.calibration = self.scope.calibration(self.scores[sample], sample)
        if self._barred:
            self._raise_bars(self.calibration.bars(self.scope.space.features))
        if self.scope.judged_in_full:
            for texts in (np.array(sample), np.setdiff1d(self._unread(), sample)):
                self._judge(texts, "judging every text")
            self.teach()
            return
        self._decide(np.array(sample))
        self._look_for_the_rare()
        self.teach()
        self._judge_the_unsure()
        self.run_audit()

    def start_from(self, chances: Floats, fits: Floats, bars: Floats) -> None:
        """Take a frozen student's answers."""
        self.chances, self.fits, self.taught = chances, fits, True
        if self._barred:
            self._raise_bars(bars)

    def _raise_bars(self, bars: Floats) -> None:
        self.bars = np.maximum(bars, self.scope.roles.judge.threshold)

    def review(self) -> None:
        """The judge reads the texts that a frozen student is least sure of."""
        unread, message = self._unread(), "judging the texts the student is unsure of"
        if self.scope.settings.exhaustive:
            self._judge(unread, "judging every text")
        else:
            margins = self._margins(unread)
            budget = unsure_budget(len(unread), len(self.categories), self.scope.roles.judge.in_bulk)
            unsure = np.argsort(margins, kind="stable")[: round(budget * self.scope.effort / 2)]
            self._judge(unread[unsure[margins[unsure] < SURE_MARGIN]], message, shortlisted=True)

    def outcome(self) -> Outcome:
        labels, space = self.labels(), self.scope.space
        self.audit.unread = int(self.scope.corpus.weights[self._unread()].sum())
        centres = unit(np.stack([space.meaning[labels == category].sum(0) for category in range(len(self.categories))]))
        leaning = self._leaning(np.arange(len(labels)))
        leaning[labels >= 0, labels[labels >= 0]] = -np.inf
        decisions, accepted = [], self._accepted(np.arange(len(labels)))
        for text, (label, closest) in enumerate(zip(labels.tolist(), leaning.argmax(1).tolist(), strict=True)):
            if label in (FAILED, UNREAD):
                decisions.append(Decision("failed" if label == FAILED else "pending"))
                continue
            by_judge = self.answers[text] == label or (min(self.answers[text], label) >= 0 and accepted[text, label])
            decider = "judge" if by_judge else "student"
            marks = [self._mark(text, label, centres)._replace(decided_by=decider)] if label != NONE else []
            rival = None if closest == label else self._mark(text, closest, centres)
            decisions.append(Decision("none", decider, rival=rival).with_marks(marks))
        return Outcome(decisions, [self.audit], int(np.isfinite(self.scores).sum()), self._stored())

    def _mark(self, text: int, category: int, centres: Floats) -> Mark:
        """The judge's confidence has its threshold at one half. The student's evidence is its most typical chunk."""
        space, score = self.scope.space, float(self.scores[text, category])
        judged = not np.isnan(score) and self.answers[text] != UNREAD
        bar = self.scope.roles.judge.threshold if score > self.bars[text, category] else self.bars[text, category]
        confidence = expit(score - bar) if judged else self.chances[text, category] * self.fits[text]
        span = self.spans.get((text, category)) or space.closest_chunks(text, centres[category])[0]
        typicality = round(float(space.meaning[text] @ centres[category]), 4)
        decider = "judge" if judged else "student"
        return Mark(self.categories[category].predicate, round(float(confidence), 6), decider, *span, typicality)

    def _stored(self) -> FrozenStudent | None:
        if not self.student:
            return None
        origin = self.scope.space.origin
        arrays = self.student.arrays() | ({} if origin is None else {"origin": origin})
        if self._barred:
            arrays |= {"members": self.calibration.members, "strangers": self.calibration.strangers}
        return FrozenStudent(kind="chooser", predicates=self.audit.predicates, arrays=self.scope.keep(arrays))

    def guesses(self) -> Ints:
        """The student's answer for every text."""
        closest = self.chances.argmax(1)
        if self.scope.settings.assign_all:
            return closest
        return self._without_strays(np.where(self.fits >= 0.5, closest, NONE))

    def labels(self) -> Ints:
        """The judge's answer where there is one, else the student's."""
        answers = self._reconciled()
        labels = np.where(answers == UNREAD, self.guesses() if self.taught else UNREAD, answers)
        return self._without_strays(labels)

    def _reconciled(self) -> Ints:
        """The judge's answers, with the student's say between predicates that it holds true, or about as likely.

        When each text is to have its closest category, one that the judge is not clear about may take any.
        """
        answers, assign_all = self.answers.copy(), self.scope.settings.assign_all
        texts = np.flatnonzero(answers >= (NONE if assign_all else 0))
        if self.scope.roles.committer or not self.taught:
            texts = texts[answers[texts] == NONE]
        scores = self._counted(texts)
        allowed = scores > np.minimum(0, scores.max(1, keepdims=True) - CORE_DEPTH)
        if assign_all:
            allowed[~self._clear(texts)] = True
        answers[texts] = np.where(allowed, self._leaning(texts), -np.inf).argmax(1)
        return answers

    def _without_strays(self, labels: Ints) -> Ints:
        """An outsider keeps a category only if it resembles that category's texts."""
        texts, kept = self.outsiders[labels[self.outsiders] >= 0], labels.copy()
        if len(texts):
            kept[texts[self.calibration.unlike(self.scope.space.features[texts], labels[texts])]] = NONE
        return kept

    def _unread(self) -> Ints:
        return np.flatnonzero(self.answers == UNREAD)

    def _look_for_the_rare(self) -> None:
        """A user's category may be too rare for the sample to show. Judge the texts nearest to its name."""
        seen = np.bincount(self.answers[self.answers >= 0], minlength=len(self.categories))
        rare = [c for c in np.flatnonzero(seen < FEWEST_EXAMPLES) if self.categories[c].source == "user"]
        unread = self._unread()
        for category in rare:
            (name,) = self.scope.name_vectors([self.categories[category].name])
            nearest = unread[np.argsort(-(self.scope.space.embeddings @ name)[unread], kind="stable")[:RARE_TRIES]]
            self.chances[nearest, category] = 1  # So that it heads their shortlists.
            self._judge(nearest, "looking for rare categories", shortlisted=True)

    def _judge_the_unsure(self) -> None:
        budget = unsure_budget(len(self.answers), len(self.categories), self.scope.roles.judge.in_bulk)
        assign_all, rounds = self.scope.settings.assign_all, unsure_rounds(self.scope.roles.judge.in_bulk)
        for _ in range(rounds):
            unread, before = self._unread(), self.labels()
            unsure = unread[
                np.argsort(self._margins(unread), kind="stable")[: round(budget * self.scope.effort**1.5) // rounds]
            ]
            if not len(unsure):
                return
            self._judge(unsure, "judging the texts the student is unsure of", shortlisted=True)
            self._hard += unsure.tolist()
            self.teach()
            decisive = np.mean(self._clear(unsure) | ((self.answers[unsure] == NONE) & (not assign_all)))
            if decisive < DECISIVE or (self.labels() != before).sum() < WORTHWHILE * len(unsure):
                return

    def _margins(self, texts: Ints) -> Floats:
        """How far the student's first answer leads its second, less for a text that many rows hold."""
        fits = np.ones((len(texts), 1)) if self.scope.settings.assign_all else self.fits[texts, None]
        ranked = np.sort(np.hstack([self.chances[texts] * fits, 1 - fits]), axis=1)
        return (ranked[:, -1] - ranked[:, -2]) / self.scope.corpus.weights[texts]

    def run_audit(self) -> None:
        scope = self.scope
        rows = np.repeat(self._unread(), scope.corpus.weights[self._unread()])
        drawn = np.random.default_rng([scope.settings.seed, 1]).permutation(rows)[: self._audit_size()]
        self._judge(np.unique(drawn), "auditing the student")
        drawn = drawn[self.answers[drawn] != FAILED]
        guesses, unaided = self.guesses()[drawn], self.answers[drawn]
        if scope.settings.assign_all and not scope.roles.judge.in_bulk:  # The judge's own closest category.
            unaided = np.where(unaided == NONE, self.scores[drawn].argmax(1), unaided)
        answers = self._reconciled()
        self.audit.student, self.audit.judge = guesses.tolist(), answers[drawn].tolist()
        self.audit.texts = [scope.corpus.keys[text].hex() for text in drawn.tolist()]
        self.audit.agreed = int((guesses == unaided).sum())

    def _audit_size(self) -> int:
        return round(audit_size(len(self.categories), self.scope.roles.judge.in_bulk) * self.scope.effort**1.5)

    def _judge(self, texts: Ints, message: str, *, shortlisted: bool = False) -> None:
        judge = self.scope.roles.judge
        widths = (SHORTLIST, WIDER_SHORTLIST) if shortlisted and not judge.in_bulk else (len(self.categories),)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            asking = some = texts[start : start + TEXTS_AT_ONCE]
            part = f" ({start + len(some):,} of {len(texts):,})" if len(texts) > TEXTS_AT_ONCE else ""
            for width in widths:
                likeliest = np.argsort(-self.chances[asking], axis=1, kind="stable")[:, :width].tolist()
                pairs = [(text, c) for text, row in zip(asking.tolist(), likeliest, strict=True) for c in row]
                self._record([pair for pair in pairs if np.isnan(self.scores[pair])], message + part)
                asking = asking[~self._accepted(asking).any(1)]
            self._decide(some)

    def _verdicts(self, pairs: list[tuple[int, int]], message: str) -> tuple[Floats, list[tuple[int, int]]]:
        progress = self.scope.step("commit", message)
        return self.scope.judge([(text, self.categories[category]) for text, category in pairs], progress)

    def _record(self, pairs: list[tuple[int, int]], message: str) -> None:
        for pair, score, span in zip(pairs, *self._verdicts(pairs, message), strict=True):
            self.scores[pair] = score
            if score > self.scope.roles.judge.threshold:
                self.spans[pair] = span
            if np.isnan(score):
                self.answers[pair[0]] = FAILED

    def _decide(self, texts: Ints) -> None:
        """Commit each text to the one accepted predicate that suits it best."""
        texts = texts[self.answers[texts] != FAILED]
        scores = self._counted(texts)
        best = np.where(np.isfinite(scores).any(1), scores.argmax(1), NONE)
        self.answers[texts] = best
        with suppress(*[BudgetReached] if self.stopped else []):
            self.answers[texts] = break_ties(self.scope, self.categories, texts, scores, best)

    def teach(self) -> None:
        """Fit the student to the judge's answers so far."""
        judged, count = np.flatnonzero(self.answers >= NONE), len(self.categories)
        if not len(judged):
            return
        self.scope.step("commit", "teaching the student")
        answers, space = self._without_strays(self.answers)[judged], self.scope.space
        clear = self._clear(judged) & (answers != NONE)
        if self.scope.settings.assign_all and not np.any(answers >= 0):
            answers = self._leaning(judged).argmax(1)
        scarce = np.flatnonzero(np.bincount(answers[clear], minlength=count) < FEWEST_EXAMPLES)
        names = self.scope.name_vectors([category.name for category in self.categories])
        clear |= np.isin(answers, scarce)
        self.student = Student.fit(
            space, names, judged, answers, clear, self._accepted(judged), self.groups, self._hard
        )
        self.chances, self.fits = self.student(space.features)
        self.taught = True

    def _accepted(self, texts: Ints) -> Flags:
        return self.scores[texts] > self.bars[texts]

    def _counted(self, texts: Ints) -> Floats:
        return np.where(self._accepted(texts), self.scores[texts], -np.inf)

    def _clear(self, texts: Ints) -> Flags:
        """Which texts lie in the core of the category that the judge gave them."""
        answers = self.answers[texts].clip(0)
        return (self.answers[texts] >= 0) & self.calibration.clear(self.scores[texts, answers], answers)

    def _leaning(self, texts: Ints) -> Floats:
        """The judge's and the student's evidence together."""
        return np.fmax(self.scores[texts], PLAIN_NO) + STUDENT_WEIGHT * np.log(self.chances[texts] + 1e-9)
