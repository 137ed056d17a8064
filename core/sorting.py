"""A run's state: its taxonomy, and what was decided of each text. Discovery and every edit turn one into the next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel

from .audit import Audit, Count
from .search import Round
from .settings import Settings
from .taxonomy import Decider, Plan, Status, Taxonomy

EVERY_CATEGORY = "*"
DIVIDE = "divide"  # How a history begins the entry for a branch of --depth.


class Mark(NamedTuple):
    """One label of one text. Offsets are into the stripped text, and `typicality` is its likeness to the others."""

    category: str
    confidence: float
    decided_by: Decider
    start: int | None = None
    end: int | None = None
    typicality: float = 0.0


class Decision(NamedTuple):
    """What became of one distinct text.

    `marks` come best first among siblings, ancestors included. `rival` is the closest category that it was not given,
    and `denied` holds those that the user ruled out. Of these, `left` were ruled out only by moving it elsewhere.
    """

    status: Status
    decided_by: Decider | None = None
    marks: tuple[Mark, ...] = ()
    rival: Mark | None = None
    denied: tuple[str, ...] = ()
    left: tuple[str, ...] = ()

    @classmethod
    def of(cls, stored: list[Any]) -> Self:
        """From its JSON."""
        status, decided_by, marks, rival, *ruled_out = stored
        return cls(
            status, decided_by, tuple(map(Mark._make, marks)), rival and Mark._make(rival), *map(tuple, ruled_out)
        )

    def mark(self, category: str) -> Mark | None:
        return next((mark for mark in self.marks if mark.category == category), None)

    def with_marks(self, marks: Iterable[Mark]) -> Self:
        marks = tuple(marks)
        if marks:
            return self._replace(status="labelled", decided_by=marks[0].decided_by, marks=marks)
        return self._replace(status="none", decided_by=None, marks=()) if self.marks else self

    def refuses(self, category: str) -> bool:
        return category in self.denied or EVERY_CATEGORY in self.denied

    def with_denials_passed_to(self, heirs: Mapping[str, str]) -> Self:
        """A no lapses with a category that has no heir. What a move ruled out also lapses with the move's target."""
        if not self.denied:
            return self
        heirs = {**heirs, EVERY_CATEGORY: EVERY_CATEGORY}
        said = [heirs[one] for one in self.denied if one in heirs and one not in self.left]
        moved = any(mark.decided_by == "user" for mark in self.marks)
        left = [heirs[one] for one in self.left if moved and one in heirs and heirs[one] not in said]
        after = self._replace(denied=tuple(dict.fromkeys([*said, *left])), left=tuple(dict.fromkeys(left)))
        return after if after.marks else after._replace(decided_by="user" if after.denied else None)

    @property
    def corrected(self) -> bool:
        return bool(self.denied) or any(mark.decided_by == "user" for mark in self.marks)

    def ranked(self, parents: Mapping[str, str | None], parent: str | None = None) -> list[Mark]:
        """Best first, each before its ancestors."""
        if len(self.marks) < 2:
            return list(self.marks)
        siblings = (mark for mark in self.marks if parents[mark.category] == parent)
        return [deeper for mark in siblings for deeper in (*self.ranked(parents, mark.category), mark)]

    def decider(self, parents: Mapping[str, str | None]) -> Decider | None:
        """Who gave it its best, deepest label, or left it with none."""
        return self.ranked(parents)[0].decided_by if self.marks else self.decided_by


class FrozenStudent(BaseModel):
    """A stored student. A chooser picks one of its predicates, as `shape` does by layout. A tagger answers for each."""

    kind: Literal["chooser", "shape", "tagger"]
    predicates: list[str]
    arrays: str


class Check(BaseModel):
    """The user's word on a label drawn at random."""

    row: int
    category: str
    right: bool


class Earlier(BaseModel):
    """The run that this one applied, to compare with. Counts are keyed by a category's predicate."""

    rows: int
    counts: dict[str, Count]
    ids: list[str]


class Head(BaseModel):
    """All of a sorting but its decisions. `basis` and each student's `arrays` are keys to stored arrays.

    `shared_out` holds the categories whose texts were each given a child, under `assign_all`. `other_models`
    holds, by role, those that had a part in the result beside the settings' own.
    """

    settings: Settings
    taxonomy: Taxonomy
    plan: Plan = Plan(aspect="", form="")
    complete: bool = False
    embedder: str = ""
    last_id: int = 0
    explored: list[str] = []
    shared_out: list[str] = []
    rounds: list[Round] = []
    verdicts: int = 0
    outsiders: int = 0
    basis: str | None = None
    students: list[FrozenStudent] = []
    audits: list[Audit] = []
    checks: list[Check] = []
    earlier: Earlier | None = None
    other_models: dict[str, list[str]] = {}

    def arrays(self) -> list[str]:
        return [key for key in (self.basis, *(student.arrays for student in self.students)) if key]

    def assigns_all(self, parent: str | None) -> bool:
        """Whether each of a category's texts, or with None of all texts, is to have a label on the level below."""
        return self.settings.assign_all and (parent is None or parent in self.shared_out)

    def credit(self, specs: Mapping[str, str], *roles: str) -> None:
        """Note the models in `specs` that have played these roles."""
        for role in roles:
            own = getattr(self.settings, role)
            known = dict.fromkeys([*self.other_models.pop(role, []), specs.get(role, own)])
            if others := [spec for spec in known if spec != own]:
                self.other_models[role] = others

    def new_id(self) -> str:
        self.last_id += 1
        return f"c{self.last_id}"


@dataclass(frozen=True)
class Sorting:
    """`decisions` is keyed by each stripped text's digest."""

    head: Head
    decisions: dict[bytes, Decision] = field(default_factory=dict)

    @classmethod
    def blank(cls, settings: Settings) -> Self:
        return cls(Head(settings=settings, taxonomy=Taxonomy(goal=settings.goal)))

    @property
    def taxonomy(self) -> Taxonomy:
        return self.head.taxonomy

    def copy(self) -> Self:
        return replace(self, head=self.head.model_copy(deep=True), decisions=dict(self.decisions))


@dataclass(frozen=True)
class Outcome:
    """What labelling one level leaves. Its marks name predicates, since only the root gives ids."""

    decisions: list[Decision]
    audits: list[Audit]
    verdicts: int
    student: FrozenStudent | None = None
