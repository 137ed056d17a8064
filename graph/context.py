"""The live things a run needs, which are never checkpointed."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..core.corpus import Corpus
from ..core.progress import Progress
from ..core.settings import Settings
from ..models.access import Access
from ..models.roles import Roles
from ..nodes.scope import Scope
from ..stores.cache import Cache
from ..stores.folder import RunFolder
from ..stores.run import RunDatabase


@dataclass
class Run:
    """An open run."""

    database: RunDatabase
    scope: Scope


@dataclass
class Context:
    """Without a `run`, each node opens one from the state's path, with local models only."""

    run: Run | None = None
    progress: Callable[[Progress], None] = lambda _: None


@contextmanager
def open_run(folder: RunFolder, access: Access, cache: Path | None = None) -> Iterator[Run]:
    with (
        closing(RunDatabase(folder.database)) as database,
        closing(Cache(cache or folder.cache, shared=bool(cache))) as answers,
    ):
        settings, corpus = Settings.model_validate(database.fact("settings")), Corpus.of(database.texts())
        yield Run(database, Scope(corpus, settings, Roles(settings, access, corpus, answers, database)))
