"""Takes a question apart at a description: "Where was [the director of Heat] born?"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from answerpath.documents.wording import NAME, WORD, Wording
from answerpath.store.passages.split import Range

_SLOT = "\x00"
_MOST_SPLITS = 2
VERB = (
    r"(?:[a-z]{2,}ed|born|die|dies|work|works|live|lives|make|makes|made|sell|sells|sold|built|held|known|found"
    r"|written|won|win|begin|began|start|end|come|go|get|own|owns|run|runs|use|uses|attend|study|graduate|play"
    r"|belong|report|reports|charge|cost|costs|take|open|close|become|earn|employ|marry|receive|produce|lie|led)\b"
)
_NOUN = rf"(?!{VERB}){WORD}"
_NAMED = rf"(?:the )?(?:{WORD} ){{0,3}}{NAME}(?:, {NAME})?"
_POSSESSED = re.compile(rf"(?:\bthe (?:{WORD} )?)?{NAME} ?'s? ({_NOUN}(?: of {WORD}| {_NOUN})?)")
_OF = re.compile(rf"\bthe ((?:{WORD} ){{0,2}}{WORD}) (?:of|for|behind|to|at) {_NAMED}")
_RELATIVE = re.compile(
    rf"\b(?:the|an?) ((?:(?:{WORD}|{NAME}) ){{0,3}}?{WORD}),? "
    rf"(?:(?:\w+ (?=which|whom))?(?:that|which|who|whom|whose|where)\b"
    rf"|(?={VERB} |[a-z]{{3,}}ing |{NAME} (?:is|was|{VERB})))"
)
_OWN_VERB = re.compile(
    rf"(?: ?'s)?(?: (?:is|was|are|were|has|had))?(?: an?)?(?: {WORD})?(?: (?:in|at|for|from|of|to|on))?\b"
)
_WH = re.compile(r"\b(?:what|how|whom?|which)\b|\b(?:where|when)$|[.?] ")
_PERSON = re.compile(
    r"(?:er|or|ist|man|wife|husband|spouse|son|child|ling|person|actress|ent|boss|head|chief|lead)s?$"
)
_EMPTY = re.compile(
    rf"(?:\W|{_SLOT}|\b(?:what|who|which|when|is|was|are|were|the|name|names|of|called|how|much|many|s)\b)*"
)

_KIN = {
    "paternal grandfather": ("father", "father"),
    "paternal grandmother": ("father", "mother"),
    "maternal grandfather": ("mother", "father"),
    "maternal grandmother": ("mother", "mother"),
    "grandfather": ("father", "father"),
    "grandmother": ("father", "mother"),
    **{f"grand{child}": ("child", child) for child in ("child", "son", "daughter")},
    **{f"{kin}-in-law": ("spouse", kin) for kin in ("father", "mother", "brother", "sister", "sibling")},
    "son-in-law": ("daughter", "husband"),
    "daughter-in-law": ("son", "wife"),
    "child-in-law": ("child", "spouse"),
    "stepfather": ("mother", "husband"),
    "stepmother": ("father", "wife"),
    "stepchild": ("spouse", "child"),
    "uncle": ("father", "brother"),
    "aunt": ("father", "sister"),
}
_RELATIVE_OF = re.compile(rf"({NAME}) ?'s? ({'|'.join(_KIN)})\b|\bthe ({'|'.join(_KIN)}) of ({NAME})")


@dataclass(frozen=True, slots=True)
class Split:
    """`inner` asks who or what the description means; `head` is its noun."""

    inner: str
    head: str
    _outer: str

    def outer(self, name: str) -> str:
        """The question with a name in place of the description."""
        return self._outer.replace(_SLOT, name)


def splits(wording: Wording) -> list[Split]:
    """The innermost descriptions that leave something to ask once they are resolved."""
    masked = wording.masked.replace(_SLOT, " ")
    if kin := _RELATIVE_OF.search(masked):
        near, far = _KIN[kin[2] or kin[3]]
        outer = f"{masked[: kin.start()]}the {far} of {_SLOT}{masked[kin.end() :]}"
        inner = f"who is the {near} of {kin[1] or kin[4]}"
        return [Split(wording.question(inner), near, wording.question(outer))]
    places = dict(_descriptions(masked))
    inmost = [p for p in places if not any(q != p and p[0] < q[0] and q[1] <= p[1] for q in places)]
    return [
        Split(
            wording.question(f"{question_word(places[start, end])} is {masked[start:end]}"),
            places[start, end],
            wording.question(masked[:start] + _SLOT + masked[end:]),
        )
        for start, end in inmost[:_MOST_SPLITS]
    ]


def question_word(noun: str) -> str:
    return "who" if _PERSON.search(noun) else "what"


def _descriptions(masked: str) -> Iterator[tuple[Range, str]]:
    def leaves_a_question(start: int, end: int) -> bool:
        return not _EMPTY.fullmatch(masked[:start] + _SLOT + masked[end:])

    owned = [match for match in _POSSESSED.finditer(masked) if leaves_a_question(*match.span())]
    yield from ((match.span(), match[1]) for match in owned)
    for match in _OF.finditer(masked):
        if leaves_a_question(*match.span()) and not any(m.start() < match.end() < m.end() for m in owned):
            yield match.span(), match[1]
    for match in _RELATIVE.finditer(masked):
        asked_for = re.search(r"\b(?:what|which) (?:is |was )?$", masked[: match.start()])
        end = None if asked_for else _clause_end(masked, match.end())
        if end and leaves_a_question(match.start(), end):
            yield (match.start(), end), match[1].rpartition(" ")[2]


def _clause_end(masked: str, start: int) -> int | None:
    """Where a relative clause ends: after its name and its own verb, or else with the question."""
    name = re.search(NAME, masked[start:])
    if name is None:  # "Where does the firm that makes ink ship?"
        main = re.search(rf" {VERB}(?: (?:in|at|for|from|to|on))?$", masked[start + 1 :])
        end = start + 1 + main.start() if main else len(masked)
    else:
        end = start + name.end()
        is_subject = re.fullmatch(rf" ?(?:the (?:{WORD} )?)?", masked[start : end - 1])
        if is_subject and (verb := _OWN_VERB.match(masked, end)):
            end = verb.end()
        tail = masked[end:]
        if len(tail.split()) > 4 and not re.match(rf",? (?:is|was|has|had|also|{VERB})", tail):
            end = len(masked)
    return None if _WH.search(masked[start:end]) or not masked[start:end].strip() else end
