"""The one path to a hosted model. It owns timeouts, retries, validation, caching, usage and the budget."""

import json
import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict
from math import inf
from typing import Any, Protocol, Self

from ..core.corpus import digest
from ..core.errors import GoalsortError, InputError
from ..core.usage import Usage
from ..prompts import ping
from ..prompts.prompt import Request
from ..stores.cache import Cache
from .access import Access
from .budget import Budget
from .endpoint import Endpoint
from .faults import Fault, Reply, Transient

ATTEMPTS = 6
ATTEMPTS_WHEN_DOWN = 3
BACKOFF = 0.5  # Seconds, doubled each time.
PATIENCE = 300.0  # Seconds of rate limiting with no call getting through, after which the invocation ends.
THINKING_TOKENS = 2048  # A reasoning model spends output tokens before it answers.
HOPELESS = 40  # Unusable replies in a row, after which it is the model that is at fault and not a text.


class Task(Protocol):
    """Work for one call, which can be divided if the call fails."""

    def request(self) -> Request[Any]: ...
    def parts(self, fault: Fault) -> Sequence[Self]: ...


class Abandoned(Exception):
    """Another call has ended the invocation."""


class Caller:
    def __init__(self, endpoint: Endpoint, access: Access, store: Cache, usage: Usage, budget: Budget) -> None:
        self.endpoint, self._access, self._store, self._usage, self._budget = endpoint, access, store, usage, budget
        # A run's server may move. Between runs, one name on two servers may be two models.
        self.identity = digest(endpoint.spec, endpoint.url if store.shared else "").hex()
        self._price = access.price_of(endpoint.spec)
        profile = endpoint.model.profile or {}
        self.context: int | None = profile.get("max_input_tokens")
        self._thinking = THINKING_TOKENS if profile.get("reasoning_output") else 0
        self._lock = threading.Lock()
        self._draining, self._interrupted = threading.Event(), threading.Event()
        self._resume_at, self._answered_at, self._too_long = 0.0, 0.0, inf
        self._unusable: dict[bytes, Fault] = {}
        if budget.cap is not None and self._price.of(1, 1) is None:
            raise InputError(
                f"The price of {endpoint.spec} is not known, so --max-cost cannot be kept. Give it with --price IN,OUT "
                "in dollars for a million tokens (0,0 for a server of your own)."
            )
        if budget.cap is not None and not endpoint.limit_field:
            raise InputError(f"{endpoint.spec} takes no limit on its output tokens, so a cost cap cannot be kept.")

    def run[T: Task](self, tasks: Sequence[T], progress: Callable[[int, int], None]) -> list[tuple[T, Any]]:
        """Each task, or each part it had to be divided into, with its answer: None if there is none to be had."""
        done: dict[tuple[int, ...], tuple[T, Any]] = {}
        self._draining.clear()
        pool = ThreadPoolExecutor(self._access.concurrency)
        pending: dict[Future[Any], tuple[tuple[int, ...], T]] = {}

        def submit(place: tuple[int, ...], some: Sequence[T]) -> None:
            pending.update({pool.submit(self._ask, task.request()): ((*place, i), task) for i, task in enumerate(some)})

        try:
            try:
                submit((), tasks)
                while pending:
                    for future in wait(pending, return_when=FIRST_COMPLETED).done:
                        (place, task), (answer, fault) = pending.pop(future), future.result()
                        if parts := task.parts(fault) if fault else ():
                            submit(place, parts)
                        else:
                            done[place] = task, answer
                        progress(len(done), len(done) + len(pending))
            finally:
                self._draining.set()
        except Exception:
            pool.shutdown(cancel_futures=True)  # Calls in flight are paid for, so their answers are kept.
            raise
        finally:
            self._interrupted.set()
            pool.shutdown(cancel_futures=True)
            self._interrupted.clear()
        return [done[place] for place in sorted(done)]

    def require(self, task: Task) -> Any:
        """The answer to a request that the run cannot do without."""
        ((_, answer),) = self.run([task], lambda *_: None)
        if answer is None:
            raise self.hopeless()
        return answer

    def _ask(self, request: Request[Any]) -> tuple[Any, Fault | None]:
        """Two tries, the second with more room if the first was cut off."""
        limit, thinking, fault = request.max_tokens, self._thinking, None
        for attempt in range(2):
            answer, fault = self._try(request, limit + thinking, attempt)
            if fault == "too long" and thinking:  # A small context has no room to think in.
                answer, fault = self._try(request, limit, attempt)
            if fault not in ("cut off", "malformed"):
                return answer, fault
            if fault == "cut off":
                limit, thinking = 2 * limit, thinking * 3 + THINKING_TOKENS
        return None, fault

    def _try(self, request: Request[Any], limit: int, attempt: int) -> tuple[Any, Fault | None]:
        """Failures are cached too, so a resumed run takes the same path without paying for it again."""
        key = digest("reply", self.identity, json.dumps([request.messages, limit, attempt]))
        stored = self._store.get([key])
        reply = Reply(**json.loads(stored[key])) if stored else self._fetch(request, limit)
        answer = None if reply.fault else request.read(reply.content)
        fault = reply.fault or ("malformed" if answer is None else None)
        if not stored:
            self._store.put([(key, json.dumps(asdict(reply)))])
        self._watch(key, fault)
        return answer, fault

    def _watch(self, key: bytes, fault: Fault | None) -> None:
        with self._lock:
            if fault is None:
                self._unusable.clear()
            else:
                self._unusable[key] = fault
            if sum(fault not in ("too long", "refused") for fault in self._unusable.values()) >= HOPELESS:
                raise self.hopeless()

    def hopeless(self) -> GoalsortError:
        """Give up on the model, and forget its failures so that they are asked again once it is mended."""
        self._store.forget(self._unusable)
        return GoalsortError(
            f"{self.endpoint.spec} is not giving usable answers ({', '.join(sorted({*self._unusable.values()}))}). "
            "It needs structured output (JSON Schema) and a context of at least 2,048 tokens."
        )

    def _fetch(self, request: Request[Any], limit: int) -> Reply:
        size = request.tokens + limit
        if size >= self._too_long:
            return Reply(fault="too long")
        try:
            reply = self._retrying(request, limit, ATTEMPTS)
        except Transient as failure:
            # If the server answers something else, it is this request that it cannot get through.
            try:
                if failure.kind != "other" or failure.wait:
                    raise
                self._retrying(ping.request(), ping.MAX_TOKENS + self._thinking, 1)
            except Transient:
                raise GoalsortError(
                    f"{failure.reason}. Finished work is saved: run the same command to go on."
                ) from None
            return Reply(fault="unanswered")
        if reply.fault == "too long":
            self._too_long = min(self._too_long, size)
        return reply

    def _retrying(self, request: Request[Any], limit: int, attempts: int) -> Reply:
        began, attempt, pause = time.monotonic(), 0, 0.0
        while True:
            if self._draining.wait(max(pause, self._resume_at - time.monotonic())):
                raise Abandoned
            try:
                reply = self._paid(request, limit)
            except Transient as failure:
                attempt += 1
                if failure.kind == "rate limit":  # Being turned away is no failure while other calls get through.
                    spent = time.monotonic() + (failure.wait or 0) - max(began, self._answered_at) > PATIENCE
                else:
                    most = min(attempts, ATTEMPTS_WHEN_DOWN) if failure.kind == "down" else attempts
                    spent = attempt >= most or (failure.wait or 0) > PATIENCE
                if spent:
                    raise
                if failure.wait:  # A rate limit is the account's, so every worker waits.
                    self._resume_at = max(self._resume_at, time.monotonic() + failure.wait)
                pause = BACKOFF * 2 ** min(attempt - 1, 2 if failure.wait else 5) * random.uniform(0.75, 1.25)
            else:
                self._answered_at = time.monotonic()
                return reply

    def _paid(self, request: Request[Any], limit: int) -> Reply:
        call, cost = self._budget.reserve(self._price.of(request.most_tokens, limit) or 0.0), None
        try:
            reply = self._within_deadline(lambda: self.endpoint.send(request.messages, request.schema, limit))
            tokens = reply.tokens or (request.tokens, limit if reply.content is None else len(str(reply.content)) // 3)
            usd = self._price.of(*tokens)
            cost = usd if reply.tokens else None
            with self._lock:
                self._usage.count_call(*tokens, usd)
            return reply
        except (Transient, GoalsortError) as failure:
            cost = None if isinstance(failure, Transient) and failure.billed else 0.0
            raise
        finally:
            self._budget.settle(call, cost)

    def _within_deadline(self, send: Callable[[], Reply]) -> Reply:
        """A client's own timeout restarts with every byte, and a caller's model may have none."""
        outcome: Future[Reply] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(send())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        deadline = time.monotonic() + self._access.timeout
        while not wait([outcome], 0.1).done:
            if self._interrupted.is_set():
                raise Abandoned
            if time.monotonic() > deadline:
                raise Transient(f"{self.endpoint.spec} did not answer within {self._access.timeout:g} s", billed=True)
        return outcome.result()
