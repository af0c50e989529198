"""A graph's edges and types as options: what a move could choose, described in words.

Worked out once, on demand.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from heapq import nlargest

from answerpath.core.graph import Frontier, Graph, Profile, Relation
from answerpath.core.plan import Edge, Having, Instances, Path, Start
from answerpath.core.records import Role
from answerpath.core.settings import Vocabulary
from answerpath.core.terms import Kind
from answerpath.language.names import fold, local_name
from answerpath.models.encoder import Floats
from answerpath.planner.graphs.linking.literals import YEARS
from answerpath.planner.graphs.search.lexicon import NO_PHRASE, Lexicon, Phrase
from answerpath.planner.graphs.search.moves import MAX_ONWARD_WORDS, SCALES, Description, Sort
from answerpath.planner.signature import GraphSignature
from answerpath.planner.words import FUNCTION_WORDS, stem, words_of

_SORTS = {
    Kind.ENTITY: Sort.ENTITY,
    Kind.TEXT: Sort.TEXT,
    Kind.NUMBER: Sort.NUMBER,
    Kind.DATE: Sort.TIME,
    Kind.BOOLEAN: Sort.BOOLEAN,
}
_NAMESPACED = re.compile(r"/?[a-z]\w+(?:(?:\.\.|\./|[./])[a-z]\w+){2,}")
_KEY_WORDS = ("id", "key", "ref", "code", "fk")  # `supplier_id` is also offered as `supplier`
_ONTOLOGY = tuple(
    f"http://www.w3.org/{name}#" for name in ("1999/02/22-rdf-syntax-ns", "2000/01/rdf-schema", "2002/07/owl")
)
_HOLDS_VALUE = frozenset({"amount", "value", "quantity", "magnitude"})
MAX_EDGES = 600
"""How many edges are described for one choice. Each costs a profile and a pass of the encoder."""
_MAX_SCHEMA_WORDS = 400
_MANY = 1.15  # facts for each node, above which an edge is said to lead to several
_ROLE_PRIORS = {Role.TYPE: -3.0, Role.ALIAS: -1.5, Role.LABEL: -2.0}


@dataclass(eq=False, slots=True)
class Option:
    """A path to follow or test, or else a start.

    `type` narrows what the path leads to. `prior` adds to its logit.
    """

    description: Description
    path: Path = ()
    type: str | None = None
    start: Start | None = None
    prior: float = 0.0
    described: Floats | None = field(
        default=None, repr=False
    )  # the network's view of the description, kept here

    def but(self, prior: float = 0.0, type: str | None = None, **changes: object) -> Option:
        """A copy with changes to its description."""
        return Option(replace(self.description, **changes), self.path, type, self.start, self.prior + prior)  # type: ignore[arg-type]


def _role(relation: Relation) -> Role:
    """What an ontology says of its own terms is seldom asked about, so it counts as another name would."""
    about_terms = (
        relation.role == Role.PLAIN
        and relation.id.startswith(_ONTOLOGY)
        and not relation.id.endswith(("#value", "#member", "#sameAs"))
    )
    return Role.ALIAS if about_terms else relation.role


@lru_cache(maxsize=50_000)
def key_stems(label: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words_of(label) if word not in FUNCTION_WORDS)


def _labels(name: str) -> list[tuple[str, str]]:
    """Each label that a relation's name holds, with its context: `film.film.genre` is genre, of a film."""
    if not _NAMESPACED.fullmatch(name):
        words = words_of(name)
        return (
            [(name, ""), (" ".join(words[:-1]), "")]
            if len(words) > 1 and words[-1] in _KEY_WORDS
            else [(name, "")]
        )
    parts = [re.split(r"[./]", part.strip("/"))[-2:] for part in re.split(r"\.\.|\./", name)]
    pieces = list(dict.fromkeys(piece for part in parts for piece in part))
    labels = dict.fromkeys(part[-1] for part in reversed(parts))
    return [(label, " ".join(piece for piece in pieces if piece != label)) for label in labels]


class Options:
    """Thread-safe: two threads may work out the same thing, and get equal results."""

    def __init__(self, graph: Graph, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self.graph, self.lexicon = graph, lexicon
        self.schema = graph.schema()
        self.typed = bool(self.schema.types)
        self._vocabulary = vocabulary
        self._roles = {id_: _role(relation) for id_, relation in self.schema.relations.items()}
        self._profiles: dict[Edge, Profile] = {}
        self._along: dict[Edge, list[Option]] = {}
        self._beyond: dict[Edge, list[Edge]] = {}
        self._kinds: dict[str, Option] = {}
        self._derived: dict[tuple[object, ...], Option] = {}

    @cached_property
    def edges(self) -> dict[Edge, int]:
        """Every edge that a question could be about, with its number of facts."""
        relations = self.schema.relations
        every = (Edge(relation, inverse) for relation in relations for inverse in (False, True))
        return {e: relations[e.relation].facts for e in every if self.role(e) in (Role.PLAIN, Role.SUBTYPE)}

    @cached_property
    def aliases(self) -> dict[str, list[tuple[frozenset[str], str]]]:
        """By relation: its other names, each with the stems that a question must hold to match it."""
        named = {id_: list(relation.aliases) for id_, relation in self.schema.relations.items()}
        for word, target in self._vocabulary.relations.items():
            for id_ in _meant(
                target, {id_: relation.name for id_, relation in self.schema.relations.items()}
            ):
                named[id_].append(word)
        return {
            id_: [(key_stems(name), name) for name in names if key_stems(name)]
            for id_, names in named.items()
            if names
        }

    @cached_property
    def type_names(self) -> dict[str, list[tuple[frozenset[str], str, str]]]:
        """By one of its stems: each name of a type, as its stems, the type's id and the name."""
        types = self.schema.types
        names = [(id_, name) for id_, kind in types.items() for name in (kind.name, *kind.aliases)]
        for word, target in self._vocabulary.types.items():
            names += [(id_, word) for id_ in _meant(target, {id_: kind.name for id_, kind in types.items()})]
        index: dict[str, list[tuple[frozenset[str], str, str]]] = {}
        for id_, name in names:
            if stems := key_stems(name):
                index.setdefault(min(stems), []).append((stems, id_, name))
        return index

    def unit(self, edge: Edge) -> str:
        return GraphSignature(self.graph).unit(edge)

    def role(self, edge: Edge) -> Role:
        return self._roles[edge.relation]

    def usable(self, edge: Edge) -> bool:
        return not edge.inverse or self.role(edge) in (Role.PLAIN, Role.TYPE, Role.SUBTYPE)

    def name(self, edge: Edge) -> str:
        return edge.qualifier or self.schema.relations[edge.relation].name

    def profile(self, edge: Edge) -> Profile:
        if edge not in self._profiles:
            self.prepare([edge])
        return self._profiles[edge]

    def prepare(self, edges: Iterable[Edge]) -> None:
        """Fetch, in one call, the profiles that describing these edges will need."""
        wanted = {
            e
            for edge in edges
            if edge not in self._profiles
            for e in (edge, Edge(edge.relation, not edge.inverse))
        }
        if missing := sorted(wanted - self._profiles.keys()):
            self._profiles.update(zip(missing, self.graph.profiles(missing), strict=True))

    def sort(self, edge: Edge) -> Sort:
        profile = self.profile(edge)
        if profile.kind == Kind.NUMBER and all(
            name.isdigit() and int(name) in YEARS for name in profile.examples
        ):
            return Sort.TIME
        return _SORTS[profile.kind]

    def main_type(self, shares: Mapping[str, float]) -> str | None:
        """The narrowest of the types that most members have."""
        most = max(shares.values(), default=0.0)
        common = [id_ for id_, share in shares.items() if share >= 0.85 * most and id_ in self.schema.types]
        return (
            min(common, key=lambda id_: (self.schema.types[id_].size, id_)) if common and most > 0.2 else None
        )

    def type_phrase(self, id_: str | None) -> Phrase:
        return self.lexicon.phrase(self.schema.types[id_].name) if id_ else NO_PHRASE

    def _end(self, edge: Edge) -> tuple[Phrase, Phrase]:
        """The type and some examples of what an edge leads to."""
        profile = self.profile(edge)
        if profile.kind not in (Kind.ENTITY, Kind.TEXT):
            return NO_PHRASE, NO_PHRASE
        return self.type_phrase(self.main_type(profile.types)), self.lexicon.examples(
            () if profile.blank > 0.5 else profile.examples
        )

    def along(self, edge: Edge) -> list[Option]:
        """The options that start with an edge: itself under each label, and on through a compound node."""
        if edge not in self._along:
            plain = self.plain(edge)
            through = self._through(edge, plain[0]) if self.is_compound(edge) else []
            if through:
                plain = [option.but(prior=-2.0) for option in plain]
            self._along[edge] = plain + through
        return self._along[edge]

    def _labels(self, relation: str) -> list[tuple[str, str]]:
        found = self.schema.relations[relation]
        return [("type", "")] if found.role == Role.TYPE else _labels(found.name)

    def _beyond_words(self, edge: Edge) -> Phrase:
        if self.profile(edge).kind != Kind.ENTITY:
            return NO_PHRASE
        onward = sorted(self.onward(edge, 0.1), key=lambda e: (-self.profile(edge).onward[e], e))
        return self.lexicon.bag(
            (label for e in onward for label, _ in self._labels(e.relation)), MAX_ONWARD_WORDS
        )

    @cached_property
    def words(self) -> Phrase:
        """The words of all the labels and types, or in a large schema of the most used."""
        stated = (it for it in self.schema.relations.values() if it.id not in self.schema.entailed)
        relations = sorted(stated, key=lambda relation: -relation.facts)
        labels = [
            label for r in relations if self._roles[r.id] == Role.PLAIN for label, _ in self._labels(r.id)
        ]
        types = sorted(self.schema.types.values(), key=lambda kind: -kind.size)[: _MAX_SCHEMA_WORDS // 8]
        return self.lexicon.bag([*(kind.name for kind in types), *labels], _MAX_SCHEMA_WORDS)

    def plain(self, edge: Edge) -> list[Option]:
        profile = self.profile(edge)
        labels = self._labels(edge.relation)
        if edge.qualifier:
            labels = [(edge.qualifier, labels[0][0])]
        description = Description(
            self.sort(edge),
            NO_PHRASE,
            NO_PHRASE,
            *self._end(edge),
            *self._end(Edge(edge.relation, not edge.inverse)),
            self._beyond_words(edge),
            inverse=edge.inverse and not edge.qualifier,
            edges=2 if edge.qualifier else 1,
            many=profile.facts > _MANY * profile.sources,
            many_back=profile.facts > _MANY * profile.targets,
        )
        phrase, prior = self.lexicon.phrase, _ROLE_PRIORS.get(self.role(edge), 0.0)
        return [
            Option(replace(description, label=phrase(label), context=phrase(context)), (edge,), prior=prior)
            for label, context in labels
        ]

    def onward(self, edge: Edge, least: float) -> list[Edge]:
        """The plain, stated edges out of at least this share of an edge's targets, but for the way back."""
        shares = self.profile(edge).onward
        return [
            e
            for e, share in shares.items()
            if share >= least and e != edge.reversed() and not e.qualifier and self.role(e) == Role.PLAIN
            if e.relation not in self.schema.entailed
        ]

    def beyond(self, edge: Edge, among: Container[Edge]) -> list[Option]:
        """The options for those of these edges that many of an edge's targets have."""
        if edge not in self._beyond:
            self._beyond[edge] = self.onward(edge, 0.3)
        onward = [e for e in self._beyond[edge] if e in among]
        self.prepare(onward)
        return [self.along(e)[0] for e in onward]

    def is_compound(self, edge: Edge) -> bool:
        """Whether an edge leads to nodes that only hold values together: blank ones, or a price."""
        profile = self.profile(edge)
        if profile.kind != Kind.ENTITY or edge.qualifier or self.role(edge) != Role.PLAIN:
            return False
        if profile.blank > 0.5:
            return True
        onward = self.onward(edge, 0.5)
        holds = any(_HOLDS_VALUE.intersection(words_of(self.name(e))) for e in onward)
        return (
            holds
            and not edge.inverse
            and len(onward) <= 3
            and not any(e.inverse for e in onward)
            and profile.facts <= _MANY * profile.sources
        )

    def _through(self, edge: Edge, outer: Option) -> list[Option]:
        onward = self.onward(edge, 0.05)
        self.prepare(onward)
        numbers = [
            e for e in onward if self.sort(e) in SCALES and _HOLDS_VALUE.intersection(words_of(self.name(e)))
        ]
        main = (
            numbers
            or [e for e in onward if self.profile(e).kind == Kind.ENTITY]
            or [e for e in onward if self.sort(e) in SCALES]
            or onward
        )
        options = []
        for second in onward:
            inner = self.plain(second)[0].description
            joined = replace(
                inner,
                source=outer.description.source,
                source_examples=outer.description.source_examples,
                many=outer.description.many,
            )
            options.append(Option(replace(joined, context=outer.description.label), (edge, second)))
            if second in main:
                options.append(
                    Option(
                        replace(
                            joined, label=outer.description.label, context=inner.label, inverse=edge.inverse
                        ),
                        (edge, second),
                    )
                )
        return options

    def renamed(self, option: Option, alias: str) -> Option:
        key = (option, alias)
        if key not in self._derived:
            self._derived[key] = option.but(label=self.lexicon.phrase(alias))
        return self._derived[key]

    def towards(self, option: Option, type_: str, name: str, narrowed: bool) -> Option:
        """The option, described by one of the types that it leads to, and perhaps kept to that type."""
        key = (option, type_, name)
        if key not in self._derived:
            changes = {"target": self.lexicon.phrase(name), "narrowed": narrowed}
            self._derived[key] = option.but(0.0, type_ if narrowed else None, **changes)
        return self._derived[key]

    def joined(self, first: Option, second: Option) -> Option:
        """Two edges, of which the question names only one."""
        key = (first, second)
        if key not in self._derived:
            near = first.description
            option = second.but(
                context=near.label, source=near.source, source_examples=near.source_examples, edges=2
            )
            option.path = first.path + second.path
            self._derived[key] = option
        return self._derived[key]

    def kind(self, type_: str, name: str = "") -> Option:
        key = f"{type_} {name}"
        if key not in self._kinds:
            label = self.lexicon.phrase(name) if name else self.type_phrase(type_)
            self._kinds[key] = Option(
                Description(Sort.ENTITY, label, NO_PHRASE, label, edges=0), type=type_, start=Instances(type_)
            )
        return self._kinds[key]

    @cached_property
    def clusters(self) -> list[Option]:
        """In a graph with no types: the sets of entities that have much the same edges, as if each were a
        type.
        """
        commonest = nlargest(MAX_EDGES, self.edges, key=self.edges.__getitem__)
        self.prepare(commonest)
        widest: list[Edge] = []
        for edge in sorted(commonest, key=lambda edge: (-self.profile(edge).sources, edge)):
            members = self.profile(edge.reversed())
            if (
                members.kind == Kind.ENTITY
                and members.blank < 0.5
                and all(members.onward.get(e, 0) < 0.5 for e in widest)
            ):
                widest.append(edge)
        return [
            Option(
                Description(Sort.ENTITY, target_examples=self._end(edge.reversed())[1], edges=0),
                start=Having(edge),
            )
            for edge in widest
        ]

    def peers(self, edge: Edge) -> Start:
        """All that might have an edge, whether they do or not."""
        members = self.profile(edge.reversed())
        if type_ := self.main_type(members.types):
            return Instances(type_)
        wide = [e for e, share in members.onward.items() if share >= 0.5 and e in self.edges]
        self.prepare(wide)
        return Having(max([edge, *wide], key=lambda e: self.profile(e).sources))

    def entity(self, frontier: Frontier) -> Option:
        """A node, described by its type, or else by others that have the same edge."""
        type_ = self.main_type(frontier.types)
        edge = (
            None
            if type_
            else min(
                (e for e in frontier.edges if self.role(e) == Role.PLAIN and not e.qualifier), default=None
            )
        )
        key = (type_, edge, frontier.kind)
        if key not in self._derived:
            label, examples = self.type_phrase(type_), self._end(edge.reversed())[1] if edge else NO_PHRASE
            self._derived[key] = Option(
                Description(_SORTS[frontier.kind], label, NO_PHRASE, label, examples, edges=0), type=type_
            )
        return self._derived[key]


def _meant(target: str, names: Mapping[str, str]) -> Sequence[str]:
    """The ids that a setting refers to, by id or by name."""
    if target in names:
        return [target]
    return [id_ for id_, name in names.items() if fold(target) in (fold(name), fold(local_name(id_)))]
