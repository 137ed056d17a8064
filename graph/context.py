"""The live things a run needs, which are never checkpointed."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ..core.basis import Basis
from ..core.corpus import Corpus, Ints, digest
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.settings import AUTO_EMBEDDER, Settings
from ..core.sorting import Sorting
from ..core.space import Space
from ..core.usage import Usage
from ..models import embedder
from ..models.access import Access
from ..models.roles import Roles
from ..nodes.scope import BRANCH_EFFORT, WITHIN, Scope
from ..stores.cache import Cache
from ..stores.folder import RunFolder
from ..stores.keyphrases import KeyphraseStore
from ..stores.run import RunDatabase
from .state import Branch

BRANCH_ROUNDS = 2


@dataclass
class Services:
    """A run's stores, and how its models are reached."""

    database: RunDatabase
    cache: Cache
    keyphrases: KeyphraseStore
    access: Access
    usage: Usage = field(default_factory=Usage)


class Run:
    """An open run. `sorting` is what is being worked on, and may be ahead of what is stored."""

    def __init__(
        self,
        services: Services,
        sorting: Sorting,
        texts: list[str],
        models: Settings,
        *,
        proposing: bool,
    ) -> None:
        """`models` names the proposer and judge, which need not be the sorting's own."""
        self.services, self.database, self.sorting = services, services.database, sorting
        self.report: Callable[[Progress], None] = lambda _: None
        settings = sorting.head.settings
        self.corpus = Corpus.of(texts, settings.chunk_bytes)
        chosen = embedder.choose(self.corpus, settings) if settings.embedder == AUTO_EMBEDDER else settings.embedder
        name = sorting.head.embedder or chosen
        self.roles = Roles(
            models,
            services.access,
            name,
            services.cache,
            self.database,
            services.usage,
            proposing=proposing,
        )
        self._scope: Scope | None = None

    @cached_property
    def space(self) -> Space:
        def progress(done: int, total: int) -> None:
            self.report(Progress(stage="plan", message="embedding the texts", done=done, total=total))

        progress(0, 1)
        stored = self.sorting.head.basis
        basis = Basis.of(self.database.arrays(stored)) if stored else None
        vectors = self.roles.chunk_vectors(self.corpus, progress)
        if basis and len(basis.mean_embedding) != vectors.shape[1]:
            raise InputError(f"This run's vectors have {len(basis.mean_embedding)} numbers, not {vectors.shape[1]}.")
        return Space(self.corpus, vectors, basis)

    def members(self, category: str | None) -> Ints:
        """The texts in a category, or all of them."""
        decisions = (self.sorting.decisions.get(key) for key in self.corpus.keys)
        return np.flatnonzero([category is None or bool(one and one.mark(category)) for one in decisions])

    def scope(self, branch: Branch | None = None) -> Scope:
        """The whole corpus, or the part of it that `branch` names."""
        head = self.sorting.head
        asked = head.settings.model_dump_json(exclude={"depth"})
        key = digest(asked, branch.model_dump_json() if branch else "").hex()
        if self._scope and self._scope.key == key and not branch:
            return self._scope
        scope = Scope(
            key, self.corpus, head.settings, self.roles, lambda: self.space, self.database.put_arrays,
            self.services.keyphrases, lambda progress: self.report(progress), self.roles.judge.effort,
        )  # fmt: skip
        if branch:
            self._narrow(scope, branch)
        else:
            self._scope = scope
        return scope

    def _narrow(self, scope: Scope, branch: Branch) -> None:
        head = self.sorting.head
        texts = self.members(branch.parent) if branch.texts is None else np.array(branch.texts, dtype=int)
        scope.corpus, scope.make_space = self.corpus.within(texts), lambda: self.space.within(texts)
        scope.effort, scope.plan, scope.taken = (
            BRANCH_EFFORT * scope.effort,
            head.plan,
            list(head.taxonomy.by_id().values()),
        )
        scope.ancestors = head.taxonomy.path_to(branch.parent) if branch.parent else ()
        goal = head.settings.goal + (WITHIN + scope.ancestors[-1].predicate if scope.ancestors else "")
        rounds = min(BRANCH_ROUNDS, head.settings.max_rounds)
        changes = {"goal": goal, "k": branch.k, "categories": branch.categories, "max_rounds": rounds}
        scope.settings = head.settings.model_copy(update=changes)
        if scope.ancestors:
            prefix = " › ".join(ancestor.name for ancestor in scope.ancestors)
            scope.report = lambda one: self.report(one.model_copy(update={"message": f"{prefix}: {one.message}"}))


@dataclass
class Context:
    """The run that the caller holds open."""

    run: Run


@contextmanager
def open_services(
    folder: RunFolder, database: RunDatabase, access: Access, cache: Path | None = None, behind: Cache | None = None
) -> Iterator[Services]:
    with (
        closing(Cache(cache or folder.cache, shared=bool(cache), behind=behind)) as answers,
        closing(KeyphraseStore(folder.keyphrases)) as keyphrases,
    ):
        yield Services(database, answers, keyphrases, access)
