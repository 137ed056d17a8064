"""The selection beside the paper's integer program, on a made-up matrix with a known answer."""

import time
from typing import Any

import numpy as np
import pulp

from ..core.corpus import Flags
from ..core.cover import Cover
from ..core.errors import GoalsortError

TEXTS, CANDIDATES, K = 20_000, 150, 14
OVERLAP_PENALTY = 0.3
PEER_SECONDS = 60


def verdicts() -> Flags:
    """Each candidate is most of one class, a part of one, or a union of several, and the judge errs a little."""
    rng = np.random.default_rng(0)
    classes, columns = rng.integers(K, size=TEXTS), []
    for number in range(CANDIDATES):
        wanted = [number] if number < K else rng.choice(K, rng.choice([1, 1, 2, 3]), replace=False)
        recall = 0.92 if number < K else rng.uniform(0.2, 0.9)
        columns.append(rng.random(TEXTS) < np.where(np.isin(classes, wanted), recall, 0.005))
    return np.stack(columns, 1)[:, rng.permutation(CANDIDATES)]


def loss(accepts: Flags, chosen: list[int]) -> float:
    """The paper's: 1 for a text in no category, and λ for each category beyond its first."""
    held = accepts[:, chosen].sum(1)
    return float(np.where(held == 0, 1, OVERLAP_PENALTY * (held - 1)).sum())


def compare() -> dict[str, Any]:
    accepts, seconds, losses = verdicts(), [], []
    for solve in (_ours, _the_papers):
        started = time.perf_counter()
        chosen = solve(accepts)
        seconds.append(time.perf_counter() - started)
        losses.append(loss(accepts, chosen))
    notes = f"loss {losses[0]:,.0f} against {losses[1]:,.0f}"
    return {"goalsort": seconds[0], "peer": seconds[1], "ratio": seconds[1] / seconds[0], "notes": notes}


def _ours(accepts: Flags) -> list[int]:
    return Cover(accepts, accepts, np.ones(len(accepts)), OVERLAP_PENALTY, np.zeros(CANDIDATES)).solve(K)


def _the_papers(accepts: Flags) -> list[int]:
    """Two constraints a text, under CBC."""
    solver = pulp.COIN_CMD(msg=False, timeLimit=PEER_SECONDS)
    if not solver.available():
        raise GoalsortError("The paper's solver, CBC, comes with: pip install '.[peers]'")
    problem = pulp.LpProblem("cover", pulp.LpMinimize)
    chosen = [problem.add_variable(f"s{j}", cat="Binary") for j in range(CANDIDATES)]
    costs = [problem.add_variable(f"a{text}") for text in range(len(accepts))]
    for row, cost in zip(accepts, costs, strict=True):
        held = pulp.lpSum(chosen[j] for j in np.flatnonzero(row))
        problem += cost >= 1 - held
        problem += cost >= OVERLAP_PENALTY * (held - 1)
    problem += pulp.lpSum(chosen) == K
    problem += pulp.lpSum(costs)
    problem.solve(solver)
    return [j for j, one in enumerate(chosen) if (one.value() or 0) > 0.5]
