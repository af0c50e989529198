"""A question's wording, with each name reduced to one character so that patterns see only its grammar."""

import re

from answerpath.documents.analysis import Query, best_rows, phrases
from answerpath.documents.search import Searcher
from answerpath.store.passages.split import Range
from answerpath.store.passages.words import STOP_WORDS

_LONGEST_NAME = 8
_RARE = 0.87  # beyond the 15,000 or so commonest words
_POLITE = re.compile(
    r"\s*(?:please,? )?(?:(?:can|could|would|do) you (?:please )?)?(?:tell me|know|find out|say|explain),? "
    r"(?=(?:what|who|when|where|which|why|how)\b)",
    re.I,
)
_FIRST_MARK = 0xE000  # Unicode's private use area
NAME = "[\ue000-\uf8ff]"
"""Matches one name in `Wording.masked`."""
WORD = rf"(?!(?:{'|'.join(sorted(STOP_WORDS))})(?![\w-]))[a-z][a-z-]*(?![\w-])"
"""Matches one lower-case word that carries meaning."""

_OPENERS = STOP_WORDS | set("name list give tell show find compare among during please".split())  # noqa: SIM905
_WITHIN_NAMES = frozenset(["of", "the", "de", "la", "le", "du", "del", "di", "da", "van", "von", "der", "y"])
_GAP = re.compile(r"\s+|\.{1,3} ?|[-–/]|: | ?& ?|! ")
_QUOTED = re.compile(r'"[^"]{1,80}"|“[^”]{1,80}”')
_QUALIFIER = re.compile(
    r"\.?(?: ?\([^()]{1,60}\))|!|(?<=\b[A-Z])\.|(?<=\b(?:Jr|Sr|Co))\.|(?<=\b(?:Inc|Ltd))\."
)
_POSSESSIVE = re.compile(r"['’]s$")

_WITH_A_VERB = {
    "(?:place of birth|birthplace)": "where was {} born",
    "place of death": "where did {} die",
    "(?:place of burial|burial place)": "where is {} buried",
    "(?:date of birth|birth date|birthday)": "when was {} born",
    "date of death": "when did {} die",
}


class Wording:
    """`masked` starts in lower case, has single spaces, and ends with no question mark."""

    def __init__(self, query: Query) -> None:
        text = re.sub(NAME, " ", query.text)
        self.names: list[str] = []
        masked, last = "", 0
        for start, end in _name_ranges(query)[:1000]:
            masked += text[last:start] + chr(_FIRST_MARK + len(self.names))
            self.names.append(text[start:end])
            last = end
        masked = " ".join((masked + text[last:]).replace("’", "'").split()).rstrip("?. ")
        self.masked = masked.lower()

    def written(self, masked: str) -> str:
        """Masked words with their names put back."""
        return re.sub(NAME, lambda mark: self.names[ord(mark[0]) - _FIRST_MARK], masked)

    def plainly(self) -> str | None:
        """The question with a verb, if it asks for "the place of birth": that is how texts put it."""
        for noun, plain in _WITH_A_VERB.items():
            pattern = rf"\w+ (?:is|was) (?:the {noun} of ({NAME})|({NAME}) ?'s {noun})"
            if asked := re.fullmatch(pattern, self.masked):
                return self.question(plain.format(asked[1] or asked[2]))
        return None

    def question(self, masked: str) -> str:
        """Masked words as a question of their own."""
        return self.written(masked[:1].upper() + masked[1:]) + "?"


def tidied(searcher: Searcher, question: str) -> str:
    """A question with no "can you tell me", and with capitals for its names if it was typed without."""
    question = question.capitalize() if question.isupper() and " " in question.strip() else question
    if polite := _POLITE.match(question):
        question = question[polite.end() :].rstrip(" .?") + "?"
        question = question[0].upper() + question[1:]
    if any(letter.isupper() for letter in question[1:]):
        return question
    query = Query(searcher.corpus, question)
    places = phrases(query.words, _LONGEST_NAME, capitals=False)
    forms: dict[Range, str] = {}
    for passage in map(searcher.analysed, best_rows(query.scores, 3)):
        text = f"{passage.passage.title}\n{passage.text}"
        for key in places.keys() & {*passage.names, *passage.subjects}:
            for first, last in places[key]:
                start = query.spans[first][0]
                typed = query.written(first, last)
                found = list(re.finditer(rf"\b{re.escape(typed)}\b", text, re.I))
                # A heading or the first word of a sentence has a capital too, without being a name.
                within = any(re.search(r"\w,? $", text[: match.start()]) for match in found)
                rare = any(searcher.encoder.rarity(word.folded) > _RARE for word in query.words[first:last])
                always = found and not any(match[0].islower() for match in found)
                if always and (within or rare or (last - first > 1 and key in passage.subjects)):
                    forms[start, start + len(typed)] = found[0][0]
    for (start, end), form in forms.items():
        question = question[:start] + form + question[end:]
    return question


def _name_ranges(query: Query) -> list[Range]:
    """Quoted titles, runs of capitals, and the subjects of passages. Ranges that overlap are one name."""
    words, spans, text = query.words, query.spans, query.text
    runs = _capital_runs(query)
    for r in query.references:
        part = words[r.first : r.last]
        written_as_name = part[0].capital or (len(part) > 1 and part[0].folded[:1].isdigit())
        plain_start = r.first == 0 and part[0].folded in _OPENERS
        if r.whole and not plain_start and written_as_name:
            runs.append((r.first, r.last))
    ranges = [quoted.span() for quoted in _QUOTED.finditer(text)]
    for first, last in set(runs):
        start, end = spans[first][0], spans[last - 1][1]
        end = start + len(_POSSESSIVE.sub("", text[start:end]))
        if text.count("(", start, end) > text.count(")", start, end) and ")" in text[end:]:
            end = text.index(")", end) + 1
        qualifier = _QUALIFIER.match(text, end)
        ranges.append((start, qualifier.end() if qualifier else end))
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _capital_runs(query: Query) -> list[Range]:
    words, spans = query.words, query.spans
    runs, first = [], 0
    while first < len(words):
        numbered = words[first].folded.isdigit() and any(w.capital for w in words[first + 1 : first + 2])
        opening = first == 0 or query.text[: spans[first][0]].rstrip().endswith(("?", ". "))
        if not (words[first].capital or numbered) or (opening and words[first].folded in _OPENERS):
            first += 1
            continue
        last = reach = first + 1
        while reach < len(words) and _GAP.fullmatch(query.text, spans[reach - 1][1], spans[reach][0]):
            word = words[reach]
            if word.capital or (reach == last and word.folded[:1].isdigit()):
                last = reach + 1
            elif word.folded not in _WITHIN_NAMES:
                break
            reach += 1
        runs.append((first, last))
        first = last
    return runs
