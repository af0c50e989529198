"""Packages that only an extra installs."""

from importlib import import_module
from typing import Any

from answerpath.core.errors import AnswerpathError


def needed(module: str, extra: str, error: type[AnswerpathError] = AnswerpathError) -> Any:
    """The module, or an `error` that gives the command to install it."""
    try:
        return import_module(module)
    except ImportError as missing:
        package = (missing.name or module).partition(".")[0]
        raise error(
            f"this needs the package {package}; in answerpath's folder, run: pip install '.[{extra}]'"
        ) from None
