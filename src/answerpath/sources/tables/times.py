"""Times in cells. One that is written in ISO 8601 keeps its zone."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.terms import zone_key
from answerpath.language.dates import Dated, read_date

_ZONE = r"Z|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?"
_ISO = rf"^[12]\d{{3}}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?({_ZONE})?)?$"
_ZONED = re.compile(rf"\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)? ?({_ZONE}|UTC)", re.ASCII)
_TO_SECONDS = len("1995-12-15T20:30:00")


def read_zoned(text: str) -> Dated | None:
    """As `read_date`, with the zone."""
    date = read_date(text)
    if date and (found := _ZONED.fullmatch(text)):
        key = f"{date.dmy}{zone_key(found[1])}"
        return Dated(key, key)
    return date


def iso_dates(cells: pa.Array) -> pa.Array | None:
    """The quick way to the keys, if every cell is a date in ISO 8601."""
    if not all(pc.all(pc.match_substring_regex(some, _ISO)).as_py() for some in (cells[:10], cells)):
        return None
    keys = pc.replace_substring(pc.utf8_slice_codeunits(cells, 0, _TO_SECONDS), " ", "T")
    try:
        keys.cast(pa.timestamp("s"))
    except pa.ArrowInvalid:
        return None
    if pc.max(pc.binary_length(cells)).as_py() <= _TO_SECONDS:
        return keys
    zones = pc.ascii_ltrim(pc.utf8_slice_codeunits(cells, _TO_SECONDS), ".0123456789").dictionary_encode()
    written = pa.array(map(zone_key, zones.dictionary.to_pylist()), pa.string())
    return pc.binary_join_element_wise(keys, written.take(zones.indices), "")


def are_days(keys: pa.Array) -> bool:
    """Whether every time is midnight, which is how spreadsheets and databases write a day."""
    return not pc.any(pc.match_substring_regex(keys, "T[0:]*[1-9]")).as_py()


def as_days(keys: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(keys, 0, len("1995-12-15"))
