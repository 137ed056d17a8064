"""A run that is settled step by step: the texts first, then a goal, tried on a sample until the user is content."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from ..core.corpus import distinct
from ..core.errors import InputError
from ..core.intent import Intent
from ..core.review import Draft
from ..core.settings import Settings
from ..core.sorting import Sorting
from ..core.table import Table
from ..core.taxonomy import Category
from ..stores.folder import RunFolder
from .job import Batch, InputOptions, refuse_another_run
from .options import ModelOptions, Models
from .workspace import Workspace, claimed

NO_GOAL = "(no goal yet)"


class Status(NamedTuple):
    """A run that stopped at its cost cap is `labelled` in part, and not `complete`."""

    settings: Settings
    labelled: bool
    complete: bool


@dataclass(frozen=True)
class Drafting:
    """Each step holds the folder only while it works."""

    folder: RunFolder
    models: Models

    @classmethod
    def of(cls, source: Path, out: Path | None, options: InputOptions) -> tuple[Self, Table | None]:
        """From a run's folder, or from a file of texts, which is then read, stored and returned."""
        if RunFolder(source).database.is_file():
            if unused := sorted(options.keys() - ModelOptions.__optional_keys__) + ["out"] * bool(out):
                flag = unused[0].replace("_", "-")
                raise InputError(f"--{flag} goes with a file of texts, and {source} is a run's folder.")
            return cls(RunFolder(source), Models.of(options)), None
        batch = Batch.of(source, options)
        drafting = cls(RunFolder(out or Path("runs") / (source.resolve().stem or "chat")), batch.models)
        drafting._take_in(batch)
        return drafting, batch.table

    def _take_in(self, batch: Batch) -> None:
        """Store the texts, unless the folder has them already."""
        with claimed(self.folder, self.models) as workspace:
            database = workspace.database
            if stored := database.fact("identity"):
                refuse_another_run(self.folder.path, stored, batch.identity())
            else:
                database.start(batch.table, batch.identity(), Sorting.blank(Settings(goal=NO_GOAL)))
            if batch.by:
                database.note(by=batch.by, exported=False)

    def status(self) -> Status:
        if not self.folder.database.is_file():
            raise InputError(f"{self.folder.path} is not a goalsort run folder.")
        with claimed(self.folder, self.models) as workspace:
            head = workspace.database.head()
            if not head.complete and "source" in workspace.database.fact("identity"):
                raise InputError(f"{self.folder.path} is not finished. Run its `goalsort apply` command again first.")
            return Status(head.settings, workspace.database.has_result(), head.complete)

    def offers(self) -> list[str]:
        from ..nodes.listener import offers

        with claimed(self.folder, self.models) as workspace, workspace.roles() as roles:
            return offers(roles, [text for text, _ in distinct(workspace.database.texts())])

    def understand(self, request: str, categories: list[Category]) -> Intent:
        from ..nodes.listener import understand

        with claimed(self.folder, self.models) as workspace, workspace.roles() as roles:
            return understand(roles, request, workspace.database.head().settings.goal, categories)

    def draft(self, goal: str, k: int | None) -> Draft:
        """The categories that a goal gives on the sample. What earlier drafts asked of a model is not asked again."""
        from .discover import draft

        with claimed(self.folder, self.models) as workspace:
            self._aim(workspace, goal, k)
            return draft(workspace)

    def finish(self, goal: str, k: int | None) -> None:
        """Label every row, by the goal that the user last saw a draft of."""
        from .discover import finish

        with claimed(self.folder, self.models) as workspace:
            self._aim(workspace, goal, k)
            finish(workspace)

    def _aim(self, workspace: Workspace, goal: str, k: int | None) -> None:
        if not workspace.database.has_result():
            stored = workspace.database.head().settings.model_dump()
            settings = Settings.checked(**stored | self.models.specs | {"goal": goal, "k": k})
            workspace.database.note(head=Sorting.blank(settings).head.model_dump())
