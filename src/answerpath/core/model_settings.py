"""The `[models]` table of the settings: which language models to call, their prices, and their limits."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from answerpath.core.errors import InputError

PROVIDERS = ("openai", "anthropic", "jev")
ModelRole = Literal["extract", "decide", "read", "escalate"]


def split_model(model: str) -> tuple[str, str]:
    """`openai:llama3:8b` as its provider and its name."""
    provider, _, name = model.partition(":")
    if provider not in PROVIDERS or not name.strip():
        raise InputError(
            f"a model is PROVIDER:NAME, where PROVIDER is openai, anthropic or jev, not {model!r}. "
            "For Ollama, vLLM, llama.cpp, OpenRouter or Gemini, use openai:NAME and set OPENAI_BASE_URL"
        )
    return provider, name


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float = 0.0

    def __post_init__(self) -> None:
        if not (0 <= self.input < math.inf and 0 <= self.output < math.inf):
            raise InputError("a price must be 0 or more")

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """Models are written PROVIDER:NAME. A role with no model of its own uses `default`."""

    default: str | None = None
    extract: str | None = None
    decide: str | None = None
    read: str | None = None
    escalate: str | None = None
    embed: str | None = None
    escalate_below: float = 0.8
    concurrency: int = 4
    requests_per_minute: float | None = None  # for each model
    timeout: float = 120.0  # seconds for each attempt
    retries: int = 4
    max_output_tokens: int = 2048
    max_cost: float | None = None  # US dollars
    cache: str | None = None  # the file of replies, if not the workspace's own
    prices: Mapping[str, Price] = field(default_factory=dict)

    def __post_init__(self) -> None:
        roles = (self.default, self.extract, self.decide, self.read, self.escalate, self.embed)
        for model in (*roles, *self.prices):
            if model is not None:
                split_model(model)
        if self.embed and not self.embed.startswith("openai:"):
            raise InputError("embed must be an openai: model, as only that protocol gives embeddings")
        for name in ("concurrency", "requests_per_minute", "timeout", "max_output_tokens"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be more than 0, not {value}")
        for name in ("retries", "max_cost"):
            if (value := getattr(self, name)) is not None and not 0 <= value < math.inf:
                raise InputError(f"{name} must be 0 or more, not {value}")
        if not 0 <= self.escalate_below <= 1:
            raise InputError(f"escalate_below must be from 0 to 1, not {self.escalate_below}")

    def for_role(self, role: ModelRole) -> str | None:
        model: str | None = getattr(self, role) or self.default
        return model or (self.read if role == "escalate" else None)

    def choosing(self, models: Mapping[str, str]) -> "ModelSettings":
        """With these models, by role. A `default` takes every role that is not named beside it."""
        roles = get_args(ModelRole)
        if unknown := set(models) - {*roles, "default", "embed"}:
            raise InputError(f"there is no role {min(unknown)}; the roles are {', '.join(roles)} and embed")
        changes: dict[str, Any] = {**dict.fromkeys(roles if "default" in models else ()), **models}
        return replace(self, **changes)
