"""`apply`'s batches on Ray Data, in actors that keep the embedder loaded. The judge stays with the caller."""

import json
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import GoalsortError, InputError
from ..core.progress import Progress
from ..core.settings import DEFAULT_ASSIGNER
from ..core.sorting import Decision, Head, Sorting
from ..models.access import Access
from ..stores.cache import Cache
from ..stores.run import RunDatabase
from .streaming import Decisions
from .workspace import Workspace

TEXTS_A_TASK = 2000  # What a worker's death costs.


@dataclass(frozen=True)
class Cluster:
    """`address` is a head node's, or "auto" for the Ray that runs on this machine."""

    address: str
    workers: int | None

    def check(self, head: Head, access: Access) -> None:
        if not find_spec("ray"):
            raise InputError("--ray needs Ray. In a clone of goalsort, run: pip install '.[ray]'")
        if self.address == "local":
            raise InputError("Start Ray yourself, with `ray start --head`, and give --ray auto.")
        if self.workers is not None and self.workers < 1:
            raise InputError("--workers must be 1 or more.")
        if head.settings.exhaustive or access.vectors is not None:
            raise InputError("Ray's workers run the embedder and the students, so not --exhaustive or your `vectors`.")

    def label(self, workspace: Workspace, head: Head, batches: Iterator[list[str]]) -> Iterator[Decisions]:
        arrays = [workspace.database.arrays(key) for key in head.arrays()]
        granted = {
            place: own for place, own in (workspace.models.access.granted or {}).items() if place[0] == "embedder"
        }
        with self._joined() as ray:
            import pyarrow

            resources = ray.cluster_resources()
            gpus = int(resources.get("GPU", 0))
            most = gpus or int(resources.get("CPU", 0))
            if not (workers := self.workers or most):
                raise InputError("The cluster has no CPU yet. If it scales up on demand, give --workers.")
            if workers > most:
                waiting = f"the cluster has room for {most} of {workers} workers; Ray may wait for it to grow"
                workspace.models.progress(Progress(stage="commit", message=waiting, finished=True))
            # Ray spills these to disk, so the caller's memory stays flat.
            blocks = [
                ray.put(pyarrow.table({"text": texts[start : start + TEXTS_A_TASK]}))
                for texts in batches
                for start in range(0, len(texts), TEXTS_A_TASK)
            ]
            labelled = ray.data.from_arrow_refs(blocks).map_batches(
                Worker,
                fn_constructor_args=(head, arrays, Access(granted)),
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=workers),
                num_cpus=1 if gpus else max(1, min(4, most // workers)),
                num_gpus=min(gpus, 1),
            )
            for block in labelled.iter_batches(batch_size=None, batch_format="pyarrow"):
                rows = block.to_pylist()
                yield {bytes.fromhex(row["key"]): Decision.of(json.loads(row["decision"])) for row in rows}

    @contextmanager
    def _joined(self) -> Iterator[Any]:
        """Ray is never started here: a new one opens ports and asks cloud metadata services where it is."""
        import ray
        import ray.data
        import ray.exceptions

        if ours := not ray.is_initialized():
            try:
                ray.init(self.address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError) as error:
                raise InputError(
                    f"No Ray answers at {self.address!r}. Start one with `ray start --head`. ({error})"
                ) from None
            ray.data.DataContext.get_current().enable_progress_bars = False
            logging.getLogger("ray.data").setLevel(logging.ERROR)
        try:
            yield ray
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise GoalsortError(f"Ray failed: {cause} Finished batches are saved; the same command goes on.") from None
        finally:
            if ours:
                ray.shutdown()


class Worker:
    """Holds the frozen taxonomy in a database of its own. The embedder stays loaded in its process."""

    def __init__(self, head: Head, arrays: list[dict[str, Any]], access: Access) -> None:
        self._head, self._access, self._database = head, access, RunDatabase(Path(":memory:"))
        for some in arrays:
            self._database.put_arrays(some)

    def __call__(self, block: Any) -> dict[str, Any]:
        from ..graph.context import Run, Services
        from ..graph.levels import by_students
        from ..stores.keyphrases import KeyphraseStore

        models = self._head.settings.model_copy(update={"assigner": DEFAULT_ASSIGNER})  # Named, and never loaded.
        with closing(Cache(":memory:")) as cache:
            services = Services(self._database, cache, KeyphraseStore(Path()), self._access)
            sorting = Sorting(self._head.model_copy(deep=True))
            decisions = by_students(Run(services, sorting, block["text"].to_pylist(), models, proposing=False))
        return {"key": [key.hex() for key in decisions], "decision": list(map(json.dumps, decisions.values()))}
