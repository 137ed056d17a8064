"""Strong model: the smallest request, to learn whether the key, the server and structured output work."""

from pydantic import BaseModel

from .prompt import Request

MAX_TOKENS = 32


class Ready(BaseModel):
    """A sign of life."""

    ready: bool


def request() -> Request[Ready]:
    return Request('Reply in JSON: {"ready":true}', {}, Ready, MAX_TOKENS, lambda _: True)
