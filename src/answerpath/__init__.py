"""Answer questions over a knowledge graph or documents, with the path that proves each answer.

from answerpath import Workspace

with Workspace("films.db") as ws:
    ws.add("films.csv")
    answer = ws.ask("Who directed Heat?")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from answerpath.core.answer import Answer, Candidate, Evidence, Quote, Usage
from answerpath.core.errors import AnswerpathError, InputError, ModelError, StoreError
from answerpath.core.examples import Example
from answerpath.core.terms import Fact
from answerpath.core.version import __version__ as __version__

__all__ = [
    "Answer",
    "AnswerpathError",
    "Candidate",
    "Evidence",
    "Example",
    "Fact",
    "InputError",
    "ModelError",
    "Quote",
    "StoreError",
    "Usage",
    "Workspace",
]


def _answer_html(answer: Answer) -> str:
    from answerpath.interfaces.notebook import answer_html

    return answer_html(answer)


# Notebooks look for this method. It is wired here so that `core` knows nothing of HTML.
Answer._repr_html_ = _answer_html  # type: ignore[attr-defined]

if TYPE_CHECKING:
    from answerpath.workspace import Workspace
else:

    def __getattr__(name: str) -> object:
        # On first use, so that importing one layer does not import all those above it.
        if name == "Workspace":
            return import_module("answerpath.workspace").Workspace
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
