"""The numbers that Word shows before headings and list items. The file holds only the rules for them."""

import re

from answerpath.sources.documents.counters import written
from answerpath.sources.documents.docx.markup import Element, attribute, find, integer, is_on, value
from answerpath.sources.documents.docx.styles import Styles

BULLET = "-"
_LEVELS = 9
_STYLES = {
    "decimalZero": "decimal-leading-zero",
    "lowerRoman": "lower-roman",
    "upperRoman": "upper-roman",
    "lowerLetter": "lower-repeated",
    "upperLetter": "upper-repeated",
    "ordinal": "ordinal",
    "cardinalText": "words",
    "ordinalText": "ordinal-words",
    "chicago": "symbols",
}


def in_format(number: int, format: str) -> str:
    return "" if format in ("none", "bullet") else written(number, _STYLES.get(format, ""))


class Numbering:
    """Lists that share a definition count on from each other, unless one says where it starts."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {attribute(one, "abstractNumId"): one for one in root.iter("{*}abstractNum")}
        self._lists = {attribute(one, "numId"): one for one in root.iter("{*}num")}
        self._counts: dict[str, dict[int, int]] = {}
        self._levels: dict[str, tuple[str, dict[int, Element], dict[int, int]]] = {}

    def next(self, paragraph: Element) -> tuple[str, int] | None:
        """The paragraph's marker and depth, if it is in a list. Paragraphs must come in order, each once."""
        id = self._styles.of_paragraph(paragraph, "pPr/numPr/numId")
        if id in ("", "0"):
            return None
        if id not in self._levels:
            self._levels[id] = self._read(id)
        definition, levels, restarts = self._levels[id]
        style = value(paragraph, "pPr/pStyle")
        linked = (at for at, level in levels.items() if style and value(level, "pStyle") == style)
        depth = integer(self._styles.of_paragraph(paragraph, "pPr/numPr/ilvl"), next(linked, 0))
        depth = min(max(depth, 0), _LEVELS - 1)
        if depth not in levels:
            return BULLET, depth
        counts = self._counts.setdefault(definition, {})
        for above in range(depth + 1):  # a level that was skipped counts as begun
            start = integer(value(levels.get(above), "start"))
            if above in restarts:
                counts[above] = (
                    restarts.pop(above) if above == depth or above not in counts else counts[above]
                )
            else:
                counts[above] = counts[above] + (above == depth) if above in counts else start
        for deeper in [at for at in counts if at > depth]:
            if depth < integer(value(levels.get(deeper), "lvlRestart"), deeper):
                del counts[deeper]
        return _marker(levels, depth, counts), depth

    def _read(self, id: str) -> tuple[str, dict[int, Element], dict[int, int]]:
        """A list's definition, its levels, and the numbers at which some of them start anew."""
        own = self._lists.get(id)
        name = value(own, "abstractNumId")
        if style := value(self._definitions.get(name), "numStyleLink"):
            name = value(
                self._lists.get(attribute(self._styles.of_style(style, "pPr/numPr/numId"))), "abstractNumId"
            )
        holders = [one for one in (self._definitions.get(name), own) if one is not None]
        levels = {integer(attribute(level, "ilvl")): level for one in holders for level in one.iter("{*}lvl")}
        restarts = {
            integer(attribute(override, "ilvl")): integer(start)
            for override in (own.iter("{*}lvlOverride") if own is not None else ())
            if (start := value(override, "startOverride"))
        }
        return name, levels, restarts


def _marker(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    level = levels[depth]
    if value(level, "numFmt") == "bullet":
        return BULLET

    def number(place: re.Match[str]) -> str:
        at = int(place[1]) - 1
        format = value(levels.get(at), "numFmt")
        in_digits = is_on(find(level, "isLgl")) and format != "decimalZero"
        return in_format(counts[at], "" if in_digits else format) if at in counts else ""

    return re.sub(r"%([1-9])", number, value(level, "lvlText")).strip()
