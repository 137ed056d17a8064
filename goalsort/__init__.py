"""Sort texts by a goal into categories stated as checkable predicates."""

# pyright: reportMissingImports=false
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.discover import discover
    from .api.estimate import estimate
    from .api.result import Result, load
    from .core.errors import GoalsortError, InputError

__all__ = ["GoalsortError", "InputError", "Result", "discover", "estimate", "load"]

# Imported on first use, so that `import goalsort` is instant.
_HOMES = {
    "discover": "api.discover",
    "estimate": "api.estimate",
    "load": "api.result",
    "Result": "api.result",
    "GoalsortError": "core.errors",
    "InputError": "core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'goalsort' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
