"""A run's outcome, and the summary that is exported with it."""

from dataclasses import dataclass

from pydantic import BaseModel

from .search import Round
from .settings import Settings
from .taxonomy import FORMAT, Candidate, Decider, Evidence, Plan, Status
from .usage import Usage


class Count(BaseModel):
    """`count` rows carry the label. Had the judge read every row, it would be about `estimate`, `low` to `high`."""

    count: int
    share: float
    estimate: int
    low: int
    high: int
    too_rare_to_estimate: bool


class CategorySummary(Count):
    id: str
    name: str
    predicate: str
    example: str | None


class AuditSummary(BaseModel):
    """How often the student agreed with the judge on `rows` random rows. None when the judge read every row."""

    rows: int = 0
    agreement: float | None = None
    low: float | None = None
    high: float | None = None


class Summary(BaseModel):
    """summary.json. Shares and coverage are of the rows that hold a text."""

    format: int = FORMAT
    complete: bool
    rows: int
    distinct_texts: int
    text_columns: list[str]
    coverage: float
    statuses: dict[Status, int]
    decided_by: dict[Decider, int]
    categories: list[CategorySummary]
    uncovered: Count
    audit: AuditSummary
    notes: list[str]
    plan: Plan
    rounds: list[Round]
    verdicts: int
    settings: Settings
    models: dict[str, str]
    usage: Usage = Usage()


@dataclass(frozen=True)
class Assignment:
    """What became of one distinct text. `category` is an index into the outcome's categories."""

    status: Status
    decided_by: Decider | None = None
    category: int | None = None
    confidence: float = 0.0
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Outcome:
    """What commit leaves: categories, largest first, and an assignment for each of the corpus's texts."""

    complete: bool
    categories: list[Candidate]
    counts: list[Count]
    examples: list[str | None]
    uncovered: Count
    assignments: list[Assignment]
    audit: AuditSummary
    verdicts: int
