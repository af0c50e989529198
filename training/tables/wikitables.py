"""Sketches for some of the `train` questions of WikiTableQuestions, which itself gives only answers.

The sketches are model-labelled. The questions are Pasupat and Liang's (2015), and are read from the data set.

A line of `wikitables.tsv` holds a question's id and its sketch. A column goes by its id in the catalog of the
table added as CSV, percent-encoded where `parse_sketch` would split it: `area_(km2)` is `area_%28km2%29`.
No table is labelled whose id has a CRC-32 that divides by ten: those are kept for calibration.
"""

from pathlib import Path
from urllib.parse import unquote

from answerpath.planner.network.sketch import Item, Node, Part, Sketch, SketchError, Words, parse_sketch
from benchmarks.table_sets import questions

LABELS = Path(__file__).with_suffix(".tsv")


def labelled() -> dict[str, list[tuple[str, Sketch]]]:
    """Each question's text with its sketch, by the id of its table."""
    asked = {question["id"]: question for question in questions("wikitables", "train")}
    by_table: dict[str, list[tuple[str, Sketch]]] = {}
    for line in LABELS.read_text(encoding="utf-8").splitlines():
        id, written = line.split("\t")
        text = asked[id]["question"]
        sketch = tuple(_resolved(clause, text) for clause in parse_sketch(written))
        by_table.setdefault(asked[id]["table"], []).append((text, sketch))
    return by_table


def _resolved(node: Node, question: str) -> Node:
    """With the columns' own ids. Raises `SketchError` for words that are not the question's."""

    def resolve(part: Part) -> Part:
        match part:
            case Item(table, column):
                return Item(table, unquote(column))
            case Words(text):
                if text not in question:
                    raise SketchError(f"{question!r} does not say {text!r}")
                return part
            case Node():
                return _resolved(part, question)
        return tuple(_resolved(clause, question) for clause in part)

    return Node(node.operator, tuple(map(resolve, node.arguments)))
