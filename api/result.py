"""A run's result, and opening one from its folder."""

import os
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.summary import Summary
from ..core.taxonomy import LabelledRow, Taxonomy
from ..stores.exports import flat
from ..stores.folder import RunFolder
from ..stores.run import RunDatabase

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Result:
    """`labels` has one entry for each input row, in order. `path` is the run's folder, if it was kept."""

    taxonomy: Taxonomy
    labels: list[LabelledRow] = field(repr=False)
    summary: Summary = field(repr=False)
    path: Path | None

    def to_pandas(self) -> "pandas.DataFrame":
        """The input's columns, then the category, its id, the status, the confidence and who decided."""
        import pandas

        header, *lines = flat(self.labels)
        return pandas.DataFrame(lines, columns=pandas.Index(header))


def load(path: str | os.PathLike[str]) -> Result:
    """Open a run's folder. No model is loaded and nothing is contacted."""
    folder = RunFolder(Path(path))
    if not folder.database.exists():
        raise InputError(f"{path} is not a goalsort run folder.")
    with folder.plain_failures(), closing(RunDatabase(folder.database)) as database:
        return stored_result(database, folder)


def stored_result(database: RunDatabase, folder: RunFolder) -> Result:
    if not (summary := database.fact("summary")):
        raise InputError(f"The run in {folder.path} has no result yet. Run its command again to finish it.")
    taxonomy = Taxonomy.model_validate(database.fact("taxonomy"))
    return Result(taxonomy, list(database.labelled_rows(taxonomy)), Summary.model_validate(summary), folder.path)
