"""Puts the value of each form field with the label that is printed beside it or above it."""

import math
from dataclasses import replace

from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.lines import Fragment
from answerpath.sources.documents.pdf.page.annotations import TICKED, UNTICKED, Field
from answerpath.sources.documents.pdf.prose import is_open

_SIZE = 10.0  # of a value that has no text near it
_LONGEST_LABEL = 60


def with_fields(fragments: list[Fragment], fields: list[Field]) -> list[Fragment]:
    if not fields:
        return fragments
    # Lines to write on are no text, and would part a label from its value.
    trimmed = [_without_blank(fragment) for fragment in fragments]
    printed = [fragment for fragment in trimmed if fragment.text]
    labels = {field: _label(field, printed, fields) for field in fields}
    used: set[Fragment | None] = set()
    found: list[Fragment] = []
    for field, label in labels.items():
        if label is None or label in used:
            if field.value:
                found.append(_alone(field, printed))
        elif field.value:
            used.add(label)
            found.append(_labelled(field, label))
    return sorted([*(one for one in printed if one not in used), *found], key=lambda one: one.order)


def _without_blank(fragment: Fragment) -> Fragment:
    text = fragment.text.rstrip("_.… ") if fragment.text.endswith(("__", "....", "……")) else fragment.text
    return replace(fragment, text=text, right=fragment.left + fragment.width * len(text) / len(fragment.text))


def _label(field: Field, printed: list[Fragment], fields: list[Field]) -> Fragment | None:
    level: list[Box] = [one for one in printed if field.top - 2 <= one.y <= field.bottom + 2]
    level += [other for other in fields if other is not field and field.top <= other.y <= field.bottom]
    left = max((one for one in level if one.x < field.left), key=lambda one: one.right, default=None)
    right = min((one for one in level if one.left > field.x), key=lambda one: one.left, default=None)
    before = field.left - left.right if isinstance(left, Fragment) else math.inf
    is_tick = field.value in (TICKED, UNTICKED)
    if is_tick and isinstance(right, Fragment) and right.left - field.right < min(before, 1.5 * right.size):
        return right
    above = _above(field, printed)
    if isinstance(left, Fragment) and (not above or before < 4 * left.size or left.text.endswith(":")):
        return left
    return above


def _above(field: Field, printed: list[Fragment]) -> Fragment | None:
    over = (
        one
        for one in printed
        if -one.size < field.top - one.y < 1.8 * one.size
        and field.left - one.size < one.left < field.right
        and len(one.text) <= _LONGEST_LABEL
    )
    return min(over, key=lambda one: abs(one.left - field.left) + field.top - one.y, default=None)


def _labelled(field: Field, label: Fragment) -> Fragment:
    if label.left > field.x:
        return replace(label, left=field.left, text=f"{field.value} {label.text}")
    is_name = label.text[-1] not in ":?,." and len(label.text) <= _LONGEST_LABEL and not is_open(label.text)
    left, _, right, _ = around([label, field])
    text = f"{label.text}{':' * (is_name and len(label.text) > 1)} {field.value}"
    return replace(label, left=left, right=right, text=text, bold=False)


def _alone(field: Field, printed: list[Fragment]) -> Fragment:
    nearest = min(printed, key=lambda one: abs(one.y - field.y) * 10 + abs(one.x - field.x), default=None)
    size = nearest.size if nearest else _SIZE
    top = nearest.top if nearest and field.top <= nearest.y <= field.bottom else field.top
    text = f"{field.name.rstrip(':')}: {field.value}" if field.name else field.value
    order = nearest.order + 0.5 if nearest else field.top
    return Fragment(field.left, top, field.right, top + size, text, top + 0.8 * size, size, False, order)
