"""What the selector knows of a possible answer."""

import math
import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from answerpath.documents.chains import Option, Stage, linked_rows, speaks_of
from answerpath.documents.likeness import likeness
from answerpath.documents.nations import is_demonym, nations
from answerpath.documents.shapes import has_shape
from answerpath.documents.tables import header_of
from answerpath.documents.values import first_date, quantity
from answerpath.documents.wording import NAME, WORD
from answerpath.store.passages.corpus import Floats
from answerpath.store.passages.mentions import opening_name
from answerpath.store.passages.split import is_row
from answerpath.store.passages.words import name_key, terms, words

_EXPECTED = {
    "year": r"\b(?:what|which) year",
    "date": r"^when\b|\bwhen$|\b(?:what|which)(?: \w+){0,2} (?:date|day|month|birthday)\b|\bbirthday$",
    "number": r"\bhow (?:many|much|long|old|tall|high|far|big|large)\b|\bpopulation\b",
    "nation": r"\bnationality\b|\b(?:what|which) country\b",
    "place": r"^where\b|\bwhere$|\bplace of\b|\b(?:what|which)(?: \S+)? (?:city|town|state|county|region)\b",
    "person": r"^who\b|\bwhom?$",
}
_ASKED_NOUN = re.compile(
    rf"\b(?:what|which|how many)(?: (?:is|was|are|were) the(?: name of the)?)?(?: (?:type|kind) of)?"
    rf"((?: (?:{WORD}|{NAME})){{1,4}})"
)
_RELATED = 0.45  # cosine between two words
_PARENTS = (("first", "father"), ("second", "mother"))  # the halves of "son of Bob and Ann"
_PREFIX = 4
_FEW_WORDS = 3  # a question with no more plain words than this is matched by their meaning too


def _scaled(margin: float) -> float:
    return max(min(margin, 20), -20) / 10


def describe(options: Sequence[Option]) -> Floats:
    """One row of features for each option of one question."""
    of_stage = cache(_StageFeatures)
    best = max(option.span.margin for option in options)
    bridges = {
        name_key(hop.place.text) for option in options for hop in option.stage.hops if not hop.is_alias
    }
    rows = [
        [
            _scaled(option.span.margin - best),
            _scaled(best),
            float(name_key(option.place.text) in bridges),
            *_reading(option),
            *_source(option),
            *of_stage(option.stage).own,
            *of_stage(option.stage).fit(option),
            *of_stage(option.stage).doubts(option, name_key(option.place.text) in bridges),
        ]
        for option in options
    ]
    return np.array(rows, np.float32)


def _reading(option: Option) -> list[float]:
    return [
        _scaled(option.span.margin),
        math.tanh(option.span.margin / 3),
        _scaled(option.span.margin - option.best_margin),
        option.span.share,
        max(math.log(option.span.share + 1e-9), -10) / 5,
        float(option.together),
        *(float(option.cut == cut) for cut in ("first", "second", "head")),
    ]


def _source(option: Option) -> list[float]:
    stage, passage = option.stage, option.place.passage
    root, row = stage.root, passage.row
    named = stage.walk.fit.named.get(row)
    others = [other for other in root.passages[:2] if other.row != row]
    return [
        stage.walk.chances.get(row, 0),
        stage.walk.first_chances.get(row, 0),
        root.walk.chances.get(row, 0),
        root.walk.first_chances.get(row, 0),
        float(passage is stage.passages[0]),
        float(row in stage.pinned),
        float(named is not None and named.whole),
        float(any(row in other.links for other in others)),
        float(any(other.row in passage.links for other in others)),
        max((root.walk.chances.get(other.row, 0) for other in others), default=0),
        max((root.walk.chances.get(r, 0) for r in linked_rows(option.place) if r != row), default=0),
        float(name_key(option.place.text) in passage.subjects),
        float(option.place.span is None),
        1 / (1 + option.place.sentence),
    ]


class _StageFeatures:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        query, masked, root = stage.query, stage.wording.masked, stage.root
        self.expected = next((kind for kind, pattern in _EXPECTED.items() if re.search(pattern, masked)), "")
        noun = _ASKED_NOUN.search(masked)
        self.noun = set(terms(stage.wording.written(noun[1]))) if noun else set()
        self.stems = {word.term for word in query.words if word.term}
        self.plain = {word[:_PREFIX] for word in re.findall(rf"\b{WORD}", masked)}
        self.few = re.findall(rf"\b{WORD}", masked) if len(self.plain) <= _FEW_WORDS else []
        self.names = [set(terms(name)) for name in stage.wording.names]
        # Words from the question word on say most about what is wanted.
        asking = re.search(r"\b(?:what|which|how)\b|\b(?:whom?|where|when)$|^(?:who|where|when)", masked)
        self.nearby = set(terms(stage.wording.written(masked[asking.start() if asking else 0 :]))[:4])
        read = frozenset().union(*(p.terms for p in root.passages))
        asked = {word.term for word in root.query.words if word.term}
        bridges = [hop for hop in stage.hops if not hop.is_alias]
        self.own = [
            *(float(self.expected == kind) for kind in _EXPECTED),
            float(bool(bridges)),
            float(len(bridges) > 1),
            float(len(bridges) < len(stage.hops)),
            float(bool(stage.splits)),
            float(bool(root.splits)),
            _scaled(min((hop.margin for hop in bridges), default=0)),
            min((hop.chance for hop in bridges), default=0),
            float(any(hop.rank for hop in bridges)),
            min(len(self.stems), 24) / 12,
            float(len(self.plain) <= 2),
            float(bool(asking and asking.start() > 12)),
            len(asked - read) / max(len(asked), 1),
            min(sum(not set(terms(name)) <= read for name in root.wording.names), 3) / 2,
            min(sum(not set(terms(name)) & read for name in root.wording.names), 2),
            float(" or " in masked),
        ]

    def doubts(self, option: Option, is_bridge: bool) -> list[float]:
        """Signs that the text does not say. They hold for a short question, which one sentence answers."""
        if len(self.plain) > _FEW_WORDS:
            return [0.0] * 18
        passage, number = option.place.passage, option.place.sentence
        sentence, margin = passage.sentence(number), option.span.margin
        labels = " ".join(header_of(passage, number)).lower() if is_row(sentence) else ""
        said = {w.folded for w in words(f"{sentence} {labels}") if w.term and w.folded.isalpha()}
        alike = [likeness(self.stage.searcher.encoder, word, said) for word in self.few] or [1.0]
        elsewhere = not all(speaks_of(passage, number, name) for name in self.stage.wording.names)
        misshapen = not has_shape(self.stage.wording.masked, option.place.text)
        unresolved, hops = bool(self.stage.splits), self.stage.hops
        return [
            1.0,
            min(alike),
            max(alike),
            math.tanh(margin / 4),
            float(margin < -4),
            float(margin < 0 and max(alike) < _RELATED),
            float(margin < 0 and not hops),
            float(min(alike) < _RELATED and not hops),
            float(max(alike) < _RELATED and not hops),
            float(elsewhere),
            float(elsewhere and not unresolved),
            float(elsewhere and not any(name <= passage.terms for name in self.names)),
            float(misshapen),
            float(unresolved),
            float(unresolved and is_bridge),
            float(unresolved and min(alike) < _RELATED),
            float(any(hop.margin < 0 for hop in hops)),
            float(bool(hops) and min(alike) < _RELATED and margin < 0),
        ]

    def fit(self, option: Option) -> list[float]:
        place, stage = option.place, self.stage
        passage, parts = place.passage, words(place.text)
        stems = {part.term for part in parts if part.term}
        start, end = passage.sentences[place.sentence]
        first, last = place.span or (start, start)
        sentence = passage.sentence_terms[place.sentence]
        around = set(terms(passage.text[max(first - 40, start) : min(last + 25, end)]))
        kinds = [stage.searcher.analysed(row).sentence_terms[0] for row in list(linked_rows(place))[:5]]
        date = first_date(place.text)
        capitals = sum(part.capital for part in parts) / max(len(parts), 1)
        shapes = {
            "year": bool(re.fullmatch(r"\d{3,4}", place.text)),
            "date": bool(date),
            "number": quantity(place.text) is not None,
            "nation": bool(nations(place.text)) and len(parts) <= 2,
            "place": capitals > 0.5 and not date and not is_demonym(place.text),
            "person": capitals > 0.5 and not date and not nations(place.text),
        }
        prefixes = {word[:_PREFIX] for word in re.findall(r"\w+", passage.text[start:end].lower())}
        masked, before = stage.wording.masked, passage.text[start:first]
        opening, following = set(terms(opening_name(passage.text))), passage.text[last + 1 : last + 2]
        return [
            min(len(parts), 12) / 6,
            float(len(parts) == 1),
            capitals,
            float(bool(date)),
            float(bool(date and date.has_month)),
            float(shapes["number"]),
            float(is_demonym(place.text)),
            float("," in place.text),
            float(" and " in place.text),
            float(self.expected in shapes and shapes[self.expected]),
            float(self.expected in shapes and not shapes[self.expected]),
            float(last < end and passage.text[last] not in ',.;)("' and following.isupper()),
            float(bool(re.search(r"[A-Z]\w* $", before))),
            len(stems & self.stems) / max(len(stems), 1),
            float(stems <= self.stems | stage.root.query.idf.keys()),
            len(stems & (passage.subject_terms | opening)) / max(len(stems), 1),
            float(
                self.expected == "place" and bool(re.search(r"\b(?:in|at|near|of) (?:the )?$|[–,] $", before))
            ),
            float(self.expected == "place" and before.endswith("born ")),
            float(bool(self.noun & stems)),
            float(bool(self.noun & around)),
            max((len(self.noun & kind) / max(len(self.noun), 1) for kind in kinds), default=0),
            len(self.nearby & sentence) / max(len(self.nearby), 1),
            len(self.nearby & around) / max(len(self.nearby), 1),
            len(self.plain & prefixes) / max(len(self.plain), 1),
            stage.query.share(sentence | passage.subject_terms),
            stage.query.share(passage.terms),
            len(self.stems - passage.terms) / max(len(self.stems), 1),
            float(any(name & (sentence | passage.subject_terms) for name in self.names)),
            float(bool(self.names) and not any(name <= passage.terms for name in self.names)),
            float(any(option.cut == cut and parent in masked for cut, parent in _PARENTS)),
        ]
