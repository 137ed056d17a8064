"""goalsort mcp: the toolkit as a Model Context Protocol server."""

import functools
import inspect
import os
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any, Unpack

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from ..api.options import ModelOptions
from ..core.errors import GoalsortError
from ..core.progress import Progress
from .jobs import Jobs, Status
from .toolkit import Toolkit, for_an_agent

FIRST_WAIT = 2.0  # Quick work is answered in the call that started it.
Wait = Annotated[float, Field(ge=0, le=50, description="Seconds to wait for the job to end.")]
INSTRUCTIONS = """\
goalsort sorts texts by a goal into categories with audited counts. discover, apply, edit and judge start a job and \
return its status. While that is 'running', call status; then call result. Paths are relative to the server's root."""


def make_server(root: str | os.PathLike[str] = ".", **options: Unpack[ModelOptions]) -> MCPServer:
    kit, jobs = Toolkit(root, **options), Jobs()
    server = MCPServer("goalsort", instructions=INSTRUCTIONS, version=version("goalsort"), log_level="WARNING")

    def as_job(method: Callable[..., BaseModel]) -> Callable[..., Status]:
        @functools.wraps(method)
        def start(**arguments: Any) -> Status:
            def work(progress: Callable[[Progress], None]) -> BaseModel:
                kit.listener.progress = progress
                return method(**arguments)

            return _unless_failed(jobs.start(method.__name__, arguments, work).wait(FIRST_WAIT))

        start.__signature__ = inspect.signature(method).replace(return_annotation=Status)  # pyright: ignore[reportAttributeAccessIssue]
        start.__annotations__ = method.__annotations__ | {"return": Status}
        return start

    def status(job: str, wait: Wait = 20) -> Status:
        """How far a job has come. It waits a while for the job to end."""
        return jobs[job].wait(wait).model_copy(update={"result": None})

    def result(job: str, wait: Wait = 20) -> Status:
        """A finished job's reply, or its status if it is still running."""
        return _unless_failed(jobs[job].wait(wait))

    def cancel(job: str) -> Status:
        """Stop a job. Finished work is kept, and the call that started it resumes it."""
        jobs[job].cancelled.set()
        return jobs[job].wait(5 * FIRST_WAIT)

    for tool in (
        *map(as_job, (kit.discover, kit.apply, kit.edit, kit.judge)),
        kit.show,
        kit.explain,
        status,
        result,
        cancel,
    ):
        reads = tool.__name__ in ("show", "explain", "judge", "status", "result")
        server.add_tool(_with_plain_errors(tool), annotations=ToolAnnotations(read_only_hint=reads))
    return server


def _unless_failed(status: Status) -> Status:
    if status.state == "failed":
        raise ToolError(status.error)
    return status


def _with_plain_errors(tool: Callable[..., BaseModel]) -> Callable[..., BaseModel]:
    """The SDK hides the text of any error but its own."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> BaseModel:
        try:
            return tool(**arguments)
        except GoalsortError as error:
            raise ToolError(for_an_agent(error)) from None

    return call
