"""The few style properties that change which words are seen, from a page's own sheets and attributes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

Element = etree._Element
Style = Mapping[str, str]

_PROPERTIES = frozenset(
    """display visibility text-decoration text-decoration-line vertical-align font-family list-style
    list-style-type counter-reset counter-increment counter-set content""".split()  # noqa: SIM905
)
_MATTERS = re.compile(r"none|hidden|line-through|super|sub\b|counter|list-style|symbol|dings", re.I)
_OTHER_MEDIA = re.compile(
    r"\b(?:print|speech|max-width|not|prefers-)|<"
)  # a page is read as on a wide screen
_MARKERS = ("before", "marker")


def styles_of(root: Element) -> dict[Element, Style]:
    """The properties of what stands before an element are prefixed with `before `."""
    matcher = _matcher(root)
    if matcher is None:
        styled = (element for element in root.iter() if _MATTERS.search(element.get("style", "")))
        return {element: _cascade([], element) for element in styled}
    wrapped = cssselect2.ElementWrapper.from_html_root(root).iter_subtree()
    styles = ((one.etree_element, _cascade(matcher.match(one), one.etree_element)) for one in wrapped)
    return {element: style for element, style in styles if style}


def _matcher(root: Element) -> Any:
    sheets = [sheet.text or "" for sheet in root.iter("style") if _is_for_screen(sheet)]
    if not any(map(_MATTERS.search, sheets)):
        return None
    matcher = cssselect2.Matcher()
    for sheet in sheets:
        for rule in _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)):
            if declared := _declarations(tinycss2.serialize(rule.content)):
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:  # a browser passes over such a rule too
                    continue
                for selector in selectors:
                    matcher.add_selector(selector, declared)
    return matcher


def _is_for_screen(sheet: Element) -> bool:
    return not _OTHER_MEDIA.search(sheet.get("media", "")) and not list(sheet.iterancestors("noscript"))


def _rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        is_group = rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer") and rule.content
        if is_group and not _OTHER_MEDIA.search(tinycss2.serialize(rule.prelude)):
            yield from _rules(tinycss2.parse_rule_list(rule.content, skip_whitespace=True))


@lru_cache(4096)
def _declarations(text: str) -> tuple[tuple[str, str, bool], ...]:
    return tuple(
        (one.lower_name, tinycss2.serialize(one.value).strip(), one.important)
        for one in tinycss2.parse_blocks_contents(text, skip_comments=True)
        if one.type == "declaration" and one.lower_name in _PROPERTIES
    )


def _cascade(matches: Iterable[Any], element: Element) -> Style:
    blocks = [(pseudo, declared) for _, _, pseudo, declared in matches if pseudo in (None, *_MARKERS)]
    blocks.append((None, _declarations(element.get("style", ""))))
    found = [
        (important, f"before {name}" if pseudo else name, value if name == "content" else value.lower())
        for pseudo, declared in blocks
        for name, value, important in declared
    ]
    return {name: value for _, name, value in sorted(found, key=lambda one: one[0])}


def generated(content: str) -> Iterator[str | list[str]]:
    """The parts of a `content` value: strings, and each counter as its function's name and arguments."""
    for token in tinycss2.parse_component_value_list(content):
        if token.type == "string":
            yield token.value
        elif token.type == "function" and token.lower_name in ("counter", "counters"):
            yield [token.lower_name, *(a.value for a in token.arguments if a.type in ("ident", "string"))]
