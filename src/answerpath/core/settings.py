"""Lasting settings: `answerpath.toml` in the workspace folder. Options and arguments override them."""

import codecs
import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from answerpath.core.errors import InputError
from answerpath.core.model_settings import ModelSettings
from answerpath.core.plan.text import parse_plan
from answerpath.core.strategy_settings import STRATEGIES, StrategySettings

SETTINGS_FILE = "answerpath.toml"

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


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
            try:
                plan = parse_plan(text)
            except InputError as error:
                raise InputError(f'the term "{term}" cannot be read {error}') from None
            if plan.end is not None:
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
    try:
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        settings: Settings = read_value(
            Settings, tomllib.loads(data.decode("utf-16" if wide else "utf-8-sig"))
        )
    except UnicodeDecodeError:
        raise InputError("is not UTF-8; save it as UTF-8", path=str(path)) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML: {error}", path=str(path)) from None
    except InputError as error:
        raise InputError(str(error), path=str(path)) from None
    return settings


def read_value(kind: Any, value: object, key: str = "") -> Any:
    """A value from TOML as the annotated type `kind`. Unknown keys and wrong types are refused by name."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        *others, last = (option for option in arguments if option is not NoneType)
        for option in others:
            try:
                return read_value(option, value, key)
            except InputError:
                continue
        return read_value(last, value, key)
    if origin is Literal:
        if value not in arguments:
            raise InputError(f"{key} must be one of {', '.join(map(str, arguments))}, not {value!r}")
        return value
    if origin is tuple:
        if not isinstance(value, list):
            raise InputError(f"{key} must be a list in square brackets")
        return tuple(read_value(arguments[0], item, f"each of {key}") for item in value)
    if origin in (Mapping, dict) or is_dataclass(kind):
        if not isinstance(value, dict):
            raise InputError(f"{key} must be a table: put its keys under a line [{key}]")
        prefix = f"{key}." if key else ""
        if origin is None:
            return _read_table(kind, value, prefix)
        return {name: read_value(arguments[1], item, prefix + name) for name, item in value.items()}
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise InputError(f"{key} must be {_KINDS[kind]}")
    return kind(value)


def _read_table(kind: Any, table: dict[str, object], prefix: str) -> Any:
    hints = get_type_hints(kind)
    known = [entry.name for entry in fields(kind)]
    for name in table:
        if name not in known:
            near = get_close_matches(name, known, 1)
            hint = f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(known)}"
            raise InputError(f"unknown key {prefix}{name}; {hint}")
    for entry in fields(kind):
        if entry.name not in table and entry.default is MISSING and entry.default_factory is MISSING:
            raise InputError(f"{prefix}{entry.name} is missing")
    return kind(**{name: read_value(hints[name], value, prefix + name) for name, value in table.items()})
