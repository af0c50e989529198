"""Held-out questions as analysts type them, over five invented data sets. See workplace/README.md."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from answerpath import Answer, Workspace
from benchmarks.table_sets import Cell, Rows, cell_key, exact_rows

FOLDER = Path(__file__).parent / "workplace"
SURE = 0.8
ROUNDING = 0.005 + 1e-9  # half of the second decimal place, and room for binary fractions
DECLINED = ("no_answer", "ambiguous")
TRUTH_VALUES = {"yes": "true", "no": "false"}
HEADINGS = (
    "Data set",
    "Right",
    "Right, of answerable",
    "Declined, of unanswerable",
    "Declined, of answerable",
    "Confidently wrong",
    f"Right, at {SURE} or more",
    "Errors",
)


Question = dict[str, Any]


@dataclass(frozen=True)
class Result:
    question: Question
    answer: Answer
    right: bool

    @property
    def declined(self) -> bool:
        return self.answer.status in DECLINED

    @property
    def sure(self) -> bool:
        return self.answer.status == "answered" and self.answer.confidence >= SURE


def data_sets() -> list[str]:
    return sorted(file.parent.name for file in FOLDER.glob("*/questions.jsonl"))


def questions(name: str) -> list[Question]:
    lines = (FOLDER / name / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def is_right(question: Question, answer: Answer) -> bool:
    """An unanswerable question must be declined; an error is not a refusal."""
    if question["rows"] is None:
        return answer.status in DECLINED
    given = answer.rows or [[cell] for cell in answer.answers]
    return answer.status == "answered" and any(
        exact_rows(_snapped(given, gold), gold) for gold in _accepted(question)
    )


def _accepted(question: Question) -> Iterator[Rows]:
    """Each way to write the gold rows."""
    rows = question["rows"]
    yield rows
    if "rows_by_id" in question:
        yield question["rows_by_id"]
    if question["type"] == "share":
        yield [[100 * rows[0][0]]]
    if question["type"] == "yes_no":
        yield [[TRUTH_VALUES[rows[0][0]]]]


def _snapped(given: Rows, gold: Rows) -> Rows:
    """The given rows, with each number that is a gold one but for rounding replaced by it."""
    numbers = [cell for row in gold for cell in row if isinstance(cell, int | float)]

    def snap(cell: Cell) -> Cell:
        if not numbers or not isinstance(cell_key(cell), float):
            return cell
        value = float(str(cell).replace(",", ""))
        nearest = min(numbers, key=lambda number: abs(number - value))
        return nearest if abs(nearest - value) <= ROUNDING else cell

    return [[snap(cell) for cell in row] for row in given]


def ask_all(name: str) -> Iterator[Result]:
    with Workspace.temporary() as workspace:
        workspace.add(*sorted((FOLDER / name / "data").iterdir()))
        for question in questions(name):
            answer = workspace.ask(question["question"], evidence=0)
            yield Result(question, answer, is_right(question, answer))


def totals(results: Sequence[Result]) -> list[str]:
    """The cells under `HEADINGS`, after the first."""
    answerable = [it for it in results if it.question["rows"] is not None]
    return [
        _share([it.right for it in results]),
        _share([it.right for it in answerable]),
        _share([it.declined for it in results if it.question["rows"] is None]),
        _share([it.declined for it in answerable]),
        _share([it.sure and not it.right for it in results]),
        _share([it.right for it in results if it.sure]),
        str(sum(it.answer.status == "error" for it in results)),
    ]


def _share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%} ({sum(flags)}/{len(flags)})" if flags else "-"


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failures", action="store_true", help="list each failure; this spends the set")
    options = parser.parse_args()
    _print_row(*HEADINGS)
    _print_row(*["---"] * len(HEADINGS))
    everything: list[Result] = []
    for name in data_sets():
        results = list(ask_all(name))
        _print_row(name, *totals(results))
        everything += results
    _print_row("overall", *totals(everything))
    if options.failures:
        for it in everything:
            if not it.right:
                print(json.dumps({**it.question, "answer": it.answer.to_dict()}, ensure_ascii=False))


if __name__ == "__main__":
    main()
