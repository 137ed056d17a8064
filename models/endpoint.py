"""A hosted chat model through LangChain: one request out, and one classified reply back."""

import json
import os
import re
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.utils.function_calling import convert_to_openai_function
from langsmith import tracing_context
from pydantic import BaseModel

from ..core.errors import InputError
from ..prompts.prompt import Messages
from .access import DEFAULT_URLS, KEY_VARIABLES, Access, host_of, provider
from .faults import Reply, classify

# Native structured output, by LangChain's name for the client. Anthropic's default is a tool, which newer models
# cannot be made to call.
NATIVE: dict[str, dict[str, Any]] = {
    "openai-chat": {"method": "json_schema", "strict": True},
    "azure-openai-chat": {"method": "json_schema", "strict": True},
    "anthropic-chat": {"method": "json_schema"},
}


@dataclass
class Endpoint:
    spec: str
    model: BaseChatModel
    url: str = ""
    older_limit_name: bool = False  # Some compatible servers know only `max_tokens`; some deployments reject it.

    @classmethod
    def connect(cls, spec: str, access: Access) -> Self:
        """Build the client. Its own retries are off, and temperature is left unset: newer models reject it."""
        from langchain.chat_models import init_chat_model

        name, url = provider(spec) or "", access.address(spec)
        variable = KEY_VARIABLES[name]
        key = os.environ.get(variable, "").strip()
        if not key and url == DEFAULT_URLS[name]:
            raise InputError(f"{spec} needs a key. Set {variable}, or name a server of your own with --base-url.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has. Set it again.")
        options: dict[str, Any] = {"api_key": key or "(no key)", "timeout": access.timeout, "max_retries": 0}
        compatible = name == "openai" and url != DEFAULT_URLS[name]
        if compatible:
            options["use_responses_api"] = False
        # Anthropic's client adds /v1 itself.
        model = init_chat_model(spec, base_url=url.removesuffix("/v1") if name == "anthropic" else url, **options)
        return cls(spec, model, url, older_limit_name=compatible and not model.profile)

    @property
    def limit_field(self) -> str | None:
        """The model's own name for a limit on output tokens."""
        fields = type(self.model).model_fields
        return next((name for name in ("max_tokens", "max_output_tokens", "num_predict") if name in fields), None)

    def send(self, messages: Messages, schema: type[BaseModel], max_tokens: int) -> Reply:
        older_name = self.older_limit_name
        try:
            with tracing_context(enabled=False):
                return _read(self._invoke(messages, schema, max_tokens, older_name))
        except Exception as error:
            if older_name and re.search(
                r"(unsupported|both|same time).*max_tokens|max_tokens.*same time", str(error), re.I
            ):
                self.older_limit_name = False
                return self.send(messages, schema, max_tokens)
            where = f"{self.spec} at {host_of(self.url)}" if self.url else self.spec
            return classify(error, where, self._scrubbed(error), KEY_VARIABLES.get(provider(self.spec) or "", "it"))

    def _invoke(self, messages: Messages, schema: type[BaseModel], max_tokens: int, older_name: bool) -> Any:
        update: dict[str, Any] = {self.limit_field: max_tokens} if self.limit_field else {}
        model = self.model.model_copy(
            update=update | ({"extra_body": {"max_tokens": max_tokens}} if older_name else {})
        )
        # A plain schema, because with a class OpenAI's client raises on a bad reply and its usage is lost.
        function = convert_to_openai_function(schema, strict=True)
        shape = {"title": function["name"], "description": function["description"], **function["parameters"]}
        try:
            structured: Any = model.with_structured_output(shape, include_raw=True, **NATIVE.get(model._llm_type, {}))
        except NotImplementedError:  # The prompt spells out the reply's shape too.
            return model.invoke(messages)
        # The whole chain would make the call in a thread pool, and Ctrl-C would have to wait for it.
        bound = getattr(getattr(structured, "first", None), "steps__", {}).get("raw")
        return bound.invoke(messages) if bound else structured.invoke(messages)["raw"]

    def _scrubbed(self, error: Exception) -> str:
        """Servers quote keys back in their errors."""
        said, parts = " ".join(str(error).split()), urlsplit(self.url)
        held = [value.get_secret_value() for value in vars(self.model).values() if hasattr(value, "get_secret_value")]
        for secret in filter(None, (*held, parts.password, *(value for _, value in parse_qsl(parts.query)))):
            said = re.sub(rf"(?<![a-z]){re.escape(secret)}(?![a-z])", "[key]", said)
        return said[:400]


def _read(raw: Any) -> Reply:
    """LangChain repairs cut-off JSON and calls it valid, so the text is parsed again, strictly."""
    usage, details = raw.usage_metadata, raw.response_metadata
    tokens = (usage["input_tokens"], usage["output_tokens"]) if usage and usage["input_tokens"] else None
    stop = details.get("stop_reason") or details.get("finish_reason")
    stop = stop or (details.get("incomplete_details") or {}).get("reason")
    blocks = [block.get("type") for block in raw.content if isinstance(block, dict)]
    refused = raw.additional_kwargs.get("refusal") or "refusal" in blocks
    if refused or stop in ("refusal", "content_filter"):
        return Reply(fault="refused", tokens=tokens)
    if stop in ("max_tokens", "max_output_tokens", "length", "model_context_window_exceeded"):
        return Reply(fault="cut off", tokens=tokens)
    if raw.tool_calls:
        return Reply(raw.tool_calls[0]["args"], tokens=tokens)
    body = raw.text.rpartition("</think>")[2].strip().removeprefix("```json").strip("`")
    try:
        return Reply(json.loads(body), tokens=tokens)
    except ValueError:
        return Reply(fault="malformed", tokens=tokens)
