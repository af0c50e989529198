"""Threads for blocking work. Each kind of work has its own, so that a slow kind never holds up another."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException

Done = TypeVar("Done")

_PATIENCE_SECONDS = 0.1


class Lane:
    """Runs up to `threads` jobs and lets `queue` more wait. Used only from the event loop.

    Quick jobs run one after another, since side by side they would only fight for the interpreter lock. A job
    that turns out to be slow lets the next one start.
    """

    def __init__(self, threads: int, queue: int) -> None:
        self._limiter = CapacityLimiter(threads)
        self._turn = asyncio.Lock()
        self._room = threads + queue

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place in the queue, or refuse the request."""
        if not self._room:
            raise HTTPException(429, "too many requests are waiting; try again shortly", {"Retry-After": "1"})
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    async def run_placed(self, job: Callable[[], Done]) -> Done:
        await self._turn.acquire()
        pass_turn = cache(self._turn.release)  # only the first call has an effect
        timer = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, pass_turn)
        try:
            return await to_thread.run_sync(job, limiter=self._limiter)
        finally:
            timer.cancel()
            pass_turn()

    async def run(self, job: Callable[[], Done]) -> Done:
        with self.place():
            return await self.run_placed(job)
