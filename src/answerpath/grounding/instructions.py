"""The variants of a reader's instructions. What it may use and how it must reply are set apart."""

from typing import Literal

from answerpath.grounding.prompts import REPLY_FORMAT, STRICT, UNKNOWN

Restriction = Literal["strict", "strict-reworded", "permissive", "none"]
ReplyForm = Literal["structured", "evidence-first", "free"]

_RESTRICTIONS: dict[Restriction, str] = {
    "strict": STRICT,
    "strict-reworded": (
        f"Rely on the given facts and on nothing else that you know. Where they fall short, say {UNKNOWN}."
    ),
    "permissive": "Combine the facts provided with what you already know.",
    "none": "Answer to the best of your knowledge.",
}
_OPENING, _ANSWER_LINE, *_EVIDENCE_LINES = REPLY_FORMAT.splitlines()
_REPLY_FORMS: dict[ReplyForm, str] = {
    "structured": REPLY_FORMAT,
    "evidence-first": "\n".join([_OPENING, *_EVIDENCE_LINES, _ANSWER_LINE]),
    "free": "",
}
_STEPS = "Think step by step, and follow connections one hop at a time."


def instructions(restriction: Restriction, reply: ReplyForm, steps: bool = False) -> tuple[str, ...]:
    """For `prompts.facts_prompt`."""
    return _RESTRICTIONS[restriction], _STEPS if steps else "", _REPLY_FORMS[reply]
