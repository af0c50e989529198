"""RDF's literals as terms, the same from a file and from a server."""

import re
from decimal import Decimal, InvalidOperation

from answerpath.core.terms import LARGEST_EXPONENT, Kind, number_key, zone_key

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XSD = "http://www.w3.org/2001/XMLSchema#"
# What `export` writes for things that RDF has no place for: bare ids, roles and the properties of edges.
OWN_ID, OWN_ROLE, OWN_STATEMENT = "urn:answerpath:id:", "urn:answerpath:role", "urn:answerpath:statement:"

_NUMBERS = (
    "integer decimal double float long int short byte nonNegativeInteger positiveInteger negativeInteger "
    "nonPositiveInteger unsignedLong unsignedInt unsignedShort unsignedByte"
)
_KINDS = {
    **{XSD + name: Kind.NUMBER for name in _NUMBERS.split()},
    **{XSD + name: Kind.DATE for name in ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth")},
    XSD + "boolean": Kind.BOOLEAN,
}
UNIT_TYPES = "http://dbpedia.org/datatype/"
_DATE = re.compile(r"\+?(-?\d{4,}(?:-\d\d(?:-\d\d(?:T\d\d:\d\d:\d\d)?)?)?)(?:\.\d+)?(Z|[-+]\d\d:\d\d)?")
_TRUTH = {"true": "true", "1": "true", "false": "false", "0": "false"}


def kind_of(datatype: str) -> Kind:
    return _KINDS.get(datatype, Kind.NUMBER if datatype.startswith(UNIT_TYPES) else Kind.TEXT)


def datatype_of(key: str, kind: int) -> str:
    """The datatype to write a value with."""
    if kind == Kind.NUMBER:
        return XSD + ("decimal" if "." in key else "integer")
    if kind == Kind.DATE:
        precision = ("gYear", "gYearMonth", "date")[min(key[1:].count("-"), 2)]
        return XSD + ("dateTime" if "T" in key else precision)
    return XSD + ("boolean" if kind == Kind.BOOLEAN else "string")


def literal_value(text: str, datatype: str) -> tuple[str, int]:
    """A literal's key and kind. One that is invalid for its datatype is text. Only a time has a zone."""
    kind = kind_of(datatype)
    if kind == Kind.NUMBER:
        try:
            number = Decimal(text)
        except InvalidOperation:
            return text, Kind.TEXT
        if number.is_finite() and abs(number.adjusted()) < LARGEST_EXPONENT:
            return number_key(number), kind
    elif kind == Kind.DATE and (found := _DATE.fullmatch(text.strip())):
        return found[1] + zone_key(found[2] or "") * ("T" in found[1]), kind
    elif kind == Kind.BOOLEAN and text.strip().lower() in _TRUTH:
        return _TRUTH[text.strip().lower()], kind
    return text, Kind.TEXT
