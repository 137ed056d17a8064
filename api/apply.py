"""Labelling new texts with a finished run's taxonomy. That run is only read."""

from collections import Counter
from collections.abc import Set
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from ..core.audit import Audit, Count
from ..core.corpus import digest
from ..core.errors import BudgetReached, InputError
from ..core.record import Record
from ..core.sorting import Decision, Earlier, Sorting
from ..core.tally import summarise
from ..models.access import GIVEN_VECTORS, OWN_VECTORS
from ..stores import taxonomy_file
from ..stores.cache import Cache
from ..stores.exports import fingerprint
from ..stores.folder import RunFolder
from . import streaming
from .cluster import Cluster
from .job import Batch, InputOptions, refuse_another_run
from .options import StrPath, check_names
from .result import Result, kept_in
from .workspace import Workspace, claimed, has_hand_edits, reading, require_complete


def apply(
    run: StrPath,
    texts: Any,
    *,
    out: StrPath | None = None,
    discover: bool = False,
    ray: str | None = None,
    workers: int | None = None,
    **options: Unpack[InputOptions],
) -> Result:
    """Label `texts` with the taxonomy in the folder `run`, audit them, and compare their shares with that run's.

    A text that the run has seen keeps its label. With `discover`, themes that are new in `texts` are added. With `ray`,
    a cluster's address, the students label a large input there, in as many actors as `workers`.
    """
    check_names(options, InputOptions)
    source = RunFolder(Path(run))
    if out is not None and Path(out).resolve().is_relative_to(source.path.resolve()):
        raise InputError(f"--out must lie outside {source.path}, which `apply` leaves as it is.")
    with reading(source) as database:
        require_complete(source, database.head())
        earlier, by_hand = database.record(), has_hand_edits(source, database)
        head = earlier.sorting.head
        arrays = [database.arrays(key) for key in head.arrays()]
    batch = Batch.of(texts, options, earlier.text_columns)
    if cluster := Cluster(ray, workers) if ray else None:
        cluster.check(head, batch.models.access)
    elif workers is not None:
        raise InputError("--workers counts Ray's workers, so it needs --ray.")
    edits = fingerprint(source.path / taxonomy_file.NAME) if by_hand else ""
    corrected = repr(sorted((key, one) for key, one in earlier.sorting.decisions.items() if one.corrected))
    if discover and head.embedder == GIVEN_VECTORS:
        raise InputError(OWN_VECTORS)
    identity = batch.identity() | {
        "source": digest(head.model_dump_json(), edits or "", corrected).hex(),
        "discover": discover,
    }
    identity["assigner"] = batch.models.over(head.settings, head.embedder).assigner
    with (
        kept_in(out, batch.models) as home,
        claimed(home.folder, batch.models) as workspace,
        closing(Cache(source.cache)) if source.cache.exists() else nullcontext() as workspace.behind,
    ):
        database = workspace.database
        if database.has_work():
            refuse_another_run(home.folder.path, database.fact("identity"), identity)
            workspace.take_in_hand_edits()
        else:
            database.start(batch.table, identity, Sorting.blank(head.settings))
        if not database.head().complete:
            for some in arrays:
                database.put_arrays(some)
            if by_hand:
                its_texts = [row.text for row in earlier.rows]
                earlier = replace(earlier, sorting=workspace.edited_by_hand(source, earlier.sorting, its_texts))
            _label(workspace, earlier, batch, cluster, discover=discover)
        by = batch.by or database.fact("by") or (earlier.by if earlier.by in batch.table.columns else None)
        if by != database.fact("by"):
            database.note(by=by, exported=False)
        if len(batch.table.rows) <= streaming.WHOLE_ROWS:
            return home.result(*workspace.published(), options, texts)
        return home.result(None, workspace.publish(database.listing()), options, texts)


def _label(workspace: Workspace, earlier: Record, batch: Batch, cluster: Cluster | None, *, discover: bool) -> None:
    """Do what is left to do. At the cost cap, the result is what has been stored so far."""
    database, complete = workspace.database, False
    with suppress(BudgetReached):
        if not database.fact("reviewed"):
            _review(workspace, earlier, batch, discover=discover)
        streaming.label_the_rest(workspace, database.head(), partial(cluster.label, workspace) if cluster else None)
        complete = True
    head = database.head()
    if complete and database.fact("reviewed") < 1:
        head.audits = streaming.squared_with(database.listing())
    head.complete = complete
    database.save(Sorting(head), Sorting(head))


def _review(workspace: Workspace, earlier: Record, batch: Batch, *, discover: bool) -> None:
    """The judge's part of the work: every new text if they are few, and otherwise a sample."""
    database = workspace.database
    keys = (digest(text.strip()) for text in batch.table.texts() if text.strip())
    known = earlier.sorting.decisions
    seen = Counter(key if key in known and known[key].status != "failed" else None for key in keys)
    fresh_rows = seen.pop(None, 0)
    sorting = _inherited(earlier, seen.keys())
    head, inherited = sorting.head, dict(sorting.decisions)
    taught_by, assigner = head.settings.assigner, workspace.models.over(head.settings, head.embedder).assigner
    head.settings = head.settings.model_copy(update={"assigner": assigner})
    head.credit({"assigner": taught_by}, "assigner")
    share = 1.0 if fresh_rows <= streaming.WHOLE_ROWS else streaming.SAMPLED_ROWS / fresh_rows
    if in_one_piece := len(batch.table.rows) <= streaming.WHOLE_ROWS:
        texts = database.texts()
    else:
        texts = streaming.sampled((one for one in database.undecided() if one[0] not in inherited), share)
    try:
        sorting = _labelled(workspace, earlier, sorting, texts, whole=share == 1, discover=discover)
    except BudgetReached:
        head.audits = (head.audits if in_one_piece else []) + _audits_for(earlier, seen)
        database.decide(head, sorting.decisions if in_one_piece else inherited)
        raise
    head = sorting.head
    head.audits = [streaming.widened(audit, share) for audit in head.audits] + _audits_for(earlier, seen)
    with database.transaction():
        database.decide(head, sorting.decisions)
        database.note(reviewed=share)


def _labelled(
    workspace: Workspace, earlier: Record, sorting: Sorting, texts: list[str], *, whole: bool, discover: bool
) -> Sorting:
    fresh = {digest(text.strip()) for text in texts if text.strip()} - sorting.decisions.keys()
    if not (fresh or (discover and texts)):
        return sorting
    from ..graph.levels import label_new_texts, look_for_new_themes

    with workspace.running(sorting, proposing=discover, texts=texts) as run:
        label_new_texts(run, fresh, judged="unsure" if whole else "audit")
        themes = look_for_new_themes(run, earlier.sorting, [row.text for row in earlier.rows]) if discover else []
    if not themes:
        return sorting
    sorting.head.credit(workspace.models.specs, "llm")
    taxonomy = sorting.taxonomy.model_copy(deep=True)
    taxonomy.categories += themes
    return workspace.restructured(sorting, taxonomy, texts)


def _inherited(earlier: Record, recurring: Set[bytes | None]) -> Sorting:
    """The taxonomy and students, the labels of texts that recur, and every correction, for the batches after this."""
    summary, head = summarise(earlier.listing), earlier.sorting.head.model_copy(deep=True)
    counts = {one.predicate: Count(**one.model_dump()) for one in summary.categories}
    head.earlier = Earlier(rows=earlier.listing.census.with_text, counts=counts, ids=list(head.taxonomy.by_id()))
    head.audits, head.checks, head.rounds, head.verdicts, head.outsiders, head.complete = [], [], [], 0, 0, False
    return Sorting(head, {key: d for key, d in earlier.sorting.decisions.items() if d.corrected or key in recurring})


def _audits_for(earlier: Record, recurring: Counter[bytes | None]) -> list[Audit]:
    """The student's labels on recurring rows are as doubtful as they were."""

    def guessed(decision: Decision) -> bool:
        return decision.decided_by == "student" or any(mark.decided_by == "student" for mark in decision.marks)

    now = sum(recurring[key] for key, decision in earlier.sorting.decisions.items() if guessed(decision))
    share = now / max(1, sum(map(guessed, earlier.decisions)))
    scaled = (one.model_copy(update={"unread": round(one.unread * share)}) for one in earlier.sorting.head.audits)
    return [audit for audit in scaled if audit.unread]
