"""The budget of one run of a plan. Work asks before it grows, so a refusal is quick."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from threading import Event

from answerpath.core.errors import CancelledError, LimitError
from answerpath.core.limits import Limits

_MEGABYTE = 1_000_000


@dataclass(frozen=True, slots=True)
class _Budget:
    limits: Limits
    cancel: Event | None = None
    deadline: float | None = None


_USUAL = _Budget(Limits())
_budget = ContextVar("budget", default=_USUAL)


@contextmanager
def _using(budget: _Budget) -> Iterator[None]:
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


@contextmanager
def limited(limits: Limits, cancel: Event | None = None) -> Iterator[None]:
    """Give each run within this block these limits. Setting `cancel`, from any thread, stops it."""
    with _using(_Budget(limits, cancel)):
        yield


@contextmanager
def one_run() -> Iterator[None]:
    """Start the clock, unless this is part of a run that has."""
    budget = _budget.get()
    with _using(replace(budget, deadline=budget.deadline or time.monotonic() + budget.limits.seconds)):
        try:
            check_time()
            yield
        except MemoryError:
            raise LimitError("the plan needs more memory than this machine has free; narrow it") from None


def current_limits() -> Limits:
    return _budget.get().limits


def check_time() -> None:
    budget = _budget.get()
    if budget.cancel and budget.cancel.is_set():
        raise CancelledError("the run was cancelled")
    if budget.deadline and time.monotonic() > budget.deadline:
        raise _past(f"ran for over {budget.limits.seconds:g} seconds", "seconds")


def check_memory(size: int) -> None:
    """Call before making working arrays of `size` bytes."""
    check_time()
    if size > (limit := _budget.get().limits.memory_mb) * _MEGABYTE:
        raise _past(f"needs about {size // _MEGABYTE:,} MB, and the limit is {limit:,}", "memory_mb")


def check_rows(count: int) -> None:
    if count > (limit := _budget.get().limits.rows):
        raise _past(f"gives {count:,} rows, and the limit is {limit:,}", "rows")


def _past(problem: str, limit: str) -> LimitError:
    return LimitError(f"the plan {problem}. Narrow it, or raise {limit} under [limits] in answerpath.toml")
