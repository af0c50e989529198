"""From passages' extracts to each source's facts."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from answerpath.actions.extract.normalising import EXAMPLES, map_relations
from answerpath.actions.extract.routing import Entity, Router
from answerpath.actions.extract.statements import EntityMention, Extract
from answerpath.core.answer import Quote
from answerpath.core.records import Role
from answerpath.core.spans import span_locator
from answerpath.core.terms import Kind, Term
from answerpath.grounding.deciders import Decider
from answerpath.grounding.prose import relation_words
from answerpath.language.dates import read_date
from answerpath.language.names import fold
from answerpath.language.numbers import read_numeral
from answerpath.sources.batches import Row, qualifiers_json

ROLES = {"name": Role.LABEL, "also_called": Role.ALIAS, "is_a": Role.TYPE, "summary": Role.DESCRIPTION}
_RENAMED = {"name": "named", "also_called": "called", "is_a": "is", "summary": "summarised_as"}


@dataclass(frozen=True, slots=True)
class ExtractedFact:
    subject: str
    relation: str
    object: Term
    span: Quote
    qualifiers: Mapping[str, str] = field(default_factory=dict)

    def row(self) -> Row:
        values = {
            _snake(name): _value(text) or Term(text, Kind.TEXT) for name, text in self.qualifiers.items()
        }
        return Row(
            self.subject,
            self.relation,
            self.object.key,
            self.object.kind,
            locator=span_locator(self.span.document, self.span.start, self.span.end),
            qualifiers=qualifiers_json({name: (term.key, int(term.kind)) for name, term in values.items()}),
        )


class Assembly:
    """Each source states the names and types of the nodes that it uses, so that it can stand alone."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self.edges: list[ExtractedFact] = []
        self._naming: dict[tuple[str, str, str, Term], ExtractedFact] = {}

    def add(self, extract: Extract) -> None:
        mentions: dict[str, EntityMention] = {}
        for mention in extract.mentions:
            if mention.type or not _value(mention.name):
                mentions.setdefault(_key(mention.name), mention)
        aliases = {_key(alias): key for key, mention in mentions.items() for alias in mention.aliases}

        def key_of(name: str, span: Quote) -> str:
            key = _key(name) if _key(name) in mentions else aliases.get(_key(name), _key(name))
            mentions.setdefault(key, EntityMention(name, span))
            return key

        ends: list[tuple[str, str | Term]] = []
        for said in extract.statements:
            named = mentions.get(_key(said.object))  # "1984" is a novel if it is listed as one
            is_thing = named and not re.search("date|year|time|number", named.type, re.I)
            target: str | Term | None = None if is_thing else _value(said.object)
            if not target:
                target = Term(said.object, Kind.TEXT) if said.attribute else key_of(said.object, said.span)
            ends.append((key_of(said.subject, said.span), target))
        nodes = dict(zip(mentions, self._router.route(list(mentions.values())), strict=True))
        for key, mention in mentions.items():
            self._name(nodes[key], mention)
        for said, (subject, target) in zip(extract.statements, ends, strict=True):
            term = target if isinstance(target, Term) else Term(nodes[target].id)
            relation = _RENAMED.get(written := _snake(said.relation), written)
            self.edges.append(ExtractedFact(nodes[subject].id, relation, term, said.span, said.qualifiers))

    def normalise(self, schema: Mapping[str, str], decider: Decider) -> dict[str, int]:
        """Turn attributes that name a node into edges, and map relations onto the schema. Returns counts."""
        linked = rewritten = 0
        examples: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for place, edge in enumerate(self.edges):
            node = self._router.named(edge.object.key) if edge.object.kind is Kind.TEXT else None
            if node and node.id != edge.subject:
                self.edges[place] = replace(edge, object=Term(node.id))
                self._name(node, EntityMention(edge.object.key, edge.span))
                linked += 1
            if len(examples[edge.relation]) < EXAMPLES:
                examples[edge.relation].append((edge.subject, edge.object.key))
        mapped = map_relations(examples, schema, decider)
        for place, edge in enumerate(self.edges):
            relation, backwards = mapped.get(edge.relation, (None, False))
            if relation and (edge.object.kind is Kind.ENTITY or not backwards):
                if backwards:
                    edge = replace(edge, subject=edge.object.key, object=Term(edge.subject))
                self.edges[place] = replace(edge, relation=relation)
                rewritten += 1
        return {"relations": len(examples), "mapped": len(mapped), "rewritten": rewritten, "linked": linked}

    def rows(self) -> dict[str, list[Row]]:
        """By the name of the source."""
        rows = defaultdict(list)
        for edge in (*self.edges, *self._naming.values()):
            rows[edge.span.source].append(edge.row())
        return rows

    def _name(self, node: Entity, mention: EntityMention) -> None:
        others = [name for name in (mention.name, *mention.aliases) if _key(name) != _key(node.name)]
        facts = [("name", Term(node.name, Kind.TEXT))]
        facts += [("also_called", Term(name, Kind.TEXT)) for name in others]
        facts += [("is_a", Term(mention.type.lower()))] if mention.type else []
        facts += [("summary", Term(mention.summary, Kind.TEXT))] if mention.summary else []
        for relation, term in facts:
            key = mention.span.source, node.id, relation, term
            self._naming.setdefault(key, ExtractedFact(node.id, relation, term, mention.span))


def _key(name: str) -> str:
    return fold(name) or name


def _snake(words: str) -> str:
    return "_".join(fold(relation_words(words)).split())


def _value(text: str) -> Term | None:
    """A date or a number, if the text is one and can be read in only one way."""
    if not any(map(str.isdigit, text)):
        return None
    if (numeral := read_numeral(text)) and numeral.point and not numeral.unit:
        return Term(numeral.point, Kind.NUMBER)
    dated = read_date(text)
    keys = {key for key in (dated.dmy, dated.mdy) if key} if dated and not dated.short_year else set()
    return Term(keys.pop(), Kind.DATE) if len(keys) == 1 else None
