"""Sort texts by a goal into categories stated as checkable predicates."""

# pyright: reportMissingImports=false
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.agent_graph import build_graph
    from .api.apply import apply
    from .api.discover import discover
    from .api.estimate import estimate
    from .api.judge import judge
    from .api.result import Result, load
    from .app.tools import make_tools
    from .core.errors import GoalsortError, InputError

__all__ = [
    "GoalsortError",
    "InputError",
    "Result",
    "apply",
    "build_graph",
    "discover",
    "estimate",
    "judge",
    "load",
    "make_tools",
]

# Imported on first use, so that `import goalsort` is instant.
_HOMES = {
    "apply": "api.apply",
    "build_graph": "api.agent_graph",
    "make_tools": "app.tools",
    "discover": "api.discover",
    "estimate": "api.estimate",
    "judge": "api.judge",
    "load": "api.result",
    "Result": "api.result",
    "GoalsortError": "core.errors",
    "InputError": "core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'goalsort' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
