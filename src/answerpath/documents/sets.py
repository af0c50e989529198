"""The members of a set that a question describes: "the five longest rivers of Tarn"."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from answerpath.documents.analysis import Query
from answerpath.documents.findings import Finding
from answerpath.documents.inquiry import Inquiry
from answerpath.documents.listings import Entry, Listing, listings
from answerpath.documents.measures import Measure, measure_in, measured
from answerpath.documents.values import date_value, quantity
from answerpath.documents.wording import NAME, WORD
from answerpath.language.numbers import NUMBER_WORDS, SCALES
from answerpath.store.passages.mentions import mentions
from answerpath.store.passages.words import name_key, terms

COUNT = rf"(?:\d{{1,3}}|{'|'.join(list(NUMBER_WORDS)[2:21])})"
RANKING = (
    r"(?:top|first|last|(?:most|least) [a-z]+|(?:earli|lat|old|eld|new|young|tall|high|low|long|short|bigg"
    r"|larg|great|small|heavi|light|deep|wid|fast|slow|cheap|few)est)"
)
_LIMIT = re.compile(rf"\b(?:{RANKING} ({COUNT})|({COUNT}) {RANKING})\b")
_ORDER = re.compile(
    rf"\b(?:{RANKING}|{COUNT})\b|\b(?:by|in terms of|(?:with|has|have) the {RANKING})(?: {WORD}){{1,2}}"
)
_SCALE = "|".join(scale for scale in SCALES if len(scale) > 1)
_BOUND = re.compile(
    rf"(?:\b(?:with|whose|have|has) (?:an? )?(?P<noun>{WORD})(?: of| is)? )?"
    rf"\b(?:(?P<above>over|above|(?:more|greater) than|after|since)"
    rf"|under|below|(?:less|fewer) than|before) (?P<value>\d[\d,.]*(?: ?(?:{_SCALE})\b)?)"
)
_PERIOD = re.compile(r"\b(?:from|between) (\d{4}) (?:to|and|until) (\d{4})\b")
_FILLER = frozenset(terms("list listed name names located situated found lie every mentioned"))
_PASSAGES = 6
_ENOUGH = 0.65  # the share of the description that a list must bear out
_RANK_COLUMN = re.compile(r"#|(?:rank|no|number|position|place)\.?", re.I)


@dataclass(frozen=True, slots=True)
class Members:
    """The entries of a list that a description means, in its order, each with its proof."""

    listing: Listing
    entries: list[Entry]
    findings: list[Finding]


def members(inquiry: Inquiry, masked: str, limit: int | None = None) -> Members | None:
    """Find the list, keep the entries that fit, and rank them. None if any of that cannot be done."""
    plain = _ORDER.sub(" ", _PERIOD.sub(" ", _BOUND.sub(" ", masked)))
    description = inquiry.wording.written(masked)
    query = Query(inquiry.searcher.corpus, inquiry.wording.written(plain))
    walk = inquiry.searcher.walk(query)
    names = [inquiry.wording.written(mark) for mark in re.findall(NAME, plain)]
    fits = [
        _fit(listing, names, inquiry.wording.written(re.sub(NAME, " , ", plain)), description)
        for row in walk.ranked()[:_PASSAGES]
        if row not in inquiry.root.barred
        for listing in listings(inquiry.searcher, inquiry.searcher.analysed(row))
    ]
    _, share, listing = max(fits, key=lambda fit: fit[0], default=(0, 0, None))
    if listing is None or share < _ENOUGH:
        return None
    entries = _within_bounds(listing, masked)
    if counted := _LIMIT.search(masked):
        limit = NUMBER_WORDS.get(number := counted[1] or counted[2]) or int(number)
    proofs: dict[Entry, tuple[Finding, ...]] = {}
    if entries and limit:
        entries = _ranked(inquiry, replace(listing, entries=tuple(entries)), masked, proofs)
    if not entries:
        return None
    named = {entry.name: entry for entry in reversed(entries)}
    entries = list(named.values())[::-1] if limit is None else entries[:limit]
    step = (description[:1].upper() + description[1:], ", ".join(entry.name for entry in entries))
    lead = (listing.introduction,) if listing.introduction else ()
    sure = share * (0.85 if listing.inline else 0.95)
    findings = [Finding(e.name, sure, (*lead, e.quote), (step,)).after(*proofs.get(e, ())) for e in entries]
    return Members(listing, entries, findings)


def _fit(listing: Listing, names: list[str], nouns: str, description: str) -> tuple[float, float, Listing]:
    """A score to choose by, the share of the description that is borne out, and the list cut to what fits."""
    key = set(terms(listing.columns[listing.key])) if listing.columns else set()
    said = set(terms(f"{listing.setting} {' '.join(listing.columns)}"))
    whole_names, entries = _whole_names(listing.setting), listing.entries
    for name in names:
        holders = [
            e for e in entries if any(name_key(name) in _whole_names(c) for c in e.cells if c != e.name)
        ]
        if holders and name_key(name) not in whole_names:
            entries = tuple(holders)
        elif not set(terms(name)) <= said:
            return 0, 0, listing
    wanted = [term for term in dict.fromkeys(terms(nouns)) if term not in _FILLER]
    opening = re.split(r" (?:in|of|that|which|on|from|at|,) ", nouns.strip())[0]
    head = wanted[:1] if len(wanted) < 2 else terms(opening)[-1:]
    held = 0
    for term in wanted:
        holders = [e for e in entries if term in terms(" ".join(c for c in e.cells if c != e.name))]
        if term not in said and holders:
            entries = tuple(holders)
        held += term in said or bool(holders)
    share = (held + len(names)) / max(len(wanted) + len(names), 1)
    if not listing.inline and not set(head) <= said:
        share *= 0.7 if entries is listing.entries else 1
    score = (
        share
        + 0.3 * bool(key & set(head))
        + 0.2 * all(name_key(name) in whole_names or entries is not listing.entries for name in names)
        + 0.1 * len(set(terms(description)) & said) / max(len(said), 1)
        + 0.1 * (not listing.inline)
        - 0.01 * listing.key
    )
    return (score if entries else 0), share, replace(listing, entries=entries)


def _whole_names(text: str) -> set[int]:
    """A text's names but not their parts, so that Virginia is not found in West Virginia."""
    return {*mentions(text), name_key(text)}


def _column(listing: Listing, nouns: tuple[str, ...]) -> Callable[[Entry], float | None] | None:
    """Reads each entry's amount of this kind; with no nouns, its date."""

    def read(index: int, entry: Entry) -> float | None:
        cell = entry.cells[index]
        return (amount.amount if (amount := quantity(cell)) else None) if nouns else date_value(cell)

    usable = [
        index
        for index in range(len(listing.columns) or 1)
        if not listing.columns
        or (index != listing.key and not _RANK_COLUMN.fullmatch(listing.columns[index]))
        if 2 * sum(read(index, entry) is not None for entry in listing.entries) > len(listing.entries)
    ]
    for noun in nouns or ("date", "year"):
        for index in usable:
            labels = listing.columns or [f"{listing.setting} {listing.entries[0].cells[0]}"]
            if set(terms(noun)) <= set(terms(labels[index])):
                return partial(read, index)
    is_vague = len(nouns) != 1  # "largest" may mean any amount, and "by area" only one
    return partial(read, usable[0]) if usable and is_vague and (len(usable) == 1 or not nouns) else None


def _within_bounds(listing: Listing, masked: str) -> list[Entry]:
    if period := _PERIOD.search(masked):
        read, low, high = _column(listing, ()), int(period[1]) - 0.001, int(period[2]) + 1.0
    elif (bound := _BOUND.search(masked)) and (amount := quantity(bound["value"])):
        is_date = bool(re.search("after|since|before", bound[0]))
        read = _column(listing, () if is_date else (bound["noun"],) if bound["noun"] else ("size", "amount"))
        edge = amount.amount + (bound["above"] == "after") - 0.001 * is_date
        low, high = (edge, float("inf")) if bound["above"] else (float("-inf"), edge)
    else:
        return list(listing.entries)
    return [e for e in listing.entries if read and (value := read(e)) is not None and low < value < high]


def _ranked(
    inquiry: Inquiry, listing: Listing, masked: str, proofs: dict[Entry, tuple[Finding, ...]]
) -> list[Entry]:
    """By the list's own figures, else in its order if it claims to be so ranked, else by the items' pages."""
    entries = list(listing.entries)
    measure = measure_in(masked, superlative_names_set=True)
    by = re.search(rf"\bby ((?:{WORD} ?){{1,2}})", masked)
    if measure is None and by:
        measure = Measure(1, (by[1].strip(),), (f"What is the {by[1].strip()} of {{}}?",))
    by_place = re.search(r"\b(first|last)\b", masked)
    if measure is None:
        return entries
    if read := _column(listing, measure.nouns):
        values = {entry: value for entry in entries if (value := read(entry)) is not None}
        return sorted(values, key=lambda entry: -measure.sign * values[entry])
    if by_place:
        return entries if by_place[1] == "first" else entries[::-1]
    ranking = re.search(RANKING, masked)
    said = set(terms(listing.setting))
    names_measure = any(set(terms(noun)) <= said for noun in measure.nouns)
    if names_measure or (ranking and ranking[0] in listing.setting.lower()):
        own = measure_in(listing.setting.lower())
        return entries[::-1] if (own.sign if own else 1) != measure.sign else entries
    setting = frozenset(terms(inquiry.wording.written(masked)))
    found = measured(inquiry, [inquiry.subject(entry.name, setting) for entry in entries], measure)
    if found is None:
        return []
    proofs |= {entry: (finding,) for entry, (_, finding) in zip(entries, found, strict=True)}
    values = {entry: value for entry, (value, _) in zip(entries, found, strict=True)}
    return sorted(entries, key=lambda entry: -measure.sign * values[entry])
