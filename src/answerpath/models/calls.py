"""One call to a language model: what is sent, what comes back, and how it can fail."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from answerpath.core.errors import ModelError

Finish = Literal["complete", "truncated", "empty", "refused"]

_CHARACTERS_A_TOKEN = 3.5


@dataclass(frozen=True, slots=True)
class Request:
    """Every field is part of the cache key. `repeat` is not sent: it asks for another sample."""

    prompt: str
    system: str = ""
    temperature: float | None = 0.0
    max_tokens: int | None = None  # None for the settings' `max_output_tokens`
    repeat: int = 0
    schema: Mapping[str, Any] | None = None  # a JSON Schema, for servers that can hold the reply to one
    top_logprobs: int = 0
    task: Literal["chat", "choose", "embed"] = "chat"  # for the last two, `prompt` and the reply are JSON


@dataclass(frozen=True, slots=True)
class Reply:
    """Tokens, cost and seconds are those of the call that made it, also when it comes from the cache."""

    text: str
    finish: Finish = "complete"
    model: str = ""  # the version that the server names
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    seconds: float = 0.0
    cached: bool = False
    logprobs: list[dict[str, float]] = field(default_factory=list)  # the likeliest tokens at each place
    dropped: list[str] = field(default_factory=list)  # parameters that the server would not take


class FatalModelError(ModelError):
    """No later call can do better: the key is refused, the model is unknown, or the cap is reached."""


class UnusableReply(ModelError):
    """The model replied, but not with what was asked for. `finish` is that of its last reply."""

    def __init__(self, message: str, finish: Finish = "complete") -> None:
        super().__init__(message)
        self.finish = finish


class CallFailed(Exception):
    """One attempt failed. `status` is None if no HTTP response came."""

    def __init__(self, message: str, status: int | None = None, headers: Mapping[str, str] | None = None):
        super().__init__(message)
        self.status = status
        self.headers = {name.lower(): value for name, value in (headers or {}).items()}


def record(**properties: Any) -> dict[str, Any]:
    """The JSON Schema of an object with just these properties, as servers want it for a strict reply."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def estimate_tokens(text: str) -> int:
    """A rough count for any tokenizer, on the high side for English."""
    return round(len(text.encode(errors="replace")) / _CHARACTERS_A_TOKEN) + 1
