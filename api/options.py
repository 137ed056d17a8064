"""The options that say which models to use and how to reach them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypedDict

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.settings import Settings
from ..models.access import GIVEN_VECTORS, KEY_VARIABLES, Access, provider, spec_of

ROLES = ("llm", "assigner", "embedder")
StrPath = str | os.PathLike[str]


class ModelOptions(TypedDict, total=False):
    """What every operation that may call a model takes. None means the default."""

    llm: Any
    assigner: Any
    embedder: Any
    base_url: str | None
    max_cost: float | None
    price: tuple[float, float] | None
    concurrency: int | None
    timeout: float | None
    cache: StrPath | None
    progress: Callable[[Progress], None] | None


@dataclass(frozen=True)
class Models:
    """`specs` holds the models that the user named, by role."""

    specs: dict[str, str]
    access: Access
    cache: Path | None
    progress: Callable[[Progress], None]

    @classmethod
    def of(cls, options: Mapping[str, Any], vectors: Any = None) -> Self:
        given = {name: value for name, value in options.items() if value is not None}
        if "llm" not in given and os.environ.get("GOALSORT_LLM"):
            given["llm"] = os.environ["GOALSORT_LLM"]
        if vectors is not None and "embedder" in given:
            raise InputError("Give `vectors` or an `embedder`, not both.")
        specs = {role: _checked_spec(role, given[role]) for role in ROLES if role in given}
        specs |= {} if vectors is None else {"embedder": GIVEN_VECTORS}
        granted = {
            (role, spec): None if isinstance(given.get(role), str) else given.get(role)
            for role, spec in specs.items()
            if provider(spec)
        }
        given["vectors"] = vectors
        access = Access(granted, **among(given, Access.__dataclass_fields__))
        cache = Path(given["cache"]) if "cache" in given else None
        if cache and (os.path.isdir(cache) or not os.path.isdir(cache.parent)):
            raise InputError(f"--cache is {cache}. Give a file in a folder that exists.")
        return cls(specs, access, cache, given.get("progress", lambda _: None))

    def over(self, stored: Settings, embedder: str) -> Settings:
        """A stored run's settings, with these models. Its students understand only its own embedder."""
        if self.specs.get("embedder", embedder) not in (embedder, stored.embedder):
            raise InputError(f"This run's embedder is {embedder!r}, and it cannot be changed.")
        return stored.model_copy(update=among(self.specs, ("llm", "assigner")))


def among(given: Mapping[str, Any], names: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in names}


def check_names(options: Mapping[str, Any], allowed: Any) -> None:
    if unknown := sorted(options.keys() - allowed.__optional_keys__):
        raise TypeError(f"unknown option {unknown[0]!r}; the options are {', '.join(allowed.__annotations__)}")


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
