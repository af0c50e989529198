"""The operator that states each thing most simply.

`Where`, `Top` and `Aggregate` are the common cases of a filter, a ranking and a summary. They run on whole
sets and on any server, so whatever builds a plan asks here and gets them wherever they will do.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from answerpath.core.plan.base import Condition, End, Expression, Plan, Step
from answerpath.core.plan.conditions import (
    Among,
    Compare,
    Compared,
    Comparison,
    Contains,
    Matches,
    Missing,
    Tally,
    Where,
    Within,
)
from answerpath.core.plan.ends import Aggregate, Count, Summary
from answerpath.core.plan.expressions import Aggregation, Column, Constant, Subplan
from answerpath.core.plan.paths import Path, is_typed
from answerpath.core.plan.rows import Best, Filter, Group, Shift, Table
from answerpath.core.plan.sets import Follow, OfType, Top, Unite
from answerpath.core.terms import Kind, Term


def compared(operator: Comparison, left: Expression, right: Expression) -> Condition:
    match left, right:
        case Column(path, None), Constant(term, "") if term.kind is not Kind.TEXT or operator in ("=", "!="):
            return Where(path, Compare(operator, term))
        case Column(path, None), Subplan(plan):
            return Where(path, Compare(operator, plan))
        case Aggregation("count", Column(path, of), None, False), Constant(Term(key, Kind.NUMBER), "") if (
            key.isdecimal() and len(key) < 19
        ):
            return Where(path, Tally(operator, int(key), of))
    return Compared(operator, left, right)


def within(value: Expression, plan: Plan) -> Condition:
    return Where(value.path, Among(plan)) if isinstance(value, Column) else Within(value, plan)


def contains(value: Expression, part: str) -> Condition:
    return (
        Where(value.path, Contains(part)) if isinstance(value, Column) else Matches("contains", value, part)
    )


def missing(value: Expression) -> Condition:
    return Where(value.path, None, negate=True) if isinstance(value, Column) else Missing(value)


def keeping(condition: Condition) -> Step:
    return condition if isinstance(condition, Where) and not is_typed(condition.path) else Filter(condition)


def best(key: Expression, lowest: bool = False, k: int = 1) -> Step:
    match key:
        case Column(path, None) if not is_typed(path):
            return Top(path, lowest, k)
        case Aggregation("count", Column(path, of), None, False) if not is_typed(path):
            return Top(path, lowest, k, True, of)
    return Best(key, lowest, k)


def summary(columns: tuple[Expression, ...], headings: tuple[str, ...] = ()) -> End:
    match () if headings else columns:
        case (Aggregation("count", None, None),):
            return Count()
        case (
            Aggregation("sum" | "average" | "minimum" | "maximum" as how, Column(path, None), None, False),
        ) if not is_typed(path):
            return Aggregate(how, path)
    return Summary(columns, headings)


def with_keys(plan: Plan) -> Plan:
    """The same plan, whose table names the key of its groups where it had `self`."""
    key: Expression = Column(())
    parts: list[Any] = []
    for part in (*plan.steps, plan.end):
        if isinstance(part, Group):
            key = key if part.keys == (Column(()),) else part.keys[-1]
        elif isinstance(part, Follow | Unite | Shift):
            key = Column(())
        if isinstance(part, Table):
            parts.append(replace(part, columns=tuple(key if c == Column(()) else c for c in part.columns)))
        else:
            parts.append(part)
    return Plan(plan.start, tuple(parts[:-1]), parts[-1])


def following(path: Path, others: bool = False) -> Iterator[Step]:
    """The steps that follow a path whose edges may have types."""
    done = 0
    for end, edge in enumerate(path, 1):
        if edge.type or end == len(path):
            yield Follow((*path[done : end - 1], replace(edge, type="")), others and end == len(path))
            yield from [OfType(edge.type)] if edge.type else []
            done = end
