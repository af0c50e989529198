"""Amounts that a statement marks as credits and debits: `10.00 CR`, `4.50 DR`."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.language.numbers import read_numeral
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.values import VALUE_SHARE
from answerpath.sources.vocabulary import holds_codes

_MARKED = re.compile(r"(?i)([^-(]*\d[^-(]*?) ?([cd]r)\.?")
_PROBE = 1000


def as_signed(cells: pa.Array, name: str, reading: Reading) -> pa.Array:
    """Debits become negative. Where only credits are marked, as on a card's bill, it is they that do."""
    if not _has_marks(cells[:_PROBE]) or holds_codes(name):
        return cells
    encoded = cells.dictionary_encode()
    texts: list[str] = encoded.dictionary.to_pylist()
    marked = {text: found for text in texts if (found := _MARKED.fullmatch(text)) and read_numeral(found[1])}
    plain = [numeral for text in texts if (numeral := read_numeral(text))]
    if not marked or len(marked) + len(plain) < VALUE_SHARE * sum(any(map(str.isdigit, t)) for t in texts):
        return cells
    marks = {found[2].upper() for found in marked.values()}
    unmarked = any(float(numeral.point or numeral.comma or 0) for numeral in plain)
    # Alone, `12 Cr` may be crores, and `4DR` a car's doors.
    if len(marks) == 1 and not all(_is_money(found) for found in marked.values()):
        return cells
    if len(marks) == 2 and unmarked:
        reading.warn(f"in {shown(name)}, amounts with neither CR nor DR were read as credits")
    negative = "CR" if marks == {"CR"} and unmarked else "DR"
    signed = {text: "-" * (found[2].upper() == negative) + found[1] for text, found in marked.items()}
    reading.warn(
        f"in {shown(name)}, amounts marked {negative} were read as negative, and the others as positive; "
        "--keep-text keeps them as written"
    )
    return pa.array([signed.get(text, text) for text in texts], pa.string()).take(encoded.indices)


def _has_marks(cells: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, r"(?i)\d\D{0,5}[cd]r\.?$")).as_py())


def _is_money(found: re.Match[str]) -> bool:
    in_crores = found[2] in ("Cr", "cr") or (found[2] == "CR" and re.search("₹|INR", found[1]))
    return not in_crores and re.search(r"[.,]\d\d(?!\d)|[$£€]", found[1]) is not None
