"""What a value shows under a number format such as `0.0%`, `[$€-407]#,##0.00`, `00000` or `[h]:mm`.

Only the spelling differs from the screen: digits are not grouped, a negative number has a minus, and a date
is in ISO 8601. So nothing that the sheet knows is left open to a second guess.
"""

import calendar
import operator
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from answerpath.language.dates import ENGLISH_MONTHS
from answerpath.language.periods import WEEKDAYS
from answerpath.sources.tables.durations import spelt
from answerpath.sources.tables.grid import cell_text
from answerpath.sources.tables.values import MEASURE, is_value

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|boolean|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|!=|<|>|=) ?(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_CALENDAR = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]")
_DIGITS = ("0", "#", "?", "general")
_SIGNS = str.maketrans("", "", "()+-−▲▼↑↓")
_SCALES = {
    "k": "thousand",
    "m": "million",
    "mm": "million",
    "mio": "million",
    "b": "billion",
    "bn": "billion",
}
_ISO_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")  # as OpenDocument stores one
_KEPT = 15  # digits that a spreadsheet keeps of a number
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


class Shown(NamedTuple):
    """A number's `text` has a point for its decimal mark. `unit` is a word beside it that no reader knows."""

    text: str
    is_number: bool = False
    rounded: bool = False
    unit: str = ""


def shown_as(value: object, code: str, *, exact: bool = False, from_1904: bool = False) -> Shown:
    """With `exact`, a number keeps the digits, and a date the parts, that its format hides."""
    sections = _sections(code)
    if isinstance(value, str):
        if not (found := _ISO_DURATION.fullmatch(value)) or not sections[0].calendar:
            texts = (one.around(value) for one in sections if "@" in one.tokens and value)
            return Shown(next(texts, value))
        value = timedelta(hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))
        value = -value if found[1] else value
    if isinstance(value, bool) or (isinstance(value, int | float) and "boolean" in sections[0].tokens):
        return Shown(cell_text(bool(value)))
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    if isinstance(value, date | time | timedelta):
        with suppress(OverflowError):  # past the year 9999
            return _moment(value, sections[0], epoch, exact)
    if not isinstance(value, int | float) or not cell_text(value):
        return Shown(cell_text(value))
    if sections[0].calendar:
        with suppress(OverflowError):
            return _moment(timedelta(days=value), sections[0], epoch, exact)
        sections = _sections("General")
    number = Decimal(f"{value:.{_KEPT}g}" if value % 1 else str(value))
    return _number(number, sections, exact)


@dataclass(frozen=True)
class _Section:
    """One part of a format. `tokens` are in lower case, and `texts` has what each prints if it is literal."""

    tokens: tuple[str, ...]
    texts: tuple[str, ...]

    @cached_property
    def condition(self) -> re.Match[str] | None:
        return next(filter(None, map(_CONDITION.fullmatch, self.tokens)), None)

    @cached_property
    def calendar(self) -> list[str]:
        """Its parts of a date or time, with `n` for minutes. `0.0 m` has none: it is a number of metres."""
        parts = [token for token in self.tokens if _CALENDAR.fullmatch(token)]
        if self.places and not re.search(r"s\]?[.,]0", "".join(self.tokens)):
            return []
        for at, part in enumerate(parts):
            around = "".join(parts[max(at - 1, 0) : at]), "".join(parts[at + 1 : at + 2])
            if part in ("[m]", "[mm]") or (part in ("m", "mm") and ("h" in around[0] or "s" in around[1])):
                parts[at] = part.replace("m", "n")
        return parts

    @cached_property
    def places(self) -> list[int]:
        return [at for at, token in enumerate(self.tokens) if token in _DIGITS]

    @cached_property
    def body(self) -> str:
        """The digits' tokens, from the first to the last, with a point before them and commas after."""
        start, end = self._ends
        return "".join(token for token in self.tokens[start:end] if token[0] not in '\\"_*[')

    @cached_property
    def _ends(self) -> tuple[int, int]:
        start, end = self.places[0], self.places[-1] + 1
        while self.tokens[end : end + 1] in ((",",), (".",)):
            end += 1
        return start - (self.tokens[start - 1 : start] == (".",)), end

    @cached_property
    def is_code(self) -> bool:
        """Whether it pads a whole number, parts its digits or marks it: `00000`, `000-0000`, `"INV-"0`."""
        start, end = self._ends
        inside = {self.texts[at] for at in range(start, end) if self.tokens[at] not in _DIGITS} - {""}
        if inside & {"/", ".", ","} and self.body.count(".") < 2 and not self.body.startswith("00000"):
            return False
        marked = re.search(r"\w[-#_/]$|#$", "".join(self.texts[:start]))
        grouped = inside <= {" ", "\u00a0", "'"} and "#" in self.body
        return self.body != "general" and bool(marked or (inside and not grouped) or self.body.count("0") > 1)

    @cached_property
    def affixes(self) -> tuple[str, str, str]:
        """What stands before the digits and after them, and what of that is no known unit."""
        start, end = self._ends
        before, after = ("".join(t).translate(_SIGNS).strip() for t in (self.texts[:start], self.texts[end:]))
        if "," in self.body[-1:] and (scale := _SCALES.get(after.lower().rstrip(". €$£"))):
            return before or re.sub(r"[\w. ]", "", after), f" {scale}", ""
        after = f" {after}" if after not in ("", "%") else after
        if is_value(f"{before}1{after}") or (not before and MEASURE.fullmatch(f"1{after}")):
            return before, after, ""
        return "", "", f"{before}{after}".strip()

    def around(self, text: str) -> str:
        return "".join(text if token == "@" else t for token, t in zip(self.tokens, self.texts, strict=True))

    def masked(self, digits: str) -> str:
        """The digits, from the right, in the places of a code."""
        texts = list(self.texts)
        for at in reversed(self.places):
            taken = digits if at == self.places[0] else digits[-1:]
            texts[at], digits = taken or "0" * (self.tokens[at] == "0"), digits[:-1]
        return "".join(texts).strip()


@lru_cache(4096)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_Section(tuple(map(str.lower, tokens)), tuple(map(_literal, tokens))) for tokens in groups]


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and the region whose way of writing it this is
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in "[_*":
        return ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _chosen(number: Decimal, sections: list[_Section]) -> _Section:
    usable = [one for one in sections[:3] if "@" not in one.tokens] or _sections("General")
    if not any(one.condition for one in usable):
        at = 1 if number < 0 else 0 if number else 2
        return usable[at if at < len(usable) else 0]
    for one in usable:
        if not one.condition or _TESTS.get(one.condition[1], operator.ne)(number, Decimal(one.condition[2])):
            return one
    return _sections("General")[0]


def _number(number: Decimal, sections: list[_Section], exact: bool) -> Shown:
    section = _chosen(number, sections)
    word = "".join(text for text, token in zip(section.texts, section.tokens, strict=True) if token != "?")
    if not number and re.fullmatch(r"\W*[-–—]\W*|\w{1,3} ?-", word.strip()) and sections[0].places:
        section = sections[0]  # an accountant's dash is a zero
    if not section.places:
        return Shown(cell_text(number), True) if exact else Shown(word.strip(), rounded=not word.strip())
    whole = number.to_integral_value(ROUND_HALF_UP)
    if section.is_code and "%" not in section.tokens and number >= 0 and not (exact and whole != number):
        return Shown(section.masked(f"{whole:f}"), rounded=whole != number)
    body, (before, after, unit) = section.body, section.affixes
    if len({one.affixes[2] for one in sections[:2] if one.places and not one.condition}) > 1:
        unit = ""  # Dr and Cr, or over and under, spell the sign
    thousands = len(body) - len(body.rstrip(","))
    seen = number = number.scaleb(2 * section.tokens.count("%") - 3 * thousands)
    if not exact and body != "general" and "/" not in body:
        decimals = len(re.split(r"[^0#?]", body.partition(".")[2])[0])
        power = number.adjusted() if "e" in body else 0
        seen = number.quantize(Decimal(1).scaleb(power - decimals), context=_ROUNDING)
    return Shown(f"{'-' * (seen < 0)}{before}{cell_text(abs(seen))}{after}", True, seen != number, unit)


def _moment(value: date | time | timedelta, section: _Section, epoch: datetime, exact: bool) -> Shown:
    parts = section.calendar
    if not parts and not isinstance(value, timedelta):
        return Shown(cell_text(value))
    if isinstance(value, time):
        value = datetime.combine(epoch, value)
    if not isinstance(value, timedelta):
        value = (value if isinstance(value, datetime) else datetime.combine(value, time())) - epoch
    seconds = Decimal(f"{value.total_seconds():.3f}")
    letters = {part.strip("[")[0] for part in parts}
    if not parts or parts[0].startswith("[") or letters <= {"n", "s"}:
        step = Decimal(1 if "s" in letters else 60 if "n" in letters else 3600).scaleb(-len(section.places))
        whole = seconds.quantize(step, ROUND_HALF_UP) if step <= 1 else round(seconds) // step * step
        return Shown(spelt(seconds)) if exact or not parts else Shown(spelt(whole), rounded=whole != seconds)
    moment = epoch + timedelta(seconds=round(seconds))
    if letters.isdisjoint("ymd"):
        hour = (moment.hour + 11) % 12 + 1 if {"am/pm", "a/p"} & set(section.tokens) else moment.hour
        half = (" AM", " PM")[moment.hour >= 12] if {"am/pm", "a/p"} & set(section.tokens) else ""
        second = f":{moment.second:02}" if "s" in letters or (exact and moment.second) else ""
        return Shown(f"{hour:0{1 + ('hh' in parts)}}:{moment.minute:02}{second}{half}")
    full = moment.isoformat().removesuffix("T00:00:00")
    if exact:
        return Shown(full)
    if "h" in letters:
        return Shown((moment if "s" in letters else moment.replace(second=0)).isoformat())
    if {"d", "dd"} & set(parts):
        return Shown(full[:10], rounded=len(full) > 10)
    if "y" in letters:
        last = moment.day == calendar.monthrange(moment.year, moment.month)[1]
        return Shown(full[: 7 if "m" in letters else 4], rounded=moment.day != 1 and not last)
    name = (WEEKDAYS[moment.weekday()] if "d" in letters else ENGLISH_MONTHS[moment.month - 1]).title()
    return Shown({3: name[:3], 4: name}.get(min(len(parts[0]), 4), str(moment.month)), rounded=True)
