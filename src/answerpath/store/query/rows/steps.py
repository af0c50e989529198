"""Filtering, grouping, ordering and slicing a frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from answerpath.core.plan import (
    Best,
    Column,
    Each,
    Expression,
    Filter,
    Group,
    OfType,
    Order,
    Slice,
    SortKey,
    Step,
    Top,
    Where,
)
from answerpath.core.plan.kinds import KindError
from answerpath.runtime.budget import check_time
from answerpath.store.index.arrays import Floats, Ints
from answerpath.store.query.rows.evaluate import Evaluator, free_routes
from answerpath.store.query.rows.frames import Binding, Frame, Groups, route_of, through
from answerpath.store.query.rows.ordering import encoded, runs, sort_keys
from answerpath.store.query.rows.values import Cells

_SAMPLE = 20_000  # rows that give a first bound on the best few
_SPARE_GROUPS = 4096


def apply_steps(evaluator: Evaluator, frame: Frame, steps: Sequence[Step]) -> Frame:
    for step, following in zip(steps, (*steps[1:], None), strict=False):
        check_time()
        if isinstance(step, Order):
            most = following.n if isinstance(following, Slice) and following.part == "first" else None
            frame = ordered(evaluator, frame, step.keys, most).after(step)
        else:
            frame = _applied(evaluator, frame, step).after(step)
    return frame


def _applied(evaluator: Evaluator, frame: Frame, step: Step) -> Frame:
    match step:
        case Where():
            return frame.keeping(evaluator.holds(frame, step))
        case Filter(condition):
            return frame.keeping(evaluator.holds(frame, condition))
        case OfType(type_id):
            return frame.keeping(evaluator.sets.classes.are(member_nodes(frame), type_id))
        case Top():
            return _applied(evaluator, frame, step.general())
        case Best(key, lowest, k):
            keys = _keys(evaluator, frame, SortKey(key, not lowest), measured=True)
            rows = _leading(keys, k)
            return _sorted(frame, rows[keys[rows] < np.inf], [keys])
        case Each(path):
            return _joined(evaluator, frame, step) if path else frame
        case Group(keys):
            return grouped(evaluator, frame, keys)
        case Slice():
            return _sliced(evaluator, frame, step)
    return frame  # a set has no repeats for `Distinct` to drop


def member_nodes(frame: Frame) -> Ints:
    """Each row's node, or its group's key if that is one, else -1."""
    if (key := frame.key(Column(()))) is None:
        return frame.bound[()].nodes()
    return np.full(frame.size, -1, np.int32) if key.values.nodes is None else key.spread(key.values.nodes)


def _joined(evaluator: Evaluator, frame: Frame, step: Each) -> Frame:
    route = route_of(step.path)
    for end in range(1, len(route) + 1):
        frame, _ = evaluator.binder.bind(frame, route[:end])
        frame = frame.keeping(frame.bound[route[:end]].nodes() >= 0)
    return replace(frame, pinned=frame.pinned | {route[:end] for end in range(1, len(route) + 1)})


def grouped(evaluator: Evaluator, frame: Frame, keys: Sequence[Expression]) -> Frame:
    """With no keys there is one group, even of no rows."""
    inside, origins = replace(frame, ranks=None), None
    # A hop at a time, which drops no way to a key: an aggregate may go on from any node along it.
    for route in (route for key in keys for route in free_routes(key, frame)):
        for end in range(1, len(route) + 1):
            known_part = inside.bound_part(route)
            if known_part is None or end > len(known_part):
                inside, back = evaluator.binder.bind(inside, route[:end])
                origins = through(origins, back)
    owners, count = np.broadcast_to(np.intp(0), inside.size), 1
    columns: dict[Expression, Cells] = {}
    for key in keys:
        codes, values = encoded(evaluator.cells(inside, key))
        owners, count = owners * len(values) + codes if columns else codes, count * len(values)
        if count > inside.size + _SPARE_GROUPS:
            used, owners = np.unique(owners, return_inverse=True)
        else:
            used = np.arange(count)
        earlier, own = np.divmod(used, max(len(values), 1))
        columns = {name: cells.take(earlier) for name, cells in columns.items()}
        columns[key], count = Cells(values, own, len(used)), len(used)
    sizes = np.bincount(owners, minlength=count) if keys else np.array([inside.size])
    ids = np.flatnonzero(sizes) if keys else np.zeros(1, np.intp)
    bound = {}
    for key, cells in columns.items():
        if isinstance(key, Column) and key.path and (known := inside.bound.get(route_of(key.path, key.of))):
            assert cells.values.nodes is not None
            nodes = cells.take(ids).spread(cells.values.nodes)
            places = np.where(nodes < 0, len(known.domain), known.domain.nodes.searchsorted(nodes))
            bound[route_of(key.path, key.of)] = Binding(known.domain, None, places)
    return Frame(frame.plan, len(ids), bound, groups=Groups(columns, inside, owners, origins, sizes), ids=ids)


def ordered(evaluator: Evaluator, frame: Frame, keys: Sequence[SortKey], most: int | None = None) -> Frame:
    """With `most`, the rows that cannot be among so many first may be left out."""
    first = _keys(evaluator, frame, keys[0])
    rows = np.arange(frame.size) if most is None else _leading(first, most)
    frame = frame.take(rows)
    columns = [first[rows], *(_keys(evaluator, frame, key) for key in keys[1:])]
    return _sorted(frame, np.arange(frame.size), columns)


def _keys(evaluator: Evaluator, frame: Frame, key: SortKey, measured: bool = False) -> Floats:
    """Each row's least key. With `measured`, names have none."""
    bound, back = evaluator.bind(frame, key.value)
    cells = evaluator.cells(bound, key.value)
    if measured and cells.values.has_names:
        cells = cells.pick(np.where(cells.spread(cells.values.is_named), -1, np.arange(cells.size)))
    keys = sort_keys(cells, evaluator.table, key.value.text(), key.descending)
    if back is None:
        return keys
    least = np.full(frame.size, np.inf)
    np.minimum.at(least, back, keys)
    return least


def _leading(keys: Floats, count: int) -> Ints:
    """The rows of the `count` least keys, with ties."""
    if count >= len(keys):
        return np.arange(len(keys))
    sample = keys[:: max(1, len(keys) // max(_SAMPLE, count))]
    rows = np.flatnonzero(keys <= np.partition(sample, count - 1)[count - 1])
    return rows.compress(keys[rows] <= np.partition(keys[rows], count - 1)[count - 1])


def _sorted(frame: Frame, rows: Ints, keys: Sequence[Floats]) -> Frame:
    order, begins = runs(*(key[rows] for key in keys))
    return replace(frame.take(rows[order]), ranks=begins.cumsum())


def _sliced(evaluator: Evaluator, frame: Frame, step: Slice) -> Frame:
    if not frame.size:
        return frame
    if frame.ranks is None:
        places = evaluator.positions(frame)
        if not places.present().all():
            raise KindError(
                f"{step.statement()} needs an order, and these are not a table's rows; add order(...)"
            )
        frame = _sorted(frame, np.arange(frame.size), [places.spread(places.values.magnitudes)])
    ranks = frame.ranks
    assert ranks is not None
    if step.part == "nth":
        return frame.keeping(np.unique(ranks, return_inverse=True)[1] == min(step.n, frame.size + 1) - 1)
    if step.part == "last":
        return frame.keeping(ranks >= ranks[max(frame.size - step.n, 0)])
    first = ranks <= ranks[min(step.n, frame.size) - 1]
    return frame.keeping(first if step.part == "first" else ~first)
