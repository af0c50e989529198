"""A plan told as instructions in plain English. Its ids must already have been replaced by names."""

from collections.abc import Sequence

from answerpath.core.plan import (
    Aggregate,
    Among,
    Column,
    Compare,
    Contains,
    Count,
    Edge,
    End,
    Exists,
    Follow,
    Instances,
    Nodes,
    OfType,
    Path,
    Plan,
    Start,
    Step,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.terms import Kind, Term

_COMPARISONS = {
    "<": "less than",
    "<=": "at most",
    "=": "exactly",
    "!=": "other than",
    ">=": "at least",
    ">": "more than",
}
_DATE_COMPARISONS = {"<": "before", "<=": "no later than", ">=": "no earlier than", ">": "after"}
_FUNCTIONS = {"sum": "total", "average": "average", "minimum": "lowest", "maximum": "highest"}


def in_words(plan: Plan) -> list[str]:
    """One sentence for the start, each step and the end."""
    return [f"{clause[0].upper()}{clause[1:]}" for clause in _clauses(plan)]


def _clauses(plan: Plan) -> list[str]:
    clauses = [f"start at {_start(plan.start)}", *(_step(step, plan.start) for step in plan.steps)]
    return clauses if plan.end is None else [*clauses, _end(plan.end)]


def _inner(plan: Plan) -> str:
    if not plan.steps and plan.end is None:
        return _start(plan.start, "or")
    return f"({', then '.join(_clauses(plan))})"


def _listed(items: Sequence[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return items[0] if items else "nothing"
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def _terms(terms: Sequence[Term], conjunction: str = "and") -> str:
    return _listed([f"“{term.key}”" if term.kind is Kind.TEXT else term.key for term in terms], conjunction)


def _edge(edge: Edge) -> str:
    relation = f"“{edge.relation}”{' backwards' if edge.inverse else ''}"
    return f"the “{edge.qualifier}” of {relation}" if edge.qualifier else relation


def _path(path: Path) -> str:
    return " then ".join(map(_edge, path)) or "value"


def _column(column: Column) -> str:
    if column.count:
        return f"number of {_targets(column.path, column.of)}"
    return _targets(column.path, column.of) if column.path else "name"


def _targets(path: Path, of: Plan | None) -> str:
    return _path(path) if of is None else f"{_path(path)} to {_inner(of)}"


def _start(start: Start, conjunction: str = "and") -> str:
    if isinstance(start, Nodes):
        return _terms(start.terms, conjunction)
    if isinstance(start, Instances):
        return f"{'every' if conjunction == 'and' else 'any'} {start.type}"
    whatever = "everything" if conjunction == "and" else "anything"
    if start.edge.inverse and not start.edge.qualifier:
        return f"{whatever} that “{start.edge.relation}” leads to"
    return f"{whatever} that has {_edge(start.edge)}"


def _step(step: Step, start: Start) -> str:
    match step:
        case Follow():
            to = f" to {_terms(step.to, 'or')}" if step.to else ""
            repeat = " as far as it goes" if step.repeat else ""
            others = f", leaving out {_start(start)}" if step.others and isinstance(start, Nodes) else ""
            return f"follow {_path(step.path)}{to}{repeat}{others}" if step.path else f"stay there{others}"
        case OfType():
            return f"keep each {step.type}"
        case Unite():
            return f"add {_inner(step.plan)}"
        case Top():
            key = _column(Column(step.path, True, step.of)) if step.by_count else _path(step.path)
            kept = "the one" if step.k == 1 else f"the {step.k}"
            return f"keep {kept} with the {'lowest' if step.lowest else 'highest'} {key}"
    return f"{'leave out' if step.negate else 'keep'} {_condition(step)}"


def _condition(step: Where) -> str:
    test = step.test
    subject = f"those whose {_path(step.path)}"
    match test:
        case Among():
            return f"{subject} is {_inner(test.plan)}" if step.path else f"those in {_inner(test.plan)}"
        case Contains():
            return f"{subject if step.path else 'those whose name'} contains “{test.text}”"
        case Tally():
            return f"those with {_COMPARISONS[test.operator]} {test.count} of {_targets(step.path, test.of)}"
        case Compare():
            dated = isinstance(test.value, Term) and test.value.kind is Kind.DATE
            comparison = (dated and _DATE_COMPARISONS.get(test.operator)) or _COMPARISONS[test.operator]
            value = _terms([test.value]) if isinstance(test.value, Term) else _inner(test.value)
            return f"{subject} is {value if test.operator == '=' else f'{comparison} {value}'}"
    return f"those that have {_path(step.path)}" if step.path else "them all"


def _end(end: End) -> str:
    match end:
        case Count():
            return "count them"
        case Exists():
            return "say whether there are any"
        case Aggregate():
            return f"give the {_FUNCTIONS[end.function]} {_path(end.path)}"
    return f"for each, give its {_listed([_column(column) for column in end.columns])}"
