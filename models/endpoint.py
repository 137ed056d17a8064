"""A hosted chat model through LangChain: one request out, and one classified reply back."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from langchain_core.exceptions import ContextOverflowError, ModelConnectionError, ModelError, ModelRefusalError
from langchain_core.language_models import BaseChatModel
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.utils.function_calling import convert_to_openai_function
from langsmith import tracing_context
from pydantic import BaseModel

from ..core.errors import GoalsortError, InputError
from ..prompts.prompt import Messages
from .access import KEY_VARIABLES, Access, host_of, provider
from .budget import Price

Fault = Literal["cut off", "malformed", "refused", "too long", "unanswered"]

DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
URL_VARIABLES = {
    "openai": ("OPENAI_API_BASE", "OPENAI_BASE_URL"),
    "anthropic": ("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"),
}
# LangChain knows OpenAI's and Anthropic's wording. vLLM, llama.cpp and Ollama each have their own.
TOO_LONG = re.compile(r"context[ _](length|size|window|limit)|too long|too large|max_model_len|max\w*_tokens", re.I)
REFUSED = re.compile(r"content[ _](filter|policy|management)|usage polic|invalid_prompt|moderation", re.I)


@dataclass(frozen=True)
class Reply:
    """`tokens` is input and output, or None if the server did not say."""

    content: Any = None
    fault: Fault | None = None
    tokens: tuple[int, int] | None = None


class Transient(Exception):
    """Worth trying again. `billed` means the server may have done the work."""

    def __init__(self, reason: str, *, wait: float | None = None, billed: bool = False, down: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.billed, self.down = wait, billed, down


def address(spec: str, access: Access) -> str:
    """Where a provider's requests go."""
    name = provider(spec) or ""
    return access.base_url or next(filter(None, map(os.environ.get, URL_VARIABLES[name])), DEFAULT_URLS[name])


def price_of(spec: str, access: Access) -> Price:
    name = provider(spec)
    return Price(spec.partition(":")[2], name if name in KEY_VARIABLES else None, access.price)


@dataclass(frozen=True)
class Endpoint:
    spec: str
    model: BaseChatModel
    url: str = ""
    key: str = ""

    @classmethod
    def connect(cls, spec: str, access: Access) -> Self:
        """Build the client. The clients' own retries are off, and temperature is left unset: newer models reject it."""
        from langchain.chat_models import init_chat_model

        name, url = provider(spec) or "", address(spec, access)
        key = os.environ.get(KEY_VARIABLES[name], "").strip()
        if not key and url == DEFAULT_URLS[name]:
            raise InputError(
                f"{spec} needs a key. Set {KEY_VARIABLES[name]}, or name a server of your own with --base-url."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLES[name]} holds characters that no key has. Set it again.")
        options: dict[str, Any] = {"api_key": key or "none", "timeout": access.timeout, "max_retries": 0}
        if name == "openai" and url != DEFAULT_URLS[name]:
            options["use_responses_api"] = False
        if name == "anthropic":
            url = url.rstrip("/").removesuffix("/v1")  # Its client adds this itself.
        return cls(spec, init_chat_model(spec, base_url=url, **options), url, key)

    @property
    def limit_field(self) -> str | None:
        """The model's own name for a limit on output tokens."""
        fields = type(self.model).model_fields
        return next((name for name in ("max_tokens", "max_output_tokens", "num_predict") if name in fields), None)

    def send(self, messages: Messages, schema: type[BaseModel], max_tokens: int) -> Reply:
        try:
            with tracing_context(enabled=False):
                answer = self._invoke(messages, schema, max_tokens)
        except Exception as error:
            return self._classify(error)
        raw = answer["raw"]
        usage = raw.usage_metadata
        tokens = (usage["input_tokens"], usage["output_tokens"]) if usage and usage["input_tokens"] else None
        details = raw.response_metadata
        stop = details.get("stop_reason") or details.get("finish_reason") or details.get("status")
        # LangChain repairs cut-off JSON and calls it valid, so the stop reason is read first.
        if stop in ("max_tokens", "length", "incomplete", "model_context_window_exceeded"):
            return Reply(fault="cut off", tokens=tokens)
        if stop in ("refusal", "content_filter") or raw.additional_kwargs.get("refusal"):
            return Reply(fault="refused", tokens=tokens)
        return Reply(answer["parsed"], "malformed" if answer["parsed"] is None else None, tokens)

    def _invoke(self, messages: Messages, schema: type[BaseModel], max_tokens: int) -> Any:
        update: dict[str, Any] = {self.limit_field: max_tokens} if self.limit_field else {}
        if provider(self.spec) == "openai" and self.url != DEFAULT_URLS["openai"] and not self.model.profile:
            update["extra_body"] = {"max_tokens": max_tokens}  # Compatible servers may know only the older name.
        model = self.model.model_copy(update=update)
        # A plain schema, because with a class OpenAI's client raises on a bad reply and its usage is lost.
        function = convert_to_openai_function(schema, strict=True)
        shape = {"title": function["name"], "description": function["description"], **function["parameters"]}
        options = {"openai-chat": {"strict": True}, "azure-openai-chat": {"strict": True}, "anthropic-chat": {}}
        native = {"method": "json_schema", **options[model._llm_type]} if model._llm_type in options else {}
        try:
            structured = model.with_structured_output(shape, include_raw=True, **native)
        except NotImplementedError:  # The prompt spells out the reply's shape too.
            raw, parsed = model.invoke(messages), None
            with suppress(ValueError):
                parsed = JsonOutputParser().parse(raw.text)
            return {"raw": raw, "parsed": parsed}
        return structured.invoke(messages)

    def _classify(self, error: Exception) -> Reply:
        """A reply, for a fault of this one request. Otherwise raises: `Transient`, or an error for the user."""
        said, status, kind = self._scrubbed(error), getattr(error, "status_code", None), type(error).__name__
        where = f"{self.spec} at {host_of(self.url)}" if self.url else self.spec
        if kind == "LengthFinishReasonError":
            usage = error.completion.usage  # pyright: ignore[reportAttributeAccessIssue]
            return Reply(fault="cut off", tokens=usage and (usage.prompt_tokens, usage.completion_tokens))
        if isinstance(error, ModelRefusalError) or kind == "ContentFilterFinishReasonError":
            return Reply(fault="refused")
        if status in (400, 403) and REFUSED.search(said):
            return Reply(fault="refused", tokens=(0, 0))
        if (
            isinstance(error, ContextOverflowError)
            or status == 413
            or (status in (400, 422, 500) and TOO_LONG.search(said))
        ):
            return Reply(fault="too long", tokens=(0, 0))
        if status in (401, 403):
            variable = KEY_VARIABLES.get(provider(self.spec) or "", "its key")
            raise InputError(
                f"{where} did not accept the key. Set {variable} to a key that may use this model."
            ) from None
        if status == 404:
            raise InputError(
                f"{where} was not found. Check the model's name, and that --base-url ends in /v1."
            ) from None
        if status == 402 or "insufficient_quota" in said or "credit balance" in said:
            raise GoalsortError(
                f"{where} says the account is out of credit. Add some, then run the same command."
            ) from None
        if status in (408, 409, 429) or (status or 0) >= 500:
            raise Transient(f"{where} answered {status}: {said}", wait=_retry_after(error)) from None
        if isinstance(error, ModelConnectionError | ConnectionError):
            down = "Connect" in type((error.__cause__ or error).__cause__ or error).__name__
            raise Transient(f"{where} could not be reached", billed=not down, down=down) from None
        if isinstance(error, TimeoutError | json.JSONDecodeError) or (
            isinstance(error, ModelError) and error.is_retryable
        ):
            raise Transient(f"{where} gave no whole answer", billed=True) from None
        if status:
            raise InputError(f"{where} rejected the request ({status}): {said}") from None
        raise Transient(f"{where} failed ({kind}: {said})", billed=True, down=True) from None

    def _scrubbed(self, error: Exception) -> str:
        """Servers quote keys back in their errors."""
        said, parts = " ".join(str(error).split()), urlsplit(self.url)
        held = [value.get_secret_value() for value in vars(self.model).values() if hasattr(value, "get_secret_value")]
        for secret in (self.key, *held, parts.password, *(value for _, value in parse_qsl(parts.query))):
            if secret and secret != "none":
                said = said.replace(secret, "[key]")
        return said[:400]


def _retry_after(error: Exception) -> float | None:
    value = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
