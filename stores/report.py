"""report.html: one page that needs no network, for someone who has never heard of goalsort."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from ..core import quotes
from ..core.breakdown import group_of_each_row
from ..core.record import Record
from ..core.summary import Summary

QUOTES = 3
QUOTE_CHARACTERS, CONTEXT_CHARACTERS = 420, 70
ROW_CHARACTERS = 1200
MOST_ROWS, MOST_CHARACTERS = 20_000, 4_000_000  # A page past these opens slowly and is too large to email.
FEWEST_ROWS_A_CATEGORY = 20


def _source(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "percent": percent}
    return environment


def table(summary: Summary) -> str:
    """The categories alone, for a notebook."""
    return _templates().get_template("table.html").render(summary=summary)


def render(record: Record, summary: Summary) -> str:
    children: dict[str | None, list[Any]] = {one.id: [] for one in summary.categories} | {None: []}
    for category in summary.categories:
        children[category.parent].append(category)
    rows, script = _embedded(record, summary), _source("report.js")
    # With every "<" escaped, nothing in the data can close its element.
    data = json.dumps(rows, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return (
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            children=children,
            with_text=summary.rows - summary.statuses["empty"],
            widest=max([0.01, summary.uncovered.share, *(one.share for one in summary.categories)]),
            quotes={one.id: _quotes(record, one.id) for one in summary.categories},
            leftovers=[_quote(record, number, None) for number in quotes.at_random(record, None, 2 * QUOTES)],
            embedded=len(rows["rows"]),
            data=data,
            style=_source("report.css"),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _quotes(record: Record, category: str) -> dict[str, list[dict[str, Any]]]:
    """No row is quoted twice for one category."""
    chosen: dict[str, list[int]] = {}
    for kind, choose in (
        ("Typical", quotes.typical),
        ("Borderline", quotes.borderline),
        ("At random", quotes.at_random),
    ):
        used = [number for numbers in chosen.values() for number in numbers]
        chosen[kind] = [n for n in choose(record, category, QUOTES + len(used)) if n not in used][:QUOTES]
    return {
        kind: [_quote(record, n, category) for n in chosen[kind]] for kind in ("Typical", "At random", "Borderline")
    }


def _quote(record: Record, number: int, category: str | None) -> dict[str, Any]:
    text, mark = record.row(number).text.strip(), record.decisions[number - 1].mark(category or "")
    start, end = (mark.start or 0, mark.end) if mark and mark.end else (0, 0)
    end = min(end, start + QUOTE_CHARACTERS)
    first, last = max(0, start - CONTEXT_CHARACTERS), end + (CONTEXT_CHARACTERS if end else QUOTE_CHARACTERS)
    before, after = "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
    return {"row": number, "before": before, "evidence": text[start:end], "after": after}


def _embedded(record: Record, summary: Summary) -> dict[str, Any]:
    """The rows for the page's own search: all of them, or a random sample in which every category is seen."""
    numbers = [number for number, row in enumerate(record.rows, 1) if row.key]
    size = sum(min(len(record.rows[number - 1].text), ROW_CHARACTERS) for number in numbers)
    room = min(MOST_ROWS, MOST_CHARACTERS * len(numbers) // max(size, 1))
    if len(numbers) > room:
        step = len(numbers) / room
        shuffled = sorted(numbers, key=lambda number: record.rows[number - 1].key or b"")
        each = (n for category in record.members for n in quotes.at_random(record, category, FEWEST_ROWS_A_CATEGORY))
        numbers = sorted({*(shuffled[int(place * step)] for place in range(room)), *each})
    places = {one.id: place for place, one in enumerate(summary.categories)}
    groups = {group.value: place for place, group in enumerate(summary.by.groups)} if summary.by else {}
    values = group_of_each_row(record) if groups else []
    rows = []
    for number in numbers:
        row, decision = record.rows[number - 1], record.decisions[number - 1]
        text = row.text.strip()
        marks = [
            # A passage past the part of the text that is embedded travels with its label.
            [
                places[m.category],
                m.decided_by,
                m.start,
                m.end,
                *([row.passage(m)[:ROW_CHARACTERS]] * ((m.end or 0) > ROW_CHARACTERS)),
            ]
            for m in decision.marks
        ]
        shown = text[:ROW_CHARACTERS] + "…" * (len(text) > ROW_CHARACTERS)
        rows.append([number, shown, groups[values[number - 1]] if groups else -1, decision.status, marks])
    return {"names": [one.name for one in summary.categories], "groups": list(groups), "rows": rows}
