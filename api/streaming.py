"""Labelling more texts than memory should hold: a sample for the judge, and the rest a batch at a time."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..core.audit import Audit
from ..core.listing import Listing
from ..core.progress import Progress
from ..core.sorting import Decision, Head, Sorting
from .workspace import Workspace

WHOLE_ROWS = 50_000  # Up to here, an input is labelled in one piece.
SAMPLED_ROWS = 20_000
TEXTS_A_BATCH = 10_000
CHARACTERS_A_BATCH = 4_000_000

Decisions = dict[bytes, Decision]
Labeller = Callable[[Head, Iterator[list[str]]], Iterable[Decisions]]


def sampled(texts: Iterable[tuple[bytes, str, int]], share: float) -> list[str]:
    """About `share` of each text's rows. Its digest does the rounding, so the order of the rows changes nothing."""
    return [text for key, text, rows in texts for _ in range(int(rows * share + int.from_bytes(key[4:8]) / 2**32))]


def widened(audit: Audit, share: float) -> Audit:
    """An audit of `share` of the rows, speaking for them all."""
    checked = len(audit.judge)
    return audit.model_copy(update={"unread": round((audit.unread + checked) / share) - checked})


def squared_with(listing: Listing) -> list[Audit]:
    """Its widened audits, held to what the students really labelled. A category that the sample missed is unchecked."""
    guessed = listing.census.guessed
    audits = [one.model_copy(update={"unread": min(one.unread, guessed.total())}) for one in listing.head.audits]
    audited = {predicate for audit in audits if audit.unread for predicate in audit.predicates}
    return audits + [
        Audit(predicates=category.predicates, unread=guessed[category.id])
        for category in listing.head.taxonomy.by_id().values()
        if guessed[category.id] and audited.isdisjoint(category.predicates)
    ]


def label_the_rest(workspace: Workspace, head: Head, labeller: Labeller | None) -> None:
    """Each batch is stored as it ends, so a second call goes on from there."""
    database, started, done = workspace.database, time.monotonic(), 0
    total, latest = database.count_undecided(), "labelling with the students"

    def report(_: object = None) -> None:
        workspace.models.progress(Progress(stage="commit", message=latest, done=done, total=total))

    def in_this_process(head: Head, batches: Iterator[list[str]]) -> Iterator[Decisions]:
        from ..graph.levels import by_students

        for texts in batches:
            with workspace.running(Sorting(head.model_copy(deep=True)), proposing=False, texts=texts) as run:
                run.report = report
                decisions, head.verdicts = by_students(run), run.sorting.head.verdicts
            yield decisions

    for decisions in (labeller or in_this_process)(head, _batches(database.undecided())) if total else ():
        database.decide(head, decisions)
        done += len(decisions)
        minutes = (time.monotonic() - started) * (total - done) / done / 60
        latest = f"labelled {done:,} of {total:,} texts" + (f", about {max(1, minutes):.0f} min left" * (done < total))
        report()


def _batches(undecided: Iterator[tuple[bytes, str, int]]) -> Iterator[list[str]]:
    while True:
        batch, size = [], 0
        for _, text, _ in islice(undecided, TEXTS_A_BATCH):
            batch.append(text)
            if (size := size + len(text)) >= CHARACTERS_A_BATCH:
                break
        if not batch:
            return
        yield batch
