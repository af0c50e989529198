"""Names: the form in which they are compared, and readable ones for bare identifiers."""

import re
import unicodedata
from urllib.parse import unquote

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://\S+|(?:urn|tag|mailto|did):\S+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_APOSTROPHES = str.maketrans("", "", "'’`ʼ")
# Letters that Unicode does not decompose, as people type them on an English keyboard.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
)
_ACCENTS = range(0x300, 0x370)  # other combining marks are vowels of their script, and stay


def fold(name: str) -> str:
    """Lower-case words with single spaces between: no accents, apostrophes or other punctuation.

    Stored name indexes depend on this: change it only together with their version.
    """
    name = name.translate(_APOSTROPHES)
    if name.isascii():
        return " ".join(_ASCII_WORD.findall(name.lower()))
    letters = unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN_LETTERS)
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in letters if ord(c) not in _ACCENTS)
    return " ".join("".join(kept).split())


def is_iri(identifier: str) -> bool:
    return _IRI.fullmatch(identifier) is not None


def local_name(identifier: str) -> str:
    """The last part of an IRI. Any other identifier is returned as it is."""
    if not is_iri(identifier):
        return identifier
    parts = [part for part in re.split(r"[/#]" if "://" in identifier else r"[/#:]", identifier) if part]
    return unquote(parts[-1])


def name_from_id(identifier: str) -> str:
    """The name to show for an entity with no label: `…/New_York` gives `New York`."""
    return local_name(identifier).replace("_", " ") if is_iri(identifier) else identifier


def split_humps(name: str) -> str:
    """`BattleImp` as `Battle Imp`. An entity named from its id also goes by this."""
    return _HUMP.sub(" ", name)


def label_rank(language: str) -> int:
    """Of an entity's labels, the one whose language ranks lowest is shown."""
    language = language.lower()
    if language == "zxx":  # no language: an id that stands in for a name
        return 3
    return 0 if language in ("", "en") else 1 if language.startswith("en-") or language == "mul" else 2


def spaced(name: str) -> str:
    """An identifier as words: `unitPrice` and `unit_price` give `unit price`."""
    return name if " " in name else split_humps(name).replace("_", " ").lower()


def plural(words: str) -> str:
    """A noun phrase for several things, by the regular rules. One that is no noun is left as it is."""
    if re.search(r"(?:[^su]s|ing|ed| (?:by|in|of|at|to|on|for)|people|staff|data|[^a-z])$", words):
        return words
    if re.search(r"[^aeiou]y$", words):
        return words[:-1] + "ies"
    return words + ("es" if re.search(r"(?:s|x|z|ch|sh)$", words) else "s")
