"""What a relation's values are like just now. That decides whether a server's arithmetic on them is ours."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from answerpath.core.plan import Edge, Having, Plan
from answerpath.core.terms import Kind
from answerpath.store.remote.formulas import MEMBER, Formula, Join, Rows, call
from answerpath.store.remote.requests import Kinds, Request, ResultSets, Totals

MOST_PLACES = 8
_IRREGULAR = MOST_PLACES + 1.0
PLAIN_DATE = "^[0-9]{4}(-[0-9]{2}(-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2})?)?)?$"
_END = call("variable", 1)


class Shape(NamedTuple):
    """`kind` is None if the values have several, or there are none.

    `places` is the most decimal places of a number, or None for no bound. For dates it is 0 if their text is
    in order of time, and None if any has a zone, a fraction, or a year that is not four digits.
    """

    kind: Kind | None
    places: int | None
    largest: float
    is_single: bool  # whether no subject has two


class Shapes:
    def __init__(self, ask: Callable[[Sequence[Request]], ResultSets]) -> None:
        self._ask = ask
        self._known: dict[str, Shape] = {}

    def of(self, relation: str) -> Shape:
        self.fetch([relation])
        return self._known[relation]

    def fetch(self, relations: Iterable[str]) -> None:
        wanted = {relation: _requests(relation) for relation in relations if relation not in self._known}
        reply = self._ask([request for both in wanted.values() for request in both])
        for relation, (values, subjects) in wanted.items():
            rows = {tuple(float(term.key) for term in row) for row in reply.rows[values]}
            if len(rows) != 1:
                self._known[relation] = Shape(None, None, 0, False)
                continue
            kind, facts, places, largest = rows.pop()
            is_single = facts == sum(count for _, count in reply.rows[subjects])
            bound = int(places) if places <= MOST_PLACES else None
            self._known[relation] = Shape(Kind(int(kind)), bound, largest, is_single)


def _requests(relation: str) -> tuple[Totals, Kinds]:
    subjects, kind, number = Plan(Having(Edge(relation))), call("kind", _END), call("float", _END)
    places: Formula | float = _IRREGULAR
    for count in reversed(range(MOST_PLACES + 1)):
        rounded = call("/", call("round", call("*", number, 10.0**count)), 10.0**count)
        places = call("if", call("=", rounded, number), float(count), places)
    is_number, is_date = (call("=", kind, float(one)) for one in (Kind.NUMBER, Kind.DATE))
    regular = call("if", call("matches", call("string", _END), PLAIN_DATE), 0.0, _IRREGULAR)
    places = call("if", is_number, places, call("if", is_date, regular, 0.0))
    size = call("if", is_number, call("absolute", number), 0.0)
    rows = Rows((Join(MEMBER, Edge(relation), _END),))
    return Totals(subjects, rows, (kind,), (MEMBER, _END), (("max", places), ("max", size))), Kinds(subjects)
