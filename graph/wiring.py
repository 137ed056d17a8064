"""The state machine.

plan → shape → propose → assign → select ─┬─ converged → regroup → (review) → commit → recurse ⇄ branch (this graph)
                  ▲                       └─ still rising → revise ─┐
                  └─────────────────────────────────────────────────┘

When `shape` finds the categories itself, it leads straight to the review or the commit.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Literal

from langchain_core.runnables.config import var_child_runnable_config
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send, interrupt

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.review import Review
from ..core.search import Search
from ..core.sorting import DIVIDE
from ..nodes.assign import assign
from ..nodes.plan import plan
from ..nodes.propose import propose
from ..nodes.recurse import next_branch
from ..nodes.regroup import regroup
from ..nodes.review import draft_of, take_review
from ..nodes.revise import revise, worth_revising
from ..nodes.scope import Scope
from ..nodes.select import select
from ..nodes.shape import shape
from ..stores.folder import RunFolder
from .context import Context, Run
from .outcome import ROOT, committed
from .state import Branch, Input, State

Opener = Callable[[RunFolder], AbstractContextManager[Run]]


def build(opener: Opener | None = None) -> StateGraph[State, Context, Input, State]:
    """The graph, to be compiled with the caller's checkpointer. Without an `opener`, invoke it with a `Context`."""
    graph = StateGraph(State, context_schema=Context, input_schema=Input)

    def add(name: str, work: Callable[[Run, State], dict[str, object]]) -> None:
        def node(state: State, runtime: Runtime[Context]) -> dict[str, object]:
            with _opened(opener, state, runtime) as run:
                return work(run, state)

        graph.add_node(name, node)

    def branch(state: Input) -> None:
        build(opener).compile().invoke(state)

    for stage in (plan, shape, propose, assign, select, revise, regroup):
        add(stage.__name__, partial(_advance, stage))
    add("review", _review)
    add("commit", _commit)
    add("recurse", _recurse)
    graph.add_node("branch", branch)
    graph.add_edge(START, "plan")
    graph.add_conditional_edges("plan", _after_plan)
    graph.add_conditional_edges("shape", _after_shape)
    graph.add_edge("propose", "assign")
    graph.add_edge("assign", "select")
    graph.add_conditional_edges("select", _after_select)
    graph.add_edge("revise", "propose")
    graph.add_conditional_edges("regroup", _after_regroup)
    graph.add_edge("review", "commit")
    graph.add_edge("commit", "recurse")
    graph.add_conditional_edges("recurse", _after_recurse, ["branch", END])
    graph.add_edge("branch", "recurse")
    return graph


@contextmanager
def standalone() -> Iterator[None]:
    """An operation may be called from a node of some other graph. It must not become a subgraph of that one."""
    outer = var_child_runnable_config.set(None)
    try:
        yield
    finally:
        var_child_runnable_config.reset(outer)


def _after_plan(state: State) -> Literal["shape", "recurse"]:
    """A finished run that is asked for more depth goes straight to its branches."""
    return "recurse" if state["converged"] else "shape"


def _after_shape(state: State) -> Literal["propose", "review", "commit", "__end__"]:
    return _after_regroup(state) if state["converged"] else "propose"


def _after_select(state: State) -> Literal["revise", "regroup"]:
    return "regroup" if state["converged"] else "revise"


def _after_regroup(state: State) -> Literal["review", "commit", "__end__"]:
    return "commit" if not (pause := state.get("pause")) else "review" if pause == "review" else "__end__"


def _after_recurse(state: State) -> Any:
    """One branch at a time, so that each knows the names that the others have taken."""
    if not state["waiting"]:
        return END
    return Send("branch", Input(run=state["run"], branch=Branch(parent=state["waiting"]).model_dump()))


def _branch_of(state: State) -> Branch | None:
    return Branch.model_validate(given) if (given := state.get("branch")) else None


def _advance(stage: Callable[[Scope, Search], None], run: Run, state: State) -> dict[str, object]:
    """A stage reads the search of the step before and stores its own, so running it twice does no harm."""
    step, scope = 0 if stage is plan else state["step"], run.scope(_branch_of(state))
    if stage is plan and not state.get("branch") and ROOT in run.sorting.head.explored:
        return {"step": 0, "converged": True}
    search = run.database.search(scope.key, step)
    stage(scope := scope.sized_for(search), search)
    run.database.save_search(scope.key, step + 1, search)
    converged = not worth_revising(scope, search) if stage is select else bool(search.plan.shapes)
    return {"step": step + 1, "converged": converged}


def _review(run: Run, state: State) -> dict[str, object]:
    search = run.database.search(run.scope().key, state["step"])
    draft, problem = draft_of(run.scope(), search), {}
    while True:
        try:
            review = Review.of(interrupt(draft.model_dump() | problem), draft)
        except InputError as error:  # An answer is kept with the thread, so a bad one has to be asked for again.
            problem = {"error": str(error)}
        else:
            return _advance(partial(take_review, review=review), run, state)


def _commit(run: Run, state: State) -> dict[str, object]:
    branch, before = _branch_of(state), run.sorting
    if (branch.parent if branch else ROOT) not in before.head.explored:
        run.sorting = committed(run, branch, run.database.search(run.scope(branch).key, state["step"]))
        # Once there are edits to undo, a branch has to be undone before them.
        parent = branch.parent if branch and run.database.history() else None
        edit = None
        if parent and run.sorting.taxonomy.under(parent):
            edit = f"{DIVIDE} {before.taxonomy.by_id()[parent].name}"
        run.database.save(before, run.sorting, edit)
    return {}


def _recurse(run: Run, state: State) -> dict[str, object]:
    """Only the root looks for more to divide."""
    if state.get("branch"):
        return {"waiting": None}
    waiting, before = next_branch(run.sorting, run.corpus), run.sorting
    run.sorting = before.copy()
    run.sorting.head.complete = waiting is None
    run.database.save(before, run.sorting)
    return {"waiting": waiting}


@contextmanager
def _opened(opener: Opener | None, state: State, runtime: Runtime[Context]) -> Iterator[Run]:
    with opener(RunFolder(Path(state["run"]))) if opener else nullcontext(runtime.context.run) as run:
        outer = run.report

        def report(progress: Progress) -> None:
            runtime.stream_writer(progress.model_dump())
            outer(progress)

        run.report = report
        try:
            yield run
        finally:
            run.report = outer
