"""The packages that only the lab needs."""

from importlib import import_module
from typing import Any

from answerpath.core.errors import AnswerpathError


def needed(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise AnswerpathError(
            f'the lab needs {error.name}: in a clone of answerpath, run pip install ".[lab]"'
        ) from error
