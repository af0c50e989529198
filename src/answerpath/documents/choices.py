"""Questions that offer a choice: "Which film has the older director, Heat or Up?"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from answerpath.documents.chains import sentence_quote
from answerpath.documents.claims import Support, support
from answerpath.documents.findings import Finding, Outcome
from answerpath.documents.inquiry import Inquiry, Subject
from answerpath.documents.measures import Measure, measure_in, measured
from answerpath.documents.wording import NAME, WORD

SIDE = (
    rf"(?:(?:the|an?) )?(?:{WORD} (?:of )?(?:the )?){{0,3}}?{NAME}(?: (?:(?:of|the|in|on|for|to|a) )*{NAME})*"
)
"""A name, perhaps with what it is, or with the relation that leads from it."""
_EITHER = re.compile(rf"({SIDE}(?:, {SIDE})*),? or ({SIDE}(?:, {NAME}$)?)")
_AMONG = re.compile(
    rf"(?:\b(?:between|out of|among)|(?:^|which |who )of) ({SIDE}(?:, {SIDE})*),? and ({SIDE})"
)
_PLAIN = re.compile(rf"[,:] ((?:the )?{WORD}(?: {WORD})?) or ((?:the )?{WORD}(?: {WORD})?)$")
_THROUGH = re.compile(
    rf"\bwhose ({WORD})|^which {WORD} ?'s ({WORD})"
    rf"|\b(?:has|have|had|with) (?:the |an? )?(?:(?:old|young)e(?:r|st) ({WORD})"
    rf"|({WORD}) (?=who|that|born|died|from|with|of the same))"
)


def subjects_of(inquiry: Inquiry, sides: list[str], frame: str) -> tuple[list[str], list[Subject]] | None:
    """The name on each side, and the subject to look at: itself, or (say) its director."""
    through = _THROUGH.search(frame)
    noun = next(filter(None, through.groups())) if through else None
    names, subjects = [], []
    for side in sides:
        own = re.search(rf"({WORD}) of\b.*{NAME}", side) if not re.match(rf"(?:the )?{NAME}", side) else None
        noun = own[1] if own else noun
        start = re.search(NAME, side)
        names.append(inquiry.wording.written(side[start.start() if start else 0 :]).strip('"“”'))
        subject = inquiry.subject(names[-1])
        related = inquiry.related(subject, re.sub(r"(?<!s)s$", "", noun)) if noun else subject
        if related is None:
            return None
        subjects.append(related)
    return names, subjects


def supports(inquiry: Inquiry, subject: Subject, claim: str, *, opening: bool) -> Iterator[Support]:
    """From each sentence about the subject. With `opening`, its own passage's first counts in them all."""
    for passage in dict.fromkeys(filter(None, [subject.passage, *inquiry.root.passages])):
        for number in range(len(passage.sentences)):
            if subject.is_topic_of(passage, number):
                given = passage.sentence(0) if opening and passage is subject.passage else ""
                yield support(inquiry.searcher.encoder, claim, passage, number, given)


def choose(inquiry: Inquiry) -> Outcome | None:
    """The side that the text bears out. None if no choice is offered, or the text does not settle it."""
    masked = inquiry.wording.masked
    offer = _offer(masked)
    if offer is None:
        return None
    frame = f"{masked[: offer.start()]} {masked[offer.end() :]}"
    found = subjects_of(inquiry, [*_listed(inquiry, offer[1]), offer[2]], frame)
    if found is None:
        return None
    names, subjects = found
    if measure := measure_in(frame):
        finding = _by_measure(inquiry, names, subjects, measure)
    else:
        finding = _by_claim(inquiry, names, subjects, frame)
    return Outcome.of("choice", finding) if finding else None


def offered(inquiry: Inquiry) -> list[str] | None:
    """The names that the reader may choose between: none where figures would have to be compared.

    None if the question does not ask for a choice.
    """
    masked = inquiry.wording.masked
    offer = _offer(masked)
    if offer is None or (offer.re is not _EITHER and not measure_in(masked)):
        return None
    return [] if measure_in(masked) else list(map(inquiry.wording.written, re.findall(NAME, offer[0])))


def _offer(masked: str) -> re.Match[str] | None:
    offer = _EITHER.search(masked) or _AMONG.search(masked) or _PLAIN.search(masked)
    if offer is None or re.search(r"\beither\b|^(?:when|where|how|why)\b", masked):
        return None
    is_set_apart = offer.start() < 12 or offer.end() == len(masked) or masked[offer.end()] == ","
    asks_which = offer.re is not _AMONG or re.search(r"\b(?:which|who)\b", masked)
    return offer if is_set_apart and asks_which else None


def _listed(inquiry: Inquiry, masked: str) -> list[str]:
    """The sides before the last. Of "…in Tarn, Ann or Bob" the first name belongs to the question."""
    sides = masked.split(", ")
    before = inquiry.wording.masked.partition(masked)[0].rstrip()
    return sides if before.endswith((",", ":", "between", "of", "among")) else sides[-1:]


def _by_measure(
    inquiry: Inquiry, names: list[str], subjects: list[Subject], measure: Measure
) -> Finding | None:
    values = measured(inquiry, subjects, measure)
    if values is None:
        return None
    scores = [measure.sign * value for value, _ in values]
    tied = scores.count(max(scores)) > 1
    winner = Finding(names[scores.index(max(scores))], 0.5 if tied else 1)
    return winner.after(*(finding for _, finding in values))


def _by_claim(inquiry: Inquiry, names: list[str], subjects: list[Subject], frame: str) -> Finding | None:
    masked = re.sub(rf"^\W*(?:which|what)(?: {WORD}){{1,3}}? (?=is|was|has|had)", "", frame)
    claim = inquiry.wording.written(masked)
    best = []
    for subject in subjects:
        found = supports(inquiry, subject, claim, opening=False)
        best.append(max((s for s in found if not s.denied), key=lambda s: s.share, default=None))
    shares = [found.share if found else 0 for found in best]
    place = shares.index(max(shares))
    winner, lead = best[place], max(shares) - sorted(shares)[-2]
    if winner is None or lead == 0 or winner.share < 0.5:
        return None
    quote = sentence_quote(winner.passage, winner.sentence)
    finding = Finding(names[place], min(0.5 + lead, 0.9), (quote,)).after(*subjects[place].trail)
    return replace(finding, steps=(*finding.steps, (inquiry.root.question, finding.text)))
