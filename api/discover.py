"""The main job: texts and a goal in, explained categories and labels out."""

from typing import Any, Literal, Unpack

from langchain_core.runnables import RunnableConfig

from ..core.errors import BudgetReached
from ..core.record import Record
from ..core.review import Draft
from ..core.sorting import Sorting
from ..core.summary import Summary
from ..graph.checkpoints import checkpointer
from ..graph.context import Context, Run
from ..graph.outcome import ROOT, committed
from ..graph.state import Input
from ..graph.wiring import build, standalone
from ..nodes.review import draft_of
from ..stores.folder import RunFolder
from .job import Job, Options, refuse_another_run
from .options import StrPath
from .result import Result, kept_in
from .workspace import Workspace, claimed


def discover(texts: Any, goal: str, *, out: StrPath | None = None, **options: Unpack[Options]) -> Result:
    """Find the categories that answer `goal`, and label every row of `texts`: a list, a data frame or a file's path.

    With `out`, the run is kept in that folder, and the same call resumes it or returns its result. A run that reaches
    `max_cost` returns its best result so far, with `summary.complete` false.
    """
    job = Job.of(texts, goal, options)
    with kept_in(out, job.batch.models) as home, claimed(home.folder, job.batch.models) as workspace:
        start_or_resume(job, workspace)
        return home.result(*finish(workspace), options, texts)


def start_or_resume(job: Job, workspace: Workspace) -> None:
    database = workspace.database
    if not database.has_work():
        drop_checkpoints(workspace.folder)
        database.start(job.table, job.batch.identity(), Sorting.blank(job.settings))
    else:
        head = database.head()
        stored, asked = database.fact("identity") | head.settings.model_dump(), job.batch.identity()
        refuse_another_run(workspace.folder.path, stored, asked | job.settings.model_dump())
        workspace.take_in_hand_edits()
        # An unfinished run goes as deep as is asked now, so that a deepening can be given up.
        if job.settings.depth > head.settings.depth or not head.complete:
            head = database.head()
            head.settings, head.complete = job.settings, False
            database.note(head=head.model_dump(), exported=False)
    if job.batch.by not in (None, database.fact("by")):
        database.note(by=job.batch.by, exported=False)


def finish(workspace: Workspace) -> tuple[Record, Summary]:
    """Run whatever is left of the folder's run, and write its files."""
    if not workspace.database.head().complete:
        with workspace.running(workspace.database.sorting(), proposing=True) as run:
            run.sorting.head.credit(workspace.models.specs, "llm", "assigner")  # A chat may go on with other models.
            try:
                _invoke(workspace, run)
            except BudgetReached:
                if ROOT not in (before := run.sorting).head.explored:
                    search = run.database.search(run.scope().key)
                    run.database.save(before, committed(run, None, search, stopped=True))
    record, summary = workspace.published()
    if summary.complete:
        drop_checkpoints(workspace.folder)
    return record, summary


def draft(workspace: Workspace) -> Draft:
    """The categories on the sample. Nothing is labelled, and finishing the run later repeats no call to a model."""
    with workspace.running(workspace.database.sorting(), proposing=True) as run:
        _invoke(workspace, run, "stop")
        return draft_of(run.scope(), run.database.search(run.scope().key))


def _invoke(workspace: Workspace, run: Run, pause: Literal["stop"] | None = None) -> None:
    thread = f"{run.scope().key} {pause} {run.sorting.head.settings.depth}"
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    with checkpointer(workspace.folder.checkpoints) as saver, standalone():
        graph = build().compile(saver)
        start: Input | None = {"run": str(workspace.folder.path), "pause": pause}
        try:
            start = None if graph.get_state(config).next else start
        except NotImplementedError, ValueError:  # Unreadable checkpoints cost little: every answer is cached.
            saver.delete_thread(thread)
        graph.invoke(start, config, context=Context(run), durability="sync")


def drop_checkpoints(folder: RunFolder) -> None:
    for file in folder.private.glob(f"{folder.checkpoints.name}*"):
        file.unlink()
