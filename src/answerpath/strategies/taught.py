"""The stored example that a question is most like. Teaching acts on tables only where there is one."""

from collections.abc import Sequence
from functools import cached_property

from answerpath.core.examples import Example
from answerpath.planner.tables.inputs import WORD
from answerpath.planner.tables.schema import ValueMention
from answerpath.planner.words import FUNCTION_WORDS, stem


class Examples:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples

    def nearest(self, question: str, mentions: Sequence[ValueMention]) -> tuple[Example, float] | None:
        """With the share of the question's wording that it has. Names and numbers are no part of that."""
        letters = list(question)
        for mention in mentions:
            if mention.how == "exact":
                letters[mention.start : mention.end] = " " * (mention.end - mention.start)
        wording = _stems("".join(letters))
        shared = [len(wording & stems) for stems in self._stems]
        if not any(shared):
            return None
        same = [example.question == question for example in self._examples]
        place = max(range(len(shared)), key=lambda at: (same[at], shared[at], -len(self._stems[at])))
        return self._examples[place], shared[place] / len(wording)

    @cached_property
    def _stems(self) -> list[frozenset[str]]:
        return [_stems(example.question) for example in self._examples]


def _stems(text: str) -> frozenset[str]:
    words = WORD.findall(text.lower())
    return frozenset(stem(word) for word in words if word.isalpha() and word not in FUNCTION_WORDS)
