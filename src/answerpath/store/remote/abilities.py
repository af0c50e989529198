"""Which plans a server runs as they are, and which it can never run."""

from answerpath.core.errors import InputError
from answerpath.core.plan import (
    Among,
    Best,
    Call,
    Compare,
    Contains,
    Count,
    Exists,
    Follow,
    Group,
    Having,
    Instances,
    Nodes,
    OfType,
    Operator,
    Order,
    Plan,
    Shift,
    Slice,
    Table,
    Tally,
    Top,
    Unite,
    Where,
)
from answerpath.core.plan.paths import is_typed
from answerpath.language.units import unit_of_heading
from answerpath.store.remote.requests import Ranked
from answerpath.store.remote.survey import Survey

_ON_SETS = (
    Plan,
    Nodes,
    Instances,
    Having,
    Follow,
    OfType,
    Unite,
    Count,
    Exists,
    Among,
    Compare,
    Contains,
    Tally,
)


def is_on_sets(operator: Operator, survey: Survey) -> bool:
    """Whether it takes sets to sets throughout. One query then gives a plan's answers and their proofs."""
    return all(_is_on_sets(part, survey) for part in operator.walk())


def _is_on_sets(part: Operator, survey: Survey) -> bool:
    if reads_zones(part, survey):
        return False
    match part:
        case Where((*_, last), Compare(value=Plan())) if unit_of_heading(
            last.qualifier or survey.relation_name(last.relation)
        ):
            return False
        case Where(path) | Top(path):
            return not is_typed(path)
    return isinstance(part, _ON_SETS)


def reads_zones(part: Operator, survey: Survey) -> bool:
    """Whether it compares or ranks times whose zones matter. A query goes by the written digits."""
    match part:
        case Where(path, Compare()) | Top(path, by_count=False):
            return not isinstance(part, Ranked) and survey.may_be_zoned(path)
    return False


def refuse_positions(plan: Plan) -> None:
    """A database keeps its facts in no order."""
    for part in plan.walk():
        if isinstance(part, Shift):
            raise _no_position(part.statement())
        if isinstance(part, Call) and part.function == "position":
            raise _no_position(part.text())
        is_ordered = False
        for step in part.steps if isinstance(part, Plan) else ():
            if isinstance(step, Slice) and not is_ordered:
                raise _no_position(f"{step.statement()} with no order")
            if isinstance(step, Order | Best | Top | Follow | Unite | Group | Table):
                is_ordered = isinstance(step, Order | Best | Top)


def _no_position(operator: str) -> InputError:
    return InputError(
        f"{operator} needs a row's position in its source, which a server does not keep; use order(...)"
    )
