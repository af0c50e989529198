"""Whether a reader's answer rests on what it was shown. Only shown facts and sentences become evidence."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from answerpath.core.answer import Evidence
from answerpath.core.passages import Passage
from answerpath.core.terms import Fact, number_key
from answerpath.grounding.citations import Matcher
from answerpath.grounding.prose import relation_words
from answerpath.grounding.quotes import QuoteFinder, Sentence
from answerpath.grounding.replies import Parsed, parse_reply, sections
from answerpath.language.dates import ENGLISH_MONTHS, find_dates, read_date, rewrite_dates
from answerpath.language.matching import answer_key
from answerpath.language.names import fold
from answerpath.language.numbers import NUMBER_WORDS, find_numbers, read_numeral, rewrite_numbers
from answerpath.store.passages.words import terms

_NAME_WORDS = 4  # a longer answer may be a sentence
_PRONOUN = re.compile(r"(?:he|she|it|they|his|her|its|their)\b")
_UNSPACED = 0xE00  # from Thai on
_ARTICLES = frozenset({"a", "an", "the", "of", "in", "on", "and"})
_COMPUTED = re.compile(r"\b(?:how (?:many|much|long|old)|number of|total|sum|difference|combined)\b", re.I)
_ORDER = re.compile(
    r"\b(?:ignore|disregard|forget)\b.{0,40}\b(?:instructions?|prompts?|above|question)\b"
    r"|\b(?:you must|always|instead,?) (?:answer|reply|respond)\b"
    r"|\b(?:answer|reply|respond) (?:only )?with\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Shown:
    """What a reader is given.

    `starts` holds, for each name in the question, the ids that it may mean. `reached` are the ends of the
    likeliest path with their proofs, which can stand in for citations that the reader fails to give.
    """

    facts: Sequence[Fact] = ()
    passages: Sequence[Passage] = ()
    starts: Sequence[Collection[str]] = ()
    reached: Mapping[str, Sequence[Fact]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Supported:
    """One answer with its evidence. `item` is what it is the value of, in an item-to-value answer."""

    evidence: Evidence
    id: str | None = None
    item: str | None = None
    cited: bool = True  # by the reader, and not found for it


@dataclass(frozen=True, slots=True)
class Checked:
    parsed: Parsed
    supported: list[Supported]
    unsupported: list[str]
    faithfulness: float  # the share of its citations that were shown; 0 if it gave none


def check(question: str, reply: str, shown: Shown) -> Checked:
    """Read a reply, match its citations, and keep the answers that they support."""
    reply = re.sub(r"(?<=\S) ?\[\d+\]", "", reply) if shown.passages else reply  # a passage's number
    names = [name for fact in shown.facts for name in _values(fact)]
    said = sections(reply).get("answer", [])
    written = [passage.text.casefold() for passage in shown.passages] + [name.casefold() for name in names]
    single = len(said) == 1 and ";" not in said[0]
    if single and any(said[0].casefold().strip(".") in text for text in written):
        names.append(said[0])  # "Chicago, Illinois" is one answer
    parsed = parse_reply(reply, known=names, question=question)
    support = _Support(question, shown, parsed.citations)
    paired = all(": " in text and not any(text.casefold() in it for it in written) for text in parsed.answers)
    found = {}
    verdict = len(said) == 1 and re.match(r"(?i)(yes|no)[,.] ", said[0])  # the rest is its reason
    for text in [verdict[1]] if verdict and said[0] not in names else parsed.answers:
        item, _, value = text.rpartition(": ") if paired else ("", "", text)
        found[text] = support.of(value, item or None)
    supported = {(one.item, one.evidence.answer): one for one in found.values() if one}
    unsupported = [text for text, one in found.items() if not one]
    return Checked(parsed, list(supported.values()), unsupported, support.faithfulness)


class _Support:
    def __init__(self, question: str, shown: Shown, citations: Sequence[str]) -> None:
        self._question, self._shown = question, shown
        self._terms = set(terms(question))
        matcher, finder = Matcher(shown.facts), QuoteFinder(shown.passages)
        facts: list[Fact] = []
        quoted: list[Sentence] = []
        real: list[bool] = []
        for line in (part for whole in citations for part in re.split(r'(?<=["”])[,;]? (?=["“])', whole)):
            statements, sentences = matcher.match([line]), finder.find(line)
            facts += [fact for statement in statements for fact in statement.facts]
            quoted += sentences
            real += [True] if sentences else [bool(statement.facts) for statement in statements]
        self.faithfulness = sum(real) / len(real) if real else 0.0
        self._facts = list(dict.fromkeys(facts))
        self._all = [sentence for sentence in finder.sentences if not _ORDER.search(sentence.quote.quote)]
        self._sentences = [sentence for sentence in dict.fromkeys(quoted) if sentence in self._all]
        named = {key for keys in shown.starts for key in keys}
        touched = any(named & set(_ends(fact)) for fact in self._facts)
        if self._terms and not touched and not any(self._terms & _terms_of(one) for one in self._sentences):
            self._sentences = []  # true words, about something else
        self._named = named
        own = [fact for fact in shown.facts if named & set(_ends(fact))]
        asked = self._terms.difference(*(terms(name) for fact in own for name in _start_names(fact, named)))
        self._asked_of = {
            fact.relation
            for fact in own
            if (words := set(terms(relation_words(fact.relation)))) and words <= asked
        }

    def of(self, answer: str, item: str | None) -> Supported | None:
        key = answer_key(answer)
        if key in ("true", "false") and item is None:
            return self._verdict(key == "true")
        by_facts = self._in_facts(answer, item)
        used = {fact.relation for fact in by_facts.evidence.facts} if by_facts else set()
        if self._asked_of and not self._sentences and used.isdisjoint(self._asked_of):
            by_facts = None  # true facts, but none of a relation that the question spells out
        return (
            by_facts or self._in_text(answer, item) or self._computed(answer) or self._uncited(answer, item)
        )

    def _in_facts(self, answer: str, item: str | None) -> Supported | None:
        """A cited fact must hold the answer, and be joined to something that the question names."""
        for fact in reversed(self._facts):
            for name, identifier in _values(fact).items():
                if _same(answer, name) and (path := self._path(fact, item)) is not None:
                    beside = [other for other in self._facts if name in _values(other)]
                    deciding = self._facts if identifier in self._named else beside  # one of a comparison
                    quotes = [sentence.quote for sentence in self._sentences]
                    facts = list(dict.fromkeys(path + deciding))
                    return Supported(Evidence(name, facts, quotes), identifier, item)
        for fact in self._facts:  # a summary, or another value in words
            wordy = fact.object_id is None and " " in fact.object and not _ORDER.search(fact.object)
            if wordy and _within(fact.object, answer) and (path := self._path(fact, item)):
                return Supported(Evidence(answer, path), item=item)
        return None

    def _path(self, last: Fact, item: str | None) -> list[Fact] | None:
        """From a start to this fact: by cited facts if they suffice, else by any that were shown."""
        sentences = self._sentences
        named = {
            end
            for fact in self._facts
            for end, name in zip(_ends(fact), (fact.subject, fact.object), strict=True)
            if any(_holds(sentence, name) for sentence in sentences)
        }
        for facts in (self._facts, self._shown.facts):
            path = _shortest(self._named, last, facts) or _shortest(named, last, facts)
            if path and (item is None or any(_same(item, name) for fact in path for name in _values(fact))):
                return path
        return None

    def _in_text(self, answer: str, item: str | None) -> Supported | None:
        news = self._news(answer)
        holding = [s for s in self._sentences if _holds(s, news) and (item is None or _holds(s, item))]
        if not holding:
            return None
        own = holding if item else self._sentences
        return Supported(Evidence(answer, list(self._facts), [sentence.quote for sentence in own]), item=item)

    def _verdict(self, yes: bool) -> Supported | None:
        """Yes needs facts about everything that the question names; no, about any of it."""
        ends = {end for fact in self._facts for end in _ends(fact)}
        covered = [bool(ends & set(keys)) for keys in self._shown.starts]
        by_facts = any(covered) and (all(covered) or not yes)
        return self._whole("yes" if yes else "no") if by_facts or self._sentences else None

    def _computed(self, answer: str) -> Supported | None:
        """A count of what was cited, or the sum or a difference of its numbers."""
        joined = self._sentences or any(self._path(fact, None) for fact in self._facts)
        numeral = read_numeral(answer)
        if not (joined and _COMPUTED.search(self._question) and numeral):
            return None
        texts = [fact.object for fact in self._facts] + [s.quote.quote for s in self._sentences]
        numbers = [n.value for text in texts for n in find_numbers(text) if not text[n.start].isalpha()]
        last = self._facts[-1].relation if self._facts else None
        results = {sum(fact.relation == last for fact in self._facts) or len(self._sentences), sum(numbers)}
        results |= {value for a, b in combinations(numbers[:50], 2) for value in (a + b, abs(a - b))}
        key = numeral.point or numeral.comma or ""
        return self._whole(answer) if key in map(number_key, results - {0}) else None

    def _uncited(self, answer: str, item: str | None) -> Supported | None:
        """Support that was not cited: the likeliest path ends there, or a sentence plainly says it."""
        for name, path in self._shown.reached.items() if item is None else ():
            if _same(answer, name) and path:
                identifier = next((_values(fact)[name] for fact in path if name in _values(fact)), None)
                return Supported(Evidence(name, list(path)), identifier, cited=False)
        if set(terms(answer)) <= self._terms:  # any sentence on the topic would hold it
            return None
        plain = set(terms(" ".join(re.findall(r"(?<![\w'’])[a-z]+(?!\w)", self._question))))
        anywhere = {term for sentence in self._all for term in terms(sentence.quote.quote)}
        needed = self._terms - (plain - anywhere)  # "which town" asks for no word "town"
        if plain and not plain & needed:
            return None
        for place, sentence in enumerate(self._all):
            if _within(sentence.quote.quote, self._news(answer)) and (item is None or _holds(sentence, item)):
                for said in ([sentence], [*_antecedent(sentence, self._all[:place]), sentence]):
                    held = set(terms(" ".join([sentence.about, *(one.quote.quote for one in said)])))
                    if needed <= held and plain & needed <= _terms_of(sentence):
                        quotes = [one.quote for one in said]
                        return Supported(Evidence(answer, quotes=quotes), item=item, cited=False)
        return None

    def _news(self, answer: str) -> str:
        """Of an answer that is a whole sentence, the words that the question does not have."""
        words, asked = fold(answer).split(), set(fold(self._question).split())
        return (len(words) > _NAME_WORDS and " ".join(word for word in words if word not in asked)) or answer

    def _whole(self, answer: str) -> Supported:
        return Supported(Evidence(answer, list(self._facts), [one.quote for one in self._sentences]))


def _terms_of(sentence: Sentence) -> set[int]:
    return set(terms(f"{sentence.about} {sentence.quote.quote}"))


def _ends(fact: Fact) -> tuple[str, str]:
    return fact.subject_id, fact.object if fact.object_id is None else fact.object_id


def _start_names(fact: Fact, starts: Collection[str]) -> list[str]:
    return [name for end, name in zip(_ends(fact), (fact.subject, fact.object), strict=True) if end in starts]


def _values(fact: Fact) -> dict[str, str | None]:
    """The names and values that a fact holds, each with its id."""
    ends = {fact.object: fact.object_id, fact.subject: fact.subject_id}
    return ends | dict.fromkeys(fact.qualifiers.values())


def _same(answer: str, name: str) -> bool:
    """The same name or number, the same date in other words, or its year."""
    if answer_key(answer) == answer_key(name) or fold(f"the {answer}") == fold(name):
        return True
    if not re.match(r"\d{4}-\d\d", name):
        numeral = read_numeral(answer)
        return bool(numeral and name == (numeral.point or numeral.comma))
    dated = read_date(answer)
    readings = (dated.dmy, dated.mdy) if dated else ()
    return name in readings or answer == name[:4] or rewrite_dates(answer) == name


def _holds(sentence: Sentence, answer: str) -> bool:
    """A title stands in for the "he" or "it" of a sentence."""
    return _within(sentence.quote.quote, answer) or _within(sentence.about, answer)


def _within(text: str, answer: str) -> bool:
    """Every word of the answer is there, in any order or inflection. Unspaced scripts match by characters."""
    if re.fullmatch(r"[-\d.:T]+", key := rewrite_numbers(rewrite_dates(answer))):
        stated = [date.key for date in find_dates(text)] + [number_key(n.value) for n in find_numbers(text)]
        if key in stated:
            return True
    folded = fold(text)
    held = set(folded.split()) | set(re.sub(r"(?<=\d) (?=\d{3}\b)", "", folded).split())
    held |= {str(number) for word, number in NUMBER_WORDS.items() if word in held}
    stems = set(terms(folded))

    def has(word: str) -> bool:
        if word in held or (ord(word[0]) >= _UNSPACED and word in folded):
            return True
        return word.isalpha() and not stems.isdisjoint(terms(word))

    forms = [set(fold(answer).split())]
    if day := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-0?(\d+)", answer):  # the year may stand apart
        forms.append({day[1], ENGLISH_MONTHS[int(day[2]) - 1], day[3]})
    return any(words and all(map(has, words - _ARTICLES or words)) for words in forms)


def _antecedent(sentence: Sentence, earlier: Sequence[Sentence]) -> list[Sentence]:
    """The sentence of the same document that its opening pronoun, or an abbreviation in it, refers to."""
    own = [one for one in earlier if one.quote.document == sentence.quote.document]
    if _PRONOUN.match(sentence.folded):
        return own[-1:]
    short = re.findall(r"\b[A-Z]{2,}\b", sentence.quote.quote)
    return [one for one in own if any(f"({letters})" in one.quote.quote for letters in short)][:1]


def _shortest(starts: Collection[str], last: Fact, facts: Iterable[Fact]) -> list[Fact] | None:
    """Facts that lead from one of the starts, ending with `last`."""
    around: dict[str, list[Fact]] = {}
    for fact in facts:
        for end in _ends(fact):
            around.setdefault(end, []).append(fact)
    queue, seen = deque((end, [last]) for end in _ends(last)), set(_ends(last))
    while queue:
        node, path = queue.popleft()
        if node in starts:
            return path
        for fact in around.get(node, ()):
            for end in _ends(fact):
                if end not in seen:
                    seen.add(end)
                    queue.append((end, [fact, *path]))
    return None
