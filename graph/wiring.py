"""The state machine.

plan → propose → assign → select ─┬─ coverage has converged → commit
          ▲                       └─ still rising → revise ─┐
          └─────────────────────────────────────────────────┘
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from ..core.progress import Progress
from ..core.search import Search
from ..models.access import Access
from ..nodes.assign import assign
from ..nodes.commit import commit
from ..nodes.plan import plan
from ..nodes.propose import propose
from ..nodes.revise import revise, worth_revising
from ..nodes.scope import Scope
from ..nodes.select import select
from ..stores.folder import RunFolder
from .context import Context, Run, open_run
from .outcome import publish
from .state import Input, State


def build() -> StateGraph[State, Context, Input, State]:
    """The graph, to be compiled with the caller's checkpointer."""
    graph = StateGraph(State, context_schema=Context, input_schema=Input)
    for stage in (plan, propose, assign, select, revise):
        graph.add_node(stage.__name__, _node(stage))
    graph.add_node("commit", _commit)
    graph.add_edge(START, "plan")
    graph.add_edge("plan", "propose")
    graph.add_edge("propose", "assign")
    graph.add_edge("assign", "select")
    graph.add_conditional_edges("select", _after_select)
    graph.add_edge("revise", "propose")
    graph.add_edge("commit", END)
    return graph


def _after_select(state: State) -> Literal["commit", "revise"]:
    return "commit" if state["converged"] else "revise"


def _node(stage: Callable[[Scope, Search], None]) -> Any:
    """A stage reads the search of the step before and stores its own, so running it twice does no harm."""

    def node(state: State, runtime: Runtime[Context]) -> dict[str, object]:
        step = 0 if stage is plan else state["step"]
        with _opened(state, runtime) as run:
            search = run.database.search(step)
            stage(run.scope, search)
            run.database.save_search(step + 1, search)
            return {"step": step + 1, "converged": stage is select and not worth_revising(run.scope, search)}

    return node


def _commit(state: State, runtime: Runtime[Context]) -> None:
    with _opened(state, runtime) as run:
        search = run.database.search(state["step"])
        publish(run, search, commit(run.scope, search))


@contextmanager
def _opened(state: State, runtime: Runtime[Context]) -> Iterator[Run]:
    context = runtime.context or Context()

    def report(progress: Progress) -> None:
        runtime.stream_writer(progress.model_dump())
        context.progress(progress)

    with nullcontext(context.run) if context.run else open_run(RunFolder(Path(state["run"])), Access()) as run:
        run.scope.report = report
        yield run
