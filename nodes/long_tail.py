"""The loop's stages when a text may have several labels: assign, select and revise (X-MLClass 5.2 and 5.3)."""

from collections import defaultdict

import numpy as np

from ..core.errors import BudgetReached
from ..core.progress import Progress
from ..core.search import WORTHWHILE_COVERAGE, Round, Search
from ..core.sorting import Outcome
from .label_space import fewest_texts, room
from .recurse import RESTATES_PARENT
from .scope import Scope
from .tagging import Tagging

FIRST_TRIES = 4  # A label's likeliest texts. One that fails on these goes no further.
FURTHER_RANKS = (1, 6, 20)  # Among the rest, to see how far it reaches.
COVERAGE_TEXTS = 100
COVERAGE_TRIES = 3
DOMINANT_SHARE = 0.1  # A label that holds more hides the smaller themes inside it.
FEWEST_DOMINANT = 100
ASIDE_LOG_ODDS = -4.0  # About what a label set aside counts for. Chunks with no label at all still come first.
CATCH_ALL_SHARE = 0.6  # Among many labels, one that holds more says nothing.
MANY_LABELS = 20
LOWEST_SHARE = 0.4  # Of the chunks, those that the next round looks among.
MOST_REVISITED = 6000


def restored(scope: Scope, search: Search, labels: list[int], stage: str) -> Tagging:
    """A classifier for `labels` that knows what the search has judged. Those verdicts are all cached."""
    tagging = Tagging(scope, [search.pool[j] for j in labels])
    known = [(text, column) for column, j in enumerate(labels) for text in search.verdicts[j]]
    tagging.ask(known, stage, "reading the verdicts so far")
    tagging.teach()
    return tagging


def _remember(search: Search, labels: list[int], tagging: Tagging) -> None:
    for j, known in zip(labels, tagging.verdicts, strict=True):
        search.verdicts[j] = {text: None if np.isnan(score) else score for text, score in known.items()}


def assign_labels(scope: Scope, search: Search) -> None:
    """Try each new label on a shortlist of its likeliest texts."""
    fresh = list(range(len(search.verdicts), len(search.pool)))
    search.verdicts += [{} for _ in fresh]
    if not fresh:
        return
    tagging, message = (
        Tagging(scope, [search.pool[j] for j in fresh]),
        f"trying {len(fresh)} labels on their likeliest texts",
    )
    columns = range(len(fresh))
    tagging.ask([(t, c) for c in columns for t in tagging.unread(c)[:FIRST_TRIES].tolist()], "assign", message)
    tagging.teach()
    further = [(tagging.unread(c), c) for c in columns if _accepted(tagging, c)]
    tagging.ask(
        [(int(texts[r]), c) for texts, c in further for r in FURTHER_RANKS if r < len(texts)], "assign", message
    )
    _remember(search, fresh, tagging)


def _accepted(tagging: Tagging, label: int) -> int:
    return sum(score > tagging.tagger.cuts[label] for score in tagging.verdicts[label].values())


def select_labels(scope: Scope, search: Search) -> None:
    """Keep the labels that win texts, restoring any set aside, and measure coverage on a fixed sample."""
    before, active, places = search.selected, search.active, room(scope, search)
    coverage, search.set_aside = 0.0, []
    if active:
        tagging, fewest = restored(scope, search, active, "select"), fewest_texts(scope)
        sizes = tagging.holds().sum(0)
        share = CATCH_ALL_SHARE if len(active) >= MANY_LABELS else RESTATES_PARENT if scope.ancestors else 1
        most = share * len(scope.corpus)
        own = [j for j in active if search.pool[j].source == "user"]
        winning = [
            j for c, j in enumerate(active) if fewest <= sizes[c] <= most and _accepted(tagging, c) >= min(fewest, 2)
        ]
        added = [j for j in dict.fromkeys(own + winning) if j not in before][: max(places, len(own))]
        search.selected = [j for j in before if j in own or j in winning] + added
        search.retired = sorted({*search.retired, *active} - {*own, *winning})  # Those with no place yet may get one.
    if search.selected:
        coverage = _coverage(scope, search)
    names = [
        [search.pool[j].name for j in one if j not in other]
        for one, other in ((search.selected, before), (before, search.selected))
    ]
    gain = coverage - (search.rounds[-1].coverage if search.rounds else 0)
    search.rounds.append(
        Round(coverage=round(coverage, 4), categories=len(search.selected), added=names[0], retired=names[1])
    )
    message = (
        f"round {len(search.rounds)}: {len(names[0])} labels added and {len(names[1])} retired; "
        f"{len(search.selected)} cover {coverage:.0%} of the sample ({100 * gain:+.0f} points)"
    )
    scope.report(Progress(stage="select", message=message, finished=True))


def _coverage(scope: Scope, search: Search) -> float:
    tagging = restored(scope, search, search.selected, "select")
    texts = np.array(search.sample[: round(COVERAGE_TEXTS * scope.effort)])
    shortlists = np.argsort(-tagging.guesses[texts], axis=1, kind="stable")[:, :COVERAGE_TRIES]

    def covered() -> list[bool]:
        known = list(zip(tagging.verdicts, tagging.tagger.cuts.tolist(), strict=True))
        return [any(verdicts.get(text, -np.inf) > cut for verdicts, cut in known) for text in texts.tolist()]

    for labels in shortlists.T.tolist():
        left = [(text, label) for text, label, done in zip(texts.tolist(), labels, covered(), strict=True) if not done]
        tagging.ask(left, "select", "measuring coverage")
    _remember(search, search.selected, tagging)
    return float(np.average(covered(), weights=search.weights[: len(texts)]))


def tail_is_worth_another_round(scope: Scope, search: Search) -> bool:
    if len(search.rounds) >= scope.settings.max_rounds or room(scope, search) <= 0:
        return False
    before, last = [None, *search.rounds][-2:]
    return not (before and last) or bool(last.added) or last.coverage - before.coverage >= WORTHWHILE_COVERAGE


def revise_labels(scope: Scope, search: Search) -> None:
    """Set the dominant labels aside, and turn to the chunks that the others score lowest, the lowest first."""
    if not search.selected:
        return
    tagging, space = restored(scope, search, search.selected, "revise"), scope.space
    dominant = tagging.holds().sum(0) > max(FEWEST_DOMINANT, DOMINANT_SHARE * len(scope.corpus))
    search.set_aside = [j for j, aside in zip(search.selected, dominant, strict=True) if aside]
    best = np.full(len(space.passages), -np.inf)
    for label, aside in enumerate(dominant):
        scores = tagging.tagger.of_chunks(space, label)
        np.maximum(best, np.minimum(scores, ASIDE_LOG_ODDS + scores / 4) if aside else scores, out=best)
    lowest = np.argsort(best, kind="stable")[: max(200, round(LOWEST_SHARE * len(best)))]
    # Chunks lie in the order of their texts' hashes, so the first are a random sample.
    search.focus = lowest[lowest <= np.sort(lowest)[:MOST_REVISITED][-1]].tolist()


def commit_labels(scope: Scope, search: Search, *, stopped: bool) -> Outcome:
    tagging = Tagging(scope, [search.pool[j] for j in search.selected])
    try:
        tagging = restored(scope, search, search.selected, "commit")
        tagging.run(thorough=scope.judged_in_full)
    except BudgetReached:
        if not stopped:
            raise
        tagging.teach()
    phrases = defaultdict(list)
    for keyphrase in search.keyphrases:
        for text in set(scope.corpus.text_of_chunk[keyphrase.chunks].tolist()):
            phrases[text].append(keyphrase.phrase)
    return tagging.outcome(phrases, at_least_one=scope.settings.assign_all)
