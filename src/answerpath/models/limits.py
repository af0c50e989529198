"""The limits that hold across a whole run: requests a minute, pauses that a server asks for, and the cap.

No method blocks, and each takes and returns plain values. One `Limits` can therefore serve many processes
from behind any proxy with the same three methods.
"""

import threading
import time

from answerpath.models.calls import FatalModelError

_POLL = 0.05  # seconds between tries while calls in flight hold the rest of the budget


class Limits:
    def __init__(self, requests_per_minute: float | None = None, max_cost: float | None = None) -> None:
        self._gap = 60 / requests_per_minute if requests_per_minute else 0.0
        self._cap = max_cost
        self._spent = 0.0
        self._held: dict[str, tuple[float, float]] = {}  # by ticket: dollars, and when the hold runs out
        self._next: dict[str, float] = {}
        self._lock = threading.Lock()

    def admit(self, ticket: str, model: str, most: float, seconds: float) -> float:
        """Zero if a call that costs at `most` may start now, else how long to wait before asking again.

        An admitted call that is not settled within `seconds` counts as spent: its worker has died.
        """
        with self._lock:
            now = time.monotonic()
            for lapsed in [key for key, (_, until) in self._held.items() if until < now]:
                self._spent += self._held.pop(lapsed)[0]
            if self._cap is not None:
                if self._spent + most > self._cap:
                    raise FatalModelError(
                        f"The spending cap of ${self._cap:g} is reached: ${self._spent:.4f} is spent, and "
                        f"the next call could cost ${most:.4f}. Raise --max-cost and run again; completed "
                        "calls are not paid for twice."
                    )
                if self._spent + most + sum(held for held, _ in self._held.values()) > self._cap:
                    return _POLL
            if (wait := self._next.get(model, now) - now) > 0:
                return wait
            self._next[model] = now + self._gap
            self._held[ticket] = most, now + seconds
            return 0.0

    def settle(self, ticket: str, cost: float) -> None:
        """Replace a call's hold with what it did cost."""
        with self._lock:
            if self._held.pop(ticket, None):
                self._spent += cost

    def pause(self, model: str, seconds: float) -> None:
        """Admit no call to this model for a while."""
        with self._lock:
            self._next[model] = max(self._next.get(model, 0.0), time.monotonic() + seconds)
