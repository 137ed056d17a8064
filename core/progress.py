"""What a run says while it works."""

from pydantic import BaseModel


class Progress(BaseModel):
    """A piece of work under way or, when `finished`, a result worth keeping on screen."""

    stage: str
    message: str
    done: int | None = None
    total: int | None = None
    finished: bool = False
