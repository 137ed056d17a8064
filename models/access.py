"""How models are reached and paid for. None of this is stored with a run, so a folder cannot name an endpoint."""

import os
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any
from urllib.parse import urlsplit

from ..core.errors import InputError
from .budget import Price

KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
URL_VARIABLES = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
OWN = "own"  # The prefix under which a caller's own LangChain object is recorded.
GIVEN_VECTORS = f"{OWN}:vectors"
OWN_VECTORS = (
    "This run was made from your own `vectors`, which are not stored. `apply` needs `vectors` of the same kind for its "
    "texts. Adding, rewording, splitting and `discover` need a run made with an embedder."
)


def provider(spec: str) -> str | None:
    """`openai`, `anthropic` or `own`; None for a local model."""
    prefix, colon, _ = spec.partition(":")
    return prefix if colon and prefix in (*KEY_VARIABLES, OWN) else None


def spec_of(model: Any) -> str:
    """A spec as given, or the name under which the caller's own object is recorded."""
    if isinstance(model, str):
        return model
    name = next((getattr(model, field) for field in ("model_name", "model") if hasattr(model, field)), None)
    return f"{OWN}:{name if isinstance(name, str) else type(model).__name__}"


@dataclass(frozen=True)
class Access:
    """`granted` holds the hosted specs that the user named in this invocation, each with their own object or None."""

    granted: dict[tuple[str, str], Any] | None = None
    vectors: Any = None
    base_url: str | None = None
    max_cost: float | None = None
    price: tuple[float, float] | None = None
    concurrency: int = 8
    timeout: float = 120.0

    def __post_init__(self) -> None:
        if self.max_cost is not None and not (isfinite(self.max_cost) and self.max_cost >= 0):
            raise InputError("--max-cost must be a number of US dollars, zero or more.")
        if self.price is not None and not (len(self.price) == 2 and all(isfinite(p) and p >= 0 for p in self.price)):
            raise InputError("--price takes two numbers: dollars for a million input tokens, and for a million output.")
        if not 1 <= self.concurrency <= 256:
            raise InputError("--concurrency must be between 1 and 256.")
        if not self.timeout > 0:
            raise InputError("--timeout must be more than zero seconds.")
        if self.base_url is not None and not KEY_VARIABLES.keys() & map(provider, self._chat_specs):
            raise InputError("--base-url needs a model on that server: add --llm openai:MODEL.")
        for spec in self._chat_specs:
            if provider(spec) in KEY_VARIABLES and not host_of(self.address(spec)):
                source = URL_VARIABLES[provider(spec) or ""] if self.base_url is None else "--base-url"
                raise InputError(f"{source} must be a web address, such as http://localhost:11434/v1.")

    @property
    def _chat_specs(self) -> set[str]:
        return {spec for role, spec in self.granted or {} if role != "embedder"}

    def address(self, spec: str) -> str:
        """Where a model's requests go. Beside an `openai:` model, Anthropic's keep their own address and key."""
        name = provider(spec) or ""
        ours = self.base_url if name == "openai" or "openai" not in map(provider, self._chat_specs) else None
        return (os.environ.get(URL_VARIABLES[name]) or DEFAULT_URLS[name] if ours is None else ours).rstrip("/")

    def price_of(self, spec: str) -> Price:
        """Of two models, the user's price is for the one that has no list price."""
        name = provider(spec)
        listed = Price(spec.partition(":")[2], name if name in KEY_VARIABLES else None)
        if len(self._chat_specs) > 1 and listed.of(1, 1) is not None:
            return listed
        return replace(listed, given=self.price)

    def own(self, role: str, spec: str) -> Any:
        """The caller's object for a role, or None. Refuses a hosted model that only the run's folder names."""
        if spec == GIVEN_VECTORS and self.vectors is None:
            raise InputError(OWN_VECTORS)
        if provider(spec) and (role, spec) not in (self.granted or {}):
            raise InputError(f"This run uses {spec!r}, which is contacted only when you name it: add --{role} {spec}.")
        return (self.granted or {}).get((role, spec))


def host_of(url: str) -> str:
    """The host and port alone, since an address may carry a password. Empty if it is not a web address."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        return parts.netloc.rpartition("@")[2] if valid else ""
    except ValueError:
        return ""
