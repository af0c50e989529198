"""What a failure becomes: an answer with status `error`."""

import os
import time
from collections.abc import Callable
from dataclasses import replace

from answerpath.core.answer import Answer, Usage
from answerpath.core.errors import AnswerpathError, InputError


def guarded(question: str, attempt: Callable[[], Answer], strategy: str = "local") -> Answer:
    """The answer, or one with status `error` that names what failed. Only bad input is raised."""
    started = time.perf_counter()
    try:
        return attempt()
    except InputError:
        raise
    except (AnswerpathError, OSError) as error:
        reason = str(error)
    except Exception as error:
        if os.environ.get("ANSWERPATH_DEBUG"):
            raise
        reason = (
            f"{type(error).__name__}: {error}. This is a fault in answerpath. "
            "Set ANSWERPATH_DEBUG=1 to see where it arose."
        )
    return replace(
        error_answer(question, reason), strategy=strategy, usage=Usage(time.perf_counter() - started)
    )


def error_answer(question: str, reason: str) -> Answer:
    return Answer(question=question, status="error", reason=reason)
