"""A run's folder, held open by its one writer. Models, and the libraries behind them, load only when asked for."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.listing import Listing
from ..core.record import Record
from ..core.restructure import Misfit, restructure, unassigned
from ..core.settings import AUTO_EMBEDDER, DEFAULT_ASSIGNER
from ..core.sorting import Head, Sorting
from ..core.summary import Summary
from ..core.tally import summarise
from ..core.taxonomy import Taxonomy
from ..core.usage import Usage
from ..stores import taxonomy_file
from ..stores.cache import Cache
from ..stores.exports import export, fingerprint
from ..stores.folder import RunFolder
from ..stores.run import RunDatabase
from .options import Models

if TYPE_CHECKING:
    from ..graph.context import Run
    from ..models.roles import Roles

BY_HAND = f"edit {taxonomy_file.NAME} by hand"


@dataclass
class Workspace:
    """`behind` is the cache of the run that this one applies."""

    folder: RunFolder
    database: RunDatabase
    models: Models
    usage: Usage = field(default_factory=Usage)
    behind: Cache | None = None
    started: float = field(default_factory=time.monotonic)

    @contextmanager
    def running(self, sorting: Sorting, *, proposing: bool, texts: list[str] | None = None) -> Iterator[Run]:
        """Open the models on a sorting, which need not be the stored one."""
        from langsmith import tracing_context

        from ..graph.context import Run, open_services

        models = self.models
        with (
            open_services(self.folder, self.database, models.access, models.cache, self.behind) as services,
            tracing_context(enabled=False),  # A tracing key in the environment is not consent to send texts.
        ):
            services.usage = self.usage
            chosen = models.over(sorting.head.settings, sorting.head.embedder or sorting.head.settings.embedder)
            run = Run(services, sorting, texts or self.database.texts(), chosen, proposing=proposing)
            run.report = models.progress
            yield run

    @contextmanager
    def roles(self) -> Iterator[Roles]:
        """The models alone, for work that is not about the texts."""
        from langsmith import tracing_context

        from ..models.embedder import ENGLISH
        from ..models.roles import Roles

        head, models = self.database.head(), self.models
        settings = head.settings.model_copy(update=models.specs | {"assigner": DEFAULT_ASSIGNER})
        embedder = head.embedder or (ENGLISH if settings.embedder == AUTO_EMBEDDER else settings.embedder)
        with (
            closing(Cache(models.cache or self.folder.cache, shared=bool(models.cache))) as cache,
            tracing_context(enabled=False),
        ):
            yield Roles(settings, models.access, embedder, cache, self.database, self.usage, proposing=True)

    def restructured(self, sorting: Sorting, taxonomy: Taxonomy, texts: list[str] | None = None) -> Sorting:
        """The sorting under an edited taxonomy. Only new predicates need the judge."""
        after, unjudged = restructure(sorting, taxonomy)
        if unjudged or unassigned(sorting, after):
            from ..graph.levels import judge_new_predicates, place_again

            with self.running(after, proposing=False, texts=texts) as run:
                judge_new_predicates(run, unjudged, sorting)
                for parent, displaced in unassigned(sorting, after).items():
                    place_again(run, displaced, [parent, *taxonomy.below(parent)] if parent else ())
        if unjudged:
            after.head.credit(self.models.specs, "assigner")
        return after

    def edited_by_hand(self, folder: RunFolder, sorting: Sorting, texts: list[str] | None = None) -> Sorting:
        """The sorting that `folder`'s taxonomy.yaml asks for."""
        file = taxonomy_file.EditedFile(folder.path / taxonomy_file.NAME, sorting.taxonomy)
        try:
            return self.restructured(sorting, file.read(), texts)
        except Misfit as misfit:
            raise file.error(file.line_of(misfit.category), str(misfit)) from None

    def take_in_hand_edits(self) -> None:
        if not has_hand_edits(self.folder, self.database) or not self.database.head().complete:
            return
        taken, before = fingerprint(self.folder.path / taxonomy_file.NAME), self.database.sorting()
        after = self.edited_by_hand(self.folder, before)
        with self.database.transaction():
            if _outline(after.taxonomy) != _outline(before.taxonomy):
                self.database.save(before, after, BY_HAND)
            self.database.note(written=self.database.fact("written") | {taxonomy_file.NAME: taken})
        self.publish(self.database.listing())

    def published(self) -> tuple[Record, Summary]:
        record = self.database.record()
        return record, self.publish(record.listing)

    def publish(self, listing: Listing) -> Summary:
        """Bring the folder's files up to date."""
        changed = not self.database.fact("exported")
        summary = summarise(listing) if changed else Summary.model_validate(self.database.fact("summary"))
        summary.usage = self.usage.model_copy(update={"seconds": round(time.monotonic() - self.started, 2)})
        if self.usage.usd is None:
            self.database.note(unpriced=True)
        summary.total_usd = None if self.database.fact("unpriced") else round(self.database.spent(), 6)
        written = self.database.fact("written") or {}
        try:
            export(self.folder, listing, summary, written, changed=changed)
        finally:
            self.database.note(written=written)
        self.database.note(summary=summary.model_dump(), exported=True)
        return summary


@contextmanager
def claimed(folder: RunFolder, models: Models) -> Iterator[Workspace]:
    with folder.claim(), closing(RunDatabase(folder.database)) as database:
        if not database.has_work():  # A first try failed, so the files here are not ours.
            folder.refuse_other_files()
        yield Workspace(folder, database, models)


@contextmanager
def reading(folder: RunFolder) -> Iterator[RunDatabase]:
    """The database of a run that has a result. It takes no lock, so it works while the run is being written."""
    if not folder.database.is_file():
        raise InputError(f"{folder.path} is not a goalsort run folder. Make one with `goalsort run`.")
    with ExitStack() as stack:
        stack.enter_context(folder.plain_failures())
        database = stack.enter_context(closing(RunDatabase(folder.database)))
        if not database.has_result():
            raise InputError(f"The run in {folder.path} has no result yet. Run its command again to finish it.")
        yield database


def spent_on(path: Path) -> float:
    """Dollars that a folder's run has cost so far."""
    folder = RunFolder(path)
    if not folder.database.is_file():
        return 0.0
    with folder.plain_failures(), closing(RunDatabase(folder.database)) as database:
        return database.spent()


def require_complete(folder: RunFolder, head: Head) -> None:
    if not head.complete:
        raise InputError(f"The run in {folder.path} is not finished. Run its command again first.")


def has_hand_edits(folder: RunFolder, database: RunDatabase) -> bool:
    written = (database.fact("written") or {}).get(taxonomy_file.NAME)
    return bool(written) and fingerprint(folder.path / taxonomy_file.NAME) not in (None, written)


def _outline(taxonomy: Taxonomy) -> dict[str, object]:
    return {id: one.model_dump(exclude={"count", "children"}) for id, one in taxonomy.by_id().items()}
