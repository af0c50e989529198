"""A study: arms that set the factors, and contrasts between them. It is written in TOML."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, Literal

from answerpath.core.errors import InputError
from answerpath.core.settings import read_toml, read_value
from answerpath.grounding.formats import Format
from answerpath.grounding.instructions import ReplyForm, Restriction
from answerpath.sources.decoding import read_text

Order = Literal["entity", "chain-first", "breadth-first", "shuffled", "alphabetical"]

UNAIDED = "unaided"  # the arm that `--unaided` adds

PROMPTS: dict[str, dict[str, Any]] = {
    "strict": {"restriction": "strict", "reply": "structured", "steps": False},
    "strict-reworded": {"restriction": "strict-reworded", "reply": "structured", "steps": False},
    "permissive": {"restriction": "permissive", "reply": "free", "steps": False},
    "plain": {"restriction": "none", "reply": "free", "steps": False},
    "evidence-first": {"restriction": "strict", "reply": "evidence-first", "steps": False},
    "step-by-step": {"restriction": "strict", "reply": "structured", "steps": True},
}
_PROMPT_PARTS = ("restriction", "reply", "steps")
_BUILT_IN = files("answerpath.lab") / "studies"
_MOST_ARMS = 1000


@dataclass(frozen=True, slots=True)
class Arm:
    """A level of every factor. A `size` of None is the run's budget."""

    context: Literal["correct", "wrong", "none", "retrieved"] = "correct"
    noise: float = 0.0  # the share of the slots outside the chain that hold other questions' facts
    donors: Literal["one", "many"] = "one"
    size: Literal["chain"] | int | None = None
    recall: float = 1.0  # the share of the chain's facts that are kept
    conflict: Literal["none", "added", "replaced"] = "none"
    renamed: bool = False
    format: Format = "prose"
    labels: bool = True
    order: Order = "entity"
    restriction: Restriction = "strict"
    reply: ReplyForm = "structured"
    steps: bool = False
    scoping: Literal["whole", "per-hop"] = "whole"
    temperature: float = 0.0
    repeats: int = 1

    def __post_init__(self) -> None:
        for name, most in (("noise", 1), ("recall", 1), ("temperature", 2)):
            if not 0 <= getattr(self, name) <= most:
                raise InputError(f"{name} must be from 0 to {most}, not {getattr(self, name)}")
        if self.repeats < 1 or (isinstance(self.size, int) and self.size < 1):
            raise InputError('repeats and size must be at least 1; size may also be "chain"')

    def differences(self, other: Arm) -> list[str]:
        """The factors that differ. More repeats estimate the same mean, so they are no difference."""
        names = (field.name for field in fields(self) if field.name != "repeats")
        return [name for name in names if getattr(self, name) != getattr(other, name)]

    @property
    def is_unaided(self) -> bool:
        """Whether it shows what a model knows without the graph."""
        return self.context == "none" and not self.restriction.startswith("strict") and not self.renamed


FACTORS = ("prompt", *(field.name for field in fields(Arm)))


@dataclass(frozen=True, slots=True)
class Contrast:
    """Its effect is `second` minus `first`."""

    first: str
    second: str
    factor: str


@dataclass(frozen=True, slots=True)
class Study:
    name: str
    description: str
    arms: Mapping[str, Arm]
    contrasts: tuple[Contrast, ...]
    margin: float = 0.05  # a difference in F1 smaller than this counts as none

    def confounds(self, contrast: Contrast) -> list[str]:
        """What differs between the two arms beside the named factor."""
        named = _PROMPT_PARTS if contrast.factor == "prompt" else (contrast.factor,)
        differing = self.arms[contrast.first].differences(self.arms[contrast.second])
        return [name for name in differing if name not in named]

    def check_matched(self) -> None:
        for contrast in self.contrasts:
            if others := self.confounds(contrast):
                raise InputError(
                    f'the arms "{contrast.first}" and "{contrast.second}" differ in {" and ".join(others)} '
                    f"as well as in {contrast.factor}, so no effect could be put down to {contrast.factor}. "
                    "Match them, or pass --force to run them with a warning on the result"
                )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"contrasts": list(map(asdict, self.contrasts))}


@dataclass(frozen=True, slots=True)
class _StudyFile:
    """`vary` crosses its factors, and `arms` names arms one by one. Both build on `fixed`."""

    name: str = ""
    description: str = ""
    factor: str | None = None
    margin: float = 0.05
    fixed: Mapping[str, Any] = field(default_factory=dict)
    vary: Mapping[str, list[Any]] = field(default_factory=dict)
    arms: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    contrasts: tuple[Contrast, ...] = ()


def built_in_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _BUILT_IN.iterdir())


def load_study(name: str) -> Study:
    """A built-in study by name, or the study in a TOML file."""
    if name in built_in_names():
        text = (_BUILT_IN / f"{name}.toml").read_text(encoding="utf-8")
    elif Path(name).is_file() or name.endswith(".toml"):
        text = read_text(Path(name))
    else:
        raise InputError(
            f"there is no study {name}; give a TOML file, or one of {', '.join(built_in_names())}"
        )
    return read_toml(text, name, lambda table: read_study(table, Path(name).stem))


def read_study(table: Mapping[str, Any], name: str) -> Study:
    file = read_value(_StudyFile, dict(table))
    factor = None if file.factor is None else _one_of(file.factor, FACTORS, "factor")
    arms, contrasts = _crossed(file.fixed, file.vary, factor)
    for title, factors in file.arms.items():
        if title in arms:
            raise InputError(f'there are two arms called "{title}"')
        arms[title] = _arm(file.fixed, factors)
    contrasts += file.contrasts
    if file.arms and "contrasts" not in table:
        if factor is None:
            raise InputError('say what the arms differ in, as in factor = "context", or list [[contrasts]]')
        first = next(iter(arms))
        contrasts += [Contrast(first, title, factor) for title in file.arms if title != first]
    for contrast in contrasts:
        _one_of(contrast.factor, FACTORS, "factor")
        if missing := [arm for arm in (contrast.first, contrast.second) if arm not in arms]:
            raise InputError(f'a contrast names the arm "{missing[0]}"; the arms are {", ".join(arms)}')
    if not contrasts:
        raise InputError("a study needs two arms to compare: give a factor two levels under [vary]")
    if not 0 < file.margin < 1:
        raise InputError(f"margin must be between 0 and 1, not {file.margin}")
    return Study(file.name or name, file.description, arms, tuple(dict.fromkeys(contrasts)), file.margin)


def _crossed(
    fixed: Mapping[str, Any], vary: Mapping[str, Any], only: str | None
) -> tuple[dict[str, Arm], list[Contrast]]:
    """Each level is compared with its factor's first, at every setting of the other factors."""
    arms: dict[str, Arm] = {}
    contrasts = []
    for factor, levels in vary.items():
        if not levels or len(set(map(str, levels))) < len(levels):
            raise InputError(f"vary.{factor} must be a list of different levels, in square brackets")
    for levels in product(*vary.values()) if vary else ():
        setting = dict(zip(vary, levels, strict=True))
        if _title(setting) in arms:
            raise InputError(f'there are two arms called "{_title(setting)}"; set their levels further apart')
        arms[_title(setting)] = _arm(fixed, setting)
        if len(arms) > _MOST_ARMS:
            raise InputError(f"crossing these factors makes more than {_MOST_ARMS} arms")
        for factor, (base, *_) in vary.items():
            if setting[factor] != base and only in (None, factor):
                contrasts.append(Contrast(_title(setting | {factor: base}), _title(setting), factor))
    return arms, sorted(contrasts, key=lambda contrast: list(vary).index(contrast.factor))


def _title(setting: Mapping[str, Any]) -> str:
    return ", ".join(level_name(factor, level) for factor, level in setting.items())


def level_name(factor: str, level: object) -> str:
    if isinstance(level, bool):
        return factor if level else f"not {factor}" if factor == "renamed" else f"no {factor}"
    if factor in ("noise", "recall") and isinstance(level, int | float):
        return f"{factor} {level:.0%}"
    if factor == "size":
        return "chain only" if level == "chain" else f"{level} facts"
    if factor in ("context", "donors", "conflict", "restriction"):
        return f"{'no' if level == 'none' else level} {'donor' if level == 'one' else factor}"
    return str(level) if isinstance(level, str) else f"{factor} {level}"


def _arm(*layers: Mapping[str, Any]) -> Arm:
    factors: dict[str, Any] = {}
    for layer in layers:
        if "prompt" in layer:
            factors |= PROMPTS[_one_of(layer["prompt"], list(PROMPTS), "prompt")]
        factors |= {key: value for key, value in layer.items() if key != "prompt"}
    return read_value(Arm, factors)


def _one_of(value: object, allowed: Sequence[str], key: str) -> str:
    if value not in allowed:
        raise InputError(f"{key} must be one of {', '.join(allowed)}, not {value!r}")
    return str(value)
