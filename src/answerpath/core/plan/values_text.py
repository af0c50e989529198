"""Reading the expressions and conditions of a written plan."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast, get_args

from answerpath.core.plan import forms
from answerpath.core.plan.base import Condition, Expression, Plan
from answerpath.core.plan.conditions import (
    Among,
    Between,
    Comparison,
    Matches,
    Where,
    all_of,
    any_of,
    negation,
)
from answerpath.core.plan.expressions import (
    AFTER_A_NUMBER,
    Aggregation,
    Arithmetic,
    Column,
    Constant,
    Function,
    Sign,
    Subplan,
)
from answerpath.core.plan.functions import FUNCTIONS, Call, Convert
from answerpath.core.plan.paths import Edge, Path
from answerpath.core.plan.tokens import Tokens, is_date
from answerpath.core.terms import Kind, Term, number_key

MAX_DEPTH = 32
"""How deep plans, brackets and chains of arithmetic may nest in one another."""

STARTS = ("from", "all", "having", "calculate")
AGGREGATES: tuple[Function, ...] = get_args(Function)
_COMPARISONS: tuple[Comparison, ...] = get_args(Comparison)
_PADDED = re.compile("0[0-9]+")
_CONTINUING = ("/", "@", "[", "(", "+", "-", "*")  # after a name, these show that it is not a value


class Doubts:
    """Settles the spellings that can be read in two ways. A graph can do better than these defaults."""

    def divides(self, before: Edge, spaced: bool) -> bool:
        """Whether a slash between an edge and a name is a division, and not the next step of a path."""
        return spaced

    def is_relation(self, word: str, left: Expression, operator: Comparison) -> bool:
        """Whether a bare word on the right of a comparison is a relation, and not the name of a node."""
        return True

    def holds_codes(self, left: Expression) -> bool:
        """Whether digits beside this are a code, whose leading zeros count, and not a number."""
        return False


class ValueParser(ABC):
    """Recursive descent. Each method reads one construct and leaves the tokens just after it."""

    def __init__(self, text: str, doubts: Doubts) -> None:
        self.tokens = Tokens(text)
        self._doubts = doubts
        self._depth = 0

    @abstractmethod
    def plan(self) -> Plan: ...

    @contextmanager
    def nested(self) -> Iterator[None]:
        depth = self._depth
        self._deeper()
        yield
        self._depth = depth

    def condition(self) -> Condition:
        return self._as_condition(self._alternatives())

    def value(self) -> Expression:
        """A column, a key or an argument. There, `PATH in PLAN` is those of the path's ends."""
        bracketed = self.tokens.at("(")
        match value := self._alternatives():
            case Where(path, Among(plan), False) if not bracketed:
                return Column(path, plan)
        return value

    def aggregation(self, function: Function) -> Aggregation:
        """What stands in an aggregate's brackets."""
        tokens = self.tokens
        if function == "count" and tokens.at(")"):
            return Aggregation("count")
        following = tokens.ahead()
        starts_value = following.kind != "sign" or following.text in ("^", "(")
        distinct = starts_value and following.text not in ("in", "where") and tokens.accept("distinct")
        value = self.value()
        return Aggregation(function, value, self.condition() if tokens.accept("where") else None, distinct)

    def path(self, *, in_value: bool = False) -> Path:
        tokens = self.tokens
        if tokens.accept("self") and not (tokens.at("/") and not tokens.is_spaced() and tokens.take()):
            return ()
        edges = [self.edge()]
        while tokens.at("/") and not (in_value and self._divides(edges[-1])):
            tokens.take()
            edges.append(self.edge())
        return tuple(edges)

    def edge(self) -> Edge:
        tokens, type_ = self.tokens, ""
        inverse = tokens.accept("^")
        relation = tokens.name("a relation")
        if tokens.accept("["):
            type_ = tokens.name("a type")
            tokens.need("]")
        return Edge(relation, inverse, tokens.name("a property") if tokens.accept("@") else "", type_)

    def term(self) -> Term:
        tokens, token = self.tokens, self.tokens.peek()
        if tokens.at_call("text"):
            tokens.take()
            return Term(tokens.bracketed(lambda: tokens.name("text in quotes")), Kind.TEXT)
        if tokens.at_call("date"):
            tokens.take()
            return tokens.bracketed(self._date)
        if token.kind == "date":
            return self._date()
        if token.kind == "number":
            return Term(number_key(tokens.take().text), Kind.NUMBER)
        if tokens.at("true") or tokens.at("false"):
            return Term(tokens.take().text, Kind.BOOLEAN)
        return Term(tokens.name('a value or a name, such as 42 or "Heat"'))

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            self.tokens.fail(f"plans and expressions may nest only {MAX_DEPTH} deep")

    def _as_condition(self, value: Expression) -> Condition:
        if isinstance(value, Column):
            return Where(value.path)
        if not isinstance(value, Condition):
            self.tokens.expected("a comparison, as in count(...) > 2")
        return value

    def _alternatives(self) -> Expression:
        first = self._conjunction()
        if not self.tokens.at("or"):
            return first
        parts = [self._as_condition(first)]
        while self.tokens.accept("or"):
            parts.append(self._as_condition(self._conjunction()))
        return any_of(parts)

    def _conjunction(self) -> Expression:
        first = self._negation()
        if not self.tokens.at("and"):
            return first
        parts = [self._as_condition(first)]
        while self.tokens.accept("and"):
            parts.append(self._as_condition(self._negation()))
        return all_of(parts)

    def _negation(self) -> Expression:
        if self._ends_a_name() or not self.tokens.accept("not"):
            return self._comparison()
        with self.nested():
            return negation(self._as_condition(self._negation()))

    def _ends_a_name(self) -> bool:
        """Whether what comes after the next word shows it to be a relation, as in `sum(not)`."""
        second, third, fourth = map(self.tokens.ahead, (1, 2, 3))
        if second.kind == "sign":
            return second.text not in ("(", "^", "-")
        if second.text == "in":
            return third.text in STARTS and fourth.text == "("
        return second.text == "contains" and third.kind == "string"

    def _comparison(self) -> Expression:
        tokens, left = self.tokens, self._sum()
        if operator := next((sign for sign in _COMPARISONS if tokens.accept(sign)), None):
            return forms.compared(operator, left, self._bound(left, operator))
        if tokens.accept("is"):
            negated = tokens.accept("not")
            tokens.need("missing")
            return negation(forms.missing(left)) if negated else forms.missing(left)
        if tokens.accept("not"):
            test = self._test(left)
            return negation(test) if test else tokens.expected("in, between or contains")
        return self._test(left) or left

    def _test(self, left: Expression) -> Condition | None:
        tokens = self.tokens
        if tokens.accept("in"):
            return forms.within(left, tokens.bracketed(self.plan) if tokens.at("(") else self.plan())
        if tokens.accept("between"):
            low = self._bound(left, ">=")
            tokens.need("and")
            return Between(left, low, self._bound(left, "<="))
        if tokens.accept("contains"):
            return forms.contains(left, tokens.name("text in quotes"))
        if tokens.at("starts") or tokens.at("ends"):
            starts = tokens.take().text == "starts"
            tokens.need("with")
            return Matches("starts with" if starts else "ends with", left, tokens.name("text in quotes"))
        return None

    def _bound(self, left: Expression, operator: Comparison) -> Expression:
        """The right side of a comparison."""
        token, following = self.tokens.peek(), self.tokens.ahead()
        signed = following.kind == "number" and following.text[0] in "+-"
        if token.kind in ("word", "string") and following.text not in _CONTINUING and not signed:
            bare = token.kind == "word" and token.text not in ("true", "false")
            if not (bare and self._doubts.is_relation(token.text, left, operator)):
                return Constant(self.term())
        if token.kind == "number" and _PADDED.fullmatch(token.text) and self._doubts.holds_codes(left):
            return Constant(Term(self.tokens.take().text))
        return self._sum()

    def _sum(self) -> Expression:
        tokens, depth, value = self.tokens, self._depth, self._product()
        while True:
            token = tokens.peek()
            if tokens.at("+") or tokens.at("-"):
                sign, right = tokens.take().text, self._product()
            elif token.kind == "number" and token.text[0] in "+-":  # `total+1`
                sign, right = "+", self._product()
            else:
                self._depth = depth
                return value
            self._deeper()
            value = Arithmetic(cast(Sign, sign), value, right)

    def _product(self) -> Expression:
        depth, value = self._depth, self._operand()
        while self.tokens.at("*") or self.tokens.at("/"):
            self._deeper()
            value = Arithmetic(cast(Sign, self.tokens.take().text), value, self._operand())
        self._depth = depth
        return value

    def _operand(self) -> Expression:
        tokens, token = self.tokens, self.tokens.peek()
        if tokens.at_call(*STARTS):
            return Subplan(self.plan())
        if token.kind == "unit" and tokens.ahead().kind == "number":  # `$10`
            currency = tokens.take().value
            return Constant(self.term(), currency)
        if token.kind in ("number", "date") or tokens.at_call("text", "date"):
            term, unit = self.term(), tokens.peek()
            is_unit = unit.kind in ("string", "unit") or (
                unit.kind == "word" and unit.text not in AFTER_A_NUMBER
            )
            return Constant(term, tokens.take().value if token.kind == "number" and is_unit else "")
        if tokens.at("(") or tokens.at("-") or (token.kind == "word" and tokens.ahead().text == "("):
            with self.nested():
                if tokens.accept("-"):
                    return Arithmetic("-", Constant(Term("0", Kind.NUMBER)), self._operand())
                return tokens.bracketed(self._alternatives) if tokens.at("(") else self._call()
        return Column(self.path(in_value=True))

    def _call(self) -> Expression:
        tokens = self.tokens
        name = tokens.keyword((*AGGREGATES, "convert", *FUNCTIONS), "a function")
        tokens.need("(")
        call: Expression
        if name in AGGREGATES:
            call = self.aggregation(name)
        elif name == "convert":
            value = self.value()
            tokens.need(",")
            call = Convert(value, tokens.name('a unit, such as "km"'))
        else:
            definition, arguments = FUNCTIONS[name], list[Expression]()
            for place in range(len(definition.takes)):
                if place >= len(definition.takes) - definition.optional and tokens.at(")"):
                    break
                if place:
                    tokens.need(",")
                arguments.append(self.value())
            call = Call(name, tuple(arguments))
        tokens.need(")")
        return call

    def _divides(self, before: Edge) -> bool:
        following = self.tokens.ahead()
        if following.text == "^":
            return False
        if following.kind not in ("word", "string") or self.tokens.ahead(2).text == "(":
            return True
        return self._doubts.divides(before, self.tokens.is_spaced())

    def _date(self) -> Term:
        if not is_date(self.tokens.peek().value):
            self.tokens.expected("a date such as 1995, 1995-12 or 1995-12-15")
        return Term(self.tokens.take().value, Kind.DATE)
