"""Markdown as it is shown: its tables, and its text without comments and struck-out words."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from answerpath.sources.documents.tables import Table

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_RULE = re.compile(r"^[ \t>|:]*-[-: \t]*\|[-|: \t]*\r?$|<table\b", re.M | re.I)
_MAY_HIDE = re.compile(r"~~|<!--|<(?:del|s|strike)\b", re.I)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_KNOWN_TAG = re.compile(
    r"</?(?:a|b|i|u|br|em|strong|span|sup|sub|code|kbd|img|small|abbr|ul|ol|li|p)\b", re.I
)
_LONGEST_STRUCK = 2000  # characters
_UNSEEN = re.compile(
    r"(?P<code>\\.|(?P<ticks>`{1,9}+)[^`]{0,2000}+(?P=ticks))|<!--.*?(?:-->|\Z)"
    rf"|(?<!~)~~(?=[^\s~])(?:(?!~~).){{1,{_LONGEST_STRUCK}}}+(?<=\S)~~"
    rf"|<(?P<tag>del|s|strike)(?: [^<>]*)?>.{{0,{_LONGEST_STRUCK}}}?</(?P=tag)>",
    re.S | re.I,
)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def without_unseen(text: str) -> str:
    """Spaces stand in the place of what is not seen, so that offsets still count the file's characters."""
    if not _MAY_HIDE.search(text):
        return text
    starts = [line.start() for line in _LINE.finditer(text)] + [len(text)]
    parts, done = [], 0
    for block in _parser().parse(text):
        if block.type in ("inline", "html_block") and block.map and starts[block.map[0]] >= done:
            start, end = (starts[line] for line in block.map)
            is_html = block.type == "html_block"
            parts += [text[done:start], _UNSEEN.sub(lambda found: _blank(found, is_html), text[start:end])]  # noqa: B023
            done = end
    return "".join(parts) + text[done:]


def _blank(found: re.Match[str], is_html: bool) -> str:
    is_open = found[0].startswith("<!--") and not found[0].endswith("-->")
    return found[0] if found["code"] or (is_open and not is_html) else re.sub(r"[^\r\n|]", " ", found[0])


def tables_of(text: str, start: int, id: str) -> Sequence[Table]:
    """Those from `start` on, whether written with pipes or in HTML."""
    if not _RULE.search(re.sub(r"\r(?!\n)", "\n", text)):
        return ()
    from answerpath.sources.documents.html import read_html
    from answerpath.sources.documents.html.cells import LINE

    parser = _parser()
    tokens = parser.parse(re.sub(r"[^\r\n]", "", text[:start]) + text[start:])
    for token in tokens:
        if token.type == "tr_open" and token.map:
            token.attrSet(LINE, token.map[0] + 1)
        for inner in token.children or () if token.type == "inline" else ():
            if inner.type == "html_inline" and not _KNOWN_TAG.match(inner.content):
                inner.type = "text"  # `List<String>`, or `<title>` in a sentence, must not swallow the rest
    return read_html(parser.renderer.render(tokens, parser.options, {}), id).tables
