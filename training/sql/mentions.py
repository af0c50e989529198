"""Where a question states the values that its SQL holds."""

import re
from collections.abc import Iterator
from decimal import Decimal

from rapidfuzz import fuzz

from answerpath.language.dates import find_dates, read_date
from answerpath.language.names import fold
from answerpath.language.numbers import find_numbers
from answerpath.planner.network.sketch import Item, Node, Part, SketchError, Words, parts_of
from answerpath.sources.vocabulary import singular
from training.sql.drafts import joined, node

Span = tuple[int, int]

LEAST_SIMILARITY = 72  # of 100; "Italian" and "Italy" have 67, but share a stem
STEM_LETTERS = 4
_BETWEEN_LISTED = re.compile(r"""["'\s]*(?:,|,?\s*\b(?:or|and)\b)["'\s]*""")
# Many other words of a question start with these letters: find, first, many, most.
_SEXES = {"f": r"females?|wom[ae]n|girls?", "m": r"males?|m[ae]n|boys?"}
_SEXES |= {"female": _SEXES["f"], "male": _SEXES["m"]}


class Wording:
    """A question, and where in it stand the words that its sketch points at."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: dict[Part, Span] = {}

    def words(self, span: Span) -> Words:
        self.spans[words := Words(self.text[slice(*span)])] = span
        return words

    def find(self, value: str | int | float) -> Words | None:
        span = _stated(value, self.text)
        if not span and isinstance(value, str):
            span = _implied(value, self.text)
        return span and self.words(span)

    def literal(self, value: str | int | float) -> Part:
        if words := self.find(value):
            return words
        if str(value) in ("0", "1"):
            return node("one" if int(value) else "zero")
        raise SketchError(f"the question does not state {value!r}")

    def place(self, condition: Part) -> int:
        """Where the question has the condition: at its first value, else at its column's name."""
        if starts := [self.spans[it][0] for it in parts_of(condition) if isinstance(it, Words)]:
            return min(starts)
        names = [
            it.column.replace("_", " ") for it in parts_of(condition) if isinstance(it, Item) and it.column
        ]
        return min(
            (at for name in names if (at := self.text.lower().find(name)) >= 0), default=len(self.text)
        )

    def both(self, conditions: list[Node]) -> Node:
        return joined("and", sorted(conditions, key=self.place))

    def either(self, conditions: list[Node]) -> Node:
        """`or`, with the values of one column that stand together as one list."""
        merged: list[Node] = []
        for condition in sorted(conditions, key=self.place):
            match merged[-1:], condition:
                case [Node("eq", (left, Words() as one))], Node("eq", (right, Words() as other)) if (
                    left == right
                ):
                    (start, gap_start), (gap_end, end) = self.spans[one], self.spans[other]
                    if _BETWEEN_LISTED.fullmatch(self.text[gap_start:gap_end]):
                        merged[-1] = node("eq", left, self.words((start, end)))
                        continue
            merged.append(condition)
        return joined("or", merged)


def _stated(value: str | int | float, question: str) -> Span | None:
    """Where the value stands as it is, or as the same number or date."""
    text = str(value).strip()
    if re.fullmatch(r"-?\d+(?:\.\d+)?", text):
        amounts = [it for it in find_numbers(question) if it.value == Decimal(text)]
        amounts.sort(key=lambda it: (not it.alone, not re.search(r"\d", question[it.start : it.end])))
        for start, end, *_ in amounts:
            return start, end + len(re.split(r"\W", question[end:])[0])  # "5th", "20kg"
        return _search(rf"(?<!\d[.,]){re.escape(text)}(?![.,]\d)", question)
    if not text:
        return None
    if span := _search(re.escape(text), question, re.NOFLAG) or _search(re.escape(text), question):
        return span
    if date := read_date(text):
        keys = {key.removesuffix("T00:00:00") for key in (date.dmy, date.mdy) if key}
        return next(((it.start, it.end) for it in find_dates(question) if it.key in keys), None)
    return None


def _implied(value: str, question: str) -> Span | None:
    """Where the value stands in another form: inflected, spelt out, or misspelt."""
    text = fold(value)
    if text in _SEXES:
        return _search(_SEXES[text], question)
    if len(text) < 2:
        return None
    runs = [(span, question[slice(*span)]) for span in _runs(question, len(text.split()) + 2)]
    runs = [(span, said) for span, said in runs if _digits(said) == _digits(text)]
    for span, said in runs:
        if singular(fold(said)).replace(" ", "") == singular(text).replace(" ", ""):
            return span
    if spelt_out := [span for span, said in runs if span[0] and _abbreviates(value, said)]:
        return max(spelt_out, key=lambda span: span[1] - span[0])
    similarity, best = max(((fuzz.ratio(fold(said), text), span) for span, said in runs), default=(0, None))
    if similarity >= LEAST_SIMILARITY:
        return best
    stems = (span for span, said in runs if fold(said)[:STEM_LETTERS] == text[:STEM_LETTERS])
    return next(stems, None) if " " not in text else None


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _search(pattern: str, question: str, flags: re.RegexFlag = re.IGNORECASE) -> Span | None:
    found = re.search(rf"(?<!\w)(?:{pattern})(?!\w)", question, flags)
    return found.span() if found else None


def _runs(question: str, longest: int) -> Iterator[Span]:
    """Every run of whole words, the shortest first."""
    words = [it.span() for it in re.finditer(r"\w+", question)]
    for length in range(longest):
        for first, last in zip(words, words[length:], strict=False):
            yield first[0], last[1]


def _abbreviates(short: str, said: str) -> bool:
    """`CA` for California, `UK` for United Kingdom, `AsstProf` for assistant professors."""
    words = re.findall(r"\w+", said)
    if parts := re.fullmatch(r"([A-Z][a-z]+)([A-Z][a-z]+)", short):
        return len(words) == 2 and all(map(_shortens, parts.groups(), words))
    if not (short.isupper() and short.isalpha() and all(word[0].isupper() for word in words)):
        return False
    if len(words) == 1:
        return _shortens(short, said)
    return short.startswith("".join(word[0] for word in words)) and len(short) <= len(words) + 1


def _shortens(short: str, word: str) -> bool:
    return re.match(".*".join(short), word, re.IGNORECASE) is not None
