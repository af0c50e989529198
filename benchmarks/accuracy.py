"""Asks a fixed sample of each public development set, and fails if one scores below its recorded level.

python -m benchmarks.accuracy [SET ...]

The sets and their levels are in accuracy.toml. There are no examples, and the settings are the defaults.
"""

import argparse
import multiprocessing
import sys
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from answerpath.core.records import Document
from answerpath.evaluation.text_scores import token_f1
from benchmarks import graph_sets, sql_plans, table_sets, text_sets
from benchmarks.data import DATA, sample

LEVELS = Path(__file__).with_suffix(".toml")
PROCESSES = 2


@dataclass(frozen=True)
class Check:
    """One entry of accuracy.toml."""

    name: str
    score: str
    questions: int
    measured: float
    margin: float

    @property
    def level(self) -> float:
        return self.measured - self.margin


def read_checks(file: Path = LEVELS) -> dict[str, Check]:
    recorded = tomllib.loads(file.read_text(encoding="utf-8"))
    share, questions = recorded["margin"]["share"], recorded["margin"]["questions"]
    return {
        name: Check(name, **entry, margin=max(share, questions / entry["questions"]))
        for name, entry in recorded["sets"].items()
    }


def set_f1(name: str, count: int) -> Iterator[float]:
    with graph_sets.workspace(name) as opened:
        for question in sample(graph_sets.questions(name), count):
            answer = opened.ask(question["question"], evidence=0)
            yield 0.0 if answer.status == "error" else graph_sets.agreement(question, answer).f1


def exact_rows(name: str, count: int) -> Iterator[float]:
    for question, answer in table_sets.answered(name, sample(table_sets.questions(name), count)):
        yield table_sets.is_right(question, answer)


def exact_rows_from_sqlite(name: str, count: int) -> Iterator[float]:
    asked = sample(table_sets.questions("spider"), count)
    return (table_sets.is_right(*pair) for pair in table_sets.answered("spider", asked, sqlite=True))


def converted_sql(name: str, count: int) -> Iterator[float]:
    return (not it.fault for it in sql_plans.outcomes(sample(table_sets.questions("spider"), count)))


def _text_questions(name: str, count: int) -> list[dict]:
    """Only those that have an answer, so that refusing everything scores nothing."""
    return [question for question in text_sets.questions(name, "reporting") if text_sets.gold(question)][
        :count
    ]


def text_f1(name: str, count: int) -> Iterator[float]:
    with text_sets.workspace(text_sets.documents(name)) as opened:
        for question in _text_questions(name, count):
            yield token_f1(", ".join(opened.ask(question["question"]).answers), question["answers"])


def _first_passages(texts: list[Document], asked: list[dict]) -> Iterator[float]:
    with text_sets.workspace(texts) as opened:
        for question in asked:
            hits = opened.search(question["question"], 1)
            yield any(text_sets.holds(hit.passage.text, it) for hit in hits for it in question["answers"])


def first_passage(name: str, count: int) -> Iterator[float]:
    """For sets whose answers are too long for the offline reader to score on."""
    return _first_passages(text_sets.documents(name), _text_questions(name, count))


def first_passage_of_own_document(name: str, count: int) -> Iterator[float]:
    asked = _text_questions(name, count)
    for document in text_sets.documents(name):
        if own := [question for question in asked if document.id in question["support"]]:
            yield from _first_passages([document], own)


SCORES = {
    "set F1": set_f1,
    "exact rows": exact_rows,
    "exact rows, from SQLite files": exact_rows_from_sqlite,
    "exact rows, from SQL": converted_sql,
    "token F1": text_f1,
    "first passage": first_passage,
    "first passage, own document": first_passage_of_own_document,
}


def measure(check: Check) -> tuple[float, float]:
    """The mean score, and the CPU seconds that it took."""
    started = time.process_time()
    scores = list(SCORES[check.score](check.name, check.questions))
    if len(scores) != check.questions:
        raise ValueError(f"{check.name} has {len(scores)} questions, and its level is for {check.questions}")
    return fmean(scores), time.process_time() - started


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help="default: all")
    parser.add_argument("--levels", type=Path, default=LEVELS, metavar="FILE")
    options = parser.parse_args(arguments)
    checks = read_checks(options.levels)
    if unknown := set(options.sets) - set(checks):
        parser.error(f"no level for {', '.join(sorted(unknown))}; add an entry to {options.levels}")
    if not DATA.is_dir():
        sys.exit(f"The public data is not at {DATA}. Name its folder in ANSWERPATH_DATA.")
    chosen, fallen = [checks[name] for name in options.sets or checks], []
    print("| Set (questions) | Score | Now | Recorded | Level | CPU seconds |\n|---|---|---|---|---|---|")
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as pool:
        for check, (score, seconds) in zip(chosen, pool.map(measure, chosen), strict=True):
            figures = f"{score:.3f} | {check.measured:.3f} | {check.level:.3f} | {seconds:.0f}"
            print(f"| {check.name} ({check.questions}) | {check.score} | {figures} |", flush=True)
            if score < check.level:
                fallen.append(check.name)
    if fallen:
        sys.exit(f"Below the recorded level: {', '.join(fallen)}")


if __name__ == "__main__":
    main()
