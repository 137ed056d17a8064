"""The graph's state. It holds a path and counters; texts, vectors and verdicts stay in the run's database."""

from typing import TypedDict


class Input(TypedDict):
    run: str


class State(Input):
    step: int
    converged: bool
