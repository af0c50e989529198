"""The count of calls, tokens and cost."""

from __future__ import annotations

import threading
from dataclasses import replace

from answerpath.core.answer import Usage
from answerpath.models.calls import Reply


class Ledger:
    """`paid` counts the calls that were made, and `cached` those that the cache saved. Thread-safe."""

    def __init__(self, parent: Ledger | None = None) -> None:
        self.paid = Usage()
        self.cached = Usage()
        self._parent = parent
        self._lock = threading.Lock()

    def record(self, reply: Reply) -> None:
        one = Usage(reply.seconds, 1, reply.input_tokens, reply.output_tokens, reply.cost_usd)
        self.add(*((Usage(), one) if reply.cached else (one, Usage())))

    def add(self, paid: Usage, cached: Usage) -> None:
        with self._lock:
            self.paid, self.cached = total(self.paid, paid), total(self.cached, cached)
        if self._parent:
            self._parent.add(paid, cached)

    def usage(self, seconds: float, *, cached: bool = False) -> Usage:
        """For work that took this long. With `cached`, as if the cache had saved no call."""
        paid = replace(self.paid, seconds=seconds)
        return total(paid, self.cached) if cached else paid


def total(first: Usage, second: Usage) -> Usage:
    """The sum. The cost is unknown if either part's is."""
    return Usage(
        first.seconds + second.seconds,
        first.model_calls + second.model_calls,
        first.input_tokens + second.input_tokens,
        first.output_tokens + second.output_tokens,
        None if first.cost_usd is None or second.cost_usd is None else first.cost_usd + second.cost_usd,
    )
