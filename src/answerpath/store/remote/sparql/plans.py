"""Plans as SPARQL 1.1. A set is a group pattern that binds one variable to each member once."""

from itertools import count

from answerpath.core.plan import (
    Among,
    Compare,
    Contains,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Path,
    Plan,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.terms import Term
from answerpath.store.remote.comparisons import comparison
from answerpath.store.remote.requests import First, Holds, Ranked, Resolve
from answerpath.store.remote.sparql.formulas import SparqlWriter
from answerpath.store.remote.sparql.terms import SparqlValue, bare_name, iri, listed, spellings, string
from answerpath.store.remote.sparql.triples import any_of, predicate, triple, type_predicate, typed
from answerpath.store.remote.survey import Survey

_FEW_LANGUAGES = 3


class Patterns:
    """For one query, in which no two parts share a variable by chance."""

    def __init__(self, survey: Survey, resolve: Resolve) -> None:
        self._survey, self._resolve = survey, resolve
        self._numbers = count()

    def variable(self) -> str:
        return f"?v{next(self._numbers)}"

    def writer(self, x: str) -> SparqlWriter:
        return SparqlWriter(x, self.variable, self._survey)

    def members(self, plan: Plan, x: str, *, held: bool = True) -> str:
        """Without `held`, named nodes are not checked for being in the graph: a join will do that."""
        if plan.end is not None:
            return self.members(Plan(Nodes(tuple(self._resolve(plan)))), x, held=held)
        pattern = self._step(plan, x) if plan.steps else self._start(plan, x, held)
        return f"{{ SELECT DISTINCT {x} {{ {pattern} }} }}"

    def pairs(self, plan: Plan, path: Path, x: str) -> tuple[str, str]:
        """A pattern for each member and what the path leads to from it, and the variable of the latter."""
        pattern = self.members(plan, x, held=not path)
        for edge in path:
            before, x = x, self.variable()
            pattern += " " + triple(before, edge, x, self._survey)
        return pattern, x

    def ranks(self, plan: Plan, top: Top, x: str, key: str) -> str:
        if isinstance(top, Ranked):
            writer = self.writer(x)
            pattern = f"{self.members(plan, x)} {writer.rows(top.rows)}"
            best = f"{'MIN' if top.lowest else 'MAX'}({writer.write(top.score)})"
            return f"{{ SELECT {x} ({best} AS {key}) {{ {pattern} }} GROUP BY {x} }}"
        pattern, end = self.pairs(plan, top.path, x)
        if top.by_count:
            if top.of:
                pattern += " " + self.members(top.of, end, held=False)
            found = self.variable()
            counted = f"{{ SELECT {x} (COUNT(DISTINCT {end}) AS {found}) {{ {pattern} }} GROUP BY {x} }}"
            every = f"{self.members(plan, x)} OPTIONAL {{ {counted} }}"
            return f"{{ SELECT {x} (COALESCE({found}, 0) AS {key}) {{ {every} }} }}"
        value = SparqlValue(end, self._survey)
        best = f"{'MIN' if top.lowest else 'MAX'}({value.key()})"
        return f"{{ SELECT {x} ({best} AS {key}) {{ {pattern} FILTER({value.has_key()}) }} GROUP BY {x} }}"

    def labelled(self, x: str, label: str) -> str:
        """Bind the labels from which a node's name is chosen."""
        if not self._survey.naming:
            return ""
        stated = f"{x} {any_of(self._survey.naming)} {label}"
        if len(self._survey.languages) <= _FEW_LANGUAGES:
            return f"OPTIONAL {{ {stated} }}"
        english = f'LANG({label}) IN ("", "mul") || LANGMATCHES(LANG({label}), "en")'
        return f"OPTIONAL {{ {stated} FILTER({english}) }} OPTIONAL {{ {stated} }}"

    def _start(self, plan: Plan, x: str, held: bool) -> str:
        match plan.start:
            case First(plan=whole, count=most):
                return f"{{ SELECT {x} {{ {self.members(whole, x)} }} ORDER BY {x} LIMIT {most:d} }}"
            case Nodes(terms):
                values = listed(x, self._spelt(terms))
                p, other = self.variable(), self.variable()
                holds = f"FILTER(EXISTS {{ {x} {p} {other} }} || EXISTS {{ {other} {p} {x} }})"
                return f"{values} {holds}" if held else values
            case Instances(type_id):
                kind = self.variable()
                kinds = listed(kind, map(iri, self._survey.below(type_id)))
                return f"{kinds} {x} {type_predicate(self._survey)} {kind} ."
            case Having(edge):
                return triple(x, edge, self.variable(), self._survey)
        raise TypeError(plan.start)

    def _step(self, plan: Plan, x: str) -> str:
        before, step = Plan(plan.start, plan.steps[:-1]), plan.steps[-1]
        match step:
            case Follow():
                pattern = self._follow(before, step, x)
                if step.others and isinstance(plan.start, Nodes) and (own := self._spelt(plan.start.terms)):
                    pattern += f" FILTER({x} NOT IN ({', '.join(own)}))"
                return pattern
            case OfType(type_id):
                kept = typed(x, type_id, self.variable(), self._survey)
                return f"{self.members(before, x, held=False)} {kept}"
            case Holds(rows=rows):
                return f"{self.members(before, x)} {self.writer(x).rows(rows)}"
            case Unite(other):
                return f"{self.members(before, x)} UNION {self.members(other, x)}"
            case Where(negate=True):
                passing = before.then(Where(step.path, step.test))
                return f"{self.members(before, x)} MINUS {self.members(passing, x)}"
            case Where():
                return self._where(before, step, x)
            case Top():
                return self._top(before, step, x)
        raise TypeError(step)

    def _follow(self, before: Plan, step: Follow, x: str) -> str:
        if not step.path:
            return self.members(before, x)
        start = self.variable()
        if step.repeat:
            path = "/".join("^" * edge.inverse + predicate(edge, self._survey) for edge in step.path)
            return f"{self.members(before, start, held=False)} {start} ({path})+ {x} ."
        if len(step.path) > 1:  # a set after each edge, so that two hubs never multiply
            before = before.then(Follow(step.path[:-1]))
        return f"{self.members(before, start, held=False)} {triple(start, step.path[-1], x, self._survey)}"

    def _where(self, before: Plan, step: Where, x: str) -> str:
        test = step.test
        if isinstance(test, Tally):
            key = self.variable()
            ranks = self.ranks(before, Top(step.path, by_count=True, of=test.of), x, key)
            return f"{ranks} FILTER({key} {test.operator} {test.count:d})"
        pattern, end = self.pairs(before, step.path, x)
        value = SparqlValue(end, self._survey)
        match test:
            case Among(plan):
                return f"{pattern} {self.members(plan, end, held=False)}"
            case Compare(operator, bound):
                bounds = [bound] if isinstance(bound, Term) else self._resolve(bound)
                return f"{pattern} FILTER({comparison(value, operator, bounds)})"
            case Contains(text):
                label = self.variable()
                name = f"IF(isLiteral({end}), STR({end}), COALESCE(STR({label}), {bare_name(end)}))"
                holds = f"CONTAINS(LCASE({name}), {string(text.lower())})"
                named = f"(!isLiteral({end}) || {value.is_text()})"
                return f"{pattern} {self.labelled(end, label)} FILTER({named} && {holds})"
        return pattern

    def _top(self, before: Plan, top: Top, x: str) -> str:
        key, other, other_key, last = (self.variable() for _ in range(4))
        order, worst, sign = ("ASC", "MAX", "<=") if top.lowest else ("DESC", "MIN", ">=")
        ranked = self.ranks(before, top, other, other_key)
        best = f"SELECT {other_key} {{ {ranked} }} ORDER BY {order}({other_key}) LIMIT {max(top.k, 0):d}"
        cut = f"{{ SELECT ({worst}({other_key}) AS {last}) {{ {{ {best} }} }} }}"
        return f"{cut} {self.ranks(before, top, x, key)} FILTER({key} {sign} {last})"

    def _spelt(self, terms: tuple[Term, ...]) -> list[str]:
        return [one for term in terms for one in spellings(term, self._survey)]
