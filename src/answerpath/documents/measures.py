"""What a comparing word measures ("older", "more members", "longest"), and reading that for a subject."""

import re
from dataclasses import dataclass, replace

from answerpath.documents.context import Place
from answerpath.documents.findings import Finding
from answerpath.documents.inquiry import Inquiry, Subject
from answerpath.documents.values import Moment, Quantity, date_value, first_date, life_dates, quantity
from answerpath.documents.wording import NAME, WORD
from answerpath.language.units import CURRENCY
from answerpath.store.passages.mentions import short_title

_EARLY = (
    r"(?<!is the )(?<!was the )first|first(?= to| of|$)"
    r"|earli(?:er|est)|before|soon(?:er|est)|old(?:er|est)|eld(?:er|est)"
)
_LATE = r"lat(?:er|est)|last|(?:(?:more|most) )?recent(?:ly)?|after|new(?:er|est)|young(?:er|est)"
_TIME = re.compile(rf"\b(?:({_EARLY})|{_LATE})\b")
# stem: whether more is meant, and the nouns that it measures
_ADJECTIVES = {
    "tall": (1, "height"),
    "high": (1, "elevation height"),
    "low": (-1, "elevation height"),
    "long": (1, "length duration"),
    "short": (-1, "length height duration"),
    "bigg": (1, "size population area"),
    "larg": (1, "size population area"),
    "great": (1, "size"),
    "small": (-1, "size population area"),
    "heavi": (1, "weight mass"),
    "light": (-1, "weight mass"),
    "deep": (1, "depth"),
    "wid": (1, "width"),
    "fast": (1, "speed"),
    "slow": (-1, "speed"),
    "cheap": (-1, "price cost"),
    "few": (-1, "number"),
}
_PLAIN_FORMS = {"populous": "population", "populated": "population", "expensive": "price cost"}
_AMOUNT = re.compile(
    rf"(?:\b(?P<verb>{WORD}) )?\b(?:(?P<stem>{'|'.join(_ADJECTIVES)})(?:er|est)"
    rf"|(?P<much>more|most|less|least))\b"
    rf"(?: (?:number|amount) of)?(?P<noun>(?: {WORD}){{0,3}})"
)
_BY = re.compile(rf"\b(?:by|in terms of) ((?:{WORD} ?){{1,3}})")
_EVENT = re.compile(
    r"\b(?:[a-z]{2,}ed|born|built|made|held|written|shot|began|begun|come out|came out|open|start|die)\b"
)
_DEED = re.compile(
    rf"\b({WORD} (?:{NAME}|the {WORD})) (?:first|earlier|later|last|before|after|more recently)"
)


@dataclass(frozen=True, slots=True)
class Measure:
    """`sign` is 1 if the greater or later value wins. `questions` have `{}` for the subject."""

    sign: int
    nouns: tuple[str, ...] = ()  # of an amount; none for a date
    questions: tuple[str, ...] = ()
    event: str = ""  # of a date: "born", "died", another verb, "age" or "lifespan"


def measure_in(masked: str, superlative_names_set: bool = False) -> Measure | None:
    """What these words compare by. In "the longest rivers" the noun is the set, not what is measured."""
    if life := re.search(r"\blived? (?:the )?(long|short)e(?:r|st)\b", masked):
        return Measure(1 if life[1] == "long" else -1, event="lifespan")
    amount, time = _AMOUNT.search(masked), _TIME.search(masked)
    if amount and not amount["noun"].startswith(" recent"):
        return _amount(amount, masked, superlative_names_set)
    if time is None:
        return None
    verbs = _EVENT.findall(masked)
    if re.search(r"\b(?:died?|death|passed away)\b", masked):
        event = "died"
    elif re.search(r"\b(?:born|birth)\b", masked):
        event = "born"
    elif deed := _DEED.search(masked):
        event = deed[1]
    else:
        event = verbs[-1] if verbs else "age"
    return Measure(-1 if time[1] else 1, event=event)


def _amount(amount: re.Match[str], masked: str, superlative_names_set: bool) -> Measure:
    sign, implied = _ADJECTIVES.get(amount["stem"]) or (1 if amount["much"].startswith("m") else -1, "")
    noun = amount["noun"].strip()
    if plain := _PLAIN_FORMS.get(noun.partition(" ")[0]):
        noun, implied = "", plain
    elif by := _BY.search(masked):
        noun = by[1].strip()
    elif superlative_names_set and amount["stem"] and not re.search(r"\b(?:with|has|have) the\b", masked):
        noun = ""
    if noun:
        counted = amount["stem"] in (None, "few") or "number of" in amount[0]
        asked = f"How many {noun} does {{}} have?" if counted else f"What is the {noun} of {{}}?"
        return Measure(sign, (noun,), (asked,))
    if not implied:
        verb = (amount["verb"] or "have").removesuffix("s")
        return Measure(sign, (verb,), (f"How much does {{}} {verb}?",))
    nouns = tuple(implied.split())
    return Measure(sign, nouns, tuple(f"What is the {noun} of {{}}?" for noun in nouns))


def measured(
    inquiry: Inquiry, subjects: list[Subject], measure: Measure
) -> list[tuple[float, Finding]] | None:
    """Each subject's value with its proof, or None unless the text gives all in units that compare."""
    if not measure.nouns:
        dates = [_date(inquiry, subject, measure.event) for subject in subjects]
        return [date for date in dates if date] if all(dates) else None
    for question in measure.questions:
        amounts: list[tuple[Quantity, Finding]] = []
        for subject in subjects:
            finding = inquiry.value(subject, question.replace("{}", subject.name), quantity)
            if not finding or not (amount := _with_unit(finding)):
                break
            amounts.append((amount, finding))
        if len(amounts) == len(subjects) and len({a.dimension for a, _ in amounts} - {None}) <= 1:
            return [(amount.amount, finding) for amount, finding in amounts]
    return None


def _with_unit(finding: Finding) -> Quantity | None:
    """The reader often stops short of the unit, which its sentence then gives."""
    sentence = " ".join(finding.quotes[-1].quote.split())
    place = re.search(rf"(?:{CURRENCY})?(?<![\w.,]){re.escape(finding.text)}(?!\d)", sentence)
    return quantity(sentence[place.start() :] if place else finding.text)


def _date(inquiry: Inquiry, subject: Subject, event: str) -> tuple[float, Finding] | None:
    if event == "lifespan":
        born, died = _date(inquiry, subject, "born"), _date(inquiry, subject, "died")
        if not born or not died:
            return None
        years = died[0] - born[0]
        return years, replace(died[1].after(born[1]), text=f"{years:.0f} years")
    passage, name = subject.passage, subject.name
    wording = {
        "died": "When did {} die?",
        "age": "When was {} born or made?",
        "came out": "When did {} come out?",
        "come out": "When did {} come out?",
    }
    if event not in wording and " " in event:  # "join Orbital": only a sentence that says so will do
        said = inquiry.value(subject, f"When did {name} {inquiry.wording.written(event)}?", date_value)
        return (date_value(said.text) or 0, said) if said else None
    question = wording.get(event, f"When was {{}} {event}?").replace("{}", name)

    def stated(date: Moment | None, confidence: float) -> Finding | None:
        if not passage or not date:
            return None
        place = Place(passage, passage.sentence_at(date.start), date[:2], passage.text[date.start : date.end])
        return subject.found(question, place, confidence)

    finding = opening = None
    if passage:
        birth, death = life_dates(passage.text)
        title = passage.text.find(short_title(name), 0, len(name) + 20)
        opening = first_date(passage.text, title + len(short_title(name)) if title >= 0 else 0)
        if event in ("born", "died", "age"):
            finding = stated(death if event == "died" else birth, 0.97)
        is_work = opening and re.search(r"\b(?:is|was) an? $", passage.text[: opening.start])
        if not finding and is_work and event not in ("born", "died"):
            finding = stated(opening, 0.95)
    finding = finding or inquiry.value(subject, question, date_value)
    if not finding and event != "died":  # a passage's first date is most often its subject's beginning
        finding = stated(opening, 0.65)
    value = date_value(finding.text) if finding else None
    return (value, finding) if finding and value is not None else None
