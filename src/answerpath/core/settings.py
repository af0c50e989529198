"""Lasting settings: `answerpath.toml` in the workspace folder. Options and arguments override them."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from answerpath.core.encoding import decode
from answerpath.core.errors import InputError
from answerpath.core.limits import Limits
from answerpath.core.model_settings import ModelSettings
from answerpath.core.strategy_settings import STRATEGIES, StrategySettings

SETTINGS_FILE = "answerpath.toml"

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
_KINDS |= dict.fromkeys((list, tuple), "a list in square brackets")
_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The user's own words.

    `entities`, `relations` and `types` map a word or phrase to the id or name that it stands for. `terms`
    maps a phrase to a plan, as text: "heavy parcel" to `all(Parcel) | where(weight > 20)`.
    """

    entities: Mapping[str, str] = field(default_factory=dict)
    relations: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)
    terms: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for term, text in self.terms.items():
            from answerpath.core.plan import Table  # most commands start without the language of plans
            from answerpath.core.plan.text import parse_plan

            try:
                plan = parse_plan(text)
            except InputError as error:
                raise InputError(f'the term "{term}" cannot be read {error}') from None
            if plan.end is not None or any(isinstance(step, Table) for step in plan.steps):
                raise InputError(f'the term "{term}" must name a set, so its plan cannot count or aggregate')

    def __bool__(self) -> bool:
        return bool(self.entities or self.relations or self.types or self.terms)


@dataclass(frozen=True, slots=True)
class Settings:
    """Everything that `answerpath.toml` can hold. A `min_confidence` of None leaves the engine's own."""

    min_confidence: float | None = None
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    models: ModelSettings = field(default_factory=ModelSettings)
    strategies: StrategySettings = field(default_factory=StrategySettings)
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        check_confidence(self.min_confidence)


def check_confidence(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {threshold}")


def read_strategy(text: str, base: StrategySettings) -> tuple[str, StrategySettings]:
    """`walk:beam=3,hops=entity` as the strategy's name, and `base` with those changes."""
    name, _, changes = str(text).partition(":")
    if name not in STRATEGIES:
        raise InputError(f"there is no strategy {name!r}; choose from {', '.join(STRATEGIES)}")
    if not changes:
        return name, base
    table = {key: value for key, value in asdict(base).items() if value is not None}
    for change in changes.split(","):
        key, _, value = (part.strip() for part in change.partition("="))
        table[key] = int(value) if value.isdecimal() else {"true": True, "false": False}.get(value, value)
    return name, read_value(StrategySettings, table, name)


class SettingsFile:
    """Call it for a folder's settings: the same object until the file changes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: tuple[object, Settings] | None = None

    def __call__(self) -> Settings:
        try:
            stat = (self._folder / SETTINGS_FILE).stat()
            stamp = (stat.st_mtime_ns, stat.st_size, stat.st_ino)
        except OSError:
            stamp = None
        if self._read is None or self._read[0] != stamp:
            self._read = stamp, load_settings(self._folder)
        return self._read[1]


def load_settings(folder: Path) -> Settings:
    """The settings of a workspace folder, or the defaults if it has no settings file."""
    path = folder / SETTINGS_FILE
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path=str(path)) from None
    return read_toml(decode(data, str(path)), str(path), lambda table: read_value(Settings, table))


def read_toml(text: str, name: str, read: Callable[[dict[str, Any]], _Value]) -> _Value:
    """What `read` makes of a TOML file. Any error names the file."""
    try:
        return read(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML: {error}", path=name) from None
    except InputError as error:
        raise InputError(str(error), path=name) from None


def read_value(kind: type[_Value], value: object, key: str = "") -> _Value:
    """A value from TOML as the annotated type `kind`. Unknown keys and wrong types are refused by name."""
    import msgspec  # 14 ms, where pydantic would add over 100 ms to a start-up

    # msgspec passes over a dataclass's unknown keys and does not name a mapping's, so it gets one at a time.
    prefix, arguments = f"{key}." if key else "", get_args(kind)
    if isinstance(value, dict) and (is_dataclass(kind) or get_origin(kind) is Mapping):
        hints = dict.fromkeys(value, arguments[1]) if arguments else get_type_hints(kind)
        if unknown := [name for name in value if name not in hints]:
            near = get_close_matches(unknown[0], hints, 1)
            hint = f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(hints)}"
            raise InputError(f"unknown key {prefix}{unknown[0]}; {hint}")
        value = {name: read_value(hints[name], item, prefix + name) for name, item in value.items()}
    elif isinstance(value, list) and get_origin(kind) is tuple:
        value = [read_value(arguments[0], item, key) for item in value]
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        if missing := re.search(r"missing required field `(\w+)`", str(error)):
            raise InputError(f"{prefix}{missing[1]} is missing") from None
        raise InputError(f"{key} must be {_wanted(kind, key)}, not {value!r}") from None


def _wanted(kind: Any, key: str) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        return " or ".join(_wanted(option, key) for option in arguments if option is not NoneType)
    if origin is Literal:
        return f"one of {', '.join(arguments)}"
    return _KINDS.get(origin or kind, f"a table, with its keys under a line [{key}]")
