"""report.html: one page that needs no network, for someone who has never heard of goalsort."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from heapq import nsmallest
from itertools import accumulate
from pathlib import Path
from typing import Any
from zlib import crc32

from jinja2 import Environment, FunctionLoader, StrictUndefined

from ..core.breakdown import shown_as
from ..core.entry import Entry
from ..core.figures import percent
from ..core.listing import Listing
from ..core.quotes import Quotable
from ..core.summary import Summary

QUOTES = 3
QUOTE_CHARACTERS, CONTEXT_CHARACTERS = 420, 70
ROW_CHARACTERS = 1200
MOST_ROWS, MOST_CHARACTERS = 20_000, 4_000_000  # A page past these opens slowly and is too large to email.
FEWEST_ROWS_A_CATEGORY = 20


def _source(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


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


def render(listing: Listing, summary: Summary) -> str:
    children: dict[str | None, list[Any]] = {one.id: [] for one in summary.categories} | {None: []}
    for category in summary.categories:
        children[category.parent].append(category)
    rows, script = _embedded(listing, summary), _source("report.js")
    quotable = listing.census.quotable
    # With every "<" escaped, nothing in the data can close its element.
    data = json.dumps(rows, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return (
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            children=children,
            with_text=summary.rows - summary.statuses["empty"],
            widest=max(1, *(one.high or one.count for one in (summary.uncovered, *summary.categories))),
            quotes={one.id: _quotes(quotable[one.id], one.id) for one in summary.categories},
            leftovers=[_quote(entry, None) for entry in quotable[None].at_random(2 * QUOTES)],
            embedded=len(rows["rows"]),
            data=data,
            style=_source("report.css"),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _quotes(quotable: Quotable, category: str) -> dict[str, list[dict[str, Any]]]:
    """No row is quoted twice for one category."""
    chosen: dict[str, list[Entry]] = {}
    kinds = {"Typical": quotable.typical, "Borderline": quotable.borderline, "At random": quotable.at_random}
    for kind, choose in kinds.items():
        used = [entry for entries in chosen.values() for entry in entries]
        chosen[kind] = [entry for entry in choose(QUOTES + len(used)) if entry not in used][:QUOTES]
    return {
        kind: [_quote(entry, category) for entry in chosen[kind]] for kind in ("Typical", "At random", "Borderline")
    }


def _quote(entry: Entry, category: str | None) -> dict[str, Any]:
    text, mark = entry.row.text.strip(), entry.decision.mark(category or "")
    start, end = (mark.start or 0, mark.end) if mark and mark.end else (0, 0)
    end = min(end, start + QUOTE_CHARACTERS)
    first, last = max(0, start - CONTEXT_CHARACTERS), end + (CONTEXT_CHARACTERS if end else QUOTE_CHARACTERS)
    before, after = "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
    return {"row": entry.number, "before": before, "evidence": text[start:end], "after": after}


def _searchable(listing: Listing) -> list[Entry]:
    """Every row, or a random sample in which every category is seen."""

    def place(entry: Entry) -> int:
        return crc32(entry.row.key or b"", entry.number)

    drawn = nsmallest(MOST_ROWS, (entry for entry in listing.entries() if entry.row.key), key=place)
    sizes = accumulate(min(len(entry.row.text), ROW_CHARACTERS) for entry in drawn)
    kept = [entry for entry, size in zip(drawn, sizes, strict=True) if size <= MOST_CHARACTERS]
    kept += [entry for some in listing.census.quotable.values() for entry in some.at_random(FEWEST_ROWS_A_CATEGORY)]
    return sorted({entry.number: entry for entry in kept}.values())


def _embedded(listing: Listing, summary: Summary) -> dict[str, Any]:
    """The rows for the page's own search."""
    places = {one.id: place for place, one in enumerate(summary.categories)}
    groups = {group.value: place for place, group in enumerate(summary.by.groups)} if summary.by else {}
    names, rows = shown_as(listing.census), []
    for entry in _searchable(listing):
        number, row, decision = entry
        text, group = row.text.strip(), listing.group_of(entry)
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
        rows.append([number, shown, groups[names[group]] if group else -1, decision.status, marks])
    return {"names": [one.name for one in summary.categories], "groups": list(groups), "rows": rows}
