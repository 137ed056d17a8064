"""Plans, candidates, categories and labels."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .errors import InputError

FORMAT = 1
SLOT = "{}"
MAX_DEPTH = 6

Source = Literal["user", "goal", "group", "keyphrase", "list", "context"]
Status = Literal["labelled", "none", "empty", "failed", "pending"]
Decider = Literal["judge", "student", "user"]


class Shape(BaseModel):
    """A form of writing, and the log-likelihood that the proposer usually gives its name."""

    name: str
    usual: float


class Plan(BaseModel):
    """A goal, read into what to sort by and how to state a category."""

    aspect: str
    form: str = Field(description="A sentence about one text, with {} where a category's name goes.")
    ignore: str = ""
    usual: list[str] = Field(default=[], description="Values the aspect often takes, whatever the corpus.")
    closed: bool = Field(default=False, description="The judge can tell such a value from its name alone.")
    reasons: bool = Field(default=False, description="The categories are the reasons that opinions give.")
    shapes: dict[str, Shape] = Field(default={}, description="By predicate, if the texts were sorted by their layout.")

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
    """A merged category holds a text when any predicate of `any_of` does; its `predicate` only spells that out."""

    id: str
    name: str
    predicate: str
    any_of: list[str] = []
    clarification: str = ""
    example: str = ""
    count: int = 0
    children: list[Category] = []

    @property
    def predicates(self) -> list[str]:
        return self.any_of or [self.predicate]

    def candidates(self) -> list[Candidate]:
        """What the judge is asked."""
        details = self.model_dump(include={"name", "clarification", "example"})
        return [Candidate(predicate=predicate, **details) for predicate in self.predicates]


def folded(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(name.casefold().split())


def either(predicates: list[str]) -> str:
    return " Or: ".join(predicates)


class Taxonomy(BaseModel):
    format: int = FORMAT
    goal: str
    categories: list[Category] = []

    def paths(self) -> Iterator[tuple[Category, ...]]:
        """Each category with its ancestors before it, depth first."""
        stack: list[tuple[Category, ...]] = [(category,) for category in reversed(self.categories)]
        while stack:
            yield (path := stack.pop())
            stack += [(*path, child) for child in reversed(path[-1].children)]

    def by_id(self) -> dict[str, Category]:
        return {path[-1].id: path[-1] for path in self.paths()}

    def parents(self) -> dict[str, str | None]:
        return {path[-1].id: path[-2].id if len(path) > 1 else None for path in self.paths()}

    def path_to(self, category: str) -> tuple[Category, ...]:
        return next(path for path in self.paths() if path[-1].id == category)

    def under(self, parent: str | None) -> list[Category]:
        """A category's children, or the top level."""
        return self.categories if parent is None else self.by_id()[parent].children

    def below(self, category: str) -> list[str]:
        """The ids of a category's descendants, each after its parent."""
        return [path[-1].id for path in self.paths() if category in (one.id for one in path[:-1])]

    def find(self, wanted: str) -> Category:
        """By id, or by name in any case."""
        everyone = self.by_id()
        if wanted in everyone:
            return everyone[wanted]
        named = [one for one in everyone.values() if folded(one.name) == folded(wanted)]
        if len(named) == 1 or (not named and wanted.lower() in everyone):
            return named[0] if named else everyone[wanted.lower()]
        near = get_close_matches(wanted[:200], [one.name for one in everyone.values()], 3, 0.5)
        offered = named or [one for one in everyone.values() if one.name in near] or list(everyone.values())
        listed = ", ".join(f"{one.id} ({one.name})" for one in offered[:20]) + ", …" * (len(offered) > 20)
        problem = "Several categories are called" if named else "There is no category"
        raise InputError(f"{problem} {wanted[:200]!r}. " + (f"Give one of: {listed}." if listed else "There are none."))


class Evidence(BaseModel):
    """The passage that supports a label, as character offsets into the row's text."""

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
