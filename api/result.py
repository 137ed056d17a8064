"""A run's result: something to read, question, edit and apply."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from pydantic import ValidationError

from ..core.change import Action, Change, Edit
from ..core.errors import InputError
from ..core.record import Record
from ..core.settings import explain
from ..core.summary import Summary
from ..core.tally import counted, summarise
from ..core.taxonomy import LabelledRow, Taxonomy
from ..stores import exports, report
from ..stores.folder import RunFolder
from ..stores.run import PastEdit, RunDatabase
from . import check as checking
from . import edit as editing
from . import explain as explaining
from .options import ModelOptions, Models, StrPath, among, check_names
from .workspace import Workspace, claimed, has_hand_edits, reading, require_complete

if TYPE_CHECKING:
    import pandas


class Home:
    """The folder that a result lives in. A temporary one goes when nothing refers to it."""

    def __init__(self, out: StrPath | None) -> None:
        self.folder = RunFolder(Path(tempfile.mkdtemp(prefix="goalsort-") if out is None else out))
        self.removal = weakref.finalize(self, shutil.rmtree, self.folder.path, True) if out is None else None

    def keep(self) -> None:
        if self.removal:
            self.removal.detach()
        self.removal = None

    def result(self, record: Record | None, summary: Summary, options: Mapping[str, Any], source: Any = None) -> Result:
        """`source` is the input as it was given."""
        if not summary.complete:
            self.keep()
        index = source.index if hasattr(source, "iloc") else None
        return Result(self, record, summary, among(options, ModelOptions.__optional_keys__), index)


@contextmanager
def kept_in(out: StrPath | None, models: Models) -> Iterator[Home]:
    home = Home(out)
    try:
        yield home
    except BaseException as error:
        if home.removal and models.access.granted and not isinstance(error, InputError):
            home.keep()
            error.add_note(f"What was paid for is kept. To go on, call again with out={str(home.folder.path)!r}.")
        elif home.removal:
            home.removal()
        raise


class Result:
    """Edits change it in place, and its folder with it. It remembers the models that it was made or loaded with."""

    def __init__(
        self, home: Home, record: Record | None, summary: Summary, options: dict[str, Any], index: Any
    ) -> None:
        """Without a `record`, the rows are read from the folder when they are first asked for."""
        self._home, self._options, self._index = home, options, index
        self._held, self.summary = record, summary
        self._previews: editing.Previews = []

    @property
    def _record(self) -> Record:
        if not self._held:
            with reading(self._home.folder) as database, database.transaction():
                self._held = database.record()
                self.summary = _summary(database, self._held)  # The run may have been edited since.
        return self._held

    @property
    def path(self) -> Path | None:
        """The run's folder, unless it is temporary."""
        return None if self._home.removal else self._home.folder.path

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return counted(self._record.listing)

    @cached_property
    def labels(self) -> list[LabelledRow]:
        """One for each input row, in order."""
        return list(map(LabelledRow.model_validate, self._record.listing.lines()))

    @property
    def history(self) -> list[PastEdit]:
        with reading(self._home.folder) as database:
            return database.history()

    def to_pandas(self) -> "pandas.DataFrame":  # noqa: UP037 (unquoted, `inspect.signature` raises NameError)
        """The input's columns, then the category, its id, the status, the confidence and who decided.

        A pandas input's index is kept, so these columns can be assigned to it.
        """
        import pandas

        columns = {}
        for name, *cells in zip(*exports.flat(self._record.listing), strict=True):
            would_round = any(type(cell) is int and abs(cell) > 2**53 for cell in cells)
            columns[name] = pandas.Series(cells, dtype=object if would_round else None)
        frame = pandas.DataFrame(columns)
        return frame if self._index is None else frame.set_axis(self._index)

    def to_excel(self, path: StrPath) -> None:
        """A workbook of the categories, the rows, and one line for each label, for pivot tables."""
        from ..stores.excel import write_workbook

        write_workbook(Path(path), self._record.listing, self.summary)

    def save(self, path: StrPath) -> None:
        """Copy the run to a new folder, which it lives in from then on."""
        if Path(path).exists() and (Path(path).is_file() or any(Path(path).iterdir())):
            raise InputError(f"{path} is not empty. Give a new folder.")
        with self._home.folder.claim():
            shutil.copytree(self._home.folder.path, path, ignore=shutil.ignore_patterns("lock"), dirs_exist_ok=True)
        self._home = Home(path)

    def show(self, category: str, *, limit: int = 10, offset: int = 0) -> explaining.Contents:
        """A category with examples, by id or name. "none" gives the leftovers."""
        return explaining.contents(self._record, self.summary, category, limit, offset)

    def explain(self, row: int) -> explaining.Explanation:
        if not self._held:
            with reading(self._home.folder) as database, database.transaction():
                if entry := database.entry(row):
                    return explaining.explain(entry, database.head().taxonomy)
        return explaining.explain(self._record.entry(row), self._record.sorting.taxonomy)

    def apply(self, texts: Any, *, out: StrPath | None = None, discover: bool = False, **options: Any) -> Result:
        """Label new texts with this taxonomy, as `goalsort.apply` does."""
        from .apply import apply

        return apply(self._home.folder.path, texts, out=out, discover=discover, **self._options | options)

    def edit(self, action: Action, *categories: str, preview: bool = False, **details: Any) -> Change:
        """`details` are `name`, `predicate`, `into`, `k`, `row` and `goal`, as the action needs them."""
        try:
            asked = Edit(action=action, categories=list(categories), **details)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        with self._writing() as workspace:
            change, record = editing.edit(workspace, asked, self._previews, preview=preview)
            if not preview:
                self._refresh(record, workspace.publish(record.listing))
        return change

    def questions(self, count: int = 20) -> list[checking.Question]:
        """Random labels to check."""
        require_complete(self._home.folder, self._record.sorting.head)
        return checking.questions(self._record, count)

    def check(self, answers: Sequence[tuple[checking.Question, bool]]) -> None:
        """Keep the answers as corrections. `summary.precision` then holds the share that were right."""
        with self._writing() as workspace:
            record = checking.answer(workspace, answers)
            self._refresh(record, workspace.publish(record.listing))

    @contextmanager
    def _writing(self) -> Iterator[Workspace]:
        with reading(self._home.folder), claimed(self._home.folder, Models.of(self._options)) as workspace:
            yield workspace

    def _refresh(self, record: Record, summary: Summary) -> None:
        self._held, self.summary = record, summary
        for name in ("taxonomy", "labels"):
            cast(dict[str, Any], vars(self)).pop(name, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and (self._record, self.summary) == (other._record, other.summary)

    def __repr__(self) -> str:
        counts = ", ".join(f"{one.name!r}: {one.count}" for one in self.summary.categories if not one.parent)
        return f"<goalsort.Result of {self.summary.rows:,} rows: {counts}>"

    def _repr_html_(self) -> str:
        return report.table(self.summary)


def _summary(database: RunDatabase, record: Record | None) -> Summary:
    if stored := database.fact("exported") and database.fact("summary"):
        return Summary.model_validate(stored)
    return summarise(record.listing if record else database.listing())


def load(path: StrPath, **options: Unpack[ModelOptions]) -> Result:
    """Open a run's folder. A model is loaded only if a predicate in its taxonomy.yaml was changed by hand."""
    check_names(options, ModelOptions)
    return opened(path, options, whole=True)


def opened(path: StrPath, options: Mapping[str, Any], *, whole: bool = False) -> Result:
    """Unless it is read `whole`, the result reads rows as it needs them, so it is for use at once."""
    home, models = Home(path), Models.of(options)
    with reading(home.folder) as database:
        finished = database.head().complete
        stale = not database.fact("exported") or not (home.folder.path / "taxonomy.yaml").exists()
        if not (finished and (stale or has_hand_edits(home.folder, database))):
            with database.transaction():
                record = database.record() if whole else None
                return home.result(record, _summary(database, record), options)
    with claimed(home.folder, models) as workspace:
        workspace.take_in_hand_edits()
        return home.result(*workspace.published(), options)
