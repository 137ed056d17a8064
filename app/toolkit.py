"""The operations as an agent gets them: confined to one folder, with short replies."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Unpack

from pydantic import BaseModel, Field

from ..api.allowance import Allowance, may_use_models
from ..api.explain import Contents, Explanation
from ..api.options import ModelOptions, Models, check_names
from ..api.result import Result, opened
from ..core.change import Action, Change
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.summary import Trend
from ..models.access import provider

PAGE, LONGEST_PAGE = 20, 50
TEXT_CHARACTERS = 1500
MOST_PAIRS, MOST_JUDGED_CHARACTERS = 500, 200_000
AGENT_FLAGS = re.compile(r"(?<![\w-])--?(text|by|out|k|encoding|header-row|sheet|format|into|discover|goal)\b")

Run = Annotated[str, Field(description="A run's folder, as given in `out`.")]
Out = Annotated[str, Field(description="A new folder for the run. The same call with the same folder resumes it.")]
File = Annotated[str | None, Field(description="A CSV, Excel, JSON, Parquet or text file, or a folder of texts.")]
Texts = Annotated[list[str] | None, Field(description="The texts themselves, in place of `file`.")]
Limit = Annotated[int, Field(ge=1, le=LONGEST_PAGE)]
Offset = Annotated[int, Field(ge=0, description="A reply's `next_offset`, for the next page.")]


class Reading(BaseModel):
    """How to read a file. Needed only when an error asks for it."""

    text: list[str] | None = Field(default=None, description="The columns that hold the texts.")
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    format: str | None = None


class Line(BaseModel):
    id: str
    parent: str | None
    name: str
    predicate: str
    count: int
    low: int | None
    high: int | None
    trend: Trend | None


class Overview(BaseModel):
    """`low` and `high` bound each count at 95%. `categories` is a page of `total_categories`."""

    run: str
    goal: str
    complete: bool
    rows: int
    uncovered: int
    total_categories: int
    categories: list[Line]
    next_offset: int | None
    notes: list[str]


class Shown(BaseModel):
    overview: Overview | None = None
    category: Contents | None = None


class Probabilities(BaseModel):
    """One list for each text, with one probability for each predicate."""

    probabilities: list[list[float]]


def for_an_agent(error: Exception) -> str:
    """The message, with the command line's flags as the tools' arguments."""

    def argument(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        return f"`reading.{name}`" if name in Reading.model_fields else f"`{name}`"

    return AGENT_FLAGS.sub(argument, str(error))


class Toolkit:
    """The models, endpoint and cap are the operator's. The cap is on all that these tools spend, over every run."""

    def __init__(self, root: str | os.PathLike[str] = ".", **options: Unpack[ModelOptions]) -> None:
        check_names(options, ModelOptions)
        Models.of(options)
        self.root, self._options = Path(root).resolve(), dict[str, Any](options)
        if not self.root.is_dir():
            raise InputError(f"The root {root} is not a folder.")
        self.listener = threading.local()  # Its `progress`, if set, hears this thread's work.
        self._allowance = Allowance(self._options.get("max_cost"))
        self._opened: tuple[object, Result] | None = None

    def discover(
        self,
        goal: Annotated[str, Field(description="What to sort by, in plain words: 'Why is the customer unhappy?'")],
        out: Out,
        file: File = None,
        texts: Texts = None,
        k: Annotated[int | None, Field(description="How many categories. Found if left out.")] = None,
        multi_label: Annotated[bool, Field(description="Give each text every label that applies.")] = False,
        depth: Annotated[int, Field(description="Levels of subcategories.")] = 1,
        by: Annotated[str | None, Field(description="A column to break the report's counts down by.")] = None,
        reading: Reading | None = None,
    ) -> Overview:
        """Find the categories that answer a goal, and label every text. Takes minutes. Writes report.html in `out`."""
        from ..api.discover import discover

        source, folder = self._source(file, texts), self._inside(out)
        asked = {"k": k, "multi_label": multi_label, "depth": depth, "by": by, **dict(reading or {})}
        with self._working(folder) as options:
            return self._overview(discover(source, goal, out=folder, **asked, **options))

    def apply(
        self,
        run: Run,
        out: Out,
        file: File = None,
        texts: Texts = None,
        discover: Annotated[bool, Field(description="Also add themes that are new in these texts.")] = False,
        reading: Reading | None = None,
    ) -> Overview:
        """Label new texts with an existing run's categories, and say which grew, shrank or are new."""
        from ..api.apply import apply

        source, earlier, folder = self._source(file, texts), self._inside(run), self._inside(out)
        with self._working(folder) as options:
            return self._overview(
                apply(earlier, source, out=folder, discover=discover, **dict(reading or {}), **options)
            )

    def show(
        self,
        run: Run,
        category: Annotated[str | None, Field(description="An id or a name; 'none' for the leftovers.")] = None,
        limit: Limit = PAGE,
        offset: Offset = 0,
    ) -> Shown:
        """List a run's categories with counts, or with `category`, a page of its rows."""
        result = self._load(run)
        if category is None:
            return Shown(overview=self._overview(result, limit, offset))
        contents = result.show(category, limit=limit, offset=offset)
        return Shown(category=contents.model_copy(update={"children": contents.children[:PAGE]}))

    def explain(self, run: Run, row: Annotated[int, Field(description="The row's number, from 1.")]) -> Explanation:
        """Why a row has its label: the predicate, passage and score, who decided, and the closest rejected category."""
        found = self._load(run).explain(row)
        return found.model_copy(update={"text": found.text[:TEXT_CHARACTERS], "labels": found.labels[:PAGE]})

    def edit(
        self,
        run: Run,
        action: Action,
        categories: Annotated[
            list[str] | None,
            Field(
                description="Ids or names: what to rename, merge, split or drop; add's parent; move's target or 'none'."
            ),
        ] = None,
        name: Annotated[str | None, Field(description="The new name, for rename, add and merge.")] = None,
        predicate: Annotated[str | None, Field(description="For add or rename: a sentence true of its texts.")] = None,
        into: Annotated[list[str] | None, Field(description="For split: the parts. Left out, they are found.")] = None,
        k: Annotated[int | None, Field(description="For split and refine: how many categories.")] = None,
        row: Annotated[int | None, Field(description="For move: the row's number.")] = None,
        goal: Annotated[str | None, Field(description="For refine: a new goal, which replaces every category.")] = None,
        preview: Annotated[bool, Field(description="Only say what would move.")] = False,
    ) -> Change:
        """Change a run's categories or one row's label. Every change can be taken back with the action 'undo'."""
        folder, details = self._inside(run), {"name": name, "predicate": predicate, "k": k, "row": row, "goal": goal}
        with self._working(folder, needs_models=may_use_models(folder, action, predicate)) as options:
            change = opened(folder, options).edit(
                action, *categories or (), preview=preview, into=into or [], **details
            )
        return change.model_copy(
            update={"added": change.added[:LONGEST_PAGE], "removed": change.removed[:LONGEST_PAGE]}
        )

    def judge(
        self,
        texts: list[str],
        predicates: Annotated[list[str], Field(description="Sentences about a text: 'This text is about a refund.'")],
    ) -> Probabilities:
        """The probability that each predicate is true of each text, from a local entailment model."""
        from ..api.judge import judge

        if len(texts) * len(predicates) > MOST_PAIRS or sum(map(len, texts)) * len(predicates) > MOST_JUDGED_CHARACTERS:
            raise InputError(
                f"One call judges at most {MOST_PAIRS} pairs and {MOST_JUDGED_CHARACTERS:,} characters. Send fewer."
            )
        named = self._options.get("assigner")
        assigner = named if isinstance(named, str) and not provider(named) else None
        with self._working(None) as options:

            def progress(done: int, total: int) -> None:
                options["progress"](Progress(stage="judge", message="judging", done=done, total=total))

            return Probabilities(probabilities=judge(texts, predicates, assigner=assigner, progress=progress))

    @contextmanager
    def _working(self, folder: Path | None, *, needs_models: bool = True) -> Iterator[dict[str, Any]]:
        """The options for one call, during its turn."""
        progress: Callable[[Progress], None] = (
            getattr(self.listener, "progress", None) or self._options.get("progress") or (lambda _: None)
        )
        with self._allowance.turn(folder, progress, needs_models=needs_models) as cap:
            yield self._options | {"progress": progress} | ({} if cap is None else {"max_cost": cap})

    def _inside(self, given: str) -> Path:
        """A path under the root. Links are followed first, also those inside a folder."""
        try:
            path = (self.root / given).resolve()
            links = (entry.resolve() for entry in path.rglob("*") if entry.is_symlink()) if path.is_dir() else ()
            # A link to a folder is refused, since that could hold a further link.
            inside = path.is_relative_to(self.root) and all(
                to.is_relative_to(self.root) and not to.is_dir() for to in links
            )
        except OSError, ValueError, RuntimeError:
            raise InputError(f"{given[:200]!r} is not a usable path.") from None
        if not inside:
            raise InputError(
                f"{given[:200]!r} leads outside the root, or holds a link to a folder. Give a path under {self.root}."
            )
        return path

    def _source(self, file: str | None, texts: list[str] | None) -> Path | list[str]:
        if (file is None) == (texts is None):
            raise InputError("Give `file` or `texts`, and not both.")
        return self._inside(file) if file is not None else texts or []

    def _load(self, run: str) -> Result:
        """The latest run read is kept, so that paging through a large one is quick."""
        folder = self._inside(run)
        files = [folder / name for name in ("summary.json", "taxonomy.yaml")]
        version = [folder, *((file.stat().st_mtime_ns, file.stat().st_ino) for file in files if file.exists())]
        if not (latest := self._opened) or latest[0] != version or not latest[1].summary.complete:
            with self._working(folder, needs_models=may_use_models(folder)) as options:
                latest = self._opened = version, opened(folder, options)
        return latest[1]

    def _overview(self, result: Result, limit: int = PAGE, offset: int = 0) -> Overview:
        summary = result.summary
        return Overview(
            run=(result.path or self.root).relative_to(self.root).as_posix(),
            goal=summary.settings.goal,
            uncovered=summary.uncovered.count,
            total_categories=len(summary.categories),
            categories=[Line(**one.model_dump()) for one in summary.categories[offset : offset + limit]],
            next_offset=offset + limit if offset + limit < len(summary.categories) else None,
            **summary.model_dump(include={"complete", "rows", "notes"}),
        )
