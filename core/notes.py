"""What a reader should know before trusting a result."""

from .figures import percent
from .summary import Summary

LOW_COVERAGE = 0.7
LOW_AGREEMENT = 0.7
TORN = 0.25


def notes(summary: Summary, outsiders: int) -> list[str]:
    if not summary.complete:
        return ["Stopped at the cost cap: this is the best result so far. Run again with a higher --max-cost to go on."]
    said, settings = [], summary.settings
    found = summary.rounds[-1].categories if summary.rounds else None
    if not summary.categories:
        said.append("No category was found. Reword the goal, name a stronger --llm, or start from --categories.")
    elif settings.k and found is not None and found < settings.k:
        said.append(f"{settings.k} categories were asked for, but only {found} could be told apart in these texts.")
    if summary.categories and (coverage := summary.fitting) < LOW_COVERAGE:
        remedy = "a higher -k or a stronger --llm" if summary.earlier_rows is None else "--discover"
        said.append(
            f"The categories fit only {percent(coverage)} of the texts. The goal may not apply to the rest; "
            f"if it does, try {remedy}."
        )
    if summary.rounds and (torn := summary.rounds[-1].torn) > TORN:
        said.append(
            f"The judge could not choose between the categories it found for at least {percent(torn)} of the sample. "
            "Such labels are close to guesses. Merge those that overlap, or name a stronger --assigner."
        )
    if summary.audit.agreement is not None and summary.audit.agreement < LOW_AGREEMENT:
        said.append(
            "The spot checks often disagreed. Trust the ranges over the counts, or use --exhaustive to check every row."
        )
    if outsiders:
        said.append(
            f"{outsiders:,} rows are unlike the rest in both subject and wording. They have a category only where they "
            "resemble its texts. If they matter, sort them in a run of their own."
        )
    if failed := summary.statuses["failed"]:
        said.append(f"The judge refused or gave no usable answer for {failed:,} of the rows. They are marked `failed`.")
    return said
