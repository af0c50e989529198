"""Cells that hold several values."""

import ast
import csv

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from answerpath.core.records import Role
from answerpath.sources.batches import flags, holds
from answerpath.sources.tables.grid import LIST_MARK, cell_text, filled
from answerpath.sources.vocabulary import key_stem, singular

_COMPANY_ENDS = r"(?i), (?:inc|ltd|llc|jr|sr|co|the)\b"
_OFTEN_SEVERAL = ("cast", "starring", "genre", "tag", "keyword", "skill")
_REMARKS = ("note", "comment", "remark", "detail", "address")
_SAMPLE = 2000
_LONGEST_LITERAL = 100_000
_QUOTED = r"""(?:"(?:[^"\\]|\\["\\/nt]|\\u[0-9a-fA-F]{4})*"|'(?:[^'\\]|\\['\\nt])*')"""
_ITEM = rf"\s*(?:{_QUOTED}|-?\d+(?:\.\d+)?)\s*"
_BRACED_ITEM = r'(?:"(?:[^"\\]|\\.)*"|[^{}",:]+)'
_LITERAL = rf"^(?:\[(?:{_ITEM}(?:,{_ITEM})*)?\]|\{{(?:{_BRACED_ITEM}(?:,{_BRACED_ITEM})*)?\}}|)$"


def from_literals(cells: pa.Array) -> pa.Array | None:
    """The lists, if the cells are written as in JSON, Python or PostgreSQL: `["a", "b"]`, `{a,b}`."""
    if not all(pc.all(pc.match_substring_regex(some, _LITERAL)).as_py() for some in (cells[:10], cells)):
        return None
    texts: list[str] = cells.to_pylist()
    if not any("," in text or text.startswith(("['", '["')) for text in texts):
        return None  # {a GUID} and [1] are not lists
    if max(map(len, texts)) > _LONGEST_LITERAL:
        return None
    try:
        return pa.array(map(_literal, texts), pa.string())
    except (SyntaxError, ValueError, csv.Error):
        return None


def _literal(text: str) -> str:
    if text.startswith("["):
        return cell_text(ast.literal_eval(text.replace("\\/", "/")))
    return cell_text(next(csv.reader([text[1:-1]], escapechar="\\"), []))


def separator_of(
    cells: pa.Array, distinct: pa.Array, relation: str, role: Role, *, asked: bool
) -> str | None:
    """The mark between the items of a column of lists. A comma needs more evidence than the others."""
    if holds(distinct, LIST_MARK) or role == Role.DESCRIPTION:
        return None
    sample = [cell for cell in cells[:_SAMPLE].to_pylist() if cell]
    plural = singular(relation) != relation or role == Role.ALIAS or relation in _OFTEN_SEVERAL
    for mark in "|;,":
        listed = [[item.strip() for item in cell.split(mark)] for cell in sample if mark in cell]
        if not listed:
            continue
        items = [item for cell in listed for item in cell]
        short = sum(len(item.split()) for item in items) <= 4 * len(items)
        if mark == ",":
            numeric = any(item[:1].isdigit() for item in items) and key_stem(relation) is None
            short &= not numeric and not flags(pc.match_substring_regex(distinct, _COMPANY_ENDS)).any()
        usual = _in_any_place(listed, sample) if mark == "," else len(listed) * 5 >= len(sample)
        if asked or (short and (plural or usual) and not any(word in relation for word in _REMARKS)):
            return mark
    return None


def _in_any_place(listed: list[list[str]], sample: list[str]) -> bool:
    """Whether items come both first and later, as those of a list do, and those of `Paris, France` do not."""
    first, later = {cell[0] for cell in listed}, {item for cell in listed for item in cell[1:]}
    both = first & later
    return len(both) > 1 and len((first | set(sample)) & later) * 2 >= len(later)


def items_of(cells: pa.Array, separator: str = LIST_MARK) -> tuple[np.ndarray, pa.Array]:
    """The row of each item of the cells, and the items."""
    rows = np.arange(len(cells))
    if pc.any(pc.match_substring(cells, separator)).as_py():
        lists = pc.split_pattern(cells, separator)
        rows, cells = pc.list_parent_indices(lists).to_numpy(), pc.utf8_trim_whitespace(lists.flatten())
    present = filled(cells)
    return rows[present], cells.filter(present)
