"""Plans as text: `from("Heat") | follow(written_by) | follow(^written_by, others) | count`.

`parse_plan(print_plan(plan)) == plan` for every plan. Nothing here knows a graph: whatever stands for an
entity, relation or type is taken as its id. `planner.plan_names` puts names in their place.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NoReturn, TypeVar, assert_never, get_args

from answerpath.core.plan import (
    Aggregate,
    Among,
    Column,
    Compare,
    Comparison,
    Contains,
    Count,
    Edge,
    End,
    Exists,
    Follow,
    Having,
    Instances,
    Nodes,
    OfType,
    Path,
    Plan,
    Start,
    Step,
    Table,
    Tally,
    Test,
    Top,
    Unite,
    Where,
)
from answerpath.core.plan.tokens import BARE_DATE, WORD, Tokens, is_date
from answerpath.core.terms import Kind, Term, number_key

SYNTAX = """\
A plan is a start, then any steps, then at most one end, joined by |.
Starts:
  from("Heat", "Ronin")       these entities or values
  all(City)                   every entity of a type
  having(capital)             everything that has this relation
Steps:
  follow(PATH)                what the path leads to
  follow(PATH, others)        the same, leaving out the entities that the plan started at
  follow(PATH, repeat)        walk the path one or more times
  follow(r@since, to("X"))    a property of the r facts whose other end is X
  type(City)                  keep the entities of a type
  where(PATH)                 keep those from which the path leads somewhere
  where(PATH > 1990)          also <, <=, =, !=, >=; against a value, an entity or a plan
  where(PATH in PLAN)         keep those from which the path leads into that plan's set
  where(PATH contains "x")    keep those whose text or name there holds this
  where(count(PATH) >= 3)     test how many nodes the path leads to
  where(not ...)              keep the rest
  intersect(PLAN), except(PLAN), unite(PLAN)
  highest(PATH), lowest(PATH, 3), highest(count(PATH))
Ends:
  count, exists, sum(PATH), average(PATH), minimum(PATH), maximum(PATH)
  table(self, PATH, count(PATH))    a row for each member; the last column holds the answers
In count(...) and table(...), PATH in PLAN takes only that plan's nodes: count(^part_of in all(City)).
Paths: r goes from subject to object, ^r from object to subject, r/s follows r then s, r@since reads a
property of the fact, and self stays put. Quote a name that holds spaces or punctuation: "place of birth".
Values: 42, 1.5, 1995-12-15, date("1995"), true, false, text("exact text")."""

MAX_DEPTH = 32
"""How deep plans may nest in one another."""

_Function = Literal["sum", "average", "minimum", "maximum"]
_FUNCTIONS: tuple[_Function, ...] = get_args(_Function)
_COMPARISONS: tuple[Comparison, ...] = get_args(Comparison)
_STARTS = ("from", "all", "having")
_STEPS = ("follow", "type", "where", "intersect", "except", "unite", "highest", "lowest")
_ENDS = ("count", "exists", "table", *_FUNCTIONS)
_RESERVED = frozenset({"self", "not", "in", "contains"})  # a relation of such a name is quoted

_T = TypeVar("_T")


def print_plan(plan: Plan) -> str:
    """The plan on one line."""
    stages = [_start(plan.start), *map(_step, plan.steps)]
    if plan.end is not None:
        stages.append(_end(plan.end))
    return " | ".join(stages)


def parse_plan(text: str) -> Plan:
    """The plan that `text` states. Raises `PlanError`, which points at the first fault."""
    return _Parser(text).whole()


def print_name(name: str) -> str:
    """A relation or type as a plan writes it: bare if it is one word, else quoted."""
    return name if WORD.fullmatch(name) and name not in _RESERVED else quote(name)


def quote(text: str) -> str:
    """Text in double quotes, with JSON's escapes for whatever a terminal would not show."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def _term(term: Term) -> str:
    match term.kind:
        case Kind.ENTITY:
            return quote(term.key)
        case Kind.TEXT:
            return f"text({quote(term.key)})"
        case Kind.DATE if not BARE_DATE.fullmatch(term.key):
            return f"date({quote(term.key)})"
    return term.key


def _terms(terms: Sequence[Term]) -> str:
    return ", ".join(map(_term, terms))


def _edge(edge: Edge) -> str:
    qualifier = f"@{print_name(edge.qualifier)}" if edge.qualifier else ""
    return f"{'^' if edge.inverse else ''}{print_name(edge.relation)}{qualifier}"


def _path(path: Path, count: bool = False, of: Plan | None = None) -> str:
    text = ("/".join(map(_edge, path)) or "self") + (f" in {print_plan(of)}" if of else "")
    return f"count({text})" if count else text


def _start(start: Start) -> str:
    match start:
        case Nodes():
            return f"from({_terms(start.terms)})"
        case Instances():
            return f"all({print_name(start.type)})"
        case Having():
            return f"having({_edge(start.edge)})"
    assert_never(start)


def _condition(path: Path, test: Test | None) -> str:
    match test:
        case None:
            return _path(path)
        case Among():
            return _path(path, of=test.plan)
        case Compare():
            value = _term(test.value) if isinstance(test.value, Term) else print_plan(test.value)
            return f"{_path(path)} {test.operator} {value}"
        case Contains():
            return f"{_path(path)} contains {quote(test.text)}"
        case Tally():
            return f"{_path(path, count=True, of=test.of)} {test.operator} {test.count}"
    assert_never(test)


def _step(step: Step) -> str:
    match step:
        case Follow():
            to = f"to({_terms(step.to)})" if step.to else ""
            options = ["others" * step.others, "repeat" * step.repeat, to]
            return f"follow({', '.join([_path(step.path), *filter(None, options)])})"
        case OfType():
            return f"type({print_name(step.type)})"
        case Where():
            if not step.path and isinstance(step.test, Among):
                return f"{'except' if step.negate else 'intersect'}({print_plan(step.test.plan)})"
            return f"where({'not ' * step.negate}{_condition(step.path, step.test)})"
        case Unite():
            return f"unite({print_plan(step.plan)})"
        case Top():
            k = "" if step.k == 1 else f", {step.k}"
            return f"{'lowest' if step.lowest else 'highest'}({_path(step.path, step.by_count, step.of)}{k})"
    assert_never(step)


def _end(end: End) -> str:
    match end:
        case Count():
            return "count"
        case Exists():
            return "exists"
        case Aggregate():
            return f"{end.function}({_path(end.path)})" if end.path else end.function
        case Table():
            return f"table({', '.join(_path(c.path, c.count, c.of) for c in end.columns)})"
    assert_never(end)


class _Parser:
    """Recursive descent. Each method reads one construct and leaves the tokens just after it."""

    def __init__(self, text: str) -> None:
        self.tokens = Tokens(text)
        self.depth = 0

    def whole(self) -> Plan:
        plan = self.plan()
        if self.tokens.peek().kind != "end":
            self.expected("| or the end of the plan")
        return plan

    def expected(self, what: str) -> NoReturn:
        token = self.tokens.peek()
        self.tokens.fail(f"expected {what}, found {'nothing more' if token.kind == 'end' else token.text}")

    def need(self, symbol: str) -> None:
        if not self.tokens.accept(symbol):
            self.expected(symbol)

    def bracketed(self, read: Callable[[], _T]) -> _T:
        self.need("(")
        inner = read()
        self.need(")")
        return inner

    def several(self, read: Callable[[], _T], separator: str = ",") -> tuple[_T, ...]:
        items = [read()]
        while self.tokens.accept(separator):
            items.append(read())
        return tuple(items)

    def keyword(self, words: Sequence[str], what: str) -> str:
        for word in words:
            if self.tokens.accept(word):
                return word
        self.expected(f"{what} ({', '.join(words)})")

    def plan(self) -> Plan:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.tokens.fail(f"plans may nest only {MAX_DEPTH} deep")
        start = self.start()
        steps: list[Step] = []
        end = None
        while self.tokens.accept("|"):
            if end is not None:
                self.tokens.fail(f"nothing can follow {_end(end)}, which ends a plan")
            word = self.keyword(_STEPS + _ENDS, "a step")
            if word in _ENDS:
                end = self.end(word)
            else:
                self.need("(")
                steps.append(self.step(word))
                self.need(")")
        self.depth -= 1
        return Plan(start, tuple(steps), end)

    def start(self) -> Start:
        match self.keyword(_STARTS, "a start"):
            case "from":
                return Nodes(self.bracketed(self.terms))
            case "all":
                return Instances(self.bracketed(lambda: self.name("a type")))
        return Having(self.bracketed(self.edge))

    def step(self, word: str) -> Step:
        match word:
            case "follow":
                return self.follow()
            case "type":
                return OfType(self.name("a type"))
            case "where":
                return self.where()
            case "intersect" | "except":
                return Where((), Among(self.plan()), negate=word == "except")
            case "unite":
                return Unite(self.plan())
        key = self.column()
        k = self.whole_number(least=1) if self.tokens.accept(",") else 1
        return Top(key.path, word == "lowest", k, key.count, key.of)

    def follow(self) -> Follow:
        path = self.path()
        options = set()
        to: tuple[Term, ...] = ()
        while self.tokens.accept(","):
            if self.tokens.at("to") and not (len(path) == 1 and path[0].qualifier):
                self.tokens.fail("to(...) applies only to one relation with a property, as in works_at@since")
            option = self.keyword(("others", "repeat", "to"), "an option")
            options.add(option)
            if option == "to":
                to += self.bracketed(self.terms)
        return Follow(path, "others" in options, "repeat" in options, to)

    def where(self) -> Where:
        negate = self.tokens.accept("not")
        subject = self.column()
        comparable = subject.count or subject.of is None
        operator = next((sign for sign in _COMPARISONS if comparable and self.tokens.accept(sign)), None)
        test: Test | None = None
        if subject.count:
            if operator is None:
                self.expected("a comparison, as in count(...) > 2")
            test = Tally(operator, self.whole_number(least=0), subject.of)
        elif subject.of is not None:
            test = Among(subject.of)
        elif operator is not None:
            test = Compare(operator, self.plan() if self.tokens.at_call(*_STARTS) else self.term())
        elif self.tokens.accept("contains"):
            test = Contains(self.name("text in quotes"))
        elif not self.tokens.at(")"):
            self.expected("a comparison, in, contains or )")
        if self.tokens.at("and"):
            self.tokens.fail("give each condition its own step: where(...) | where(...)")
        if self.tokens.at("or"):
            self.tokens.fail("for alternatives use where(... in from(a, b)), or unite(...)")
        return Where(subject.path, test, negate)

    def end(self, word: str) -> End:
        if word == "table":
            return Table(self.bracketed(lambda: self.several(self.column)))
        for function in _FUNCTIONS:
            if word == function:
                return Aggregate(function, self.bracketed(self.path) if self.tokens.at("(") else ())
        if self.tokens.accept("("):
            self.need(")")
        return Count() if word == "count" else Exists()

    def column(self) -> Column:
        if self.tokens.at_call("count"):
            self.tokens.take()
            return replace(self.bracketed(self.targets), count=True)
        return self.targets()

    def targets(self) -> Column:
        return Column(self.path(), of=self.plan() if self.tokens.accept("in") else None)

    def path(self) -> Path:
        return () if self.tokens.accept("self") else self.several(self.edge, "/")

    def edge(self) -> Edge:
        inverse = self.tokens.accept("^")
        relation = self.name("a relation")
        return Edge(relation, inverse, self.name("a property") if self.tokens.accept("@") else "")

    def name(self, what: str) -> str:
        if self.tokens.peek().kind not in ("word", "string"):
            self.expected(what)
        return self.tokens.take().value

    def whole_number(self, least: int) -> int:
        token = self.tokens.peek()
        if not (
            token.kind == "number" and re.fullmatch(r"\d{1,18}", token.text) and int(token.text) >= least
        ):
            self.expected(f"a whole number from {least} up")
        return int(self.tokens.take().text)

    def terms(self) -> tuple[Term, ...]:
        return () if self.tokens.at(")") else self.several(self.term)

    def term(self) -> Term:
        token = self.tokens.peek()
        if self.tokens.at_call("text"):
            self.tokens.take()
            return Term(self.bracketed(lambda: self.name("text in quotes")), Kind.TEXT)
        if self.tokens.at_call("date"):
            self.tokens.take()
            return self.bracketed(self.date)
        if token.kind == "date":
            return self.date()
        if token.kind == "number":
            return Term(number_key(self.tokens.take().text), Kind.NUMBER)
        if self.tokens.at("true") or self.tokens.at("false"):
            return Term(self.tokens.take().text, Kind.BOOLEAN)
        return Term(self.name('a value or a name, such as 42 or "Heat"'))

    def date(self) -> Term:
        if not is_date(self.tokens.peek().value):
            self.expected("a date such as 1995, 1995-12 or 1995-12-15")
        return Term(self.tokens.take().value, Kind.DATE)
