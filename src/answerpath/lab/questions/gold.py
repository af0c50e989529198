"""A question's gold answers and gold query, located in a graph."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from answerpath.core.errors import InputError
from answerpath.core.plan import Edge, Follow, Nodes, Plan
from answerpath.core.terms import Kind, Term
from answerpath.evaluation.questions import Question
from answerpath.lab.questions.patterns import GoldQuery, path_query
from answerpath.lab.questions.solving import Proof, Solver, TooMuchWork
from answerpath.lab.questions.sparql import PREFIXES, UnusableQuery, analyse
from answerpath.language.dates import rewrite_dates
from answerpath.language.matching import answer_key
from answerpath.language.names import fold, is_iri, local_name
from answerpath.language.numbers import read_numeral

Linking = Callable[[str], list[Term]]
"""The entities that a question may name, the likeliest first."""

_ROUTES_TRIED = 12  # to one answer, in search of one that passes no node twice
_MOST_SOLUTIONS = 2000
_DEEPEST_SEARCH = 3  # hops, where only the answers are known
_PATHS_A_DEPTH = 300
_STARTS = 4


class LeftOut(Exception):
    """A question cannot be used. All with one fault have the same text, so that they can be counted."""


@dataclass(frozen=True, slots=True)
class Located:
    """`walks` prove the answers: one for each that the query reaches, or for each thing that it counts."""

    query: GoldQuery
    origin: str  # where the query came from: sparql, path or answers
    answers: list[tuple[str, Term | None]]
    walks: list[Proof]
    whole: bool  # the walks prove every answer


class Locator:
    def __init__(self, solver: Solver, link: Linking) -> None:
        self._solver, self._graph, self._link = solver, solver.graph, link

    def locate(self, question: Question) -> Located:
        """By its SPARQL, else its path, else its answers: the first that reaches an answer."""
        found: list[Located] = []
        problems: list[str] = []
        for queries in (self._by_sparql, self._by_path, self._by_answers):
            if queries == self._by_answers and (found or problems):
                break  # a guessed path must not stand in for a gold one that fails
            try:
                for origin, query in queries(question):
                    found.append(self._solved(question, origin, query))
                    if found[-1].whole:
                        return found[-1]
            except UnusableQuery as error:
                problems.append(error.reason)
            except LeftOut as error:
                problems.append(str(error))
        if not found:
            raise LeftOut(problems[0] if problems else "no path leads from its entities to its answers")
        return max(found, key=lambda located: len(located.walks))

    def names(self, terms: Sequence[Term]) -> dict[Term, str]:
        """The names of those terms that the graph holds."""
        result = self._graph.run([Plan(Nodes(tuple(terms)))], evidence=0)[0] if terms else None
        return dict(zip(result.terms, result.names, strict=True)) if result else {}

    def _by_sparql(self, question: Question) -> Iterator[tuple[str, GoldQuery]]:
        if text := question.fields.get("sparql"):
            yield "sparql", analyse(str(text))

    def _by_path(self, question: Question) -> Iterator[tuple[str, GoldQuery]]:
        written = _items(question.fields.get("path_ids") or question.fields.get("path"))
        if written:
            path = [Edge(self._relation(step.removeprefix("^")), step.startswith("^")) for step in written]
            yield from (("path", path_query(start, path)) for start in self._starts(question))

    def _by_answers(self, question: Question) -> Iterator[tuple[str, GoldQuery]]:
        """The shortest path from a named entity whose ends are most like the answers."""
        if not question.answers:
            raise LeftOut("it has no answers, and no query that gives them")
        answers = [set(terms) for _, terms in self._answers(question)]
        every = set().union(*answers)
        arrivals = {e.reversed() for e in self._solver.edges_from(Plan(Nodes(tuple(sorted(every)))))}
        walks: list[tuple[Term, tuple[Edge, ...]]] = [(start, ()) for start in self._starts(question)]
        best, chosen = 0.0, None
        for _ in range(_DEEPEST_SEARCH):
            longer = [(s, (*path, e)) for s, path in walks for e in self._solver.edges_from(_plan(s, path))]
            for start, path in (walk for walk in longer if walk[1][-1] in arrivals):
                ends = self._graph.run([_plan(start, path)], evidence=0)[0].terms
                if 2 * len(answers) / (len(answers) + max(len(ends) - 1, 1)) > best:
                    reached = set(ends) - ({start} - every)
                    f1 = 2 * sum(bool(a & reached) for a in answers) / (len(answers) + len(reached))
                    best, chosen = (f1, path_query(start, path)) if f1 > best else (best, chosen)
            if best >= 1:
                break
            walks = longer[:_PATHS_A_DEPTH]
        if chosen:
            yield "answers", chosen

    def _solved(self, question: Question, origin: str, query: GoldQuery) -> Located:
        if query.anchors and not self.names(query.anchors):
            raise LeftOut("its entities are not in the graph")
        self._solver.steps = 0
        answers: list[tuple[str, Term | None]] = []
        walks = []
        if question.answers and query.form == "select":
            for name, terms in self._answers(question):
                routes = ((term, walk) for term in terms if (walk := self._walk_to(query, term)) is not None)
                term, walk = next(routes, (next(iter(terms), None), None))
                answers.append((name, term))
                walks += [] if walk is None else [walk]
            return Located(query, origin, answers, walks, len(walks) == len(answers))
        found, complete = self._all_walks(query)
        names = list(question.answers)
        if not names:
            if not (query.exact and complete):
                raise LeftOut("it has no answers, and its query filters, ranks or is too large to give them")
            if query.form == "select":
                named = self.names([term for term in found if isinstance(term, Term)])
                if not named:
                    raise LeftOut("it has no answers, and its query finds none in the graph")
                return Located(query, origin, [(n, t) for t, n in named.items()], list(found.values()), True)
            names = [str(len(found)) if query.form == "count" else "yes" if found else "no"]
        if query.form == "ask" and not found:  # a "no" rests on what holds instead
            found = self._instead(query)
        whole = complete and bool(found)
        if query.form == "count" and query.exact:
            whole = whole and answer_key(names[0]) == answer_key(str(len(found)))
        return Located(query, origin, [(name, None) for name in names], list(found.values()), whole)

    def _walk_to(self, query: GoldQuery, answer: Term) -> Proof | None:
        assert query.target is not None
        routes = []
        with suppress(TooMuchWork):
            for branch in query.branches:
                if all(query.target not in (p.subject, p.object) for p in branch):
                    continue
                solutions = self._solver.solutions(branch, {query.target: answer})
                for bound, walk in islice(solutions, _ROUTES_TRIED):
                    if len({*bound.values(), *query.anchors}) == len(bound) + len(query.anchors):
                        return walk
                    routes.append(walk)
        return next(iter(routes), None)

    def _all_walks(self, query: GoldQuery) -> tuple[dict[Term | Proof, Proof], bool]:
        """A walk for each value of the target (each solution, for a sum), and whether that is all of them."""
        found: dict[Term | Proof, Proof] = {}
        with suppress(TooMuchWork):
            for branch in query.branches:
                for bound, walk in self._solver.solutions(branch, {}):
                    value = bound.get(query.target or "")
                    if query.form in ("ask", "computed") or value:
                        found.setdefault(walk if query.form == "computed" else value or walk, walk)
                    if len(found) > _MOST_SOLUTIONS:
                        return found, False
            return found, True
        return found, False

    def _instead(self, query: GoldQuery) -> dict[Term | Proof, Proof]:
        starts = [(p.subject, p.route) for branch in query.branches for p in branch]
        steps = [(node, edge) for node, edge in starts if isinstance(node, Term) and isinstance(edge, Edge)]
        return {k: w for node, edge in steps for k, w in self._all_walks(path_query(node, [edge]))[0].items()}

    def _answers(self, question: Question) -> list[tuple[str, list[Term]]]:
        """Each gold answer with the nodes that it may be."""
        ids = question.answer_ids if len(question.answer_ids) == len(question.answers) else ()
        answers = []
        for place, name in enumerate(question.answers):
            identifier = ids[place] if ids else None
            terms = (self._by_id(identifier) if identifier else []) or self._by_name(name)
            if terms and terms[0].kind == Kind.ENTITY and name in (terms[0].key, local_name(terms[0].key)):
                name = self.names(terms[:1])[terms[0]]  # the file gives only ids
            answers.append((name, terms))
        return answers

    def _by_id(self, identifier: str) -> list[Term]:
        keys = [identifier, *([] if is_iri(identifier) else [PREFIXES["wd"] + identifier])]
        return list(self.names([Term(key) for key in keys]))

    def _by_name(self, name: str) -> list[Term]:
        plain = name.removesuffix("Z")
        dates = plain.removesuffix("T00:00:00"), plain, rewrite_dates(name)
        values = [*(Term(key, Kind.DATE) for key in dates), Term(name.lower(), Kind.BOOLEAN)]
        if (numeral := read_numeral(name)) and (key := numeral.point or numeral.comma):
            values.append(Term(key, Kind.NUMBER))
        named = sorted(self._graph.lookup([name])[0], key=lambda match: match.name != name)
        return list(dict.fromkeys([*(m.term for m in named), *self._by_id(name), *self.names(values)]))

    def _starts(self, question: Question) -> list[Term]:
        fields = question.fields
        starts = [term for key in _items(fields.get("topic_ids")) for term in self._by_id(key)]
        starts = starts or [term for name in _items(fields.get("topic")) for term in self._by_name(name)]
        if not (starts := starts or ([] if fields.get("topic") else self._link(question.question))):
            raise LeftOut("its entities are not in the graph")
        return starts[:_STARTS]

    @cached_property
    def _relation_ids(self) -> dict[str, str]:
        relations = sorted(self._solver.relations.values(), key=lambda relation: relation.facts)
        ids = {fold(name): r.id for r in relations for name in (r.name, local_name(r.id))}
        return ids | {relation.id: relation.id for relation in relations}

    def _relation(self, name: str) -> str:
        if not (found := self._relation_ids.get(name) or self._relation_ids.get(fold(name))):
            raise LeftOut("its path has a relation that is not in the graph")
        return found


def _plan(start: Term, path: Sequence[Edge]) -> Plan:
    return Plan(Nodes((start,)), tuple(Follow((edge,)) for edge in path))


def _items(field: object) -> list[str]:
    """A list, or a table's cell with bars between its items."""
    if isinstance(field, dict):
        raise InputError('"topic" and "path" must be lists of names')
    items = field if isinstance(field, list | tuple) else str(field or "").split("|")
    return [str(item).strip() for item in items if str(item).strip()]
