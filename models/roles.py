"""The three models of a run: proposer, judge and embedder."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from langchain_core.language_models import BaseChatModel

from ..core.corpus import Corpus, Floats, unit, without_handles
from ..core.errors import InputError
from ..core.settings import Settings
from ..core.usage import Usage
from ..prompts import ping
from ..stores.cache import Cache
from .access import OWN_VECTORS, Access, provider
from .budget import Budget, Ledger
from .caller import Caller
from .chat_judge import ChatJudge
from .embedder import Embedder
from .endpoint import Endpoint
from .judge import Judge, LocalJudge, local_effort
from .small_proposer import SmallProposer
from .tasks import Whole


class Roles:
    """Hosted clients are built at once, so that a missing key is the first thing said. Local models load on demand."""

    def __init__(
        self,
        settings: Settings,
        access: Access,
        embedder_name: str,
        cache: Cache,
        ledger: Ledger,
        usage: Usage,
        *,
        proposing: bool,
    ) -> None:
        """Unless it is `proposing`, a hosted proposer that the user has not named this time is left out."""
        self._settings, self._access, self._cache, self.usage = settings, access, cache, usage
        self._budget = Budget(access.max_cost, ledger)
        named = ("llm", settings.llm) in (access.granted or {})
        self.strong = self._caller("llm", settings.llm) if proposing or named else None
        self._chat_judge = self._caller("assigner", settings.assigner)
        self.judge: Judge = (
            ChatJudge(self._chat_judge, cache, self.usage)
            if self._chat_judge
            else LocalJudge(settings.assigner, cache, self.usage)
        )
        self.vectors_given = access.vectors is not None
        self.all_local = not (provider(settings.llm) or self._chat_judge)
        self.committer = self._chat_judge or self.strong
        self.embedder = Embedder(embedder_name, cache, access.own("embedder", embedder_name))

    def _caller(self, role: str, spec: str) -> Caller | None:
        if not provider(spec):
            return None
        own = self._access.own(role, spec)
        if own is not None and not isinstance(own, BaseChatModel):
            raise InputError(f"`{role}` must be a model's name or a LangChain chat model, not {type(own).__name__}.")
        endpoint = Endpoint.connect(spec, self._access) if own is None else Endpoint(spec, own)
        return Caller(endpoint, self._access, self._cache, self.usage, self._budget)

    def check_judge(self) -> None:
        """Fail now, and not after minutes of proposing, if the judge cannot be had."""
        if not self._chat_judge:
            from .entailment import check

            check(self._settings.assigner)
        elif self._settings.assigner != self._settings.llm:  # The proposer has just answered.
            self._chat_judge.require(Whole(ping.request()))

    @cached_property
    def small(self) -> SmallProposer:
        """The proposer, when there is no `strong` one."""
        from .local_chat import LocalChat
        from .revision import fingerprint

        name = self._settings.llm
        return SmallProposer(LocalChat(model=name), fingerprint(name), self._cache, self.usage, local_effort())

    def chunk_vectors(self, corpus: Corpus, progress: Callable[[int, int], None]) -> Floats:
        if not self.vectors_given:
            return self.embedder(list(map(without_handles, corpus.chunks())), progress)
        if not self._access.vectors.keys() >= set(corpus.texts):
            raise InputError(OWN_VECTORS)
        given = unit(np.stack([self._access.vectors[text] for text in corpus.texts]))
        return np.repeat(given, np.diff(corpus.first_chunk), axis=0)

    def name_vectors(self, names: list[str], dimensions: int) -> Floats:
        """Names have no place among vectors that the caller brought, so there they are near nothing."""
        return np.zeros((len(names), dimensions)) if self.vectors_given else self.embedder(names)
