"""Labelling new texts with a finished run's taxonomy. That run is only read."""

from contextlib import closing, nullcontext
from dataclasses import replace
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
from .job import Batch, InputOptions, refuse_another_run
from .options import StrPath, check_names
from .result import Result, kept_in
from .workspace import Workspace, claimed, has_hand_edits, reading, require_complete


def apply(
    run: StrPath, texts: Any, *, out: StrPath | None = None, discover: bool = False, **options: Unpack[InputOptions]
) -> Result:
    """Label `texts` with the taxonomy in the folder `run`, audit them, and compare their shares with that run's.

    A text that the run has seen keeps its label. With `discover`, themes that are new in `texts` are added.
    """
    check_names(options, InputOptions)
    source = RunFolder(Path(run))
    if out is not None and Path(out).resolve().is_relative_to(source.path.resolve()):
        raise InputError(f"--out must lie outside {source.path}, which `apply` leaves as it is.")
    with reading(source) as database:
        require_complete(source, database)
        earlier, by_hand = database.record(), has_hand_edits(source, database)
        head = earlier.sorting.head
        arrays = [database.arrays(key) for key in (head.basis, *(one.arrays for one in head.students)) if key]
    batch = Batch.of(texts, options, earlier.text_columns)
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
                texts = [row.text for row in earlier.rows]
                earlier = replace(earlier, sorting=workspace.edited_by_hand(source, earlier.sorting, texts))
            database.save(database.sorting(), _labelled(workspace, earlier, batch, discover=discover))
        by = batch.by or database.fact("by") or (earlier.by if earlier.by in batch.table.rows[0] else None)
        if by != database.fact("by"):
            database.note(by=by, exported=False)
        return home.result(*workspace.publish(), options)


def _labelled(workspace: Workspace, earlier: Record, batch: Batch, *, discover: bool) -> Sorting:
    keys = [digest(text.strip()) for text in batch.table.texts if text.strip()]
    sorting, present = _inherited(earlier, set(keys)), set(keys)
    sorting.head.settings = workspace.models.over(sorting.head.settings, sorting.head.embedder)
    fresh = present - sorting.decisions.keys()
    audits = _audits_for(earlier, [sorting.decisions[key] for key in keys if key not in fresh])
    if not sorting.taxonomy.categories:
        sorting.decisions.update(dict.fromkeys(fresh, Decision("none")))
    try:
        if fresh or discover:
            from ..graph.levels import label_new_texts, look_for_new_themes

            with workspace.running(sorting, proposing=discover) as run:
                label_new_texts(run, fresh)
                themes = (
                    look_for_new_themes(run, earlier.sorting, [row.text for row in earlier.rows]) if discover else []
                )
            if themes:
                taxonomy = sorting.taxonomy.model_copy(deep=True)
                taxonomy.categories += themes
                sorting = workspace.restructured(sorting, taxonomy)
    except BudgetReached:
        sorting.head.complete = False
    sorting.head.audits += audits
    return sorting


def _inherited(earlier: Record, present: set[bytes]) -> Sorting:
    """The taxonomy and students, the labels of texts that recur, and every correction, for the batches after this."""
    summary, head = summarise(earlier), earlier.sorting.head.model_copy(deep=True)
    counts = {one.predicate: Count(**one.model_dump()) for one in summary.categories}
    head.earlier = Earlier(rows=earlier.weights.total(), counts=counts, ids=list(head.taxonomy.by_id()))
    head.audits, head.checks, head.rounds, head.verdicts, head.outsiders = [], [], [], 0, 0
    decisions = earlier.sorting.decisions.items()
    return Sorting(head, {key: d for key, d in decisions if d.corrected or (key in present and d.status != "failed")})


def _audits_for(earlier: Record, recurring: list[Decision]) -> list[Audit]:
    """The student's labels on recurring rows are as doubtful as they were."""

    def guessed(decisions: list[Decision]) -> int:
        return sum(d.decided_by == "student" or any(m.decided_by == "student" for m in d.marks) for d in decisions)

    share = guessed(recurring) / max(1, guessed(earlier.decisions))
    scaled = (one.model_copy(update={"unread": round(one.unread * share)}) for one in earlier.sorting.head.audits)
    return [audit for audit in scaled if audit.unread]
