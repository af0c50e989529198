"""Finding the answer in a reply that keeps to no format.

Only the reply and the question are used. Looking for names from the facts would read replies better where
facts were shown than where none were, and pass that off as their effect.
"""

import re
from dataclasses import dataclass, field

from answerpath.language.names import fold

BULLET = re.compile(r"^\s*(?:[-*•+]|\d{1,3}[.)])\s+")

_ASKS_YES_OR_NO = re.compile(r"(?i)\W*(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b")
_VERDICT = re.compile(r"(?i)\W*(yes|no)(?:[,.!:;]|\s*$|\s+[-–—])")
_STATED = re.compile(
    r"\banswers?\b(?:[^\n\"“.]|[\"“][^\n\"”]*[\"”])*?\b(?:is|are|would be)\b:?[ \t]*(.*)", re.IGNORECASE
)
_PREAMBLE = re.compile(
    r"^(?:(?:based on|according to|from|given) (?:the|my|these)\b[^,\n]*|therefore|so),\s*", re.I
)
_EXPLAINS = re.compile(
    r"\b(?:paths?|reasoning|connections|steps?|nodes|because|explanation|breakdown|arrived?|note)\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"\b(?:above|these|those|following|based on|not|because|depend\w*|listed)\b", re.IGNORECASE
)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:St|Dr|Mr|Ms|Jr|Sr|Mt|No|vs))(?<!Mrs)[.!?][\"”]?\s+(?=[A-Z])"
)
_PREDICATE = re.compile(r"(.+?) (?:is|was|are|were) (?:(?:also|located|based|known) )*")
_REMARK = re.compile(r"\s\(|\s[-–—]\s|,? (?:which|because|since)\s|, (?:who|as|where)\s")
_WORD = r"(?:[^\W\d_a-z]|\d)(?:[\w'’&-]|[.,:](?=\w))*(?:(?<=\b[A-Z])\.)?"
_NAME = re.compile(
    rf"[\"“]([^\"”\n]+)[\"”]|(?<![\w'’-])({_WORD}(?:(?: (?:of|the|de|van|von|la|da|&))* {_WORD}|, \d{{4}})*)"
)
_LEADING = re.compile(r"^(?:(?:a|an|the|is|are|was|were|of|in|on|at|to|by|for|from|as|either|both|that)\s+)+")
_PRONOUNS = frozenset("he she it they i we the a an this that there his her its their in on however".split())  # noqa: SIM905
_SHORT = 12  # words: a longer line is a sentence, not a name
_STEM = 4  # letters


@dataclass(slots=True)
class _Listing:
    opening: str  # the line before it
    indent: int
    items: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)  # the lines up to the next list


def verdict(text: str, question: str) -> str | None:
    """The yes or no that opens a reply to a question that asks for one."""
    found = _VERDICT.match(text) if _ASKS_YES_OR_NO.match(question) else None
    return found[1].lower() if found else None


def free_answers(text: str, question: str = "") -> tuple[list[str], bool]:
    """The words that most likely are the answer, and whether they are whole items, not a line to split."""
    text = re.split(r"(?im)^\W*evidence\W*:|\n+question:", text)[0].strip()
    if braced := re.findall(r"\{([^{}\n]+)\}", re.sub(r"^\{(?:Yes|No)\}\.\s+(?=\S)", "", text)):
        return braced[-1:], False
    lines = [_PREAMBLE.sub("", line.rstrip()) for line in text.splitlines() if line.strip()]
    if not lines:
        return [], False
    if said := verdict(lines[0], question):
        return [said], True
    if items := _listed(_listings(lines), question):
        return items, True
    if stated := _stated(lines):
        return [stated], False
    plain = [line for line in lines if not line.endswith(":")] or lines
    if len(plain) == len(lines) > 1 and sum(map(_is_sentence, lines)) <= len(lines) // 3:
        return lines, True
    if not _is_sentence(plain[0]):
        return plain[:1], False
    return _news(_SENTENCE_END.split(plain[0])[0], question)


def _is_sentence(line: str) -> bool:
    words = line.split()
    small = sum(word.islower() and len(word) > 3 for word in words)
    stops = re.search(r"(?<!\b[A-Z])(?<!\b[JS]r)\.[\"”]?$", line)
    return len(words) > 2 and (bool(stops) or (len(words) > _SHORT and small > 3))


def _listings(lines: list[str]) -> list[_Listing]:
    """Bulleted lists without their sub-items, and the short lines that follow a colon."""
    listings: list[_Listing] = []
    before, going = "", False
    for line in lines:
        indent = len(line.expandtabs()) - len(line.lstrip())
        short = len(line.split()) <= _SHORT and not line.endswith(":")
        if going and line.strip(" .").isdecimal():  # a bullet's number, where the reply was cut off
            continue
        if BULLET.match(line):
            if not going:
                listings.append(_Listing(before, indent))
            listings[-1].items += [BULLET.sub("", line)] if indent <= listings[-1].indent else []
            going = True
            continue
        if short and not _is_sentence(line) and before.endswith(":"):
            listings.append(_Listing(before, indent, [line]))
        elif short and not _is_sentence(line) and listings and listings[-1].items[-1] == before:
            listings[-1].items.append(line)
        elif listings:
            listings[-1].after.append(line)
        before, going = line, False
    return listings


def _listed(listings: list[_Listing], question: str) -> list[str]:
    """The last list that is called the answer, else all but explanations. A conclusion may narrow it."""
    openings = [_SENTENCE_END.split(listing.opening)[-1] for listing in listings]
    plain = [
        (listing, opening)
        for place, (listing, opening) in enumerate(zip(listings, openings, strict=True))
        if place == 0 or not _EXPLAINS.search(opening)
    ]
    called = [listing for listing, opening in plain if re.search(r"(?i)\banswers?\b", opening)]
    chosen = called[-1:] or [listing for listing, _ in plain]
    items = [_item(item, question) for listing in chosen for item in listing.items]
    ends = listings[listings.index(chosen[-1]) :] if chosen else []
    if conclusion := _stated([line for listing in ends for line in listing.after], whole=True):
        return [item for item in items if f" {fold(item)} " in f" {fold(conclusion)} "] or items
    return items


def _item(text: str, question: str) -> str:
    """Without its remarks. After a colon comes a remark if it reads as a sentence, and else a subtitle."""
    text = text.split("->")[-1].strip().replace("**", "")
    head, _, rest = text.partition(": ")
    if rest and (_is_sentence(rest) or rest[0].islower()):
        text = head
    sentence, text = _is_sentence(text), _REMARK.split(text)[0]
    if sentence and (found := _PREDICATE.match(text)) and not _is_new(found[1], question):
        return _LEADING.sub("", text[found.end() :])
    return text


def _stated(lines: list[str], whole: bool = False) -> str | None:
    """What the last "the answer is" says."""
    for line in reversed(lines):
        for found in reversed(list(_STATED.finditer(line))):
            said = _SENTENCE_END.split(found[1])[0]
            said = said if whole else _LEADING.sub("", _REMARK.split(said)[0])
            if fold(said) and not _VAGUE.match(said) and not (whole and _VAGUE.search(said)):
                return said
    return None


def _news(sentence: str, question: str) -> tuple[list[str], bool]:
    """What a sentence adds to the question: its new names, else what follows the words it repeats."""
    if not question:
        return [sentence], False
    clause = _REMARK.split(sentence.replace(": ", " "))[0]
    names = [found[1] or found[2] for found in _NAME.finditer(clause)]
    if new := [name for name in names if _is_new(re.sub(r"['’]s$", "", name), question)]:
        return new, True
    words = clause.split()
    repeats = [
        at for at, word in enumerate(words) if len(fold(word)) >= _STEM and not _is_new(word, question)
    ]
    rests = [" ".join(words[at + 1 :]) for at in reversed(repeats)]
    return [_LEADING.sub("", next((rest for rest in rests if _is_new(rest, question)), clause))], False


def _is_new(text: str, question: str) -> bool:
    asked = {word[:_STEM] for word in fold(question).split()}
    return any(word[:_STEM] not in asked and word not in _PRONOUNS for word in fold(text).split())
