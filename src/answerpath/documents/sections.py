"""Questions that name a section by its number: "What is the fee in section 2.2?"."""

import re

from answerpath.documents.analysis import Query
from answerpath.documents.findings import Finding, Outcome
from answerpath.documents.search import Searcher
from answerpath.store.passages.mentions import DIVISIONS, SECTION_NUMBER, numbered_headings
from answerpath.store.passages.words import name_key

_REFERENCE = rf"(?:\b(?P<division>(?i:{DIVISIONS})) |§ ?)(?P<number>{SECTION_NUMBER})\b"
_NAMED = re.compile(_REFERENCE)
_TITLE = re.compile(
    rf"(?i:what(?: is|'s) )(?P<of>(?i:the (?:title|heading|name) of ))?{_REFERENCE}"
    r"(?(of)| (?:called|titled|entitled|named))\??"
)
_SURE = 0.95
_MOST = 200  # passages under one number


def _rows(searcher: Searcher, reference: re.Match[str]) -> list[int]:
    """The passages under that number. Article 7 is not Chapter 7, but either may be called section 7."""
    number, division = reference["number"], (reference["division"] or "section").lower()
    found = searcher.corpus.about([name_key(f"section {number}")]).values()
    return [
        row
        for rows, _ in found
        for row in rows[:_MOST].tolist()
        if any(
            one.number == number and (division == "section" or one.division in ("", division))
            for one in numbered_headings(searcher.corpus.passage(row))
        )
    ]


def elsewhere(searcher: Searcher, question: str) -> frozenset[int]:
    """The likely passages that stand under other numbers than those which the question names."""
    references = list(_NAMED.finditer(question))
    named = {row for reference in references for row in _rows(searcher, reference)}
    if not named:
        return frozenset()
    others = searcher.walk(Query(searcher.corpus, question)).chances.keys() - named
    passages = {row: searcher.corpus.passage(row) for row in others}
    return frozenset(
        row
        for row, passage in passages.items()
        if numbered_headings(passage) and not any(one[0] in passage.text for one in references)
    )


def section_title(searcher: Searcher, question: str) -> Outcome | None:
    """The answer to "What is the title of section 2.1?", if only one section has that number."""
    asked = _TITLE.fullmatch(question.strip())
    findings: dict[str, Finding] = {}
    for passage in map(searcher.corpus.passage, _rows(searcher, asked)) if asked else ():
        for one in numbered_headings(passage):
            if asked and one.number == asked["number"] and (at := passage.text.find(one.heading)) >= 0:
                quotes = (passage.quote(at, at + len(one.heading)),)
                findings.setdefault(one.title, Finding(one.title, _SURE, quotes, ((question, one.title),)))
    return Outcome.of("span", *findings.values()) if len(findings) == 1 and all(findings) else None
