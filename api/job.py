"""A user's arguments, read and checked before anything is loaded, written or sent."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np

from ..core.corpus import Floats, digest
from ..core.errors import InputError
from ..core.settings import Settings
from ..core.table import Table
from ..models.access import GIVEN_VECTORS, KEY_VARIABLES, Access, provider, spec_of
from ..stores.categories import read_categories
from ..stores.readers import read_rows

ROLES = ("llm", "assigner", "embedder")


class Options(TypedDict, total=False):
    """What `discover` and `estimate` take beside the texts and the goal. None means the default."""

    text: str | Sequence[str] | None
    encoding: str | None
    k: int | None
    categories: str | os.PathLike[str] | Sequence[Any] | None
    assign_all: bool
    exhaustive: bool
    seed: int
    overlap_penalty: float | None
    max_rounds: int | None
    llm: Any
    assigner: Any
    embedder: Any
    vectors: Any
    base_url: str | None
    max_cost: float | None
    price: tuple[float, float] | None
    concurrency: int | None
    timeout: float | None


@dataclass(frozen=True)
class Job:
    table: Table
    settings: Settings
    access: Access

    @classmethod
    def of(cls, texts: Any, goal: str, options: Options) -> Self:
        if unknown := sorted(options.keys() - Options.__optional_keys__):
            raise TypeError(f"unknown option {unknown[0]!r}; the options are {', '.join(Options.__annotations__)}")
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        if "llm" not in given and os.environ.get("GOALSORT_LLM"):
            given["llm"] = os.environ["GOALSORT_LLM"]
        models = {role: given.pop(role) for role in ROLES if role in given}
        specs = {role: _checked_spec(role, model) for role, model in models.items()}
        if "categories" in given:
            given["categories"] = read_categories(given["categories"])
        if "vectors" in given and "embedder" in specs:
            raise InputError("Give `vectors` or an `embedder`, not both.")
        if "vectors" in given:
            specs["embedder"], models["embedder"] = GIVEN_VECTORS, GIVEN_VECTORS
        settings = Settings.checked(goal=goal, **specs, **_among(given, Settings.model_fields))
        columns = given.get("text", ())
        table = Table.of(read_rows(texts, given.get("encoding")), [columns] if isinstance(columns, str) else columns)
        if "vectors" in given:
            given["vectors"] = _by_text(given["vectors"], table)
        granted = {
            (role, spec): None if isinstance(models[role], str) else models[role]
            for role, spec in specs.items()
            if provider(spec)
        }
        return cls(table, settings, Access(granted, **_among(given, Access.__dataclass_fields__)))

    def identity(self) -> dict[str, Any]:
        """What must be the same for a folder's run to be this run."""
        vectors = self.access.vectors
        return {
            "input": self.table.fingerprint(),
            "rows": len(self.table.rows),
            "text columns": self.table.text_columns,
            "vectors": vectors and digest(*(vector.tobytes().hex() for vector in vectors.values())).hex(),
            **self.settings.model_dump(),
        }


def _among(given: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in names}


def _checked_spec(role: str, model: Any) -> str:
    spec = spec_of(model).strip()
    if not isinstance(model, str) or Path(spec).is_dir():
        return spec
    hosted = role != "embedder" and provider(spec) in KEY_VARIABLES and spec.partition(":")[2]
    if not spec or (":" in spec and not hosted):
        forms = (
            "" if role == "embedder" else "openai:MODEL (with --base-url for a compatible server), anthropic:MODEL, "
        )
        raise InputError(f"--{role} is {spec!r}. Give {forms}a Hugging Face model id or a model folder.")
    return spec


def _by_text(vectors: Any, table: Table) -> dict[str, Floats]:
    try:
        matrix: Any = np.asarray(vectors, dtype=np.float32)
    except (TypeError, ValueError):
        matrix = np.empty((0, 0))
    if matrix.ndim != 2 or len(matrix) != len(table.rows) or not matrix.shape[1]:
        raise InputError(f"`vectors` must hold one vector of numbers for each of the {len(table.rows):,} rows.")
    by_text = {text.strip(): vector for text, vector in zip(table.texts, matrix, strict=True) if text.strip()}
    if not all(np.isfinite(vector).all() for vector in by_text.values()):
        raise InputError("`vectors` holds NaN or infinity.")
    return by_text
