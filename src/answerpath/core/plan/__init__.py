"""Plans: small typed queries. A plan starts with a set of nodes and passes it through steps.

Each operator is one class, which holds its text, its plain words and the kinds that it takes and gives.
Relations and types are named by id. `text` parses plans, and `store.query` runs them.
"""

from answerpath.core.plan.base import Condition, End, Expression, Operator, Plan, Start, Step
from answerpath.core.plan.conditions import (
    Among,
    And,
    Between,
    Compare,
    Compared,
    Comparison,
    Contains,
    Matches,
    Missing,
    Not,
    Or,
    Tally,
    Test,
    Where,
    Within,
)
from answerpath.core.plan.ends import Aggregate, Connection, Count, Exists, Summary
from answerpath.core.plan.expressions import Aggregation, Arithmetic, Column, Constant, Subplan, tally
from answerpath.core.plan.functions import Call, Convert
from answerpath.core.plan.paths import Edge, Path
from answerpath.core.plan.rows import Best, Distinct, Each, Filter, Group, Order, Shift, Slice, SortKey, Table
from answerpath.core.plan.sets import Follow, Having, Instances, Nodes, OfType, Top, Unite

__all__ = [
    "Aggregate", "Aggregation", "Among", "And", "Arithmetic", "Best", "Between", "Call", "Column", "Compare",
    "Compared", "Comparison", "Condition", "Connection", "Constant", "Contains", "Convert", "Count",
    "Distinct", "Each", "Edge", "End", "Exists", "Expression", "Filter", "Follow", "Group", "Having",
    "Instances", "Matches", "Missing", "Nodes", "Not", "OfType", "Operator", "Or", "Order", "Path", "Plan",
    "Shift", "Slice", "SortKey", "Start", "Step", "Subplan", "Summary", "Table", "Tally", "Test", "Top",
    "Unite", "Where", "Within", "tally",
]  # fmt: skip
