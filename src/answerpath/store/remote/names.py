"""Finding a remote graph's nodes by name: in a local index, or on the server.

The index is the local store's own. Each node is a blank node there, whose id holds all that a match tells,
and whose aliases are its names. Rows and ids run from the best connected, so lookups give those first.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from answerpath.core.graph import Match
from answerpath.core.terms import Kind, Term
from answerpath.language.names import fold
from answerpath.store.remote.requests import Named, Server
from answerpath.store.remote.survey import Survey

_MINOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"]
)


def entries(nodes: Iterable[Named]) -> Iterator[tuple[str, str]]:
    """An id and a name for each row of the index."""
    for place, node in enumerate(sorted(nodes, key=_best_first)):
        entry = f"_:{place:010} " + json.dumps([node.term.key, node.term.kind, node.name, node.degree])
        yield from ((entry, name) for name in node.names)


def from_index(found: list[list[Match]]) -> list[list[Match]]:
    def decoded(match: Match) -> Match:
        key, kind, name, degree = json.loads(match.term.key.partition(" ")[2])
        return Match(Term(key, Kind(kind)), name, match.matched, degree)

    return [list(map(decoded, matches)) for matches in found]


def from_server(server: Server, survey: Survey, phrases: Sequence[str], limit: int) -> list[list[Match]]:
    """Whole names, in the usual ways of writing them: a database's indexes find nothing else quickly."""
    texts = list(dict.fromkeys(text for phrase in phrases if fold(phrase) for text in _spellings(phrase)))
    found: dict[str, dict[Term, Match]] = {}
    nodes = server.names(survey, texts) if texts else ()
    for node in sorted(nodes, key=_best_first):
        for name in node.names:
            found.setdefault(fold(name), {}).setdefault(
                node.term, Match(node.term, node.name, name, node.degree)
            )
    return [list(found.get(fold(phrase), {}).values())[:limit] if fold(phrase) else [] for phrase in phrases]


def _best_first(node: Named) -> tuple[int, Term]:
    return -node.degree, node.term


def _spellings(phrase: str) -> list[str]:
    first, *rest = phrase.lower().split()
    headline = [first.capitalize(), *(word if word in _MINOR_WORDS else word.capitalize() for word in rest)]
    return [phrase, phrase.lower(), phrase.upper(), phrase.capitalize(), phrase.title(), " ".join(headline)]
