"""Threads for blocking work. Each kind of work has its own, so that a slow kind never holds up another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException

Done = TypeVar("Done")


class Lane:
    """Runs `threads` jobs at once and lets `queue` more wait. Used only from the event loop."""

    def __init__(self, threads: int, queue: int) -> None:
        self._limiter = CapacityLimiter(threads)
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
        return await to_thread.run_sync(job, limiter=self._limiter)

    async def run(self, job: Callable[[], Done]) -> Done:
        with self.place():
            return await self.run_placed(job)
