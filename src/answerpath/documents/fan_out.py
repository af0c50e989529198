"""Questions about a whole set: its members, or the same thing of each of them."""

import re
from dataclasses import dataclass, replace

from answerpath.documents.findings import Finding, Outcome, tabulate
from answerpath.documents.inquiry import Inquiry
from answerpath.documents.listings import Entry, Listing, series
from answerpath.documents.sets import COUNT, RANKING, members
from answerpath.documents.splits import VERB
from answerpath.documents.wording import NAME, WORD, Wording
from answerpath.store.passages.words import terms

_PLURAL = rf"(?:(?={WORD})[a-z-]+[^\Wsui]s|people|children|women|men)\b"
_SOME = rf"(?:(?:{WORD}|{NAME}|{COUNT}) ){{0,4}}{_PLURAL}"
_NAMES = rf"{NAME}(?:, {NAME})*,? and {NAME}"
_ASK = r"(?:(?:what|which|who) (?:are|were|is|was)|list|name|give(?: me)?|show(?: me)?|tell me|find)"
_EACH = r"(?:each|every|all)(?: one)?(?: of)?"
_FOR_EACH = re.compile(
    rf"for {_EACH} (?P<set>.+?), (?P<rest>(?:what|who|when|where|how|which|in|give|list|name)\b.+)"
)
_AND_THEIR = re.compile(
    rf"(?P<set>.+?),? (?:and|with|along with) (?:{_ASK} )?"
    rf"(?:(?:their|its|each one's)(?: respective)? (?P<noun>.+)"
    rf"|the (?P<other>.+) of each\b.*)"
)
_OVER_SET = re.compile(
    rf"(?P<before>.+?) (?:{_EACH} (?P<each>.+?)|(?P<ranked>the (?:{RANKING} {COUNT}|{COUNT} {RANKING}) .+?))"
    rf"(?P<after>(?: {VERB}(?: in| at| from| for)?| have| from)?)"
)
_OF_SET = re.compile(
    rf"{_ASK} the (?P<noun>{WORD}(?: {WORD}){{0,2}}?) (?:of|for) (?P<set>(?:the )?{_SOME}.*|{_NAMES})"
)
_MEMBERS = re.compile(
    rf"(?:{_ASK}(?: {_EACH})?(?: the names of)? |(?:which|what) )(?P<set>(?:the )?{_SOME}.*)"
)
_BEST = re.compile(rf"(?:which|what|who)(?: is| was)? (?P<set>.*\bthe {RANKING}\b.*)")


@dataclass(frozen=True, slots=True)
class Spread:
    """A question as a set, and what it asks of each member, with `{}` for the member."""

    set: str  # masked
    each: str
    noun: str


def spread_of(wording: Wording) -> Spread | None:
    masked = wording.masked
    if found := _FOR_EACH.fullmatch(masked):
        each = re.sub(r"\b(?:its|their|his|her) (.+)", r"the \1 of {}", found["rest"])
        each = re.sub(r"\b(?:it|they|he|she)\b", "{}", each)
        described = found["set"]
        each = each if "{}" in each else each + " of {}"
    elif found := _AND_THEIR.fullmatch(masked):
        described = re.sub(rf"^(?:{_ASK}|which|what|who)(?: {_EACH})? ", "", found["set"])
        each = f"what is the {found['noun'] or found['other']} of {{}}"
    elif (found := _OVER_SET.fullmatch(masked)) and not re.fullmatch(
        rf"{_ASK}(?: the names of)?", found["before"]
    ):
        has_own_verb = re.search(r"\b(?:of|for)$", found["before"])
        described = (found["each"] or found["ranked"]) + (found["after"] if has_own_verb else "")
        each = f"{found['before']} {{}}{'' if has_own_verb else found['after']}"
    elif (found := _OF_SET.fullmatch(masked)) and found["noun"] not in ("name", "names", "list"):
        described, each = found["set"], f"{masked[: found.start('set')]}{{}}"
    else:
        return None
    each = re.sub(r"^(?:list|name|give(?: me)?|show(?: me)?|tell me|find) ", "what is ", each)
    each = re.sub(r"^(\w+) (?:are|were) ", r"\1 is ", each)
    noun = re.search(
        rf"\bthe ((?:{WORD} )*?{WORD}) (?:of|for|in) {{}}"
        rf"|^(?:in )?(?:what|which|how many) ({WORD}(?: {WORD})?)",
        each,
    )
    label = singular(noun[1] or noun[2]) if noun else "value"
    if noun and noun[1]:
        each = each.replace(noun[1], label, 1)
    return Spread(described, wording.question(each), label)


def singular(noun: str) -> str:
    return re.sub(r"ies$", "y", noun) if noun.endswith("ies") else re.sub(r"(?<![sui])s$", "", noun)


def item_label(masked: str) -> str:
    """What to call the members of a set."""
    head = re.split(r" (?:in|of|that|which|who|on|from|at|by|with) ", masked)[0]
    nouns = re.findall(rf"\b{_PLURAL}", head) or re.findall(rf"\b(?!{RANKING}\b){WORD}", head)
    return singular(nouns[0]) if nouns else "item"


def fan_out(inquiry: Inquiry) -> Outcome | None:
    """A row for each member of the set. None if the question is not of this kind or its set is not found."""
    spread = spread_of(inquiry.wording)
    if spread is None:
        return None
    pairs: list[tuple[Finding, Finding | None]] = []
    if re.fullmatch(_NAMES, spread.set):
        for name in map(inquiry.wording.written, re.findall(NAME, spread.set)):
            value = inquiry.value(inquiry.subject(name), spread.each.replace("{}", name))
            pairs.append((Finding(name, 1), value))
    elif found := members(inquiry, spread.set):
        setting = frozenset(terms(inquiry.wording.written(spread.set)))
        for entry, item in zip(found.entries, found.findings, strict=True):
            question = spread.each.replace("{}", entry.name)
            value = _in_row(found.listing, entry, spread.noun, question)
            pairs.append((item, value or inquiry.value(inquiry.subject(entry.name, setting), question)))
    return tabulate([item_label(spread.set), spread.noun], pairs)


def _in_row(listing: Listing, entry: Entry, noun: str, question: str) -> Finding | None:
    for column, cell in zip(listing.columns, entry.cells, strict=False):
        if cell and terms(noun) and terms(re.sub(r"\(.*\)", "", column)) == terms(noun):
            return Finding(cell, 0.98, (entry.quote,), ((question, cell),))
    return None


def as_members(wording: Wording, finding: Finding) -> list[Finding]:
    """Names in a row as separate answers, if several were asked for."""
    names = series(finding.text) if _MEMBERS.fullmatch(wording.masked) else []
    return [replace(finding, text=name) for name in names] or [finding]


def list_members(inquiry: Inquiry) -> Outcome | None:
    """The members themselves, how many there are, or the one that ranks first in a table."""
    masked = inquiry.wording.masked
    counting = re.fullmatch(rf"how many (?P<set>{_SOME}.*)", masked)
    best = None if re.search(rf"\b{COUNT}\b", masked) else _BEST.fullmatch(masked)
    asked = counting or best or _MEMBERS.fullmatch(masked)
    found = members(inquiry, asked["set"], 1 if best else None) if asked else None
    if found is None or (found.listing.inline and (counting or best)):
        return None
    if counting:
        first = found.findings[0]
        quotes = tuple(dict.fromkeys(quote for finding in found.findings for quote in finding.quotes))
        count = Finding(str(len(found.findings)), 0.8 * first.confidence, quotes, first.steps)
        return Outcome.of("list", count)
    return Outcome("list", min(finding.confidence for finding in found.findings), found.findings)
