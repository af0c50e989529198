"""Fixing the day of a run, so that one run sees one day and no remembered result outlives it."""

from datetime import date
from typing import Any

from answerpath.core.plan import Call, Constant, Follow, OfType, Operator, Plan
from answerpath.core.terms import Kind, Term

_TODAY = Call("today")


def today() -> date:
    return date.today()


def as_of_today(plan: Plan) -> Plan:
    """With the date as the argument of each `today()`."""
    parts = (part for part in (*plan.steps, plan.end) if part and not isinstance(part, Follow | OfType))
    if not any(_TODAY in part.walk() for part in parts):
        return plan
    dated = Call("today", (Constant(Term(today().isoformat(), Kind.DATE)),))

    def rewrite(part: Any) -> Any:
        return dated if part == _TODAY else part.rewritten(rewrite) if isinstance(part, Operator) else part

    return plan.rewritten(rewrite)
