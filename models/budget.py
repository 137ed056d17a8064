"""Prices, and the cap on what a run may spend over all its invocations."""

import threading
from dataclasses import dataclass
from typing import Protocol

from ..core.errors import BudgetReached


@dataclass(frozen=True)
class Price:
    """A model's list price, or the one `given` in dollars for a million input and output tokens."""

    model: str
    provider: str | None
    given: tuple[float, float] | None = None

    def of(self, input_tokens: int, output_tokens: int) -> float | None:
        """Dollars, or None when the price is not known."""
        if self.given is not None:
            return (input_tokens * self.given[0] + output_tokens * self.given[1]) / 1e6
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        try:
            return float(calc_price(usage, self.model, provider_id=self.provider).total_price)
        except LookupError:
            return None


class Ledger(Protocol):
    def spent(self) -> float: ...
    def charge(self, usd: float, call: int | None = None) -> int: ...


class Budget:
    """A call is charged its worst case before it is sent, so calls in flight count, even those of a killed process."""

    def __init__(self, cap: float | None, ledger: Ledger) -> None:
        self.cap, self._ledger = cap, ledger
        self._changed = threading.Condition()
        self._in_flight = 0
        self._reached = False

    def reserve(self, worst: float) -> int:
        with self._changed:
            # Calls in flight nearly always cost less than their worst case, so wait for them before giving up.
            while self.cap is not None and (self._reached or self._ledger.spent() + worst > self.cap):
                if self._reached or not self._in_flight:
                    self._reached = True
                    raise BudgetReached(f"The next call could take this run past its cap of ${self.cap:g}.")
                self._changed.wait()
            call = self._ledger.charge(worst)
            self._in_flight += 1
            return call

    def settle(self, call: int, usd: float | None) -> None:
        """None leaves the worst case standing: the call may have been billed."""
        with self._changed:
            self._in_flight -= 1
            self._changed.notify_all()
            if usd is not None:
                self._ledger.charge(usd, call)
