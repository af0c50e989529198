"""Decides, for each hyphen at a line's end, whether it belongs to the word. The file itself does not say."""

import re
from collections.abc import Iterable

from answerpath.sources.documents.pdf.prose import BROKEN

_WORD = re.compile(rf"[\w{BROKEN}-]+")
_BREAK = re.compile(rf"(?<![\w-])([\w-]*){BROKEN}(?=([\w-]*))")
# Words that make compounds, and parts that are no words, for when the document has the word only once.
_LEADING = (
    "self well half non anti long short full high low all cross e x one two three four five six seven eight "
    "nine twenty thirty forty fifty sixty seventy eighty ninety first second third"
)
_TRAILING = (
    "based known term free party owned made related specific friendly level scale year month day hour old up "
    "off time class quality risk speed driven wide"
)
_OPENING = (
    "a ab ac ad ap as at be com con de dis en ex for im in mis ob of per pre pro re sub sup to trans un with "
    "over under inter out any some there where how"
)
_LEADS, _TAILS, _SYLLABLES = (frozenset(words.split()) for words in (_LEADING, _TRAILING, _OPENING))
_ENDING = re.compile(
    r"(?:[st]ions?|ings?|ments?|ness|ly|ers?|ed|ables?|ity|ities|ties|ful|less|ances?|ences?|tive)"
)
_SUSPENDED = frozenset({"and", "or", "und", "oder"})  # pre- and post-war


class Hyphens:
    def __init__(self, texts: Iterable[str]) -> None:
        broken: list[tuple[str, str]] = []
        self._words: set[str] = set()
        texts = list(texts)
        for text in texts:
            if BROKEN in text:
                broken += _BREAK.findall(text)
        for text in texts if broken else ():
            self._words.update(_WORD.findall(text.lower()))
        self._words.update(
            part for word in list(self._words) if BROKEN not in word for part in word.split("-")
        )
        # Most programs break no words unless they are told to, and those that do break many.
        known = [self._known(start, end) for start, end in broken]
        self._breaks_words = known.count("") - known.count("-")

    def mended(self, text: str) -> str:
        return (
            _BREAK.sub(lambda found: found[1] + self._between(*found.groups()), text)
            if BROKEN in text
            else text
        )

    def _known(self, start: str, end: str) -> str | None:
        """What stands between the parts, if their form or the rest of the document shows it."""
        first, second = _parts(start, end)
        if f"{start}-{end}".lower() in self._words:
            return "" if (start + end).lower() in self._words else "-"
        if first + second in self._words:
            return ""
        if not first[-1:].isalpha() or not second[:1].isalpha() or end[0].isupper() != start.isupper():
            return "-"
        return "" if _ENDING.fullmatch(second) else None

    def _between(self, start: str, end: str) -> str:
        if end in _SUSPENDED and (start + end).lower() not in self._words:
            return "- "
        if (known := self._known(start, end)) is not None:
            return known
        first, second = _parts(start, end)
        if second in _TAILS or first in _LEADS or ("-" in start + end and self._breaks_words <= 0):
            return "-"
        words = (first in self._words and first not in _SYLLABLES) + (second in self._words)
        return "-" if words == 2 or self._breaks_words < 0 or (words and not self._breaks_words) else ""


def _parts(start: str, end: str) -> tuple[str, str]:
    """Those next to the break, of a word that may have other hyphens."""
    return start.lower().rpartition("-")[2], end.lower().partition("-")[0]
