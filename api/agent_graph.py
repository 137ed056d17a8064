"""goalsort as a graph with typed input and output, for use inside someone else's."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NotRequired, TypedDict, Unpack

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..core.errors import InputError
from ..core.usage import Usage
from ..graph.context import Run
from ..graph.wiring import build
from ..stores.folder import RunFolder
from .discover import start_or_resume
from .job import Job, Options
from .options import Models, among, check_names
from .workspace import claimed


class SortInput(TypedDict):
    """Give `texts` or `file`. With `review`, the graph interrupts with the categories before it labels every row."""

    goal: str
    texts: NotRequired[list[str] | None]
    file: NotRequired[str | None]
    out: NotRequired[str | None]
    k: NotRequired[int | None]
    multi_label: NotRequired[bool]
    depth: NotRequired[int | None]
    review: NotRequired[bool]


class FoundCategory(TypedDict):
    id: str
    parent: str | None
    name: str
    predicate: str
    count: int
    share: float


class SortOutput(TypedDict):
    """`labels` holds each of `texts`' category ids, best first. A `file`'s are only in the folder `run`."""

    run: str
    categories: list[FoundCategory]
    coverage: float
    labels: list[list[str]]


class _State(SortInput, SortOutput):
    pause: str | None


def build_graph(**options: Unpack[Options]) -> CompiledStateGraph[Any, Any, SortInput, SortOutput]:
    """The compiled graph. It has no checkpointer, so it uses its parent's.

    `options` are `discover`'s. Models, endpoints and the cost cap are set here, and never through the graph's input.
    """
    check_names(options, Options)
    models, usages, guard = Models.of(options), defaultdict[str, Usage](Usage), threading.Lock()

    @contextmanager
    def opener(folder: RunFolder) -> Iterator[Run]:
        with guard, claimed(folder, models) as workspace:  # Local models serve one node at a time.
            workspace.usage = usages[str(folder.path)]
            with workspace.running(workspace.database.sorting(), proposing=True) as run:
                yield run

    def prepare(state: SortInput) -> dict[str, Any]:
        if (state.get("texts") is None) == (not state.get("file")):
            raise InputError("Give the graph `texts` or a `file`, and not both.")
        asked: Any = {name: value for name, value in among(state, ("k", "multi_label", "depth")).items() if value}
        job = Job.of(state.get("file") or state.get("texts"), state.get("goal", ""), options | asked)
        folder = RunFolder(Path(state.get("out") or tempfile.mkdtemp(prefix="goalsort-")).resolve())
        with claimed(folder, models) as workspace:
            start_or_resume(job, workspace)
        return {"run": str(folder.path), "pause": "review" if state.get("review") else None}

    def export(state: _State) -> SortOutput:
        with claimed(RunFolder(Path(state["run"])), models) as workspace:
            workspace.usage = usages.pop(state["run"], Usage())
            record, summary = workspace.published()
        found: Any = [one.model_dump(include=set(FoundCategory.__annotations__)) for one in summary.categories]
        labels = [] if state.get("file") else [line["category_ids"] for line in record.listing.lines()]
        return SortOutput(run=state["run"], categories=found, coverage=summary.coverage, labels=labels)

    graph = StateGraph(_State, input_schema=SortInput, output_schema=SortOutput)
    graph.add_node("prepare", prepare)
    graph.add_node("sort", build(opener).compile())
    graph.add_node("export", export)
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "sort")
    graph.add_edge("sort", "export")
    graph.add_edge("export", END)
    return graph.compile(name="goalsort")
