"""The words of a paragraph as Word shows them: fields filled in, and nothing hidden or struck out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from answerpath.sources.documents.docx.markup import Element, attribute, find, integer, is_on, nearest, value
from answerpath.sources.documents.docx.styles import Styles
from answerpath.sources.documents.equations import after, from_word, tag_of
from answerpath.sources.documents.scripts import lowered, raised
from answerpath.sources.documents.symbols import UNKNOWN, as_drawn, is_symbol_font

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("vanish", "strike", "dstrike")
_SHIFTED = 4  # half-points by which text is moved up or down, for it to be a mark or an index
_LONGEST_SHIFTED = 4
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b.*?\\f\s+"([^"]+)"')

Piece = tuple[str, str]  # text, and how it stands: "superscript", "subscript", "note", "equation" or ""


@dataclass(slots=True)
class _Field:
    """A field's code is followed by its result, and only that is shown."""

    form: Element | None
    code: str = ""
    has_result: bool = False


class Runs:
    """Paragraphs must come in order, as a field may span several. `note` gives a reference's mark."""

    def __init__(self, styles: Styles, note: Callable[[Element], str]) -> None:
        self._styles, self._note = styles, note
        self._fields: list[_Field] = []

    def text(self, paragraph: Element) -> str:
        style, text = value(paragraph, "pPr/pStyle"), ""
        pieces = [
            piece
            for part in nearest(paragraph, "r", "oMath", "oMathPara")
            for piece in (self._run(part, style) if tag_of(part) == "r" else [(from_word(part), "equation")])
            if piece[0]
        ]
        for stance, group in groupby(pieces, key=lambda piece: piece[1]):
            words = ("," if stance == "note" else "").join(words for words, _ in group)
            if stance in ("superscript", "note"):
                text += raised(words, text if stance != "note" else "")
            else:
                text += (
                    lowered(words, text)
                    if stance == "subscript"
                    else words
                    if not stance
                    else after(text, words)
                )
        return text

    def is_hidden(self, paragraph: Element) -> bool:
        """Whether the paragraph's end is hidden or deleted, so that it has no number and runs on."""
        own = _settings(find(paragraph, "pPr/rPr"))
        hidden = is_on(self._styles.of_run(own, value(paragraph, "pPr/pStyle"), "vanish"))
        return (hidden and "specVanish" not in own) or "del" in own or "moveFrom" in own

    def is_bold(self, paragraph: Element) -> bool:
        style = value(paragraph, "pPr/pStyle")
        runs = [run for run in paragraph.iter("{*}r") if (run.findtext("{*}t") or "").strip()]
        return all(is_on(self._styles.of_run(_settings(find(run, "rPr")), style, "b")) for run in runs)

    def _run(self, run: Element, style: str) -> Iterator[Piece]:
        own = _settings(find(run, "rPr"))

        def setting(name: str) -> Element | None:
            return self._styles.of_run(own, style, name)

        seen = not any(is_on(setting(name)) for name in _UNSEEN)
        stance, font = attribute(setting("vertAlign")), attribute(setting("rFonts"), "ascii")
        shift = integer(attribute(setting("position")))
        for part in run:
            name = tag_of(part)
            text = self._field(part) if name in ("fldChar", "instrText") else ""
            if not seen or not all(field.has_result for field in self._fields):
                continue
            if name in ("footnoteReference", "endnoteReference"):
                yield self._note(part), "note"
            elif name == "ruby":
                yield from (
                    piece for base in part.iterfind("{*}rubyBase/{*}r") for piece in self._run(base, style)
                )
            elif text := text or _characters(part, font):
                if abs(shift) >= _SHIFTED and len(text) <= _LONGEST_SHIFTED and not text.strip().isalpha():
                    stance = "superscript" if shift > 0 else "subscript"
                yield text, stance if stance.endswith("script") else ""

    def _field(self, part: Element) -> str:
        """What a field that has no stored result shows, once it ends."""
        step = attribute(part, "fldCharType")
        if step == "begin":
            self._fields.append(_Field(find(part, "ffData")))
        elif self._fields and step == "separate":
            self._fields[-1].has_result = True
        elif self._fields and step == "end":
            return _shown_by(self._fields.pop())
        elif self._fields:
            self._fields[-1].code += part.text or ""
        return ""


def _settings(properties: Element | None) -> dict[str, Element]:
    return {} if properties is None else {tag_of(setting): setting for setting in properties}


def _characters(part: Element, font: str) -> str:
    name = tag_of(part)
    if name == "sym":
        code, font = attribute(part, "char"), attribute(part, "font")
        sign = chr(int(code, 16)) if re.fullmatch(r"(?i)(?!d[89a-f]..)[\da-f]{2,4}", code) else UNKNOWN
        return as_drawn(sign, font) if is_symbol_font(font) or not "\ue000" <= sign <= "\uf8ff" else UNKNOWN
    return as_drawn(part.text or "", font).replace("\xad", "") if name == "t" else _CHARACTERS.get(name, "")


def _shown_by(field: _Field) -> str:
    if (box := find(field.form, "checkBox")) is not None:
        checked = find(box, "checked")
        return " ☒ " if is_on(find(box, "default") if checked is None else checked) else " ☐ "
    if (choices := find(field.form, "ddList")) is not None:
        entries = list(map(attribute, choices.iter("{*}listEntry")))
        chosen = integer(value(choices, "result") or value(choices, "default"))
        return entries[chosen] if 0 <= chosen < len(entries) else ""
    if not field.has_result and (symbol := _SYMBOL_FIELD.match(field.code)):
        return as_drawn(chr(int(symbol[1]) & 0xFF), symbol[2])
    return ""
