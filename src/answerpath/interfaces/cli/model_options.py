"""The options that choose language models, and limit the calls to them."""

import argparse
from dataclasses import replace

from answerpath.core.errors import InputError
from answerpath.core.model_settings import ModelSettings

_LIMITS = ("max_cost", "concurrency", "requests_per_minute")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        dest="model_roles",
        metavar="PROVIDER:NAME",
        action="append",
        help="a language model from openai (or a server like it), anthropic or jev; ROLE=PROVIDER:NAME sets "
        "only extract, decide, read, escalate or embed (repeatable)",
    )
    add_limits(parser)


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--max-cost", metavar="USD", type=float, help="stop before spending more than this")
    parser.add_argument("--concurrency", metavar="N", type=int, help="calls at once (default: 4)")
    parser.add_argument("--requests-per-minute", metavar="N", type=float, help="the most for each model")


def with_limits(settings: ModelSettings, args: argparse.Namespace) -> ModelSettings:
    given = {name: value for name in _LIMITS if (value := getattr(args, name, None)) is not None}
    return replace(settings, **given)


def with_models(settings: ModelSettings, args: argparse.Namespace) -> ModelSettings:
    """The settings, overridden by the options of `add_model`."""
    roles: dict[str, str] = {}
    for text in getattr(args, "model_roles", None) or ():
        role, _, model = text.partition("=") if "=" in text.partition(":")[0] else ("default", "", text)
        if roles.setdefault(role, model) != model:
            raise InputError("--model names two models for one job; give each a role, as in decide=jev:NAME")
    return with_limits(settings.choosing(roles), args)
