"""Errors. Each message names the cause and, where there is one, the remedy."""


class AnswerpathError(Exception):
    """Base of every error that answerpath raises on purpose."""


class InputError(AnswerpathError):
    """A file, question, plan, option or setting cannot be used as given. Nothing was changed."""

    def __init__(self, message: str, *, path: str | None = None, line: int | None = None) -> None:
        place = path if line is None else f"{path}, line {line}" if path else f"line {line}"
        super().__init__(f"{place}: {message}" if place else message)
        self.path = path
        self.line = line


class StoreError(AnswerpathError):
    """The workspace, or the database behind it, cannot be read or written."""


class ModelError(AnswerpathError):
    """A model cannot be fetched, loaded or called, or its reply cannot be used."""


class LimitError(AnswerpathError):
    """A plan would go past a limit on rows, memory or time. No part of its result is given."""


class CancelledError(AnswerpathError):
    """The caller stopped the run."""
