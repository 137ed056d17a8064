"""Counting a run's rows into its summary. No model is needed, so every edit can be counted again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from math import sqrt
from typing import get_args

from .audit import RARE_SHARE, Audit, Count, Z, estimate, wilson
from .breakdown import breakdown
from .listing import Census, Listing
from .notes import notes
from .sorting import Check
from .summary import AuditSummary, CategorySummary, Share, Summary
from .taxonomy import Category, Decider, Status, Taxonomy
from .trends import mark_trends

EXAMPLE_CHARACTERS = 300


def counted(listing: Listing) -> Taxonomy:
    """The taxonomy with its counts, largest first at every level."""

    def level(categories: list[Category]) -> list[Category]:
        updates = ({"count": listing.census.sizes[c.id], "children": level(c.children)} for c in categories)
        fresh = (category.model_copy(update=update) for category, update in zip(categories, updates, strict=True))
        return sorted(fresh, key=lambda category: (-category.count, category.name))

    return listing.head.taxonomy.model_copy(update={"categories": level(listing.head.taxonomy.categories)})


def summarise(listing: Listing) -> Summary:
    head, taxonomy, census = listing.head, counted(listing), listing.census
    parents, with_text = taxonomy.parents(), census.with_text
    statuses, deciders, guessed = census.statuses, census.deciders, census.guessed
    audits: dict[str, list[Audit]] = defaultdict(list)
    for audit in head.audits:
        for predicate in audit.predicates:
            audits[predicate].append(audit)

    def audits_of(predicates: Collection[str]) -> list[Audit]:
        return list({id(audit): audit for predicate in predicates for audit in audits[predicate]}.values())

    categories: dict[str, CategorySummary] = {}
    for path in taxonomy.paths():
        category = path[-1]
        strata = [(audit.unread, audit.errors(category.predicates)) for audit in audits_of(category.predicates)]
        count = _count(category.count, guessed[category.id], strata, with_text, path[-2].count if path[1:] else None)
        categories[category.id] = CategorySummary(
            **category.model_dump(include={"id", "name", "predicate"}),
            **count.model_dump(),
            parent=parents[category.id],
            depth=len(path),
            example=_example(census, category.id),
            precision=_precision([check for check in head.checks if check.category == category.id]),
        )
    for siblings in (taxonomy.categories, *(category.children for category in taxonomy.by_id().values())):
        for first, second in pairwise(categories[category.id] for category in siblings):
            first.tied_with_next = _too_close(first, second)
    top = {predicate for category in taxonomy.categories for predicate in category.predicates}
    summary = Summary(
        complete=head.complete,
        rows=census.rows,
        distinct_texts=listing.distinct_texts,
        text_columns=listing.text_columns,
        coverage=round(statuses["labelled"] / with_text, 4),
        statuses={status: statuses[status] for status in get_args(Status)},
        decided_by={who: deciders[who] for who in get_args(Decider) if who != "user" or deciders[who]},
        categories=list(categories.values()),
        uncovered=_uncovered(listing, top, audits_of(top)),
        audit=_agreement(audits_of(top)),
        precision=_precision(head.checks),
        by=breakdown(listing),
        models={"llm": head.settings.llm, "assigner": head.settings.assigner, "embedder": head.embedder},
        **{name: getattr(head, name) for name in ("plan", "rounds", "verdicts", "settings", "other_models")},
    )
    if head.earlier:
        mark_trends(summary, head.earlier)
    summary.notes = notes(summary, head.outsiders)
    return summary


def _count(count: int, guessed: int, strata: Sequence[tuple[int, list[int]]], total: int, most: int | None) -> Count:
    found, most = estimate(judged=count - guessed, predicted=guessed, strata=strata), total if most is None else most
    return Count(
        count=count,
        share=round(count / total, 4),
        estimate=min(found.value, most),
        low=found.low,
        high=min(found.high, most),
        too_rare_to_estimate=found.low < found.high and count / total <= RARE_SHARE,
    )


def _uncovered(listing: Listing, predicates: set[str], audits: list[Audit]) -> Count:
    settings, census = listing.head.settings, listing.census
    strata = [] if settings.assign_all else [(a.unread, [-error for error in a.errors(predicates)]) for a in audits]
    count = _count(census.sizes[None], census.guessed[None], strata, census.with_text, None)
    if settings.multi_label and strata:  # Tags are audited one by one, which says nothing of texts that have none.
        count.estimate, count.low, count.high = count.count, None, None
    return count


def _too_close(first: Count, second: Count) -> bool:
    """Whether the judge, reading every row, might rank the two the other way."""
    errors = [((one.high or 0) - (one.low or 0)) / (2 * Z) for one in (first, second)]
    return first.estimate - second.estimate <= Z * sqrt(sum(error**2 for error in errors))


def _example(census: Census, category: str) -> str | None:
    for _, row, decision in census.quotable[category].typical(1):
        return row.passage(decision.mark(category))[:EXAMPLE_CHARACTERS]
    return None


def _share(successes: int, trials: int) -> Share:
    low, high = wilson(successes, trials)
    return Share(rows=trials, share=round(successes / trials, 4), low=round(low, 4), high=round(high, 4))


def _precision(checks: list[Check]) -> Share | None:
    return _share(sum(check.right for check in checks), len(checks)) if checks else None


def _agreement(audits: list[Audit]) -> AuditSummary:
    if not (rows := sum(len(audit.judge) for audit in audits)):
        return AuditSummary()
    found = _share(sum(audit.agreed for audit in audits), rows)
    return AuditSummary(rows=rows, agreement=found.share, low=found.low, high=found.high)
