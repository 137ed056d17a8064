"""What a run was asked to do."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from .errors import InputError
from .taxonomy import MAX_DEPTH, Candidate

DEFAULT_LLM = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_ASSIGNER = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
AUTO_EMBEDDER = "auto"
MAX_CATEGORIES = 500
MANY_CATEGORIES = 25
CHUNK_BYTES = 400
TAG_CHUNK_BYTES = 256


class Settings(BaseModel):
    """Everything but the input that changes a run's result. With the input, this is the run's identity."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    goal: str = Field(min_length=1, max_length=2000)
    k: int | None = Field(default=None, ge=1, le=MAX_CATEGORIES)
    categories: list[Candidate] = Field(default=[], max_length=MAX_CATEGORIES)
    multi_label: bool = False
    depth: int = Field(default=1, ge=1, le=MAX_DEPTH)
    assign_all: bool = False
    exhaustive: bool = False
    seed: int = Field(default=0, ge=0, lt=2**32)
    llm: str = DEFAULT_LLM
    assigner: str = DEFAULT_ASSIGNER
    embedder: str = AUTO_EMBEDDER
    # GoalEx's λ: what a text in two categories costs, against 1 for a text in none.
    overlap_penalty: float = Field(default=0.3, ge=0, le=10)
    max_rounds: int = Field(default=3, ge=1, le=20)
    # A chunk of 50 tokens says about one thing. For one label a text, 80 keeps a short news item whole.
    chunk_tokens: int | None = Field(default=None, ge=16, le=400)

    @property
    def fine(self) -> bool:
        """Whether so many categories are asked for that neighbours will differ by a word or two."""
        return not self.multi_label and (self.k or 0) >= MANY_CATEGORIES

    @property
    def chunk_bytes(self) -> int:
        """Tokens are taken as 5 bytes, which holds in any script and needs no model."""
        return 5 * self.chunk_tokens if self.chunk_tokens else TAG_CHUNK_BYTES if self.multi_label else CHUNK_BYTES

    @field_validator("goal")
    @classmethod
    def _has_words(cls, goal: str) -> str:
        if not any(character.isalpha() for character in goal):
            raise ValueError("say in words what to sort by, such as 'why is the customer unhappy?'")
        return goal

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.k is not None and self.k < len(self.categories):
            raise ValueError(f"k is {self.k}, but {len(self.categories)} starting categories are given; raise k")
        return self

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """Build from a user's options. `None` means the default."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise InputError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """A validation failure in one line."""
    problems = (
        (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")) for problem in error.errors()
    )
    return "; ".join(f"{place}: {message}" if place else message for place, message in problems)
