"""The main job: texts and a goal in, explained categories and labels out."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langsmith import tracing_context

from ..core.errors import BudgetReached, InputError
from ..core.progress import Progress
from ..core.usage import Usage
from ..graph.context import Context, open_run
from ..graph.outcome import publish
from ..graph.wiring import build
from ..nodes.commit import commit
from ..stores.exports import export
from ..stores.folder import RunFolder
from ..stores.run import RunDatabase
from .job import Job, Options
from .result import Result, stored_result


def discover(
    texts: Any,
    goal: str,
    *,
    out: str | os.PathLike[str] | None = None,
    cache: str | os.PathLike[str] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Find the categories that answer `goal`, and label every row of `texts`: a list, a data frame or a file's path.

    With `out`, the run is kept in that folder, and the same call resumes it or returns its result. `cache` is a file
    in which several runs can share their models' answers. A run that reaches `max_cost` returns its best result so
    far, with `summary.complete` false.
    """
    started = time.monotonic()
    job = Job.of(texts, goal, options)
    folder = RunFolder(Path(tempfile.mkdtemp(prefix="goalsort-") if out is None else out))
    try:
        result = _discover(job, folder, Path(cache) if cache else None, progress or (lambda _: None), started)
    except BaseException as error:
        if out is None and job.access.granted and not isinstance(error, InputError):
            error.add_note(f"What was paid for is kept. To go on, call again with out={str(folder.path)!r}.")
        elif out is None:
            shutil.rmtree(folder.path)
        raise
    if out is None and result.summary.complete:
        shutil.rmtree(folder.path)
        return replace(result, path=None)
    return result


def _discover(
    job: Job, folder: RunFolder, cache: Path | None, progress: Callable[[Progress], None], started: float
) -> Result:
    with folder.claim(), closing(RunDatabase(folder.database)) as database:
        _start_or_resume(job, folder, database)
        finished = (database.fact("summary") or {}).get("complete")
        usage = Usage() if finished else _run(job, folder, cache, progress)
        result = stored_result(database, folder)
        result.summary.usage = usage.model_copy(update={"seconds": round(time.monotonic() - started, 2)})
        export(folder, result.taxonomy, result.labels, result.summary, keep_existing=database.fact("exported"))
        database.note(summary=result.summary.model_dump(), exported=True)
        if result.summary.complete:
            _drop_checkpoints(folder)
        return result


def _start_or_resume(job: Job, folder: RunFolder, database: RunDatabase) -> None:
    identity = job.identity()
    if not database.has_work():
        _drop_checkpoints(folder)
        database.start(job.table, identity, job.settings)
    elif differences := _differences(database.fact("identity"), identity):
        raise InputError(f"{folder.path} holds a different run: {'; '.join(differences)}. Choose another --out.")
    else:  # The stored settings only describe the run. The caller's, which equal them, decide what is loaded.
        database.note(settings=job.settings.model_dump())


def _differences(stored: dict[str, Any], asked: dict[str, Any]) -> Sequence[str]:
    return [
        f"its {name} differ{'' if name.endswith('s') else 's'}"
        if name in ("input", "categories", "vectors")
        else f"its {name.replace('_', ' ')} is {stored.get(name)!r}, not {value!r}"
        for name, value in asked.items()
        if stored.get(name) != value and name != "rows"
    ]


def _run(job: Job, folder: RunFolder, cache: Path | None, progress: Callable[[Progress], None]) -> Usage:
    config: RunnableConfig = {"configurable": {"thread_id": "run"}}
    with (
        open_run(folder, job.access, cache) as run,
        SqliteSaver.from_conn_string(str(folder.checkpoints)) as saver,
        tracing_context(enabled=False),  # A tracing key in the environment is not consent to send texts.
    ):
        saver.serde = JsonPlusSerializer(allowed_msgpack_modules=None)  # Plain values only: a folder runs no code.
        graph = build().compile(saver)
        start: Any = {"run": str(folder.path)}
        try:
            start = None if graph.get_state(config).next else start
        except (NotImplementedError, ValueError):  # Unreadable checkpoints cost little: every answer is cached.
            saver.delete_thread("run")
        try:
            graph.invoke(start, config, context=Context(run, progress), durability="sync")
        except BudgetReached:
            run.scope.report = progress
            search = run.database.search()
            publish(run, search, commit(run.scope, search, stopped=True))
        return run.scope.roles.usage


def _drop_checkpoints(folder: RunFolder) -> None:
    for file in folder.private.glob(f"{folder.checkpoints.name}*"):
        file.unlink()
