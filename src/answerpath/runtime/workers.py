"""Spread CPU-bound work over this process and a few others.

Workers are fresh interpreters that import only this package. Unlike those of `multiprocessing`, they neither
run the caller's script again nor inherit its threads, so a notebook or a script with no main guard is safe.
This process works too, and does whatever a worker fails to do: a worker can only make a batch faster.

No library's pool does all this. `concurrent.futures` runs the script again, or forks. loky does neither, but
its workers live on when the caller is terminated, and print a traceback if Ctrl-C comes as they start.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Generic, TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

MOST_WORKERS = 8  # by default: each holds its own models, and this process must read all their results
_IN_FLIGHT = 4  # items sent ahead, so that a worker never waits for this process's interpreter lock
_AHEAD = 2000  # results kept for a slow consumer before the workers pause
_PAUSE_SECONDS = 0.05
_ALLOCATIONS_A_PASS = 200_000
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def collect_less_often() -> None:
    """For a process of our own. Answering makes many small objects and few cycles to collect."""
    gc.set_threshold(_ALLOCATIONS_A_PASS)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)


def map_in_order(
    work: Callable[[Item], Done],
    items: Sequence[Item],
    rebuild: Callable[[], Callable[[Item], Done]],
    workers: int,
) -> Iterator[Done]:
    """`work` of each item, in order, from `workers` processes counting this one.

    `rebuild` makes the same `work` in another process. It, the items and the results must be picklable. An
    item may be worked on twice, so `work` must have no effect but its result.
    """
    if workers < 2 or getattr(sys, "frozen", False):
        yield from map(work, items)
        return
    waiting = deque(range(1, len(items)))
    finished: dict[int, Done] = {}
    job = pickle.dumps((rebuild, items))
    helpers: list[_Worker[Done]] = []
    try:
        with suppress(OSError):  # no more processes are to be had
            helpers.extend(_Worker(job, waiting, finished) for _ in range(workers - 1))
        yield work(items[0])
        for place in range(1, len(items)):
            while place not in finished:
                mine = _take(waiting) or place
                finished[mine] = work(items[mine])
            yield finished.pop(place)
    finally:
        for helper in helpers:
            helper.stop()


def _take(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


class _Worker(Generic[Done]):
    """A process, and the thread that hands it places from `waiting` and files its results in `finished`."""

    def __init__(self, job: bytes, waiting: deque[int], finished: dict[int, Done]) -> None:
        self._waiting, self._finished = waiting, finished
        self._stopped = threading.Event()
        path = os.pathsep.join(filter(None, map(str, sys.path)))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("ANSWERPATH_DEBUG") else subprocess.DEVNULL,
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": path},
        )
        pipes = (self._process.stdin, self._process.stdout)
        self._thread = threading.Thread(target=self._feed, args=(job, *pipes), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._process.kill()
        self._process.wait()
        if not sys.is_finalizing():
            self._thread.join()

    def _feed(self, job: bytes, requests: IO[bytes], replies: IO[bytes]) -> None:
        sent: deque[int] = deque()
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError), requests, replies:
                requests.write(job)
                while sent or (self._waiting and not self._stopped.is_set()):
                    while len(sent) < _IN_FLIGHT and len(self._finished) < _AHEAD:
                        if (place := _take(self._waiting)) is None:
                            break
                        sent.append(place)
                        pickle.dump(place, requests)
                    requests.flush()
                    if sent:
                        self._finished[sent[0]] = pickle.load(replies)
                        sent.popleft()
                    else:
                        self._stopped.wait(_PAUSE_SECONDS)
        finally:
            self._waiting.extendleft(reversed(sent))


def _serve() -> None:
    """A worker's life. It ends when its input does, so it cannot outlive the process that started it."""
    collect_less_often()
    with open(os.dup(1), "wb") as replies, suppress(EOFError):
        os.dup2(2, 1)  # whatever a library prints must not be taken for a result
        rebuild, items = pickle.load(sys.stdin.buffer)
        work = rebuild()
        while True:
            replies.write(pickle.dumps(work(items[pickle.load(sys.stdin.buffer)])))
            replies.flush()


def map_in_threads(work: Callable[[Item], Done], items: Sequence[Item], threads: int) -> Iterator[Done]:
    """For work that waits on a server. Results come in order, and little is started ahead of the consumer."""
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Done]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= threads * _IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)  # calls in flight end, so that their replies are kept
