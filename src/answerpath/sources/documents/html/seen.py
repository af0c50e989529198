"""Rewrites a page's tree to hold just the words that are seen, as plain text."""

import re

from lxml import etree

from answerpath.sources.documents.equations import after, from_mathml, tag_of
from answerpath.sources.documents.html.css import Element, Style, styles_of
from answerpath.sources.documents.html.numbering import Numbering
from answerpath.sources.documents.scripts import lowered, raised
from answerpath.sources.documents.symbols import as_drawn, is_symbol_font

MARKER = "answerpath-marker"  # the attribute in which a list item is given its number

_UNSEEN = frozenset("head title script style template noscript svg nav iframe datalist rt rp".split())  # noqa: SIM905
_SECOND_COPIES = frozenset({"katex-html", "mwe-math-fallback-image-inline"})  # of an equation, as drawn
_UNFILLED = frozenset({"hidden", "password", "file", "submit", "reset", "button", "image", "search"})
_STRUCK = ("s", "del", "strike")
_EQUATION = re.compile(r"math|latex|equation")
_SHIFTED = re.compile(r"super|sub")
_LONGEST_SHIFTED = 30  # characters; a longer run is small print


def keep_what_is_seen(root: Element) -> None:
    styles, numbering = styles_of(root), Numbering()
    before = ""
    pending: list[tuple[Element | str, int]] = [(root, 0)]
    while pending:
        element, depth = pending.pop()
        if isinstance(element, str):  # the text after an element
            before = element
            continue
        style = styles.get(element, {})
        if element.tail:
            pending.append((element.tail, depth))
        if _takes_no_room(element, style):
            _replace(element, "")
            element.tag = "span"
            continue
        marker = numbering.marker(element, style, depth)
        if _is_blotted(element, style):
            _replace(element, "")
        elif (text := _own_text(element, style, before, styles)) is not None:
            _replace(element, text)
        elif element.tag == "li":
            element.set(MARKER, marker)
        elif marker:
            element.text = f"{marker} {element.text or ''}"
        before = element.text or before
        pending += [(child, depth + 1) for child in reversed(element)]


def _replace(element: Element, text: str) -> None:
    del element[:]
    element.text = text


def _takes_no_room(element: Element, style: Style) -> bool:
    if element.tag in _UNSEEN or element.get("role") == "navigation":
        return True
    if not _SECOND_COPIES.isdisjoint(element.get("class", "").split()):
        return True
    if element.tag == "dialog" and "open" not in element.attrib:
        return True
    hidden = element.get("hidden") not in (None, "until-found") or style.get("display") == "none"
    # A body is hidden only until its scripts have run, and an equation where a picture of it is shown.
    is_equation = hidden and len(element) == 1 and element[0].tag == "math"
    return hidden and element.tag not in ("html", "body") and not is_equation


def _is_blotted(element: Element, style: Style) -> bool:
    """Whether it keeps its place in a table or a list, but its words do not count."""
    lines = style.get("text-decoration", "") + style.get("text-decoration-line", "")
    hidden = style.get("visibility") in ("hidden", "collapse") and element.tag not in ("html", "body")
    return hidden or element.tag in _STRUCK or "line-through" in lines


def _picture(element: Element, before: str) -> str:
    """Its description, where it stands for words: in an equation, in a number, or as a whole cell."""
    said = element.get("alt", "")
    if _EQUATION.search(element.get("class", "")):
        return after(before, said)
    if before[-1:].isdigit() and (element.tail or "").strip():
        return f"[{said or 'picture'}]"
    cell = next(element.iterancestors("td", "th"), None)
    return said if cell is not None and not any(str(text).strip() for text in cell.itertext()) else ""


def _own_text(element: Element, style: Style, before: str, styles: dict[Element, Style]) -> str | None:
    """The text of an element that is not read as its parts are."""
    tag = element.tag
    if tag_of(element) == "math":
        return after(before, from_mathml(element))
    if tag == "input":
        kind = element.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            return " ☒ " if "checked" in element.attrib else " ☐ "
        return "" if kind in _UNFILLED else f" {element.get('value', '')} "
    if tag == "select":  # with none chosen, it shows a prompt or a default that nobody gave
        chosen = (
            "".join(map(str, option.itertext()))
            for option in element.iter("option")
            if "selected" in option.attrib
        )
        return f" {', '.join(chosen)} "
    if tag == "img":
        return _picture(element, before)
    font = (element.get("face") or style.get("font-family", "")).partition(",")[0].strip("\"' ")
    shift = tag if tag in ("sup", "sub") else style.get("vertical-align", "")
    if not (is_symbol_font(font) or tag == "sup" or (_SHIFTED.fullmatch(shift) and tag not in ("td", "th"))):
        return None
    for inner in list(element.iterdescendants()):
        if _takes_no_room(inner, own := styles.get(inner, {})) or _is_blotted(inner, own):
            _replace(inner, "")
    text = as_drawn(etree.tostring(element, method="text", encoding="unicode", with_tail=False), font)
    if len(text) > _LONGEST_SHIFTED or not shift.startswith("su"):
        return f" {text}" if shift.startswith("su") else text
    return lowered(text, before) if shift == "sub" else raised(text, before)
