"""How a set of answers is compared with known ones. Learning, `eval` and the benchmarks all score with this.

An answer matches a gold answer when they are the same name (whatever the case, accents, spacing and
punctuation), the same number, the same truth value or the same entity by id. Each is matched at most once.
"""

import math
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from answerpath.language.names import fold, is_iri, local_name

SIGNIFICANT_DIGITS = 9
"""Fractions match if they agree to this many digits: engines round averages differently."""

_NUMBER = re.compile(r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*|0)(?:\.[0-9]*)?|\.[0-9]+)")
_EXPONENT = re.compile(r"[+-]?[0-9](?:\.[0-9]+)?[eE][+-]?[0-9]{1,3}")
_MIDNIGHT = re.compile(r"(?<=[0-9]{4}-[0-9]{2}-[0-9]{2})T00:00(?::00(?:\.0+)?)?(?:Z|[+-]00:00)?$")
_SUFFIXED = re.compile(r"(.+?)\s*(?:\((\S+)\)|\[(\S+)\])")
_TRUTH = {"yes": "true", "no": "false"}


@dataclass(frozen=True, slots=True)
class Agreement:
    """How far answers agree with the gold ones. Two empty sets agree fully."""

    precision: float
    recall: float
    f1: float
    exact: bool  # the same set
    hit: bool  # the first answer is right (Hits@1)
    any_hit: bool


def match_answers(
    answers: Sequence[str],
    ids: Sequence[str | None],
    gold: Sequence[str],
    gold_ids: Sequence[str | None] = (),
) -> Agreement:
    """Score answers, best first, against gold answers. `ids` runs beside `answers`, or is empty."""
    return Gold(gold, gold_ids).match(answers, ids)


class Gold:
    """Known answers, prepared once for scoring many sets against them.

    A gold answer may be a name, a value, an id, or a name with its id in brackets, `Paris (Q90)`, which only
    that entity matches. With one of `ids` for each answer, an entity must have one of those ids, so that a
    namesake does not count; a value or an answer with no id is still matched by its text.
    """

    def __init__(self, answers: Sequence[str], ids: Sequence[str | None] = ()) -> None:
        paired = len(ids) == len(answers) or not answers
        items = list(dict.fromkeys(zip_longest(answers, ids if paired else ())))
        self._by_key: dict[Hashable, list[int]] = {}
        self._size = 0
        seen = set()
        for name, identifier in items:
            keys = frozenset(_gold_keys(name or identifier or "", identifier))
            if keys not in seen:
                seen.add(keys)
                for key in keys:
                    self._by_key.setdefault(key, []).append(self._size)
                self._size += 1

    def __len__(self) -> int:
        return self._size

    def match(self, answers: Sequence[str], ids: Sequence[str | None] = ()) -> Agreement:
        """Score answers, best first. Namesakes that gold answers do not tell apart count as one answer."""
        if not answers or not self._size:
            same = not answers and not self._size
            return Agreement(float(same), float(same), float(same), same, same, same)
        found: set[int] = set()
        wrong: set[Hashable] = set()
        hit = False
        for place, (answer, identifier) in enumerate(zip_longest(answers, ids[: len(answers)])):
            matches = [item for key in _answer_keys(answer, identifier) for item in self._by_key.get(key, ())]
            if matches:
                found.add(next((item for item in matches if item not in found), matches[0]))
                hit = hit or place == 0
            else:
                wrong.add(answer_key(answer))
        precision, recall = len(found) / (len(found) + len(wrong)), len(found) / self._size
        f1 = 2 * len(found) / (len(found) + len(wrong) + self._size)
        return Agreement(precision, recall, f1, not wrong and len(found) == self._size, hit, bool(found))


@lru_cache(maxsize=1 << 17)
def answer_key(text: str) -> str:
    """The form in which two answers are equal if they say the same: `1,500.0` and `1500`, say."""
    text = text.strip()
    if _NUMBER.fullmatch(text) or _EXPONENT.fullmatch(text):
        digits = text.replace(",", "")
        whole, _, fraction = digits.lower().partition(".")
        if "e" not in digits.lower() and not fraction.strip("0"):
            return f"#{whole.lstrip('+') if whole.strip('+-0') else 0}"  # exact at any length
        value = float(digits)
        if math.isfinite(value):
            rounded = float(f"{value:.{SIGNIFICANT_DIGITS}g}")
            return f"#{int(rounded) if rounded.is_integer() else rounded}"
    key = fold(_MIDNIGHT.sub("", text))
    if not key or any(c.isdigit() for c in key):  # the gaps in 1-23 and 12-3 matter
        return key or text
    key = key.replace(" ", "") + "".join(re.findall(r"(?<=\w)[+#]+", text))  # C, C++ and C# differ
    return _TRUTH.get(key, key)


def _gold_keys(name: str, identifier: str | None) -> Iterator[Hashable]:
    if identifier is not None and identifier != name:
        yield "id", identifier
        yield "text", answer_key(name)
        if suffixed := _SUFFIXED.fullmatch(name):
            yield "text", answer_key(suffixed[1])
    else:
        yield "id", name
        yield "name", answer_key(name)
        if suffixed := _SUFFIXED.fullmatch(name):
            yield "both", answer_key(suffixed[1]), suffixed[2] or suffixed[3]
    if is_iri(name):
        yield "text", answer_key(local_name(name))


def _answer_keys(answer: str, identifier: str | None) -> Iterator[Hashable]:
    key = answer_key(answer)
    if identifier is not None:
        for form in _id_forms(identifier):
            yield "id", form
            yield "both", key, form
    yield "name", key
    if identifier is None or identifier == answer:
        yield "text", key
    if identifier is not None and is_iri(identifier):
        yield "name", answer_key(local_name(identifier))


@lru_cache(maxsize=1 << 17)
def _id_forms(identifier: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((identifier, local_name(identifier))))
