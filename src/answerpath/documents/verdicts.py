"""Yes and no. A "no" quotes what holds instead; where the text is silent there is no verdict."""

import re
from collections.abc import Iterator
from dataclasses import replace

from answerpath.documents.chains import sentence_quote
from answerpath.documents.choices import SIDE, subjects_of, supports
from answerpath.documents.claims import Support, claim_words, support
from answerpath.documents.context import Place
from answerpath.documents.findings import Finding, Outcome
from answerpath.documents.inquiry import Inquiry, Subject
from answerpath.documents.measures import measure_in, measured
from answerpath.documents.nations import nations
from answerpath.documents.values import date_value, quantity
from answerpath.documents.wording import NAME, WORD
from answerpath.store.passages.mentions import aliases
from answerpath.store.passages.words import terms

_AUXILIARY = re.compile(r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|must|should)(?:n't)? ")
_BOTH = re.compile(rf"(?:both |either )?(?:(?:the )?{WORD}, )?({SIDE})(?: {WORD})?,? (?:and|or|&) ({SIDE})")
_THAN = re.compile(rf"({SIDE})(.*\b(?:than|before|after)) ({SIDE})$")
_SAME = re.compile(rf"\b(?:same|different) (?:{NAME} )?(?:(?:type|kind) of )?({WORD}(?: of {WORD}| {WORD})?)")
_LAST_VALUE = re.compile(rf" (?:(?:the|an?) )?({NAME}|[$€£]?\d[\d,.]*(?: {WORD})?|{WORD})$")
_MUTUAL = re.compile(r"\b(?:border|marr|meet|met|adjoin|merge|partner|neighbo|work with|play)")
_LEANS = re.compile(r"He|She|It|They|His|Her|Its|Their|The \w+ ")  # on an earlier sentence, for its subject
_SURE_ENOUGH = 0.45  # of an answer that contradicts a claim


def is_yes_or_no(masked: str) -> bool:
    """Not "Is it red or blue?", nor "Can you tell me who…"."""
    offers = " or " in masked and "either" not in masked and not masked.endswith("or not")
    return bool(_AUXILIARY.match(masked)) and not offers and not re.search(r"\b(?:you|what|how)\b", masked)


def judge(inquiry: Inquiry) -> Outcome | None:
    masked = _AUXILIARY.sub("", inquiry.wording.masked, count=1).removesuffix(" or not")
    verdict: Finding | None
    if (than := _THAN.match(masked)) and (measure := measure_in(than[2])):
        found = subjects_of(inquiry, [than[1], than[3]], than[2])
        values = measured(inquiry, found[1], measure) if found else None
        if not values:
            return None
        verdict = _verdict(measure.sign * (values[0][0] - values[1][0]) > 0, *(f for _, f in values))
    elif both := _BOTH.match(masked):
        verdict = _of_both(inquiry, [both[1], both[2]], masked[: both.start(1)] + masked[both.end() :])
    elif alike := re.fullmatch(rf"({SIDE})(.*\b(?:same|different) .*) (?:as|than|from) ({SIDE})", masked):
        verdict = _of_both(inquiry, [alike[1], alike[3]], alike[2])
    else:
        verdict = _of_claim(inquiry, masked)
    return Outcome.of("verdict", verdict) if verdict else None


def _verdict(holds: bool, *grounds: Finding, confidence: float = 1) -> Finding:
    return Finding("yes" if holds else "no", confidence).after(*grounds)


def _ground(found: Support) -> Finding:
    return Finding(found.text, 1, (sentence_quote(found.passage, found.sentence),))


def _of_both(inquiry: Inquiry, sides: list[str], frame: str) -> Finding | None:
    found = subjects_of(inquiry, sides, frame)
    if found is None:
        return None
    if same := _SAME.search(frame):
        verdict = _alike(inquiry, found[1], same[1])
        if verdict and same[0].startswith("different"):
            return replace(verdict, text="yes" if verdict.text == "no" else "no")
        return verdict
    claim = inquiry.wording.written(frame)
    each_one = (supports(inquiry, subject, claim, opening=True) for subject in found[1])
    best = [one for some in each_one if (one := max(some, key=lambda each: each.share, default=None))]
    if len(best) < 2 or not any(each.share >= 0.5 for each in best):
        return None
    borne_out = [each.share > 0.6 and not each.denied for each in best]
    holds = any(borne_out) if "either" in frame else all(borne_out)
    grounds = [*(step for subject in found[1] for step in subject.trail), *map(_ground, best)]
    return _verdict(holds, *grounds, confidence=0.92 if holds else 0.65)


def _alike(inquiry: Inquiry, subjects: list[Subject], noun: str) -> Finding | None:
    if re.search("countr|nation|citizen", noun):
        first, second = (_nation(inquiry, subject) for subject in subjects)
        if first and second:
            return _verdict(bool(set(nations(first.text)) & set(nations(second.text))), first, second)
    first, second = (inquiry.value(subject, f"What is the {noun} of {subject.name}?") for subject in subjects)
    if not first or not second:
        return None
    ours, theirs = (set(terms(finding.text)) - set(terms(noun)) for finding in (first, second))
    return _verdict(ours <= theirs or theirs <= ours, first, second, confidence=0.9)


def _nation(inquiry: Inquiry, subject: Subject) -> Finding | None:
    question, passage = f"What country is {subject.name} from?", subject.passage
    if passage:
        for number, (start, end) in enumerate(passage.sentences):
            if named := nations(re.sub(r"\([^()]*\)", "", passage.text[start:end].replace(subject.name, ""))):
                place = Place(passage, number, None, ", ".join(named[: 3 if number == 0 else 1]))
                return subject.found(question, place, 0.95 if number == 0 else 0.8)
    return inquiry.value(subject, question, nations)


def _of_claim(inquiry: Inquiry, masked: str) -> Finding | None:
    claim, encoder = inquiry.wording.written(masked), inquiry.searcher.encoder
    found = []
    for passage in inquiry.root.passages:
        names = " ".join(name for pair in aliases(passage.text) for name in pair)
        for number, (start, _) in enumerate(passage.sentences):
            leans = number and _LEANS.match(passage.text, start)
            given = " ".join(n for n in inquiry.wording.names[:1] if leans and n in passage.text[:start])
            found.append(support(encoder, claim, passage, number, f"{given} {names}"))
    best = max(found, key=lambda each: each.share, default=None)
    if best and best.share == 1:
        if _is_reversed(inquiry, masked, best.text):
            return _verdict(False, _ground(best), confidence=0.6)
        return _verdict(not best.denied, _ground(best), confidence=0.9)
    for question, claimed in _open_forms(inquiry):
        for finding, _ in inquiry.answers(question)[:1]:
            if finding.confidence >= _SURE_ENOUGH and (holds := _matches(claimed, finding.text)) is not None:
                return _verdict(holds, finding, confidence=1 if holds else 0.8)
    return None


def _matches(claimed: str, found: str) -> bool | None:
    """Whether what the text says is what was claimed; None if they are not even the same kind of thing."""
    ours, theirs = {word.term for word in claim_words(claimed)}, set(terms(found))
    amount, other, is_date = quantity(claimed), quantity(found), bool(date_value(found))
    if ours <= theirs or (theirs <= ours and not amount) or set(nations(claimed)) & set(nations(found)):
        return True
    differs_in_case = claimed[:1].isupper() != (found != found.lower())
    if (amount is None) != (other is None) or (differs_in_case and not is_date):
        return None
    return amount is not None and amount == other and not is_date


def _open_forms(inquiry: Inquiry) -> Iterator[tuple[str, str]]:
    """The claim as questions, each with the answer that it claims: "Mill Oru grind what?" with "wheat"."""
    wording = inquiry.wording
    auxiliary, _, rest = wording.masked.partition(" ")
    if (last := _LAST_VALUE.search(rest)) and len(claim_words(wording.written(rest[: last.start()]))) > 1:
        stem = rest[: last.start()]
        asking = "what"
        if place := re.search(r" (?:in|at|on)$", stem):
            stem, asking = stem[: place.start()], "when" if date_value(wording.written(last[1])) else "where"
        yield wording.question(f"{asking} {auxiliary} {stem}"), wording.written(last[1])
    if re.match(rf"{NAME} .*{NAME}", rest):
        yield wording.question(f"who {auxiliary} {rest[2:]}"), wording.written(rest[0])


def _is_reversed(inquiry: Inquiry, masked: str, sentence: str) -> bool:
    """Whether the claim is that Arbo owns Zeno and the sentence says that Zeno owns Arbo."""
    pair = re.fullmatch(rf"({NAME}) ({WORD})( by)? ({NAME})", masked)
    if pair is None or _MUTUAL.search(masked):
        return False
    first, second = (sentence.find(inquiry.wording.written(mark)) for mark in (pair[1], pair[4]))
    between = sentence[min(first, second) : max(first, second)]
    if min(first, second) < 0 or not set(terms(pair[2])) <= set(terms(between)) or " of " in between:
        return False
    return (first > second) != (bool(pair[3]) != (" by " in between))
