"""Two trials of finding what is rare or new. Their corpora and classes are arguments."""

from collections.abc import Collection, Sequence
from typing import Any

from ..api.discover import discover
from ..api.result import Result
from ..core.table import Row

PLANTED, CORPUS = 30, 3000
FOUND = 0.5  # A label finds a theme when it holds this share of the theme's texts, and they are this share of its own.
BATCH = 1000


def planted_theme(base: Sequence[str], theme: Sequence[str], goal: str, **options: Any) -> dict[str, object]:
    texts = [*theme[:PLANTED], *base[: CORPUS - PLANTED]]
    result = discover(texts, goal, multi_label=True, **options)
    held = {
        one.id: sum(one.id in row.category_ids for row in result.labels[:PLANTED]) for one in result.summary.categories
    }
    best = max(result.summary.categories, key=lambda one: held[one.id] / (one.count + PLANTED))
    recall, precision = held[best.id] / PLANTED, held[best.id] / max(best.count, 1)
    return {
        "label": best.name,
        "round": next(number for number, one in enumerate(result.summary.rounds, 1) if best.name in one.added),
        "recall": 100 * recall,
        "precision": 100 * precision,
        "found": min(recall, precision) >= FOUND,
    }


def new_theme(
    first: Sequence[Row], later: Sequence[Row], column: str, classes: Collection[str], goal: str, **options: Any
) -> list[dict[str, object]]:
    """Build on `first` without some classes, then apply with `discover` to unseen rows with them, and without."""
    seen = {row["text"] for row in first}
    run = discover([row["text"] for row in first if row[column] not in classes], goal, **options)
    reasons = {row[column] for row in first}
    unseen = [row for row in later if row["text"] not in seen and row[column] in reasons]
    batches = {"with": unseen[:BATCH], "without": [row for row in unseen[BATCH:] if row[column] not in classes][:BATCH]}
    return [
        {
            "batch": name,
            **_novelties(run.apply([row["text"] for row in rows], discover=True), [r[column] in classes for r in rows]),
        }
        for name, rows in batches.items()
    ]


def _novelties(result: Result, withheld: list[bool]) -> dict[str, object]:
    new = {one.id: one.name for one in result.summary.categories if one.trend == "new"}
    inside = [row.category_id in new for row in result.labels]
    both = sum(a and b for a, b in zip(inside, withheld, strict=True))
    return {
        "earlier categories": ", ".join(one.name for one in result.summary.categories if one.id not in new),
        "new": ", ".join(new.values()) or "nothing",
        "withheld rows": sum(withheld),
        "recall": 100 * both / sum(withheld) if any(withheld) else None,
        "precision": 100 * both / sum(inside) if any(inside) else None,
    }
