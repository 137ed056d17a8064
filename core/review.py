"""The selected categories as a person sees them before every text is labelled, and that person's answer."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError
from .settings import explain
from .taxonomy import folded


class DraftCategory(BaseModel):
    name: str
    predicate: str
    count: int
    quotes: list[str]


class Draft(BaseModel):
    """Counts are of the `texts` sampled."""

    goal: str
    texts: int
    uncovered: int
    categories: list[DraftCategory]


class Review(BaseModel):
    """What to change before labelling, by the categories' names."""

    model_config = ConfigDict(extra="forbid")

    drop: list[str] = []
    rename: dict[str, str] = {}

    @classmethod
    def of(cls, answer: Any, draft: Draft) -> Self:
        try:
            review = cls() if answer is True else cls.model_validate(answer)
        except ValidationError as error:
            raise InputError(
                f'Resume with True, or with {{"drop": [name], "rename": {{name: new name}}}}. ({explain(error)})'
            ) from None
        names = [category.name for category in draft.categories]
        if unknown := sorted({*review.drop, *review.rename}.difference(names)):
            raise InputError(f"There is no category {unknown[0]!r}. The categories are: {', '.join(names)}.")
        kept = {
            name: folded(review.rename.get(name, "").strip()[:500] or name) for name in names if name not in review.drop
        }
        for name in review.rename:
            if name in kept and list(kept.values()).count(kept[name]) > 1:
                raise InputError(f"Two categories would be called {kept[name]!r}. Choose another name, or drop one.")
        return review
