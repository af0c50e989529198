"""What reading yields: values with the words that prove them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from answerpath.core.answer import Quote
from answerpath.core.terms import Fact

Kind = Literal["span", "choice", "verdict", "list"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One value. `steps` are the questions that led to it, each with its answer."""

    text: str
    confidence: float
    quotes: tuple[Quote, ...] = ()
    steps: tuple[tuple[str, str], ...] = ()
    facts: tuple[Fact, ...] = ()
    id: str | None = None

    def after(self, *earlier: Finding) -> Finding:
        """This finding as the end of a chain: it rests on the others, and is only as sure as all together."""
        chain = (*earlier, self)
        return replace(
            self,
            confidence=math.prod((finding.confidence for finding in chain), start=1.0),
            quotes=tuple(dict.fromkeys(quote for finding in chain for quote in finding.quotes)),
            steps=tuple(dict.fromkeys(step for finding in chain for step in finding.steps)),
            facts=tuple(dict.fromkeys(fact for finding in chain for fact in finding.facts)),
        )


@dataclass(frozen=True, slots=True)
class Outcome:
    """The answer to a whole question: its values, and for an item-to-value question their table."""

    kind: Kind
    confidence: float
    findings: Sequence[Finding]
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str | None]] = ()
    rivals: Sequence[Finding] = ()

    @staticmethod
    def of(kind: Kind, finding: Finding) -> Outcome:
        return Outcome(kind, finding.confidence, [finding])


def tabulate(columns: Sequence[str], pairs: Sequence[tuple[Finding, Finding | None]]) -> Outcome | None:
    """Items with the value found for each. An item with none keeps its row, and lowers the confidence."""
    found = [value.after(item) for item, value in pairs if value]
    if not found:
        return None
    rows = [[item.text, value.text if value else None] for item, value in pairs]
    return Outcome("list", sum(value.confidence for value in found) / len(pairs), found, columns, rows)
