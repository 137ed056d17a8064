"""The graph's state. It holds a path and counters; texts, vectors and verdicts stay in the run's database."""

from typing import Any, Literal, NotRequired, TypedDict

from pydantic import BaseModel

from ..core.taxonomy import Candidate


class Branch(BaseModel):
    """A scope below the root: a category's texts, or those listed."""

    parent: str | None = None
    texts: list[int] | None = None
    k: int | None = None
    categories: list[Candidate] = []


class Input(TypedDict):
    """`pause` is what happens once the categories are selected: ask for a review, or stop there."""

    run: str
    branch: NotRequired[dict[str, Any] | None]
    pause: NotRequired[Literal["review", "stop"] | None]


class State(Input):
    step: int
    converged: bool
    waiting: str | None
