"""Giving an outcome its public ids and its summary, and storing it."""

from typing import get_args

from ..core.search import Search
from ..core.summary import CategorySummary, Outcome, Summary
from ..core.taxonomy import Category, Decider, Status, Taxonomy
from .context import Run

LOW_COVERAGE = 0.7
LOW_AGREEMENT = 0.7


def publish(run: Run, search: Search, outcome: Outcome) -> None:
    scope, identity = run.scope, run.database.fact("identity")
    categories = [
        Category(
            id=run.database.category_id(category.predicate),
            count=count.count,
            **category.model_dump(include={"name", "predicate", "clarification", "example"}),
        )
        for category, count in zip(outcome.categories, outcome.counts, strict=True)
    ]
    with_text = int(scope.corpus.weights.sum())
    statuses: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
    statuses["empty"] = identity["rows"] - with_text
    deciders: dict[Decider, int] = {"judge": 0, "student": 0}
    for assignment, weight in zip(outcome.assignments, scope.corpus.weights.tolist(), strict=True):
        statuses[assignment.status] += weight
        if assignment.decided_by:
            deciders[assignment.decided_by] += weight
    summary = Summary(
        complete=outcome.complete,
        rows=identity["rows"],
        distinct_texts=len(scope.corpus),
        text_columns=identity["text columns"],
        coverage=round(statuses["labelled"] / with_text, 4),
        statuses=statuses,
        decided_by=deciders,
        categories=[
            CategorySummary(id=c.id, name=c.name, predicate=c.predicate, example=example, **count.model_dump())
            for c, count, example in zip(categories, outcome.counts, outcome.examples, strict=True)
        ],
        uncovered=outcome.uncovered,
        audit=outcome.audit,
        notes=[],
        plan=search.plan,
        rounds=search.rounds,
        verdicts=outcome.verdicts,
        settings=scope.settings,
        models={"llm": scope.settings.llm, "assigner": scope.settings.assigner, "embedder": scope.roles.embedder.name},
    )
    summary.notes = _notes(summary, int(scope.corpus.weights[search.outsiders].sum()))
    taxonomy = Taxonomy(goal=scope.settings.goal, categories=categories)
    run.database.save_result(taxonomy, summary, scope.corpus.texts, outcome.assignments)


def _notes(summary: Summary, outsiders: int) -> list[str]:
    """What a reader should know before trusting the result."""
    if not summary.complete:
        return ["Stopped at the cost cap: this is the best result so far. Run again with a higher --max-cost to go on."]
    notes, found, k = [], len(summary.categories), summary.settings.k
    if not found:
        notes.append("No category was found. Reword the goal, name a stronger --llm, or start from --categories.")
    elif k and found < k:
        notes.append(f"{k} categories were asked for, but only {found} could be told apart in these texts.")
    if found and summary.rounds[-1].coverage < LOW_COVERAGE:
        notes.append(
            f"The categories hold only {summary.rounds[-1].coverage:.0%} of the sampled texts. The goal may not apply "
            "to the rest; if it does, try a higher -k or a stronger --llm."
        )
    if summary.audit.agreement is not None and summary.audit.agreement < LOW_AGREEMENT:
        notes.append(
            "The student often disagrees with the judge. Trust the intervals over the counts, or use --exhaustive."
        )
    if outsiders:
        notes.append(
            f"{outsiders:,} rows are unlike the rest in both subject and wording. They have a category only where they "
            "resemble its texts. If they matter, sort them in a run of their own."
        )
    if failed := summary.statuses["failed"]:
        notes.append(
            f"The judge refused or gave no usable answer for {failed:,} of the rows. They are marked `failed`."
        )
    return notes
