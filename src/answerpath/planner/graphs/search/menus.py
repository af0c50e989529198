"""Menus: the options that one question has from one set, for each operation."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from answerpath.core.graph import Frontier
from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.planner.graphs.search.lexicon import Matcher
from answerpath.planner.graphs.search.moves import ITSELF, NOTHING, SCALES, Op, Sort
from answerpath.planner.graphs.search.options import MAX_EDGES, Option, Options, key_stems
from answerpath.planner.graphs.search.places import Place
from answerpath.planner.words import FUNCTION_WORDS, stem

# Added to a choice's logit.
_LACKED = -2.5  # an edge that the set lacks, though others like it have it
_UNSAID_HOP = -1.0
_ALWAYS_ONE = -4.0  # counting what an edge leads to, when it hardly ever leads to several
_BY_SHARE, _LEAST_SHARE = 0.4, -2.0  # by the log of the share of the set that has the edge

_PEER_SHARE = 0.2  # peers that must have an edge for its lack to be worth reporting
_MAX_LACKED, _MAX_PAIRS, _MAX_FROM_ANYTHING = 16, 12, 60
_MAX_LABELS = 2_000  # edges whose labels are compared with the question by meaning
_FEW_TYPES = 80  # up to this many are compared with the question by meaning, and more only by spelling
_LIKE_TYPE = 0.55  # cosine
_NEARLY_ALL = 0.98

Menu = list[tuple[Option, float]]
"""Options, each with what its place adds to its logit."""

SELF, NO_OPTION = Option(ITSELF), Option(NOTHING)


class Menus:
    """For one reading of one question."""

    def __init__(self, options: Options, matcher: Matcher) -> None:
        self._options, self._matcher = options, matcher
        self._stems = frozenset(stem(word) for word in matcher.words if word not in FUNCTION_WORDS)
        self._types = self._named_types()
        self._menus: dict[Place, Menu] = {}

    def _named_types(self) -> list[tuple[str, str]]:
        """The types that the question has a word for, each with the name that matched."""
        options = self._options
        found = {
            id_: name
            for root in sorted(self._stems)
            for stems, id_, name in options.type_names.get(root, ())
            if stems <= self._stems
        }
        if 0 < len(options.schema.types) <= _FEW_TYPES:
            rows = self._matcher.rows([options.type_phrase(id_) for id_ in options.schema.types])
            likeness = self._matcher.similarities[rows, :, 0].max(axis=1)
            for (id_, kind), cosine in zip(options.schema.types.items(), likeness, strict=True):
                if cosine >= _LIKE_TYPE:
                    found.setdefault(id_, kind.name)
        return list(found.items())

    def ahead(self, place: Place | None) -> Menu:
        """What the planner sees before it picks an operation."""
        if place is None:
            return self._kinds(None) if self._options.typed else []
        return self._outward(place)

    def of(self, op: Op, place: Place | None, argument: Sequence[Frontier] = ()) -> Menu:
        """`place` is None before the plan has a start.

        `argument` is what the name that the move points at could be.
        """
        if op == Op.KIND:
            return self._kinds(place)
        if op == Op.LINK and place:
            return self._links(place, argument)
        menu = self._outward(place) if place else self._from_anything()
        if op in (Op.COMPARE, Op.RIVAL, Op.TOP, Op.AGGREGATE):
            menu = [entry for entry in menu if entry[0].description.sort in SCALES]
            if op == Op.RIVAL:
                menu = [entry for entry in menu if any(entry[0].path[0] in rival.edges for rival in argument)]
        elif op in (Op.TALLY, Op.TOP_COUNT):
            menu = [
                (option, prior + _ALWAYS_ONE * (not option.description.many))
                for option, prior in menu
                if option.description.sort in (Sort.ENTITY, Sort.TEXT)
            ]
        elif op == Op.CONTAINS:
            menu = [entry for entry in menu if entry[0].description.sort == Sort.TEXT]
        return [*menu, (SELF, 0.0)] if place and op in (Op.CONTAINS, Op.COLUMN) else menu

    def _kinds(self, place: Place | None) -> Menu:
        options = self._options
        if not options.typed:
            return [] if place else [(option, 0.0) for option in options.clusters]
        named = [options.kind(id_, name) for id_, name in self._types]
        rest = place.types if place else options.schema.types
        others = (
            [options.kind(id_) for id_ in rest if id_ not in dict(self._types)]
            if len(rest) <= _FEW_TYPES
            else []
        )
        return [
            (option, _LACKED if place and option.type not in place.types else 0.0)
            for option in named + others
        ]

    def _outward(self, place: Place) -> Menu:
        if place not in self._menus:
            options = self._options
            shares = {
                edge: share
                for edge, share in place.edges.items()
                if options.usable(edge) and (place.named or options.role(edge) != Role.LABEL)
            }
            self._menus[place] = self._entries(
                self._priors(shares) | dict.fromkeys(self._lacked(place), _LACKED)
            )
        return self._menus[place]

    def _priors(self, shares: Mapping[Edge, float]) -> dict[Edge, float]:
        """By the share of a set that has each edge."""
        edges = self._shortlist(shares, MAX_EDGES)
        return {edge: max(_BY_SHARE * math.log(shares[edge]), _LEAST_SHARE) for edge in edges}

    def _shortlist(self, weights: Mapping[Edge, float], most: int) -> list[Edge]:
        """Of too many edges, those whose names the question holds the most of, and then the weightiest."""
        if len(weights) <= most:
            return list(weights)

        return sorted(weights, key=lambda edge: (-self._named(edge), -weights[edge], edge))[:most]

    def _named(self, edge: Edge) -> float:
        """The share of the words of an edge's name, or of an alias, that the question holds."""
        aliases = (stems for stems, _ in self._options.aliases.get(edge.relation, ()))
        names = filter(None, (key_stems(self._options.name(edge)), *aliases))
        return max((len(stems & self._stems) / len(stems) for stems in names), default=0.0)

    def _lacked(self, place: Place) -> list[Edge]:
        options = self._options
        shares: dict[Edge, float] = {}
        options.prepare(place.peers)
        for peer in place.peers:
            for edge, share in options.profile(peer).onward.items():
                if (
                    share >= _PEER_SHARE
                    and edge not in place.edges
                    and edge.relation not in options.schema.entailed
                ):
                    shares[edge] = shares.get(edge, 0) + share
        plain = [edge for edge in shares if options.role(edge) == Role.PLAIN and not edge.qualifier]
        return sorted(plain, key=lambda edge: (-shares[edge], edge))[:_MAX_LACKED]

    def _entries(self, priors: Mapping[Edge, float]) -> Menu:
        """Each edge's options, and again under each alias and type that the question has words for."""
        options = self._options
        # A relation that only gathers others fits wherever they do, and says less, so it must be named.
        priors = {
            e: it
            for e, it in priors.items()
            if e.relation not in options.schema.entailed or self._named(e) == 1
        }
        options.prepare(priors)
        menu: Menu = []
        for edge, prior in priors.items():
            along = options.along(edge)
            found = [
                *along,
                *(
                    options.renamed(along[-1] if len(along[-1].path) == 1 else along[0], alias)
                    for stems, alias in options.aliases.get(edge.relation, ())
                    if stems <= self._stems
                ),
            ]
            for option in tuple(found) if self._types else ():
                shares = options.profile(option.path[-1]).types
                for id_, name in self._types:
                    if id_ in shares and (
                        shares[id_] < _NEARLY_ALL
                        or options.lexicon.phrase(name) is not option.description.target
                    ):
                        found.append(options.towards(option, id_, name, shares[id_] < _NEARLY_ALL))
            menu += [(option, prior) for option in found]
        return menu

    def _links(self, place: Place, targets: Sequence[Frontier]) -> Menu:
        """The ways from a set to a name's entities."""
        options = self._options
        menu = self._outward(place)
        arrivals = {edge.reversed() for target in targets for edge in target.edges if not edge.qualifier}
        if len(place.edges) > MAX_EDGES:  # the shortlist knew nothing of the name
            unlisted = (arrivals & place.edges.keys()) - {option.path[0] for option, _ in menu}
            shares = {edge: place.edges[edge] for edge in sorted(unlisted) if options.usable(edge)}
            menu = menu + self._entries(self._priors(shares))
        direct = [
            entry
            for entry in menu
            if entry[0].path[-1] in arrivals
            and entry[0].type is None
            and options.role(entry[0].path[-1]) != Role.LABEL
        ]
        lacked = [
            (option, prior + _LACKED)
            for option, prior in menu
            if option.path[-1] not in arrivals
            and option.type is None
            and option.description.edges == 1
            and self._leads_to_like(option.path[-1], arrivals)
        ]
        offered = {option.path[0] for option, _ in menu}
        missing = [
            edge for edge in sorted(arrivals) if edge not in offered and options.role(edge) == Role.PLAIN
        ]
        lacked += self._entries(
            {edge: _LACKED for edge in missing if place.named and len(missing) <= _MAX_LACKED}
        )
        pairs = [
            (options.joined(first, second), prior + _UNSAID_HOP)
            for first, prior in menu
            if first.description.sort == Sort.ENTITY
            and len(first.path) == 1
            and prior > _LACKED
            and not first.type
            and not first.prior
            for second in options.beyond(first.path[-1], arrivals)
        ]
        pairs.sort(key=lambda entry: entry[0].description.many)
        alike = any(
            not place.edges.keys().isdisjoint(e for e in target.edges if options.role(e) == Role.PLAIN)
            for target in targets
        )
        return direct + lacked + pairs[:_MAX_PAIRS] + [(SELF, 0.0 if alike else _LACKED)]

    def _leads_to_like(self, edge: Edge, arrivals: Iterable[Edge]) -> bool:
        onward = self._options.profile(edge).onward
        return any(
            onward.get(e.reversed(), 0) >= _PEER_SHARE and self._options.role(e) == Role.PLAIN
            for e in arrivals
        )

    def _from_anything(self) -> Menu:
        """Any edge of the graph; in a large schema, those whose labels are most like the question."""
        options = self._options
        edges = self._shortlist(options.edges, _MAX_LABELS)
        if len(edges) > _MAX_FROM_ANYTHING:
            rows = self._matcher.rows([options.lexicon.phrase(options.name(edge)) for edge in edges])
            edges = [
                edges[at]
                for at in np.argsort(-self._matcher.recall[rows, 0], kind="stable")[:_MAX_FROM_ANYTHING]
            ]
        options.prepare(edges)
        starts = [
            edge
            for edge in edges
            if options.sort(edge.reversed()) == Sort.ENTITY and not options.is_compound(edge.reversed())
        ]
        return self._entries(dict.fromkeys(starts, 0.0))
