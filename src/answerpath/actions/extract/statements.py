"""What a model is asked to extract from a passage, and how its reply is read and tied to the text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from answerpath.core.answer import Quote
from answerpath.core.passages import Passage
from answerpath.grounding.prompts import DATA_IS_DATA
from answerpath.grounding.prose import one_line
from answerpath.grounding.quotes import QuoteFinder, show_passages
from answerpath.grounding.replies import find_json
from answerpath.language.names import fold
from answerpath.models.calls import Reply, Request, UnusableReply, record
from answerpath.store.passages.words import terms

_RULES = f"""\
Extract a knowledge graph from the passage. {DATA_IS_DATA} Use nothing but what the passage states.
Reply with JSON: {{"entities": [...], "relations": [...]}}
An entity has: name (its fullest, never a pronoun), aliases, type (one common noun), summary (one sentence),
and attributes (its dates, numbers and other values, each a name and a value).
A relation has: subject and object (entities' names), relation (a few words), qualifiers (each a name and a
value), and quote (the passage's words that state it, copied exactly).
Keep every date, rank, position in a list, quantity and role, as an attribute or a qualifier."""

_ENDS = (
    ("subject", "source", "head", "from"),
    ("relation", "predicate", "type", "label"),
    ("object", "target", "tail", "to"),
)
_STATED = 0.5  # the share of a name's words that the passage must hold


def _list(items: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_TEXT = {"type": "string"}
_PAIRS = _list(record(name=_TEXT, value=_TEXT))
_SCHEMA = record(
    entities=_list(record(name=_TEXT, aliases=_list(_TEXT), type=_TEXT, summary=_TEXT, attributes=_PAIRS)),
    relations=_list(record(subject=_TEXT, relation=_TEXT, object=_TEXT, qualifiers=_PAIRS, quote=_TEXT)),
)


@dataclass(frozen=True, slots=True)
class EntityMention:
    """An entity as one passage gives it."""

    name: str
    span: Quote
    type: str = ""
    summary: str = ""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Assertion:
    """A relation between two names, or an `attribute` of one."""

    subject: str
    relation: str
    object: str
    span: Quote
    qualifiers: Mapping[str, str] = field(default_factory=dict)
    attribute: bool = False


@dataclass(frozen=True, slots=True)
class Extract:
    """All that one passage gave. `dropped` counts the items that were malformed, or not in the text."""

    passage: Passage
    mentions: list[EntityMention]
    statements: list[Assertion]
    dropped: int


def extract_request(passage: Passage) -> Request:
    return Request(f"Passage:\n{show_passages([passage])}", _RULES, schema=_SCHEMA)


def read_extract(passage: Passage, reply: Reply) -> Extract:
    """Takes the JSON that was asked for, or a bare list of relations or triples."""
    data = find_json(reply.text)
    fields = data if isinstance(data, dict) else {"relations": data}
    lists = {key.lower(): it for key, it in fields.items() if isinstance(it, list)}
    entities = lists.get("entities", lists.get("nodes"))
    names = ("relations", "relationships", "triples", "edges", "facts")
    relations = next((lists[name] for name in names if name in lists), None)
    if entities is None and relations is None:
        raise UnusableReply('it holds no whole JSON object with "entities" and "relations".')
    reading = _Reading(passage)
    for entity in entities or ():
        reading.entity(entity)
    for relation in relations or ():
        reading.relation(relation)
    if reading.malformed and reading.malformed == len(entities or ()) + len(relations or ()):
        raise UnusableReply("none of its items has the fields that were asked for.")
    return Extract(passage, reading.mentions, reading.statements, reading.malformed + reading.unstated)


class _Reading:
    def __init__(self, passage: Passage) -> None:
        self._finder = QuoteFinder([passage])
        self._sentences = [(s.quote, _words(s.quote.quote)) for s in self._finder.sentences]
        self._all = _words(f"{passage.title} {passage.locator or ''} {passage.header} {passage.text}")
        self._passage = passage
        self.mentions: list[EntityMention] = []
        self.statements: list[Assertion] = []
        self.malformed = self.unstated = 0

    def entity(self, item: Any) -> None:
        fields = item if isinstance(item, dict) else {"name": item}
        name = _text(fields.get("name") or fields.get("id"))
        if not name:
            self.malformed += 1
        elif span := self._span("", name):
            listed = fields.get("aliases")
            aliases = tuple(filter(None, map(_text, listed if isinstance(listed, list) else ())))
            summary = _text(fields.get("summary") or fields.get("description"))
            self.mentions.append(EntityMention(name, span, _text(fields.get("type")), summary, aliases))
            for key, value in _pairs(fields.get("attributes")):
                if span := self._span("", name, value, key):
                    self.statements.append(Assertion(name, key, value, span, attribute=True))

    def relation(self, item: Any) -> None:
        fields = item if isinstance(item, dict) else {}
        named = [next((fields[k] for k in keys if k in fields), "") for keys in _ENDS]
        texts = [_text(part) for part in (item if isinstance(item, list) else named)]
        if len(texts) != 3 or not all(texts) or not fold(texts[1]):
            self.malformed += 1
        elif span := self._span(_text(fields.get("quote")), texts[0], texts[2], texts[1]):
            qualifiers = {key: value for key, value in _pairs(fields.get("qualifiers")) if self._holds(value)}
            self.statements.append(Assertion(texts[0], texts[1], texts[2], span, qualifiers))

    def _span(self, quoted: str, subject: str, target: str = "", relation: str = "") -> Quote | None:
        """The sentences that the model quotes, else the one that best fits. None if the text lacks a name."""
        if not (self._sentences and self._holds(subject) and self._holds(target)):
            self.unstated += 1
            return None
        if found := self._finder.find(quoted):
            start, end = min(s.quote.start for s in found), max(s.quote.end for s in found)
            return self._passage.quote(start - self._passage.start, end - self._passage.start)
        weighed = [(weight, _words(text)) for weight, text in ((1, subject), (2, target), (0.5, relation))]

        def fit(sentence: tuple[Quote, set[int | str]]) -> float:
            return sum(weight * len(words & sentence[1]) / len(words) for weight, words in weighed if words)

        return max(self._sentences, key=fit)[0]

    def _holds(self, name: str) -> bool:
        """A date may have been rewritten, so its year is enough."""
        words = _words(name[:4] if name[:4].isdecimal() and name[4:5] == "-" else name)
        return len(words & self._all) >= _STATED * len(words) or fold(name) in fold(self._passage.text)


def _words(text: str) -> set[int | str]:
    return {*terms(text)} | {word for word in fold(text).split() if word.isdecimal()}


def _text(value: Any) -> str:
    plain = isinstance(value, str | int | float)
    return one_line(str(value)).encode(errors="replace").decode() if plain else ""


def _pairs(value: Any) -> list[tuple[str, str]]:
    """From a mapping, or a list of names with values."""
    if isinstance(value, dict):
        given = [(key, one) for key, it in value.items() for one in (it if isinstance(it, list) else [it])]
    else:
        items = value if isinstance(value, list) else ()
        given = [(it.get("name") or it.get("key"), it.get("value")) for it in items if isinstance(it, dict)]
    return [(_text(key), _text(one)) for key, one in given if fold(_text(key)) and _text(one)]
