"""The names in a passage: those of its subject, those that it mentions, and the aliases that it defines."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from answerpath.core.passages import Passage
from answerpath.language.dates import ENGLISH_MONTHS
from answerpath.store.passages.words import STOP_WORDS, WORD, Word, extend_key, name_key, word, words


class Naming(IntEnum):
    """How a passage comes by a subject, from the weakest ground to the strongest. Stored in the index."""

    INHERITED = 1  # from the start of its document
    VARIANT = 2  # a shortened name, or an alias
    OPENING = 3  # the name that its text or heading opens with
    SHORT_TITLE = 4  # its title with no qualifier: "Heat" for "Heat (1995 film)"
    TITLE = 5


JOINERS = frozenset(
    "of the de la le du des del della di da do dos van von der den zu y al el bin ibn and for on in".split()  # noqa: SIM905
)
_LONGEST_MENTION = 6
_NAME_GAP = re.compile(r"""\.? ?["“”]? ?|\s+| ?[-–&] ?""")
_QUALIFIER = re.compile(r"\s*\([^()]*\)\s*$")
_OPENING_END = re.compile(
    r"\s*[(\[;\n|]|\s[-–—]\s|,\s+(?=[a-z])|\.\s+(?=[A-Z][a-z]* [a-z])"
    r"|\s(?:is|was|are|were|has|had|have|or|also|born|refers?|[a-z]{3,}(?:ed|s))\b"
)
_NICKNAME = re.compile(r"""\s["“']\s?([^"“”]+?)\s?["”']\s""")
_NAME = r"[^\W\d_a-z][\w'’.&-]*(?: (?:(?:of|the|de|la|van|von|and|for|&) )*[^\W_a-z][\w'’.&-]*){0,6}"
_KNOWN_AS = re.compile(
    r"(?:\b(?:known|referred to|credited|released|abbreviated|stylized|styled|trading)(?: \w+){0,3}? as"
    r"|\b(?:stage|pen|ring) name|\balso called|\bformerly|\baka|\ba\.k\.a\.|\bor simply|, or|\bborn)"
    rf"""[:,]? (?:the )?["“]? ?({_NAME})(?! \d)"""
)
_BRACKETED = re.compile(r"""\( ?(?:the )?["“]?([A-Z][\w&.-]{1,24})["”]? ?\)""")


def name_runs(
    text: str, spans: Sequence[tuple[int, int]], parts: Sequence[Word]
) -> Iterator[tuple[int, int]]:
    """Runs of capitalised words, with the small words and numbers that belong in names, as word ranges."""
    start, count = 0, len(parts)
    while start < count:
        if not parts[start].capital or not parts[start].term:
            start += 1
            continue
        end = reach = start + 1
        while reach < count and _NAME_GAP.fullmatch(text, spans[reach - 1][1], spans[reach][0]):
            part = parts[reach]
            if text[spans[reach - 1][1]] == "." and len(parts[reach - 1].folded) > 2:
                break
            if part.capital or (reach == end and part.folded.isdigit()):
                end = reach + 1
            elif part.folded not in JOINERS:
                break
            reach += 1
        goes_on = end > start + 1 and parts[start + 1].capital
        is_month = parts[start].folded in ENGLISH_MONTHS and not goes_on
        if not is_month:
            yield start, end
        start = start + 1 if is_month else end


def mentions(text: str) -> dict[int, tuple[int, int]]:
    """The key of each name in a text, and of its parts, with where it first stands."""
    matches = list(WORD.finditer(text))
    spans = [match.span() for match in matches]
    parts = [word(match[0]) for match in matches]
    found: dict[int, tuple[int, int]] = {}
    for start, end in name_runs(text, spans, parts):
        for first in range(start, end):
            if not parts[first].capital or not parts[first].term:
                continue
            key = 0
            for last in range(first, min(end, first + _LONGEST_MENTION)):
                key = extend_key(key, parts[last])
                inner = (first > start and parts[first - 1].capital) or (
                    last + 1 < end and parts[last + 1].capital
                )
                if parts[last].folded not in JOINERS and (last > first or not inner):
                    found.setdefault(key, (spans[first][0], spans[last][1]))
    return found


def opening_name(text: str) -> str:
    """The name that a text starts with, if it starts with one: what it is about, when it has no title."""
    head = text[:200].lstrip("#*_ \t\"“'")
    end = _OPENING_END.search(head, 1)
    name = (head[: end.start()] if end else head).strip("*_ \t\r\"”',.:")
    parts = words(name)
    meaningful = [part for part in parts if part.term and part.folded not in JOINERS]
    if not meaningful or len(parts) > 14 or not (parts[0].capital or parts[0].folded[:1].isdigit()):
        return ""
    if parts[0].folded in STOP_WORDS - {"the", "a", "an"} and not all(part.capital for part in meaningful):
        return ""
    named = sum(part.capital or part.folded[:1].isdigit() for part in meaningful)
    return name if 2 * named >= len(meaningful) else ""


def short_title(title: str) -> str:
    return _QUALIFIER.sub("", title) or title


def heading(passage: Passage) -> str:
    """The innermost heading that a passage stands under."""
    locator = passage.locator or ""
    return "" if re.fullmatch(r"page \d+", locator) else locator.rpartition(" > ")[2]


DIVISIONS = "section|article|clause|chapter|part|rule|schedule|appendix|annex"
SECTION_NUMBER = r"\d{1,3}(?:\.\d{1,3})*|[IVX]{1,6}|[A-Z](?:\.\d{1,3})*"
_NUMBERED = re.compile(
    rf"(?:(?P<division>(?i:{DIVISIONS})) |§ ?|(?=\d|[A-Z]+\.))(?P<number>{SECTION_NUMBER})"
    r"(?:[.:)]? (?:[-–—] )?|$)"
)


class NumberedHeading(NamedTuple):
    heading: str
    division: str  # such as "article", if the heading says
    number: str
    title: str


def numbered_headings(passage: Passage) -> list[NumberedHeading]:
    """Those of the headings above a passage that start with a number, the outermost first."""
    return [
        NumberedHeading(text, (found["division"] or "").lower(), found["number"], text[found.end() :])
        for text in (passage.locator or "").split(" > ")
        if (found := _NUMBERED.match(text))
    ]


def subject(passage: Passage) -> str:
    """What a passage is about, as a name to show."""
    return short_title(passage.title) or heading(passage) or opening_name(passage.text)


def _variants(name: str) -> Iterator[str]:
    """Shorter forms: without what follows a comma, a middle name or a title; with a nickname."""
    head = name.partition(",")[0]
    yield head
    if nickname := _NICKNAME.search(head):
        yield f"{nickname[1]} {head[nickname.end() :]}"
        head = _NICKNAME.sub(" ", head)
        yield head
    parts = [part for part in head.split() if not re.fullmatch(r"[JS]r\.?|[A-Z]{2,4}|Inc\.?|Ltd\.?", part)]
    if parts:
        yield " ".join(parts)
    if 3 <= len(parts) <= 5 and parts[0] != "The" and all(part[0].isupper() for part in parts):
        yield from (f"{given} {parts[-1]}" for given in parts[:-1] if len(given.rstrip(".")) > 1)
        yield " ".join(parts[:-1])
        yield " ".join(parts[1:])


def aliases(text: str) -> Iterator[tuple[str, str]]:
    """Names with the short forms that a text gives them in brackets: "Quill Works (QW)"."""
    for bracket in _BRACKETED.finditer(text):
        before = re.search(rf"{_NAME}(?= ?$)", text[max(0, bracket.start() - 90) : bracket.start()])
        if not before:
            continue
        short, parts = bracket[1], before[0].split()
        letters = "".join(filter(str.isalpha, short)).lower()
        for first in range(len(parts) - 1, -1, -1):
            name = " ".join(parts[first:])
            initials = "".join(part[0] for part in re.split("[ -]", name) if part[:1].isupper()).lower()
            rest = iter(name.lower())
            spelled = short.isupper() and first == 0 and all(letter in rest for letter in letters)
            if name != short and (initials == letters or spelled or (first == 0 and short in parts)):
                yield name, short
                break


def subjects(passage: Passage, first: Passage) -> dict[int, Naming]:
    """The keys of the names that a passage's subject goes by. `first` opens its document."""
    opening = opening_name(passage.text)
    names = [(opening, Naming.OPENING), (heading(passage), Naming.OPENING)]
    for one in numbered_headings(passage):
        names.append((f"section {one.number}", Naming.OPENING))
        names += [(one.title, Naming.OPENING)] * (one.heading == heading(passage))
    if passage.start == first.start:
        short = short_title(passage.title)
        names += [(passage.title, Naming.TITLE), (short, Naming.SHORT_TITLE)]
        names.append((short.partition(",")[0], Naming.VARIANT))
    else:
        names += [(name, Naming.INHERITED) for name in (first.title, subject(first))]
    if opening:
        names += [(name, Naming.VARIANT) for name in _variants(opening)]
        lead = passage.text[:300].partition(". ")[0]
        names += [(known[1], Naming.VARIANT) for known in _KNOWN_AS.finditer(lead)]
    names += [(name, Naming.VARIANT) for pair in aliases(passage.text[: len(opening) + 40]) for name in pair]
    found: dict[int, Naming] = {}
    for name, naming in names:
        parts = words(name)
        if len(parts) > 1 or (parts and (naming >= Naming.SHORT_TITLE or parts[0].term)):
            key = name_key(parts)
            found[key] = max(naming, found.get(key, naming))
    return found
