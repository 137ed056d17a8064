"""Running the graph for an edit, whose result may be only a preview."""

from ..core.sorting import Sorting
from .context import Context, Run
from .outcome import committed
from .state import Branch, Input
from .wiring import build, standalone


def searched(run: Run, branch: Branch | None) -> Sorting:
    """The run's sorting with a scope sorted afresh. Nothing is stored but the models' answers."""
    start = Input(run="", branch=branch and branch.model_dump(), pause="stop")
    with standalone():
        build().compile().invoke(start, context=Context(run))
    return committed(run, branch, run.database.search(run.scope(branch).key))
