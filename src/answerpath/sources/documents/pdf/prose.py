"""What running text looks like, and how its lines are put together again."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from answerpath.sources.documents.pdf.lines import BULLET

BROKEN = "\ufffe"
"""Stands for a hyphen that ended a line, until the whole document shows whether it belongs to the word."""
MARKER = re.compile(
    rf"{BULLET.pattern}|[-–*☒☐]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,5}}|[IVX]{{2,5}})[.)]|\[\d{{1,3}}\]"
)
_STOP = re.compile(r"""[.!?:。！？]["'”’)\]]*(?:[⁰¹²³⁴⁵⁶⁷⁸⁹*†‡]+|\[\w+\])?$""")
_INNER_STOP = re.compile(r"[a-z]{3}[.!?](?: [A-Z]|$)")
_OPEN_END = re.compile(
    r"(?:[,;]|\w[-‐]|(?<!\S)(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|but|is|are|was|were|be|been|has|have|"
    r"that|which|as|than|into|its|their|within|after|before|until|under|over|per|shall|will|must|not))$"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Thai, Chinese and Japanese
_NO_SPACE_AFTER = re.compile(r"(?:\w(?:[–—/]|--)|://|\bwww\.)$")
_UNCASED = re.compile("[\u0590-\u1cff\u3000-\ud7ff]")
_WORDS_IN_LINE = 3.2
_FLOWING = 0.3  # the share of a column's lines that must plainly go on in the next


def ends_sentence(text: str) -> bool:
    return _STOP.search(text, max(0, len(text) - 12)) is not None


def is_open(text: str) -> bool:
    """Whether it stops where no sentence or name would."""
    return _OPEN_END.search(text, max(0, len(text) - 12)) is not None


def flows(line: str, following: str) -> bool:
    """Whether the words alone show that a line goes on in the next."""
    return not ends_sentence(line) and (following[:1].islower() or is_open(line))


def word_count(text: str) -> float:
    return text.count(" ") + 1 + (0 if text.isascii() else len(_UNSPACED.findall(text)) / 3)


def is_prose(lines: Sequence[str]) -> bool:
    if len(lines) < 2 or sum(map(word_count, lines[:-1])) < _WORDS_IN_LINE * (len(lines) - 1):
        return False
    flowing = sum(
        flows(line, following) or (not ends_sentence(line) and bool(_INNER_STOP.search(following)))
        for line, following in pairwise(lines)
    )
    if all(_UNCASED.search(line) for line in lines[:3]):  # no capitals to go by, so the lines must be long
        return sum(map(word_count, lines[:-1])) >= 1.5 * _WORDS_IN_LINE * (len(lines) - 1)
    return flowing >= _FLOWING * (len(lines) - 1)


def joint(line: str, following: str) -> tuple[str, str]:
    """A wrapped line as it ends when the next is put after it, and what stands between them."""
    if line[-1:] in ("-", "‐") and line[-2:-1].isalnum():
        return line[:-1], BROKEN
    unspaced = _UNSPACED.match(line[-1:]) and _UNSPACED.match(following)
    return line, "" if unspaced or _NO_SPACE_AFTER.search(line[-8:]) else " "


def unwrapped(lines: Iterable[str]) -> str:
    parts: list[str] = []
    for line in lines:
        if parts:
            parts[-1:] = joint(parts[-1], line)
        parts.append(line)
    return "".join(parts)
