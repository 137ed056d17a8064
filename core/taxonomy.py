"""Plans, candidates, categories and labels."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1
SLOT = "{}"

Source = Literal["user", "goal", "group", "keyphrase", "context"]
Status = Literal["labelled", "none", "empty", "failed", "pending"]
Decider = Literal["judge", "student", "user"]


class Plan(BaseModel):
    """A goal, read into what to sort by and how to state a category."""

    aspect: str
    form: str = Field(description="A sentence about one text, with {} where a category's name goes.")
    ignore: str = ""
    usual: list[str] = Field(default=[], description="Values the aspect often takes, whatever the corpus.")
    closed: bool = Field(default=False, description="The judge can tell such a value from its name alone.")

    def predicate(self, name: str) -> str:
        return self.form.replace(SLOT, name, 1)


class Candidate(BaseModel):
    """A possible category. A user's own may come without a predicate, and gets one from the plan."""

    model_config = ConfigDict(extra="ignore")

    name: str = Field(min_length=1, max_length=500)
    predicate: str = Field(default="", max_length=1000)
    clarification: str = Field(default="", max_length=2000)
    example: str = Field(default="", max_length=2000)
    source: Source = "user"
    origins: list[int] = Field(default=[], description="The texts it was proposed from.")
    votes: int = 1
    doubted: bool = Field(default=False, description="Flagged as too broad, too narrow or beside the goal.")


class Category(BaseModel):
    id: str
    name: str
    predicate: str
    clarification: str = ""
    example: str = ""
    count: int = 0
    children: list["Category"] = []


class Taxonomy(BaseModel):
    format: int = FORMAT
    goal: str
    categories: list[Category]


class Evidence(BaseModel):
    """The passage the judge read, as character offsets into the row's text."""

    start: int
    end: int


class Label(BaseModel):
    id: str
    confidence: float
    decided_by: Decider
    evidence: Evidence | None = None


class LabelledRow(BaseModel):
    """One line of labels.jsonl."""

    row: int
    input: dict[str, object]
    category: str | None
    category_id: str | None
    category_ids: list[str]
    status: Status
    decided_by: Decider | None
    labels: list[Label]
