"""A user's arguments, read and checked before anything is loaded, written or sent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..core.corpus import Floats, digest
from ..core.errors import InputError
from ..core.settings import Settings
from ..core.table import Table, named_column
from ..models.access import Access
from ..stores.categories import read_categories
from ..stores.readers import Layout, each_row
from ..stores.spool import Spool
from .options import ModelOptions, Models, StrPath, among, check_names


class InputOptions(ModelOptions, total=False):
    """And what says how to read the texts."""

    text: str | int | Sequence[str | int] | None
    by: str | int | None
    encoding: str | None
    header_row: int | None
    sheet: str | None
    format: str | None
    vectors: Any


class Options(InputOptions, total=False):
    """What `discover` and `estimate` take beside the texts and the goal."""

    k: int | None
    categories: StrPath | Sequence[Any] | None
    multi_label: bool
    depth: int | None
    assign_all: bool
    exhaustive: bool
    seed: int
    overlap_penalty: float | None
    max_rounds: int | None
    chunk_tokens: int | None


@dataclass(frozen=True)
class Batch:
    """An input that has been read, and the models for it."""

    table: Table
    by: str | None
    models: Models

    @classmethod
    def of(cls, texts: Any, options: InputOptions, usual_columns: Sequence[str] = ()) -> Self:
        """`usual_columns` hold the texts if none is named and the input has them."""
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        Models.of(given)  # A mistyped option is said before a large file is read.
        rows = Spool(each_row(texts, Layout(**among(given, Layout.__dataclass_fields__))))
        wanted = given.get("text", ())
        wanted = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted
        table = Table.of(rows, list(map(str, wanted)), usual_columns)  # A frame's labels are read as strings too.
        vectors = _by_text(given["vectors"], table) if "vectors" in given else None
        by = named_column(str(given["by"]), table.columns) if "by" in given else None
        return cls(table, by, Models.of(given, vectors))

    def identity(self) -> dict[str, Any]:
        """What must be the same, beside the settings, for a folder's run to be this run."""
        vectors = self.models.access.vectors
        return {
            "input": self.table.fingerprint(),
            "text columns": self.table.text_columns,
            "vectors": vectors and digest(*(vector.tobytes().hex() for vector in vectors.values())).hex(),
        }


@dataclass(frozen=True)
class Job:
    batch: Batch
    settings: Settings

    @classmethod
    def of(cls, texts: Any, goal: str, options: Options) -> Self:
        check_names(options, Options)
        given: dict[str, Any] = among(options, Settings.model_fields) | dict.fromkeys(("llm", "assigner", "embedder"))
        if given.get("categories") is not None:
            given["categories"] = read_categories(given["categories"])
        if options.get("vectors") is not None and given.get("multi_label"):
            raise InputError(
                "Labels' names have no place among your own `vectors`. With multi_label, give an `embedder`."
            )
        settings, batch = Settings.checked(goal=goal, **given), Batch.of(texts, options)
        return cls(batch, settings.model_copy(update=batch.models.specs))

    @property
    def table(self) -> Table:
        return self.batch.table

    @property
    def access(self) -> Access:
        return self.batch.models.access


def refuse_another_run(path: object, stored: dict[str, Any], asked: dict[str, Any]) -> None:
    differences = [
        f"its {name} differ{'' if name.endswith('s') else 's'}"
        if name in ("input", "categories", "vectors", "source")
        else f"its {name.replace('_', ' ')} is {stored.get(name)!r}, not {asked.get(name)!r}"
        for name in asked | stored
        if stored.get(name) != asked.get(name) and name != "depth"
    ]
    if ("source" in stored) != ("source" in asked):
        differences = [f"it was made by `goalsort {'apply' if 'source' in stored else 'run'}`"]
    if differences:
        raise InputError(f"{path} holds a different run: {'; '.join(differences)}. Choose another --out.")


def _by_text(vectors: Any, table: Table) -> dict[str, Floats]:
    try:
        matrix: Any = np.asarray(vectors, dtype=np.float32)
    except TypeError, ValueError:
        matrix = np.empty((0, 0))
    if matrix.ndim != 2 or len(matrix) != len(table.rows) or not matrix.shape[1]:
        raise InputError(f"`vectors` must hold one vector of numbers for each of the {len(table.rows):,} rows.")
    by_text = {text.strip(): vector for text, vector in zip(table.texts(), matrix, strict=True) if text.strip()}
    if not all(np.isfinite(vector).all() for vector in by_text.values()):
        raise InputError("`vectors` holds NaN or infinity.")
    return by_text
