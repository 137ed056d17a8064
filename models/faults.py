"""What a failed request means: a fault of that one request, something to retry, or something for the user to mend."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from langchain_core.exceptions import ContextOverflowError, ModelConnectionError, ModelRefusalError

from ..core.errors import GoalsortError, InputError

Fault = Literal["cut off", "malformed", "refused", "too long", "unanswered"]

# LangChain knows OpenAI's and Anthropic's wording. vLLM, llama.cpp and Ollama each have their own.
TOO_LONG = re.compile(r"context[ _](length|size|window|limit)|too long|too large|max_model_len|max_new_tokens", re.I)
REFUSED = re.compile(r"content[ _](filter|policy|management)|usage polic|invalid_prompt|moderation", re.I)


@dataclass(frozen=True)
class Reply:
    """`tokens` is input and output, or None if the server did not say."""

    content: Any = None
    fault: Fault | None = None
    tokens: tuple[int, int] | None = None


@dataclass
class Transient(Exception):
    """Worth trying again. `billed` means the server may have done the work; `wait` is its Retry-After."""

    reason: str
    kind: Literal["rate limit", "down", "other"] = "other"
    billed: bool = False
    wait: float | None = None


def classify(error: Any, where: str, said: str, key_variable: str) -> Reply:
    """A reply for a fault of this one request; otherwise raises. `said` is the error's text with keys removed."""
    status, kind, text = getattr(error, "status_code", None), type(error).__name__, str(error)
    if kind == "LengthFinishReasonError":
        usage = error.completion.usage
        return Reply(fault="cut off", tokens=usage and (usage.prompt_tokens, usage.completion_tokens))
    if isinstance(error, ModelRefusalError) or kind == "ContentFilterFinishReasonError":
        return Reply(fault="refused")
    if status in (None, 400, 403) and REFUSED.search(text):
        return Reply(fault="refused", tokens=(0, 0))
    if (
        isinstance(error, ContextOverflowError)
        or status == 413
        or (status in (400, 422, 500) and TOO_LONG.search(text))
    ):
        return Reply(fault="too long", tokens=(0, 0))
    raise _failure(error, status, where, said, key_variable) from None


def _failure(error: Exception, status: int | None, where: str, said: str, key_variable: str) -> Exception:
    if status in (401, 403):
        return InputError(f"{where} did not accept the key. Set {key_variable} to a key that may use this model.")
    if status == 404:
        return InputError(f"{where} was not found. Check the model's name, and that --base-url ends in /v1.")
    if status == 402 or re.search("insufficient_quota|credit balance", str(error)):
        return GoalsortError(f"{where} says the account is out of credit. Add some, then run the same command.")
    if status and (status in (408, 409, 429) or status >= 500):
        kind = "rate limit" if status in (429, 529) else "other"
        return Transient(f"{where} answered {status}: {said}", kind, wait=_retry_after(error))
    if status:
        return InputError(f"{where} rejected the request ({status}): {said}")
    causes = [error, error.__cause__, error.__cause__ and error.__cause__.__cause__]
    never_connected = any(type(cause).__name__ in ("ConnectError", "ConnectTimeout") for cause in causes)
    if isinstance(error, ModelConnectionError | ConnectionError) and never_connected:
        return Transient(f"{where} could not be reached", "down")
    return Transient(f"{where} gave no whole answer ({type(error).__name__}: {said})", billed=True)


def _retry_after(error: Exception) -> float | None:
    value = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
