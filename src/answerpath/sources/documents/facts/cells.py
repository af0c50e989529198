"""A printed cell as a value: without note marks, with powers of ten worked out, and ticks as words."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from answerpath.core.terms import number_key
from answerpath.language.numbers import read_numeral
from answerpath.language.units import read_unit
from answerpath.sources.tables.totals.figures import amount_of
from answerpath.sources.tables.values import MEASURE, is_value

_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = rf"⁽?[{_DIGITS}ᵃᵇᶜᵈᵉᶠᵍʰⁱ]+⁾?"
_BRACKETED = r"\[(?:\^[\w-]+|(?:note |nb? ?)?\(?[1-9][\d,– -]*\)?|\(?[a-z](?:, ?[a-z])*\)?|[ivx]{2,4})\]"
_MARK = rf"(?:{_RAISED}|{_BRACKETED}|[†‡]|\*)"
_MARKS = re.compile(rf"(?<=\S) ?(?:{_MARK},?){{1,6}}(?=$|[ )/–%-])")
_NOTE = re.compile(rf"^[ \t]*([{_DIGITS}]+|\*)", re.M)
_EXPONENT = re.compile(  # m², R², s⁻¹
    rf"(?:(?<![^\W\d])(?:[kcdmµμn]m|ft|in|mi|yd|[^\W\d{_DIGITS}])[²³]|[⁻⁺].*)$"
)
_POWER = re.compile(
    rf"(?:(?P<times>[-−]?[\d.,]+) ?[×x·⋅*] ?)?10(?P<power>[⁻⁺]?[{_DIGITS}]{{1,2}})(?P<unit> .*)?"
)
_BINARY = re.compile(rf"2(?P<power>[{_DIGITS}]+)")
_CENTS = re.compile(rf"[$£€][\d,]+(?P<power>[{_DIGITS}]{{2}})")  # as shops print 19.99
_LARGE = 1000  # beside such a number, 10⁶ is likelier a million than ten with a note
_TICKS = dict.fromkeys("✓✔☑☒✅", "yes") | dict.fromkeys("✗✘✕✖☐❌", "no")
_DITTO = ('"', "〃", "”", "ditto")


def is_figure(cell: str) -> bool:
    found = MEASURE.fullmatch(cell)
    return is_value(found["amount"] if found else cell)


def kind_of(cell: str) -> str:
    """What sort of value a cell holds, with its unit; nothing for a blank."""
    if not cell.strip("-–— "):
        return ""
    if cell.lower() in ("yes", "no"):
        return "truth"
    if numeral := read_numeral(cell):
        return f"number {numeral.unit}"
    if (measure := MEASURE.fullmatch(cell)) and is_value(measure["amount"]):
        return f"number {measure['unit']}"
    return "date" if is_value(cell) else "text"


def note_marks(text: str) -> frozenset[str]:
    """The marks with which the document's notes begin."""
    return frozenset(_NOTE.findall(text))


def plain_heading(text: str) -> str:
    return _MARKS.sub(lambda mark: mark[0] if _is_meant(mark) or _is_unit(mark[0]) else "", text)


def plain_column(cells: Sequence[str], notes: Collection[str]) -> list[str]:
    """A cell stays as it is if nothing says whether its raised digits are a power, cents or a note."""
    powers = {cell: found for cell in cells if (found := _POWER.fullmatch(cell))}
    scientific = len(powers) > 1 or any(one["times"] or one["power"][0] == "⁻" for one in powers.values())
    large = any(abs(amount[0]) >= _LARGE for amount in filter(None, map(amount_of, cells if powers else ())))
    plain: list[str] = []
    for cell in cells:
        doubtful = powers.get(cell) or _BINARY.fullmatch(cell) or _CENTS.fullmatch(cell)
        noted = doubtful and doubtful["power"] in notes
        if cell in _DITTO and plain:
            plain.append(plain[-1])
        elif cell in powers and (scientific or (large and not noted)):
            plain.append(_worked_out(powers[cell]))
        elif doubtful and not noted:
            plain.append(cell)
        else:
            plain.append(_TICKS.get(cell.rstrip("\ufe0f")) or _unmarked(cell, notes))
    return plain


def _unmarked(cell: str, notes: Collection[str]) -> str:
    def kept(mark: re.Match[str]) -> str:
        after_number = cell[mark.start() - 1].isdigit() or cell[mark.start() - 1] == "%"
        is_sign = "*" in mark[0] and (mark.end() < len(cell) or not (after_number or "*" in notes))  # A*
        is_power = cell[: mark.start()].endswith(" 10") and mark[0][0] in _DIGITS
        return mark[0] if is_sign or is_power or _is_meant(mark) else ""

    return _MARKS.sub(kept, cell)


def _is_meant(mark: re.Match[str]) -> bool:
    return _EXPONENT.search(mark.string, max(mark.start() - 3, 0), mark.end()) is not None


def _is_unit(mark: str) -> bool:
    return mark.startswith(" [") and read_unit(mark.strip(" []")) is not None


def _worked_out(power: re.Match[str]) -> str:
    exponent = unicodedata.normalize("NFKC", power["power"]).replace("\u2212", "-")
    times = read_numeral(power["times"] or "1")
    if times is None:
        return power[0]
    return f"{number_key(f'{times.point or times.comma}e{exponent}')}{power['unit'] or ''}"
