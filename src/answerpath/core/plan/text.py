"""Plans as text: `from("Heat") | follow(written_by) | follow(^written_by, others) | count`.

`parse_plan(print_plan(plan)) == plan` for every plan in the simplest `forms`. Nothing here knows a graph:
whatever stands for an entity, relation or type is taken as its id. `planner.plan_names` puts names in place.
"""

from collections.abc import Iterable

from answerpath.core.plan import forms
from answerpath.core.plan.base import End, Expression, Plan, Start, Step
from answerpath.core.plan.conditions import Among, Where
from answerpath.core.plan.ends import Connection, Count, Exists
from answerpath.core.plan.expressions import Aggregation, Column
from answerpath.core.plan.paths import Edge, is_typed
from answerpath.core.plan.rows import Distinct, Each, Group, Order, Shift, Slice, SortKey, Table
from answerpath.core.plan.sets import Follow, Having, Instances, Nodes, OfType, Unite
from answerpath.core.plan.values_text import AGGREGATES, STARTS, Doubts, ValueParser
from answerpath.core.terms import Term

_AFTER_TABLE = ("distinct", "intersect", "except", "unite", "count", "exists")
_STEPS = (
    *("follow", "type", "where", "intersect", "except", "unite", "highest", "lowest", "group", "order"),
    *("first", "last", "skip", "nth", "next", "previous", "each", "distinct"),
)
_ENDS = ("exists", "table", "summary", *AGGREGATES, "connection", "distance")


def print_plan(plan: Plan) -> str:
    """The plan on one line."""
    return plan.text()


def parse_plan(text: str, doubts: Doubts | None = None) -> Plan:
    """The plan that `text` states. Raises `PlanError`, which points at the first fault."""
    parser = _Parser(text, doubts or Doubts())
    plan = parser.plan()
    if parser.tokens.peek().kind != "end":
        parser.tokens.expected("| or the end of the plan")
    return plan


class _Parser(ValueParser):
    def plan(self) -> Plan:
        with self.nested():
            if self.tokens.at_call("calculate"):
                self.tokens.take()
                return Plan(Nodes(()), (), forms.summary(*self._columns()))
            return self._stages(self._start())

    def _stages(self, start: Start) -> Plan:
        tokens, end, rows = self.tokens, None, False
        steps: list[Step] = []
        while tokens.accept("|"):
            if isinstance(end, Table):
                steps.append(end)
                end, rows = None, True
            if end is not None:
                tokens.fail(f"nothing can follow {end.statement()}, which ends a plan")
            if rows:
                word = tokens.keyword(_AFTER_TABLE, "what can follow a table")
            else:
                word = tokens.keyword(_STEPS + _ENDS, "a step")
            if word in _ENDS:
                end = self._end(word)
            else:
                steps += self._steps(word)
        return Plan(start, tuple(steps), end)

    def _start(self) -> Start:
        tokens = self.tokens
        match tokens.keyword(STARTS[:3], "a start"):
            case "from":
                return Nodes(tokens.bracketed(self._terms))
            case "all":
                return Instances(tokens.bracketed(lambda: tokens.name("a type")))
        return Having(tokens.bracketed(self._untyped_edge))

    def _steps(self, word: str) -> Iterable[Step]:
        tokens = self.tokens
        match word:
            case "next" | "previous" | "distinct":
                self._no_arguments()
                return [Distinct() if word == "distinct" else Shift(word)]
            case "first" | "last" if not tokens.at("(") or tokens.ahead().text == ")":
                self._no_arguments()
                return [Slice(word)]
            case "follow":
                return tokens.bracketed(self._follow)
        return [tokens.bracketed(lambda: self._step(word))]

    def _step(self, word: str) -> Step:
        tokens = self.tokens
        match word:
            case "type":
                return OfType(tokens.name("a type"))
            case "where":
                condition = self.condition()
                if not tokens.at(")"):
                    tokens.expected("a comparison, in, contains, and, or, or )")
                return forms.keeping(condition)
            case "intersect" | "except":
                return Where((), Among(self.plan()), negate=word == "except")
            case "unite":
                return Unite(self.plan())
            case "group":
                return Group(tokens.several(self.value))
            case "order":
                return Order(tokens.several(self._sort_key))
            case "first" | "last" | "skip" | "nth":
                return Slice(word, tokens.whole_number(least=1))
            case "each":
                return Each(self.path())
        key = self.value()
        return forms.best(key, word == "lowest", tokens.whole_number(least=1) if tokens.accept(",") else 1)

    def _follow(self) -> Iterable[Step]:
        tokens, path, options = self.tokens, self.path(), set()
        to: tuple[Term, ...] = ()
        while tokens.accept(","):
            if tokens.at("to") and not (len(path) == 1 and path[0].qualifier):
                tokens.fail("to(...) applies only to one relation with a property, as in works_at@since")
            options.add(option := tokens.keyword(("others", "repeat", "to"), "an option"))
            if option == "to":
                to += tokens.bracketed(self._terms)
        if not is_typed(path):
            return [Follow(path, "others" in options, "repeat" in options, to)]
        if "repeat" in options or any(edge.type and edge.qualifier for edge in path):
            tokens.fail(
                "in follow(...), a [type] cannot go with repeat or a property; use type(...) after it"
            )
        return forms.following(path, "others" in options)

    def _sort_key(self) -> SortKey:
        value = self.value()
        return SortKey(value, not self.tokens.accept("ascending") and self.tokens.accept("descending"))

    def _end(self, word: str) -> End:
        tokens = self.tokens
        if word == "table":
            return Table(*self._columns())
        if word == "summary":
            return forms.summary(*self._columns())
        if word in ("connection", "distance"):
            return tokens.bracketed(lambda: self._connection(length=word == "distance"))
        if word in AGGREGATES and tokens.at("("):
            return forms.summary((tokens.bracketed(lambda: self.aggregation(word)),))
        if word in AGGREGATES:
            return Count() if word == "count" else forms.summary((Aggregation(word, Column(())),))
        self._no_arguments()
        return Exists()

    def _columns(self) -> tuple[tuple[Expression, ...], tuple[str, ...]]:
        def column() -> tuple[Expression, str]:
            return self.value(), tokens.name("a heading in quotes") if tokens.accept("as") else ""

        tokens = self.tokens
        columns, headings = zip(*tokens.bracketed(lambda: tokens.several(column)), strict=True)
        return columns, headings if any(headings) else ()

    def _connection(self, length: bool) -> Connection:
        tokens, directed = self.tokens, False
        to = self.plan() if tokens.at_call(*STARTS) else Plan(Nodes((self.term(),)))
        via: tuple[Edge, ...] = ()
        while tokens.accept(","):
            if tokens.keyword(("via", "directed"), "an option") == "via":
                via += tokens.bracketed(lambda: tokens.several(self._untyped_edge))
            else:
                directed = True
        return Connection(to, via, directed, length)

    def _untyped_edge(self) -> Edge:
        edge = self.edge()
        if edge.type:
            self.tokens.fail("a [type] cannot stand here; use type(...) as a step")
        return edge

    def _no_arguments(self) -> None:
        if self.tokens.accept("("):
            self.tokens.need(")")

    def _terms(self) -> tuple[Term, ...]:
        return () if self.tokens.at(")") else self.tokens.several(self.term)
