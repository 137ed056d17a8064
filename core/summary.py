"""The summary that is exported with a run."""

from typing import Literal

from pydantic import BaseModel

from .audit import Count
from .search import Round
from .settings import Settings
from .taxonomy import FORMAT, Decider, Plan, Status
from .usage import Usage

Trend = Literal["grew", "shrank", "steady", "new"]


class Share(BaseModel):
    """A share of `rows` random rows, with its 95% interval."""

    rows: int
    share: float
    low: float
    high: float


class CategorySummary(Count):
    """`earlier_share` and `trend` compare with the run that was applied. `precision` is from the user's checks."""

    id: str
    parent: str | None
    depth: int
    name: str
    predicate: str
    example: str | None
    tied_with_next: bool = False
    earlier_share: float | None = None
    trend: Trend | None = None
    precision: Share | None = None


class AuditSummary(BaseModel):
    """How often the student agreed with the judge on `rows` random rows. None when the judge read every row."""

    rows: int = 0
    agreement: float | None = None
    low: float | None = None
    high: float | None = None


class Group(BaseModel):
    """The rows with a text that share a value of the `--by` column, and how many are in each category."""

    value: str
    rows: int
    counts: dict[str, int]
    uncovered: int


class Breakdown(BaseModel):
    column: str
    groups: list[Group]


class Summary(BaseModel):
    """summary.json. Shares and coverage are of the rows that hold a text. `categories` is the tree, depth first."""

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
    precision: Share | None = None
    earlier_rows: int | None = None
    by: Breakdown | None = None
    notes: list[str] = []
    plan: Plan
    rounds: list[Round]
    verdicts: int
    settings: Settings
    models: dict[str, str]
    other_models: dict[str, list[str]] = {}
    total_usd: float | None = 0.0
    usage: Usage = Usage()

    @property
    def fitting(self) -> float:
        """The share of the texts that a category fits. When every row is assigned, only the sample shows it."""
        return self.rounds[-1].coverage if self.settings.assign_all and self.rounds else self.coverage
