"""Work that outlasts a client's patience, on threads of the server's own."""

import json
import threading
import traceback
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ..core.corpus import digest
from ..core.errors import GoalsortError, InputError
from ..core.progress import Progress
from .toolkit import for_an_agent

KEPT = 200  # Finished jobs whose results can still be fetched.


class Status(BaseModel):
    """While it is `running`, call `status` with `job`. Once it is `done`, `result` holds the reply."""

    job: str
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: str | None = None
    error: str | None = None
    result: dict[str, Any] | None = None


class Cancelled(BaseException):
    """Like an interrupt, it passes every handler on its way out."""


class Job:
    def __init__(self, name: str, work: Callable[[Callable[[Progress], None]], BaseModel]) -> None:
        self.status, self.cancelled, self._ended = Status(job=name), threading.Event(), threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Callable[[Progress], None]], BaseModel]) -> None:
        ending: dict[str, Any]
        try:
            ending = {"state": "done", "result": work(self._hear).model_dump(mode="json", exclude_none=True)}
        except Cancelled:
            ending = {"state": "cancelled", "error": "Finished work is saved. The same call resumes it."}
        except GoalsortError as error:
            ending = {"state": "failed", "error": for_an_agent(error)}
        except Exception as error:
            traceback.print_exc()
            ending = {"state": "failed", "error": f"A bug in goalsort ({type(error).__name__}). See the server's log."}
        self.status = Status(job=self.status.job, **ending)
        self._ended.set()

    def _hear(self, progress: Progress) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        part = f" ({progress.done} of {progress.total})" if progress.total else ""
        self.status = Status(job=self.status.job, progress=f"{progress.stage}: {progress.message}{part}")

    def wait(self, seconds: float) -> Status:
        self._ended.wait(seconds)
        return self.status


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(
        self, tool: str, arguments: dict[str, Any], work: Callable[[Callable[[Progress], None]], BaseModel]
    ) -> Job:
        """The same call joins its job while that runs, and starts it again afterwards."""
        name = f"{tool}-{digest(json.dumps(to_jsonable_python(arguments), sort_keys=True)).hex()[:10]}"
        with self._lock:
            if name not in self._jobs or self._jobs[name].status.state != "running":
                self._jobs.pop(name, None)
                self._jobs[name] = Job(name, work)
            for ended in [key for key, job in self._jobs.items() if job.status.state != "running"][:-KEPT]:
                del self._jobs[ended]
            return self._jobs[name]

    def __getitem__(self, name: str) -> Job:
        if name not in self._jobs:
            raise InputError(
                f"There is no job {name[:80]!r}. If the server was restarted, repeat the call to resume it."
            )
        return self._jobs[name]
