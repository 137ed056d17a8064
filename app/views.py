"""Results as a terminal shows them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from ..core.figures import percent
from .terminal import console_for, plain, say

if TYPE_CHECKING:
    from ..api.estimate import Estimate
    from ..api.explain import Contents, Explanation, Reason
    from ..core.audit import Count
    from ..core.change import Change
    from ..core.review import Draft
    from ..core.summary import CategorySummary, Share, Summary
    from ..stores.run import PastEdit

EXAMPLE_CHARACTERS = 90
TEXT_CHARACTERS = 600
MOST_WITH_EXAMPLES = 30  # A longer table has one line for each category.
GROUPS_SHOWN = 8


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)


def _words(header: str, style: str = "") -> Column:
    return Column(header, style=style, overflow="fold")


def _figure(header: str | Text) -> Column:
    return Column(header, justify="right", no_wrap=True)


def _cut(text: str, length: int, style: str = "") -> Text:
    shown = plain(text[: 4 * length], style)
    shown.truncate(length, overflow="ellipsis")
    return shown


def _indented(category: CategorySummary) -> Padding:
    return Padding(plain(category.name, "bold" if category.depth == 1 else ""), (0, 0, 0, 2 * category.depth - 2))


def show_tree(summary: Summary, *, examples: bool = False) -> None:
    figures = ["Count", "Share", *["95% range"] * bool(summary.audit.rows), *["Was"] * bool(summary.earlier_rows)]
    table = _table(
        Column("Id", style="dim", no_wrap=True), _words("Category"), _words("Predicate"), *map(_figure, figures)
    )
    if examples:
        table.add_column("Example", overflow="fold")

    def cells(count: Count, was: str = "") -> list[str]:
        known = dict[str, str](zip(("Count", "Share", "95% range", "Was"), (*_numbers(count), was), strict=True))
        return [known[name] for name in figures]

    for one in summary.categories:
        was = "" if one.earlier_share is None else percent(one.earlier_share)
        trend = "" if one.trend in (None, "steady") else f" {one.trend}"
        example = [_cut(one.example or "", EXAMPLE_CHARACTERS, "dim")] * examples
        table.add_row(plain(one.id), _indented(one), plain(one.predicate), *cells(one, was + trend), *example)
    table.add_row("", "(uncovered)", "", *cells(summary.uncovered), style="dim")
    console_for().print(table)
    if summary.by:
        groups = summary.by.groups[:GROUPS_SHOWN]
        table = _table(
            Column(plain(f"By {summary.by.column}"), overflow="fold"), *(_figure(_cut(g.value, 14)) for g in groups)
        )
        for one in summary.categories:
            table.add_row(_indented(one), *(percent(group.counts.get(one.id, 0) / group.rows) for group in groups))
        table.add_row("(uncovered)", *(percent(group.uncovered / group.rows) for group in groups), style="dim")
        table.add_row("Rows", *(f"{group.rows:,}" for group in groups), style="dim")
        console_for().print(table)
        if rest := sum(group.rows for group in summary.by.groups[GROUPS_SHOWN:]):
            say(f"Only the {GROUPS_SHOWN} largest groups are shown. The other {rest:,} rows are in report.html.")
    if summary.precision:
        say(f"Precision, by your checks: {share_in_words(summary.precision)}.")


def share_in_words(share: Share) -> str:
    return f"{percent(share.share)} of {share.rows} ({percent(share.low)}–{percent(share.high)})"


def show_summary(summary: Summary, folder: Path | None) -> None:
    show_tree(summary, examples=len(summary.categories) <= MOST_WITH_EXAMPLES)
    audit, usage, deciders = summary.audit, summary.usage, summary.decided_by
    others = "".join(f", {summary.statuses[s]:,} {s}" for s in ("empty", "failed", "pending") if summary.statuses[s])
    read = f"{summary.rows:,} rows from {' and '.join(map(repr, summary.text_columns))}{others}."
    if deciders["student"]:
        read += f" The judge decided {deciders['judge']:,} and the student {deciders['student']:,}."
    elif deciders["judge"] and summary.complete:
        read += " The judge read every text."
    say(read)
    if audit.rows:
        agreement, low, high = (percent(share or 0) for share in (audit.agreement, audit.low, audit.high))
        drawn = "random labels given or nearly given," if summary.settings.multi_label else "random rows"
        say(
            f"On {audit.rows:,} {drawn} the student agreed with the judge {agreement} of the time "
            f"({low}–{high}). The ranges allow for that."
        )
    if summary.earlier_rows and summary.complete and all(one.trend == "steady" for one in summary.categories):
        say("No share has changed by more than chance.")
    cost = "price unknown" if usage.usd is None else _dollars(usage.usd)
    say(f"{usage.judge_pairs:,} judge pairs, {usage.llm_calls:,} LLM calls, {cost}, {_duration(usage.seconds)}.")
    say(f"Wrote report.html, taxonomy.yaml, labels.csv, labels.jsonl and summary.json to {folder}")
    for note in summary.notes:
        say(note, "yellow")


def show_contents(contents: Contents) -> None:
    if category := contents.category:
        count, share, interval = _numbers(category)
        say(f"{category.name} ({category.id}): {category.predicate}", "bold")
        say(f"{count} rows, {share}." + (f" 95% range: {interval}." if category.low != category.high else ""))
    else:
        say(f"{contents.rows:,} rows fit no category.", "bold")
    if contents.children:
        say("Subcategories: " + ", ".join(f"{one.name} ({one.id}, {one.count:,})" for one in contents.children))
    table = _table(_figure("Row"), _words("Text"), Column("By", style="dim", no_wrap=True))
    for example in contents.examples:
        table.add_row(str(example.row), plain(example.passage), example.decided_by or "")
    if contents.examples:
        console_for().print(table)


def show_explanation(explanation: Explanation) -> None:
    table = Table(Column(style="bold", no_wrap=True), _words(""), box=None, show_header=False, pad_edge=False)
    table.add_row(f"Row {explanation.row}", _cut(explanation.text, TEXT_CHARACTERS))

    def describe(title: str, reason: Reason) -> None:
        table.add_row(title, plain(f"{reason.name} ({reason.id}): {reason.predicate}"))
        table.add_row("  score", f"{reason.confidence:.3f}, by the {reason.decided_by}")

    for label in explanation.labels:
        describe("Label", label)
        if label.evidence:
            table.add_row("  passage", plain(f"{label.evidence.start}–{label.evidence.end}: “{label.passage}”"))
    if not explanation.labels:
        table.add_row(
            "Label", explanation.status + (f", by the {explanation.decided_by}" if explanation.decided_by else "")
        )
    if explanation.closest_rejected:
        describe("Closest rejected", explanation.closest_rejected)
    console_for().print(table)


def show_change(change: Change) -> None:
    rows = f"{change.rows_moved:,} row{'s' * (change.rows_moved != 1)}"
    verb = "moved" if change.applied else "would move"
    say(
        f"{change.edit[:1].upper()}{change.edit[1:]}: {rows} {verb}.",
        "bold",
    )
    for title, names in (("Added", change.added), ("Removed", change.removed)):
        if names:
            say(f"{title}: {', '.join(names)}")
    table = _table(_figure("Rows"), _words("From"), _words("To"), _words("For example", "dim"))
    for move in change.moves:
        examples = Text("\n").join(_cut(f"{one.row}: {one.text}", EXAMPLE_CHARACTERS) for one in move.examples)
        table.add_row(f"{move.rows:,}", plain(move.source), plain(move.target), examples)
    if change.moves:
        console_for().print(table)


def show_history(entries: Sequence[PastEdit]) -> None:
    for entry in entries:
        say(f"{entry.number}. {entry.at} {entry.edit}{' (undone)' * entry.undone}", "dim" * entry.undone)
    if not entries:
        say("No edits yet.")


def show_draft(draft: Draft) -> None:
    table = _table(_words("Category", "bold"), _figure(f"Of {draft.texts:,} texts"), _words("For example", "dim"))
    for one in draft.categories:
        table.add_row(
            plain(one.name), f"{one.count:,}", Text("\n").join(_cut(q, EXAMPLE_CHARACTERS) for q in one.quotes)
        )
    table.add_row("(uncovered)", f"{draft.uncovered:,}", style="dim")
    console_for().print(table)


def show_commands(commands: dict[str, str]) -> None:
    table = Table(Column(style="bold"), Column(), box=None, show_header=False, pad_edge=False)
    for usage, effect in commands.items():
        table.add_row(plain(usage), effect)
    console_for().print(table)


def show_estimate(estimate: Estimate) -> None:
    table = Table(Column(style="bold"), Column(overflow="fold"), box=None, show_header=False, pad_edge=False)
    table.add_row("Rows", f"{estimate.rows:,} ({estimate.distinct_texts:,} distinct texts)")
    table.add_row("LLM calls", f"about {estimate.llm_calls:,}")
    table.add_row("Tokens", f"about {estimate.input_tokens:,} in and {estimate.output_tokens:,} out")
    table.add_row("Judge pairs", f"about {estimate.judge_pairs:,}")
    table.add_row("Price", "unknown: give it with --price IN,OUT" if estimate.usd is None else _dollars(estimate.usd))
    table.add_row("Time", f"about {_duration(estimate.seconds)}")
    table.add_row("Texts go to", plain(", ".join(estimate.destinations) or "no one: they stay on this machine"))
    console_for().print(table, "Nothing was sent or written.")


def _numbers(count: Count) -> list[str]:
    interval = "" if count.low is None else f"{count.low:,}–{count.high:,}"
    return [
        f"{count.count:,}",
        percent(count.share),
        "too rare" if count.too_rare_to_estimate and count.count else interval,
    ]


def _dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
